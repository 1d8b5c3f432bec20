// What outlives a browser, and what must not.
// Needs: firefox
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/browser.mjs';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { descendants, kill } from '../support/processes.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

const SMALL = ['--viewport', '320x240'];

test('--header goes to the first origin alone, whichever browser the server has by now', async t => {
  const { call, more, site, transport } = await open(t, 'Home', { args: ['--header', 'X-Key: open-sesame', ...SMALL] });
  const visitBoth = async device => {
    site.requests.length = 0;
    await ok(call('navigate', { url: site.other, device }));
    await ok(call('navigate', { url: site.url }));
    const sent = site.requests.map(({ headers }) => [`http://${headers.host}`, headers['x-key']]);
    assert.deepEqual(sent, [
      [site.other, undefined],
      [site.url, 'open-sesame'],
    ]);
  };
  await visitBoth('400x300');
  await ok(call('close'));
  await visitBoth();
  await ok(more('close_session'));
  await ok(more('start_session', { dark: true }));
  await visitBoth();
  await ok(call('navigate', { url: site.other }));
  site.requests.length = 0;
  await ok(more('engine', { engine: 'firefox' }));
  assert.deepEqual(
    site.requests.map(({ headers }) => headers['x-key']),
    [undefined],
  );
  await ok(call('close'));

  if (process.platform !== 'linux') return;
  await visitBoth();
  descendants(transport.pid).forEach(kill);
  let restarted = false;
  assert.ok(await eventually(async () => (restarted ||= /had crashed/.test((await call('observe')).text))));
  await visitBoth();
});

test("servers that share a --state file keep each other's sign-ins and sign-outs", async t => {
  const site = await serve(t, { '/': 'Home' });
  const folder = scratch(t);
  const file = join(folder, 'state.json');
  const cookie = { name: 'old', value: '1', domain: '127.0.0.1', path: '/', expires: 4e9 };
  const origins = [{ origin: site.url, localStorage: [{ name: 'old', value: '1' }] }];
  writeFileSync(file, JSON.stringify({ cookies: [cookie], origins }));
  const start = async () => {
    const { call } = await connect(t, { args: ['--state', file, ...SMALL] });
    await ok(call('navigate', { url: site.url }));
    const run = js => ok(call('evaluate', { js }));
    return {
      call,
      signIn: name => run(`document.cookie = '${name}=1'; localStorage.${name} = 1`),
      signOut: name => run(`document.cookie = '${name}=; max-age=0'; delete localStorage.${name}`),
    };
  };
  const assertSaved = expected => {
    const state = JSON.parse(readFileSync(file, 'utf8'));
    for (const entries of [state.cookies, state.origins[0].localStorage]) {
      assert.deepEqual(entries.map(({ name }) => name).toSorted(), expected);
    }
  };
  const [ada, bob] = await Promise.all([start(), start()]);
  const signInAll = async (server, names) => {
    for (const name of names) await server.signIn(name);
  };
  await Promise.all([signInAll(ada, ['a', 'b', 'c']), signInAll(bob, ['x', 'y', 'z'])]);
  assertSaved(['a', 'b', 'c', 'old', 'x', 'y', 'z']);

  for (const name of ['old', 'b', 'c']) await ada.signOut(name);
  await bob.signOut('y');
  // Bob's browser still has `old`, and carries it into the next one.
  await ok(bob.call('navigate', { url: site.url, device: '400x300' }));
  await bob.signOut('z');
  await Promise.all([ada, bob].map(({ call }) => ok(call('close'))));
  assertSaved(['a', 'x']);
  assert.deepEqual(readdirSync(folder), ['state.json']);
});

test('a replay that fails or is cancelled skips nothing, and close forgets and reports', async t => {
  const store = scratch(t);
  const page = `<button onclick="console.error('first failure'); fetch('/missing')">Go</button>`;
  const { call, act, more, site } = await open(t, { '/': page }, { args: SMALL, env: { CLICKCAST_HOME: store } });
  await ok(act('CLICK', 'button'));
  await failed(call('replay', { roi: '5000,5000,10,10' }), /^Failed/);
  assert.match(await ok(call('replay')), /first failure/);
  assert.doesNotMatch(await ok(call('replay')), /first failure/);

  // The second call waits behind the first, so it cannot end before it is cancelled.
  await ok(act('CLICK', 'button'));
  const cancelling = new AbortController();
  const { signal } = cancelling;
  const calls = [call('evaluate', { js: 'new Promise(() => {})' }, { signal }), call('replay', {}, { signal })];
  setImmediate(() => cancelling.abort());
  await Promise.allSettled(calls);
  assert.match(await ok(call('replay')), /first failure/);

  const [, id] = /Recording ([\w-]+)/.exec(await ok(more('start_recording')));
  const about = join(store, 'recordings', id, 'about.json');
  rmSync(about);
  mkdirSync(about);
  await failed(call('close'), new RegExp(`the browser is closed, but the recording was not finished[^]*kept as ${id}`));
  assert.deepEqual([await ok(call('console')), await ok(more('requests'))], ['(empty)', '(empty)']);

  await ok(call('navigate', { url: site.url }));
  await ok(more('start_recording'));
  assert.match(await ok(call('close')), /^closed\nKept \S+ complete/);
});
