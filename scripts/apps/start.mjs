// Starts a fresh copy of a real app on loopback. See docs/apps.md.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import * as gitea from './gitea.mjs';
import { cacheFolder, install } from './install.mjs';
import * as jupyterlab from './jupyterlab.mjs';
import * as nodeRed from './node-red.mjs';
import * as optuna from './optuna.mjs';
import * as streamlit from './streamlit.mjs';
import * as tiddlywiki from './tiddlywiki.mjs';
import * as wagtail from './wagtail.mjs';

/** Each module has `app`, which says how to install, seed and serve it, and `tasks`. */
export const APPS = { gitea, wagtail, jupyterlab, streamlit, tiddlywiki, 'node-red': nodeRed, optuna };

const START_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 5000;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise(resolve => server.close(resolve));
  return port;
}

/** What an app's own functions get: its folder and address, and ways to write files, run commands and call its API. */
function contextOf(app, bin, home, port) {
  const url = `http://127.0.0.1:${port}`;
  const options = { cwd: home, env: { PATH: bin + delimiter + process.env.PATH, HOME: home, LANG: 'C.UTF-8' } };
  return {
    url,
    port,
    home,
    options,
    account: app.account,
    write(files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(home, path)), { recursive: true });
        writeFileSync(join(home, path), content);
      }
    },
    run: async (program, ...args) => (await promisify(execFile)(program, args, options)).stdout,
    /** Gives the answer's JSON, or else its text, and undefined for a 404. */
    async api(path, body, method = body ? 'POST' : 'GET') {
      const headers = { 'content-type': 'application/json', accept: 'application/json', ...app.apiHeaders };
      const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
      const text = await response.text();
      if (response.status === 404 && method === 'GET') return undefined;
      if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text.slice(0, 300)}`);
      return text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
    },
  };
}

/** Gives a function that stops the server. */
async function serve(app, context) {
  const [program, ...args] = app.command(context);
  // A process group of its own, so that its kernels and shells end with it.
  const child = spawn(program, args, { ...context.options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (log = (log + chunk).slice(-3000)));
  const ended = once(child, 'exit');
  const signal = name => {
    try {
      process.kill(-child.pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  };
  const onExit = () => signal('SIGTERM');
  process.prependOnceListener('exit', onExit);
  async function stop() {
    process.off('exit', onExit);
    signal('SIGTERM');
    await Promise.race([ended, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
    signal('SIGKILL');
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && Date.now() < deadline) {
    const response = await fetch(context.url + app.readyPath).catch(() => undefined);
    await response?.arrayBuffer();
    if (response?.ok) return stop;
    await sleep(100);
  }
  await stop();
  throw new Error(`${program} did not start:\n${log}`);
}

/** The folder of the app's seeded data, which is made once. */
async function template(name, app, bin) {
  const folder = cacheFolder(`${name}-data`, [bin, JSON.stringify(app.data), app.create, app.populate].join());
  if (existsSync(folder)) return folder;
  console.error(`Seeding ${name}`);
  const home = mkdtempSync(`${folder}-`);
  try {
    const context = contextOf(app, bin, home, await freePort());
    await app.create(context, app.data);
    if (app.populate) {
      const stop = await serve(app, context);
      await app.populate(context, app.data).finally(stop);
    }
    if (!existsSync(folder)) renameSync(home, folder);
    return folder;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/**
 * Installs and seeds the app if need be, and serves a fresh copy. Gives its `url`, its `account` if it has a sign-in,
 * its folder as `home`, `api(path, body, method)`, and `stop()`, which also removes the copy.
 */
export async function startApp(name, { port } = {}) {
  if (!Object.hasOwn(APPS, name)) throw new Error(`There is no app ${name}. The apps: ${Object.keys(APPS).join(', ')}`);
  const { app } = APPS[name];
  const bin = install(name, app);
  const source = await template(name, app, bin);
  const home = mkdtempSync(join(tmpdir(), `clickcast-${name}-`));
  function remove() {
    process.off('exit', remove);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  process.once('exit', remove);
  try {
    cpSync(source, home, { recursive: true });
    const context = contextOf(app, bin, home, port ?? (await freePort()));
    const stop = await serve(app, context);
    return { ...context, stop: () => stop().finally(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}
