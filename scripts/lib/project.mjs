// What the scripts share: the project's root, running tools, and writing generated files.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The files that the formatter takes. */
export const SCRIPTS = '**/*.{ts,js,mjs}';

export const isMain = meta => process.argv[1] === fileURLToPath(meta.url);

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program in the project's root, and returns its status and any output that was piped. */
export function attempt(program, args, options = {}) {
  const result = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    ...options,
  });
  if (result.error?.code === 'ENOENT' && program === 'cargo') {
    fail('Building clickcast needs Rust, and cargo is not on the PATH. Install it from https://rustup.rs');
  }
  if (result.error) throw result.error;
  return result;
}

/** Runs a program, and ends the script if it fails. */
export function run(program, args, options) {
  const { status, stdout } = attempt(program, args, options);
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}

/** A folder that goes when the script ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'clickcast-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** The script behind a dev dependency's command, for `node` to run on any platform. */
export function binOf(name, command = name) {
  const manifest = join(root, 'node_modules', name, 'package.json');
  return join(dirname(manifest), createRequire(import.meta.url)(manifest).bin[command]);
}

export function isCurrent(path, text) {
  const file = join(root, path);
  return existsSync(file) && readFileSync(file, 'utf8') === text;
}

/** Leaves an unchanged file alone, because cargo rebuilds by modification time. */
export function writeChanged(files) {
  for (const [path, text] of Object.entries(files)) {
    if (isCurrent(path, text)) continue;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
    console.log(`wrote ${path}`);
  }
}
