// Runs the built command line as a user would, away from the real user's settings.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { DEFAULT_CHROMIUM } from './engines.mjs';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'clickcast-test-')));
const remove = folder => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

const empty = newFolder();
process.on('exit', () => remove(empty));

/** A folder that goes when the test ends, holding `files`, which are texts by path. */
export function scratch(t, files = {}) {
  const folder = newFolder();
  t.after(() => {
    try {
      remove(folder);
    } catch {
      // A process that a later hook ends is still writing there. Throwing would skip that hook, and hang the run.
      process.on('exit', () => remove(folder));
    }
  });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Tests reach only loopback, and loading extra certificates triples the time that Node takes to start. */
const DROPPED = /^CLICKCAST_(?!BROWSER|ENGINE)|_proxy$|^NODE_EXTRA_CA_CERTS$/i;

/** This process's environment without settings or proxies. The choice of browser and engine stays. */
export function isolatedEnv(env = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !DROPPED.test(name));
  const folders = {
    XDG_CONFIG_HOME: join(empty, 'config'),
    XDG_STATE_HOME: join(empty, 'state'),
    CLICKCAST_HOME: join(empty, 'store'),
  };
  return { CLICKCAST_BROWSER_PATH: DEFAULT_CHROMIUM, ...Object.fromEntries(kept), ...folders, ...env };
}

/** Starts clickcast, and gives the process and a promise of its end. */
export function startClickcast(args, { cwd = empty, env } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: isolatedEnv(env),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { child, finished: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

/** Runs clickcast, and resolves to `{ code, stdout, stderr }`. */
export function clickcast(args, options) {
  return startClickcast(args, options).finished;
}
