// What lasts from call to call: the device, the sign-in, a saved state and an attached browser.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { debuggableBrowser, eventually } from '../support/browser.mjs';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

const APP = {
  '/': `<meta name="viewport" content="width=device-width"><p>Home</p><script>
    const done = request => new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
    async function store() {
      const opening = indexedDB.open('app', 3);
      opening.onupgradeneeded = () => opening.result.createObjectStore('keys');
      return (await done(opening)).transaction('keys', 'readwrite').objectStore('keys');
    }
    async function signIn() {
      await fetch('/sign-in');
      localStorage.token = 'local';
      sessionStorage.token = 'session';
      const { transaction } = (await store()).put({ name: 'indexed', since: new Date(5) }, 'token');
      await new Promise(resolve => (transaction.oncomplete = resolve));
    }
    const atLoad = [localStorage.token, sessionStorage.token];
    async function signedIn() {
      const record = await done((await store()).get('token'));
      return [await (await fetch('/cookie')).text(), ...atLoad, record && record.name + record.since.getTime()].filter(Boolean);
    }</script>`,
  '/sign-in': (_, response) => response.writeHead(200, { 'set-cookie': 'id=cookie; HttpOnly' }).end(),
  '/cookie': (request, response) => response.end(request.headers.cookie),
};
const EVERYTHING = ['id=cookie', 'local', 'session', 'indexed5'];
const DEVICE = `[innerWidth + 'x' + innerHeight + '@' + devicePixelRatio, navigator.maxTouchPoints > 0 && 'mobile',
  matchMedia('(prefers-color-scheme: dark)').matches && 'dark'].filter(Boolean).join(' ')`;

/** Starts a virtual screen, and gives its DISPLAY. */
async function display(t) {
  const screen = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  t.after(() => screen.kill());
  return `:${(await once(createInterface(screen.stdout), 'line'))[0]}`;
}
const needsXvfb = { skip: Boolean(spawnSync('Xvfb', ['-help']).error) && 'needs Xvfb' };
const hasWindow = 'screen.width === 1600 || !/Headless/.test(navigator.userAgent)';

test('a device string changes only what it names, and close resets it', async t => {
  const { call, site, evaluate } = await open(t, APP);
  assert.equal(await evaluate(DEVICE), '1280x800@1');
  const changes = [
    ['390X844@2.5 Mobile DARK', '390x844@2.5 mobile dark'],
    [undefined, '390x844@2.5 mobile dark'],
    ['800x600', '800x600@1 dark'],
    ['mobile', '800x600@1 mobile dark'],
    ['light', '800x600@1 mobile'],
  ];
  for (const [device, expected] of changes) {
    await ok(call('navigate', { url: site.url, device }));
    assert.equal(await evaluate(DEVICE), expected, device);
  }
  await ok(call('close'));
  await ok(call('navigate', { url: site.url }));
  assert.equal(await evaluate(DEVICE), '1280x800@1');
});

test('a change of device keeps the sign-in, and close drops it', async t => {
  const { call, site, evaluate } = await open(t, APP);
  await evaluate('signIn()');
  await ok(call('navigate', { url: site.url, device: '390x844@3 mobile' }));
  assert.deepEqual(await evaluate('signedIn()'), EVERYTHING);
  await ok(call('close'));
  await ok(call('navigate', { url: site.url }));
  assert.deepEqual(await evaluate('signedIn()'), []);
});

test('show opens a window and hides it, keeping the page and the sign-in', needsXvfb, async t => {
  const { call, site, evaluate } = await open(t, APP, { env: { DISPLAY: await display(t) } });
  await ok(call('navigate', { url: site.other }));
  await evaluate('localStorage.token = "other site"');
  await ok(call('navigate', { url: site.url }));
  await evaluate('signIn()');
  for (const visible of [true, false]) {
    assert.match(await ok(call('show', { visible })), /Home/);
    assert.equal(await evaluate(hasWindow), visible);
    assert.deepEqual(await evaluate('signedIn()'), EVERYTHING);
  }
  await ok(call('navigate', { url: site.other }));
  // Compared in the page, since a token that a script has stored is redacted in replies.
  assert.equal(await evaluate('signedIn().then(all => all.join() === "other site")'), true);
});

test('HEADED starts with a window', needsXvfb, async t => {
  const { evaluate } = await open(t, APP, { env: { DISPLAY: await display(t), HEADED: '1' } });
  assert.equal(await evaluate(hasWindow), true);
});

test('a window is as wide as its page', needsXvfb, async t => {
  const env = { DISPLAY: await display(t), HEADED: '1' };
  const { evaluate } = await open(t, APP, { env, args: ['--viewport', '1200x500'] });
  assert.ok(await eventually(() => evaluate('outerWidth > 1200 && innerWidth === 1200')));
});

