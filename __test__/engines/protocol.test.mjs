// Corners of the browsers' protocols, where the obvious command or event gives a wrong result.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { debuggableBrowser, eventually, needsProc } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { ENGINES, testOn, using } from '../support/engines.mjs';
import { failing, play, readJson } from '../support/play.mjs';
import { ok, open } from '../support/replies.mjs';
import { never, serve } from '../support/site.mjs';

const RULES = JSON.stringify({ prefetch: [{ where: { href_matches: '/*' }, eagerness: 'conservative' }] });
const OFFER = '<a href=/offer>Special offer</a>';
const answer = (status, headers, body) => (_, response) => response.writeHead(status, headers).end(body);
const SPECULATING = {
  '/inline': `<script type=speculationrules>${RULES}</script>${OFFER}`,
  '/added': `<div id=app></div><script>app.append(Object.assign(document.createElement('script'), { type: 'speculationrules', text: '${RULES}' }))</script>${OFFER}`,
  '/header': answer(200, { 'content-type': 'text/html', 'speculation-rules': '"/rules"' }, OFFER),
  '/link': `<a href=/offer onmouseover="document.head.append(Object.assign(document.createElement('link'), { rel: 'prefetch', href }))">Special offer</a>`,
};

test('a page that is fetched ahead of a click is guarded, and gets the headers', async t => {
  const rules = answer(200, { 'content-type': 'application/speculationrules+json' }, RULES);
  for (const path of Object.keys(SPECULATING)) {
    const site = await serve(t, { ...SPECULATING, '/rules': rules, '/offer': answer(302, { location: '/logout' }) });
    const cwd = scratch(t);
    await clickcast(['auto', site.url + path, '--viewport', '320x240', '--pace', 'fast'], { cwd });
    assert.ok(!site.requests.some(({ url }) => url === '/logout'), path);
    assert.ok(
      readJson(join(cwd, 'reel.gif.json')).timeline.tour.blocked.some(({ url }) => url.endsWith('/logout')),
      path,
    );
  }
  const steps = Object.keys(SPECULATING).flatMap(path => [{ goto: `{{ site }}${path}` }, { click: 'a' }]);
  const { site, stderr } = await play(t, { ...SPECULATING, '/rules': rules, '/offer': 'Offer' }, steps, {
    open: false,
    args: ['-H', 'X-Key: open-sesame'],
  });
  assert.deepEqual([stderr, site.requests.filter(({ headers }) => !headers['x-key']).map(({ url }) => url)], ['', []]);
});

test('a language keeps the client hints, and a phone has its own and stands upright', async t => {
  const facts = `<script>const { mobile, platform, brands } = navigator.userAgentData;
    tell([mobile, platform, brands.length > 0, screen.orientation.type].join(' '))</script>`;
  const german = await play(t, facts, [], { meta: { lang: 'de-DE' } });
  assert.match(german.told[0], /^false \w+ true /);
  const phone = await play(t, facts, [], { meta: { viewport: undefined, device: 'Pixel 7' } });
  assert.deepEqual(
    [phone.told, phone.site.requests[0].headers['sec-ch-ua-mobile']],
    [['true Android true portrait-primary'], '?1'],
  );
  assert.match(phone.site.requests[0].headers['sec-ch-ua'], /^"Chromium";v="\d+"$/);
});

test("each worker's messages come once, and its requests end with it", async t => {
  const script = body => answer(200, { 'content-type': 'text/javascript' }, body);
  const { call, evaluate } = await open(t, {
    '/': '<h1>Workers</h1>',
    '/service.js': script('console.error("from service")'),
    '/outer.js': script('new Worker("/inner.js").onmessage = () => postMessage(0)'),
    '/inner.js': script('console.error("from inner"); fetch("/poll"); setTimeout(() => postMessage(0), 50)'),
    '/poll': never,
  });
  await evaluate(`(async () => {
    await navigator.serviceWorker.register('/service.js');
    await navigator.serviceWorker.ready;
    await new Promise(done => ((window.outer = new Worker('/outer.js')).onmessage = done));
  })()`);
  assert.deepEqual((await ok(call('console'))).match(/from \w+/g), ['from service', 'from inner']);
  const isPending = async () => /pending.*poll/.test(await ok(call('more', { tool: 'requests' })));
  assert.ok(await eventually(isPending));
  await evaluate('outer.terminate()');
  assert.ok(await eventually(async () => !(await isPending())));
});

