import assert from 'node:assert/strict';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { browserProcesses, debuggableBrowser, eventually, needsProc } from '../support/browser.mjs';
import { clickcast, scratch, startClickcast } from '../support/cli.mjs';
import { ENGINES, needsBrowser } from '../support/engines.mjs';
import { play, readJson } from '../support/play.mjs';
import { descendants, kill, threadPriorities } from '../support/processes.mjs';
import { serve } from '../support/site.mjs';

/** Starts a run, and returns once its second step is waiting for something that never comes. */
async function startWaiting(t, args = []) {
  let arrive;
  const waiting = new Promise(resolve => (arrive = resolve));
  const site = await serve(t, {
    '/': '<h1>Hello</h1>',
    '/waiting': (_, response) => response.end(() => arrive('waiting')),
  });
  const steps = [{ goto: site.url }, { evaluate: 'fetch("/waiting"); new Promise(() => {})', timeout_ms: 600_000 }];
  const [cwd, temporary] = [scratch(t, { 'wait.yml': JSON.stringify({ steps }) }), scratch(t)];
  const run = startClickcast(['run', 'wait.yml', ...args], { cwd, env: { TMPDIR: temporary } });
  assert.equal(await Promise.race([waiting, run.finished]), 'waiting');
  return { ...run, cwd, temporary };
}

test('no thread of the browser takes priority over us, even as root', needsProc, async t => {
  const { child, finished } = await startWaiting(t);
  const priorities = descendants(child.pid).flatMap(threadPriorities);
  child.kill('SIGINT');
  await finished;
  assert.equal(Math.min(...priorities), getPriority());
});

test('Ctrl-C gives the reel and sidecar so far, and exit 130', needsProc, async t => {
  const { child, finished, cwd, temporary } = await startWaiting(t);
  child.kill('SIGINT');
  assert.equal((await finished).code, 130);
  assert.deepEqual(
    readJson(join(cwd, 'reel.gif.json')).steps.map(step => step.status),
    ['ok', 'failed'],
  );
  assert.ok(existsSync(join(cwd, 'reel.gif')));
  assert.deepEqual([browserProcesses(temporary), readdirSync(temporary)], [[], []]);
});

for (const engine of ENGINES) {
  test(
    `${engine}: a browser that dies fails the step at once, and the reel is still written`,
    { skip: needsProc.skip || needsBrowser(engine).skip },
    async t => {
      const { child, finished, cwd } = await startWaiting(t, ['--engine', engine]);
      descendants(child.pid)
        .filter(({ command }) => !command.includes('--type='))
        .forEach(kill);
      const { code, stderr } = await finished;
      assert.equal(code, 1);
      assert.match(stderr, /the browser crashed or was closed/);
      assert.ok(readJson(join(cwd, 'reel.gif.json')).timeline.events.some(event => event.kind === 'crash'));
    },
  );

  test(`${engine}: a tab that crashes fails the step as a crash`, needsProc, async t => {
    const { child, finished } = await startWaiting(t, ['--engine', engine]);
    const renderers = descendants(child.pid).filter(({ command }) =>
      /--type=renderer|-contentproc.* tab|WebKitWebProcess/.test(command),
    );
    assert.notDeepEqual(renderers, []);
    renderers.forEach(kill);
    assert.match((await finished).stderr, /step 1 .*crashed/);
  });

  test(`${engine}: after kill -9 the browser ends, and the next run sweeps up`, needsProc, async t => {
    const { child, finished, cwd, temporary } = await startWaiting(t, ['--engine', engine]);
    assert.ok(browserProcesses(temporary).length > 0);
    child.kill('SIGKILL');
    await finished;
    assert.ok(await eventually(() => browserProcesses(temporary).length === 0));
    assert.ok(!existsSync(join(cwd, 'reel.gif')));
    await clickcast(['shot', 'data:text/html,hi', '--wait', 'load'], { cwd, env: { TMPDIR: temporary } });
    assert.deepEqual(readdirSync(temporary), []);
  });
}

test('a failed launch shows what the browser said, and the fix', needsProc, async t => {
  const path = join(scratch(t), 'browser');
  writeFileSync(path, '#!/bin/sh\necho "error while loading shared libraries: libnss3.so" >&2\nexit 127\n', {
    mode: 0o755,
  });
  const run = await play(t, '', [], { env: { CLICKCAST_BROWSER_PATH: path } });
  assert.equal(run.code, 1);
  assert.match(run.stderr, /libnss3\.so[^]*--with-deps/);
});

test('a page in an endless loop is named as one', async t => {
  const run = await play(t, '<button onclick="for (;;);">Go</button>', [{ click: 'button', timeout_ms: 100 }]);
  assert.equal(run.code, 1);
  assert.match(run.steps[0].error, /does not respond/);
});

test('attaching uses a tab of its own, and leaves the others and the browser as they were', needsProc, async t => {
  const theirs = await serve(t, {
    '/': '<title>Theirs</title><script>document.cookie = "user=ann"; tell("ready")</script>',
  });
  const address = await debuggableBrowser(t, theirs.url);
  assert.ok(await eventually(() => theirs.told.length > 0));
  const run = await play(t, '<button onclick="tell(document.cookie + innerWidth)">Go</button>', [{ click: 'button' }], {
    args: ['--cdp', address],
  });
  assert.deepEqual([run.stderr, run.told], ['', ['user=ann640']]);
  const tabs = async () =>
    (await (await fetch(`${address}/json/list`)).json()).filter(tab => tab.type === 'page').map(tab => tab.title);
  assert.ok(await eventually(async () => (await tabs()).join() === 'Theirs'));
});

test('a saved sign-in brings cookies, localStorage and IndexedDB', async t => {
  const site = await serve(t, {
    '/': `<script>indexedDB.open('auth').onsuccess = ({ target }) => target.result.transaction('users').objectStore('users').get('me').onsuccess =
      ({ target }) => tell([localStorage.theme, target.result.since.getUTCFullYear()])</script>`,
  });
  const records = [{ key: 'me', valueEncoded: { o: [{ k: 'since', v: { d: '2030-06-01T00:00:00Z' } }], id: 1 } }];
  const state = {
    cookies: [
      {
        name: 'sid',
        value: 'abc',
        domain: '127.0.0.1',
        path: '/',
        expires: -1,
        httpOnly: true,
        secure: false,
        sameSite: 'Lax',
      },
    ],
    origins: [
      {
        origin: site.url,
        localStorage: [{ name: 'theme', value: 'dark' }],
        indexedDB: [
          { name: 'auth', version: 1, stores: [{ name: 'users', autoIncrement: false, indexes: [], records }] },
        ],
      },
    ],
  };
  const files = { 'state.json': `\ufeff${JSON.stringify(state)}\r\n` };
  const run = await play(t, '', [{ goto: site.url }], { open: false, files, args: ['--state', 'state.json'] });
  assert.deepEqual([run.stderr, site.told], ['', ['dark,2030']]);
  assert.deepEqual(
    site.requests.map(({ headers }) => headers.cookie),
    ['sid=abc'],
  );
});
