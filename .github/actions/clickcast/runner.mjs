// Talking to the Actions runner: inputs, outputs and the log.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const readJson = path => JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));

export const rawInput = name => process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`] ?? '';

export const input = name => rawInput(name).trim();

export function isOn(name) {
  const value = input(name).toLowerCase();
  if (value !== 'true' && value !== 'false') throw new Error(`The input \`${name}\` must be true or false.`);
  return value === 'true';
}

export function setOutputs(outputs) {
  const end = randomUUID();
  const entries = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value ?? ''}\n${end}\n`);
  appendFileSync(process.env.GITHUB_OUTPUT, entries.join(''));
}

/** `level` is notice, warning or error. */
export function annotate(level, message) {
  console.log(`::${level}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

const SCRIPTS = { npm: 'npm/bin/npm-cli.js', clickcast: 'clickcast/dist/cli.js' };

/** On Windows a package's command is a batch file, which only a shell runs, so Node is given the script behind it. */
export function commandFor(program, path = process.env.PATH ?? '') {
  const folder = program in SCRIPTS && path.split(delimiter).find(each => existsSync(join(each, `${program}.cmd`)));
  const script =
    folder && ['node_modules', '..'].map(packages => join(folder, packages, SCRIPTS[program])).find(existsSync);
  return script ? [process.execPath, script] : [program];
}

/** Runs a program without a shell. What it prints may quote a page, so the runner is told to obey none of it. */
export function execute(program, args, { cwd, quiet = false } = {}) {
  const [file, ...first] = commandFor(program);
  const { status, stdout, stderr, error } = spawnSync(file, [...first, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (error)
    throw new Error(`Cannot run ${program}: ${error.code === 'ENOENT' ? 'it is not on the path' : error.code}.`);
  const resume = randomUUID();
  if (!quiet) console.log(`::stop-commands::${resume}\n${stdout}${stderr}\n::${resume}::`);
  return { ok: status === 0, stdout, stderr: stderr.trim() };
}