test('a picker that cannot be given files fails the upload, and a socket without the headers is named', async t => {
  const page = `<button onclick="showOpenFilePicker().catch(() => {})">Open</button><script>new WebSocket('ws://' + location.host)</script>`;
  const run = await play(t, page, [failing({ upload: { into: 'button', files: 'scenario.yml' } })], {
    args: ['-H', 'X-Key: open-sesame'],
  });
  assert.match(run.steps[0].error, /no file picker that can be filled/);
  assert.match(run.stderr, /cannot add headers to a WebSocket/);
});

test("a page from an attached browser's back/forward cache has its frames", needsProc, async t => {
  const pages = {
    '/': '<iframe src=/near></iframe><iframe src="OTHER/far"></iframe><a href=/next>Next</a>',
    '/near': '<button>Near</button>',
    '/far': '<button>Far</button><iframe src=/deep></iframe>',
    '/deep': '<button>Deep</button>',
    '/next': '<iframe src=/near></iframe>',
  };
  // The headless shell has no such cache.
  const { act, call } = await open(t, pages, {
    args: ['--cdp', await debuggableBrowser(t, 'about:blank', 'chromium')],
  });
  await ok(act('CLICK', 'text=Next'));
  await ok(act('BACK'));
  assert.deepEqual((await ok(call('observe'))).match(/(?<=button ')\w+/g), ['Near', 'Far', 'Deep']);
});

test('a partitioned cookie stays in its partition', async t => {
  const site = await serve(t, { '/': '<h1>Top</h1>' });
  const cookie = {
    name: 'widget',
    value: 'abc',
    domain: 'localhost',
    path: '/',
    expires: -1,
    httpOnly: false,
    secure: true,
    sameSite: 'None',
  };
  const cookies = [{ ...cookie, partitionKey: 'https://shop.test', _crHasCrossSiteAncestor: true }];
  const cwd = scratch(t, { 'state.json': JSON.stringify({ cookies }) });
  const { call, client, evaluate } = await open(t, '', { cwd, args: ['--state', 'state.json'] });
  await ok(call('navigate', { url: site.other }));
  assert.equal(await evaluate('localStorage.seen = 1, document.cookie'), '');
  await client.close();
  const saved = readJson(join(cwd, 'state.json'));
  assert.deepEqual([saved.cookies, saved.origins.length], [cookies, 1]);
});

testOn(ENGINES)('a step ends where its redirects lead', async (t, engine) => {
  const pages = {
    '/': '<a href=/checking>Sign in</a>',
    '/checking': '<script>location = "/hop"</script>',
    '/hop': '<meta http-equiv=refresh content="1; url=/at-once">Redirecting',
    '/at-once': '<meta http-equiv=refresh content="0;/home">',
    '/home': '<meta http-equiv=refresh content="60; url=/">Home',
  };
  const run = await play(t, pages, [{ click: 'a' }], { env: using(engine) });
  assert.equal(run.steps[0].page_state.url_after, `${run.site.url}/home`);
  assert.deepEqual(
    run.events('pending').map(({ what }) => what),
    [['another redirect, after 60 s']],
  );
});

testOn(ENGINES)(
  "a cookie's address gives its path, a deep object is logged, and twin downloads are both kept",
  async (t, engine) => {
    const page = `<button onclick="for (const download of ['a.txt', 'b.txt']) Object.assign(document.createElement('a'), { href: '/file', download }).click()">Get</button>
    <script>console.error('deep', JSON.parse('{"a":'.repeat(200) + 1 + '}'.repeat(200)))</script>`;
    const file = (_, response) => {
      response
        .writeHead(200, { 'content-type': 'application/octet-stream', 'cache-control': 'no-store' })
        .write('x'.repeat(3000));
      setTimeout(() => response.end(), 300);
    };
    const files = {
      'state.json': JSON.stringify({ cookies: [{ name: 'sid', value: 'abc', url: 'http://127.0.0.1/app/home' }] }),
    };
    const run = await play(
      t,
      { '/': page, '/file': file, '/app/': 'App' },
      [{ click: 'button' }, { goto: '{{ site }}/app/' }],
      { files, args: ['--state', 'state.json'], env: using(engine) },
    );
    assert.deepEqual(
      run.site.requests.filter(({ headers }) => headers.cookie).map(({ url }) => url),
      ['/app/'],
      run.stderr,
    );
    assert.match(run.events('console')[0].text, /^deep /);
    const downloads = run.events('download').map(({ name, path }) => [name, readFileSync(join(run.cwd, path)).length]);
    assert.deepEqual(downloads.toSorted(), [
      ['a.txt', 3000],
      ['b.txt', 3000],
    ]);
  },
);