test('show without a screen says so, and loses nothing', { skip: process.platform !== 'linux' }, async t => {
  const { call, site, evaluate } = await open(t, APP, { env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined } });
  await evaluate('signIn()');
  await failed(call('show'), /display|screen/i);
  await ok(call('navigate', { url: site.url }));
  assert.deepEqual(await evaluate('signedIn()'), EVERYTHING);
});

test('BROWSER_PATH names the browser', async t => {
  const site = await serve(t, APP);
  const { call } = await connect(t, {
    env: { BROWSER_PATH: join(scratch(t), 'my-chrome'), CLICKCAST_BROWSER_PATH: undefined },
  });
  await failed(call('navigate', { url: site.url }), /my-chrome/);
});

test('--state carries a sign-in to the next server, in a private file', async t => {
  const file = join(scratch(t), 'new/state.json');
  const { client, site, evaluate } = await open(t, APP, { args: ['--state', file] });
  await evaluate('signIn()');
  await client.close();
  if (process.platform !== 'win32') assert.equal(statSync(file).mode & 0o777, 0o600);

  for (const options of [{ args: ['--state', file] }, { env: { POINTCLICK_STATE: file } }]) {
    const next = await connect(t, options);
    await ok(next.call('navigate', { url: site.url }));
    assert.deepEqual(JSON.parse(await ok(next.call('evaluate', { js: 'signedIn()' }))), [
      'id=cookie',
      'local',
      'indexed5',
    ]);
    await next.client.close();
  }
});

test('--state is saved while the server runs, and keeps sites that were not visited', async t => {
  const site = await serve(t, APP);
  const origins = [{ origin: site.other, localStorage: [{ name: 'token', value: 'from before' }] }];
  const cwd = scratch(t, { 'state.json': `\ufeff${JSON.stringify({ cookies: [], origins })}\r\n` });
  const { call } = await connect(t, { cwd, args: ['--state', 'state.json'] });
  await ok(call('navigate', { url: site.url }));
  await ok(call('evaluate', { js: 'signIn()' }));
  const saved = () => readFileSync(join(cwd, 'state.json'), 'utf8');
  assert.ok(await eventually(() => saved().includes('"cookie"')), saved());
  assert.match(saved(), /from before/);
});

for (const content of ['{"cookies": [', '{"name": "some other file"}']) {
  test(`--state reports ${content}, and never overwrites it`, async t => {
    const site = await serve(t, APP);
    const cwd = scratch(t, { 'state.json': content });
    const { call, client } = await connect(t, { cwd, args: ['--state', 'state.json'] });
    assert.match((await call('navigate', { url: site.url })).text, /state\.json/);
    await call('evaluate', { js: 'signIn()' });
    await call('close');
    await client.close();
    assert.equal(readFileSync(join(cwd, 'state.json'), 'utf8'), content);
  });
}

test("--cdp uses the browser's sign-in, and touches only its own tabs", async t => {
  const site = await serve(t, {
    ...APP,
    '/theirs': `<script>document.cookie = 'id=theirs'; tell('loaded'); onpagehide = event => tell(event.type)</script>`,
    '/opener': '<a href="/" target="_blank">Open</a>',
  });
  const address = await debuggableBrowser(t, `${site.url}/theirs`);
  const tabs = async () =>
    (await (await fetch(`${address}/json/list`)).json()).filter(({ type }) => type === 'page').map(({ url }) => url);
  assert.ok(await eventually(() => site.told.includes('loaded')));

  const { call, client, cwd } = await connect(t, { args: ['--cdp', address, '--state', 'state.json'] });
  assert.doesNotMatch(await ok(call('navigate', { url: `${site.url}/opener`, device: '700x500 dark' })), /theirs/);
  assert.doesNotMatch(await ok(call('act', { operation: 'CLICK', target: 'text=Open' })), /theirs/);
  assert.deepEqual(JSON.parse(await ok(call('evaluate', { js: 'signedIn()' }))), ['id=theirs']);
  await ok(call('show'));
  assert.equal((await tabs()).length, 3);
  await ok(call('close'));
  assert.ok(await eventually(async () => (await tabs()).length === 1));

  await ok(call('navigate', { url: site.url }));
  await client.close();
  assert.ok(await eventually(async () => (await tabs()).length === 1));
  assert.deepEqual(await tabs(), [`${site.url}/theirs`]);
  assert.ok(!site.told.includes('pagehide'));
  assert.equal(existsSync(join(cwd, 'state.json')), false);
});

test('a page that never yields while it loads is reported, and navigate gets out of it', async t => {
  const site = await serve(t, { '/stuck': '<h1>Hi</h1><script>for (;;);</script>', '/': '<button>Fine</button>' });
  const { call } = await connect(t);
  assert.match(
    (await call('navigate', { url: `${site.url}/stuck` })).text,
    /^Failed: .*\(error_code: page_unresponsive\)/,
  );
  assert.match((await call('navigate', { url: site.url })).text, /button 'Fine'/);
});
