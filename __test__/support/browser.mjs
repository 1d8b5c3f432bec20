// A browser that the test starts itself, and the processes that clickcast starts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { clickcast, isolatedEnv } from './cli.mjs';

export const needsProc = { skip: process.platform !== 'linux' && 'reads /proc' };

/** The Chromium that the tests' clickcast starts. */
export async function browserPath() {
  const { CLICKCAST_BROWSER_PATH: named } = isolatedEnv();
  if (named) return named;
  const { checks } = JSON.parse((await clickcast(['doctor', '--json', '--engine', 'chromium'])).stdout);
  return checks.find(check => check.name === 'engine.chromium').detail.split(' at ')[1];
}

/** A shell script that runs `first` and then the real browser, whatever its own PATH. */
export const browserScript = async (first = '') =>
  `#!/bin/sh\n${first}\nPATH='${process.env.PATH}' exec '${await browserPath()}' "$@"\n`;

/** Starts a browser with a debugging port and one tab at `url`, and gives the port's address. */
export async function debuggableBrowser(t, url, program) {
  const profile = mkdtempSync(join(tmpdir(), 'clickcast-test-'));
  const flags = [
    '--headless',
    '--remote-debugging-port=0',
    '--disable-background-networking',
    '--no-first-run',
    `--user-data-dir=${profile}`,
  ];
  const child = spawn(
    program ?? (await browserPath()),
    [...flags, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), url],
    { detached: true, stdio: ['ignore', 'ignore', 'pipe'], env: { ...process.env, TMPDIR: profile } },
  );
  t.after(async () => {
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'close');
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  return new Promise(resolve => {
    createInterface(child.stderr).on(
      'line',
      line => line.includes('ws://') && resolve(`http://${/ws:\/\/([^/]+)/.exec(line)[1]}`),
    );
  });
}

/** The processes whose temporary folder is inside `folder`, which a test gave to its clickcast alone. */
export function browserProcesses(folder) {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'latin1');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc')
    .filter(name => /^\d+$/.test(name))
    .map(pid => ({ pid: Number(pid), command: read(pid, 'cmdline') }))
    .filter(({ pid, command }) => `${command}${read(pid, 'environ')}`.includes(`${folder}/clickcast-`));
}

export async function eventually(holds) {
  for (let tries = 0; tries < 600 && !(await holds()); tries++) await sleep(50);
  return holds();
}
