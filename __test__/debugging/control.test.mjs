// Routes, throttling, HAR files, and the limits that a user puts on an agent.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, numberOf, ok, open } from '../support/replies.mjs';
import { json, listen, serve } from '../support/site.mjs';

const asked = (url, options = {}) =>
  `fetch('${url}', ${JSON.stringify(options)}).then(async r => r.status + ' ' + await r.text(), () => 'failed')`;

test('a route answers, fails or changes requests until it is removed, and offline fails them all', async t => {
  const echo = async (request, response) => response.end(`${request.headers['x-role']} ${await text(request)}`);
  const { more, evaluate, site } = await open(t, { '/': 'Shop', '/api/a': json('real'), '/echo': echo });
  await ok(more('route', { url: '/api/*', status: 503, body: { down: true }, times: 1 }));
  assert.equal(await evaluate(asked('/api/a')), '503 {"down":true}');
  assert.equal(site.requests.length, 1);
  assert.equal(await evaluate(asked('/api/a')), '200 "real"');

  await ok(
    more('route', {
      url: '/api/a',
      method: 'post',
      request_url: '/echo',
      request_headers: 'X-Role: cook',
      request_body: 'b',
    }),
  );
  assert.equal(await evaluate(asked('/api/a', { method: 'POST', body: 'a' })), '200 cook b');
  await ok(more('route', { url: '**/a', fail: true }));
  assert.equal(await evaluate(asked('/api/a')), 'failed');
  await failed(more('route', { url: '/api/a' }), /the route does nothing/);
  await ok(more('unroute'));

  await ok(more('throttle', { network: 'offline' }));
  assert.deepEqual([await evaluate(asked('/api/a')), await evaluate('navigator.onLine')], ['failed', false]);
  await ok(more('throttle'));
  assert.equal(await evaluate(asked('/api/a')), '200 "real"');
});

test('a run saves its traffic without secrets, and plays from it without the server', async t => {
  const site = await serve(t, {
    '/': `<input id=pin type=password><p id=out></p><button onclick="
      fetch('/in', { method: 'POST', body: JSON.stringify({ pin: pin.value }) }).then(r => r.json()).then(me => out.textContent = me.name)">In</button>`,
    '/in': json({ name: 'Ada', access_token: 'tk81f3c77d2e90ab' }, 200, { 'set-cookie': 'sid=c00kie81f3c77d2' }),
  });
  const steps = [
    { goto: site.url },
    { type: { into: '#pin', text: 'tulip-71' } },
    { click: 'button' },
    { expect: { selector: '#out', text: 'Ada' } },
  ];
  const cwd = scratch(t, { 'in.yml': JSON.stringify({ steps }) });
  const saved = await clickcast(['run', 'in.yml', '--save-har', 'in.har'], { cwd });
  assert.equal(saved.code, 0, saved.stderr);
  const har = readFileSync(join(cwd, 'in.har'), 'utf8');
  assert.deepEqual(
    JSON.parse(har).log.entries.map(entry => entry.request.method),
    ['GET', 'POST'],
  );
  assert.doesNotMatch(har, /tulip|tk81f3|c00kie/);
  const played = await clickcast(['run', 'in.yml', '--har', 'in.har'], { cwd });
  assert.deepEqual([played.code, site.requests.length], [0, 2], played.stderr);
});

test('--allow-origin keeps pages, requests, redirects and sockets from any other origin', async t => {
  let connections = 0;
  const outside = createServer((_, response) => response.end()).on('connection', () => connections++);
  const other = `127.0.0.1:${await listen(t, outside)}`;
  const away = (_, response) => response.writeHead(302, { location: `http://${other}/` }).end();
  const { url } = await serve(t, { '/': `<img src="http://${other}/a.png"><p>Inside`, '/away': away });
  const { call } = await connect(t, { args: ['--allow-origin', url] });
  assert.match(await ok(call('navigate', { url })), /blocked, since --allow-origin[^]*Inside/);
  const opened = `new Promise(done => new WebSocket('ws://${other}/').onerror = () => done('failed'))`;
  for (const js of [asked(`http://${other}/`), asked('/away'), opened])
    assert.match(await ok(call('evaluate', { js })), /"failed"/);
  await failed(call('navigate', { url: `http://${other}/` }), /--allow-origin/);
  await failed(call('navigate', { url: `${url}/away` }), /--allow-origin/);
  assert.equal(connections, 0);
});

test('a secret is typed by its name, only on its origins, and is never shown', async t => {
  const site = await serve(t, {
    '/': '<input aria-label=Code oninput="tell(value); out.textContent = value"><p id=out>',
  });
  const cwd = scratch(t, { 's.toml': `\uFEFF[code]\r\nvalue = 'tulip-71'\r\norigins = ['${site.url}']\r\n` });
  const { call } = await connect(t, { cwd, args: ['--secrets', 's.toml'] });
  const type = async (url, name) => {
    const target = numberOf(await ok(call('navigate', { url })), 'Code');
    return call('act', { operation: 'TYPE', target, text: `{{ ${name} }}` });
  };
  await failed(type(site.other, 'code'), /may not be typed on http:\/\/localhost/);
  await failed(type(site.url, 'other'), /no secret \{\{ other \}\}[^]*\{\{ code \}\}/);
  assert.deepEqual(site.told, []);
  const replies = [await ok(type(site.url, 'code')), await ok(call('observe', { full: true }))];
  replies.push(await ok(call('evaluate', { js: 'out.textContent' })), await ok(call('more', { tool: 'requests' })));
  assert.equal(site.told.at(-1), 'tulip-71');
  assert.doesNotMatch(replies.join(), /tulip/);
  await failed(call('navigate', { url: `file://${cwd}/s.toml` }), /secrets/);
});

test("another tool's HAR file plays, with joined and malformed headers", async t => {
  const url = 'http://127.0.0.1:39777/';
  const headers = [
    { name: ':status', value: '200' },
    { name: 'Set-Cookie', value: 'a=1\nb=2' },
    { name: 'not a name', value: 'x' },
  ];
  const content = {
    mimeType: 'text/html',
    text: '<h1></h1><script>document.body.firstChild.append(document.cookie)</script>',
  };
  const entries = [{ request: { method: 'GET', url }, response: { status: 200, headers, content } }];
  const cwd = scratch(t, {
    'in.har': JSON.stringify({ log: { entries } }),
    'in.yml': JSON.stringify({ steps: [{ goto: url }, { expect: { selector: 'h1', text: 'a=1; b=2' } }] }),
  });
  const { code, stderr } = await clickcast(['run', 'in.yml', '--har', 'in.har'], { cwd });
  assert.equal(code, 0, stderr);
});

test('a request that the browser refuses to send as changed fails at once, with the reason', async t => {
  const site = await serve(t, {
    '/': '<h1></h1><script>fetch("/data").then(() => "sent", () => "failed").then(end => document.body.firstChild.append(end))</script>',
  });
  const steps = [
    { route: { url: '**/data', request_headers: 'Keep-Alive: 5' } },
    { goto: site.url },
    { expect: { selector: 'h1', text: 'failed' } },
  ];
  const cwd = scratch(t, { 'in.yml': JSON.stringify({ steps }) });
  const { code, stderr } = await clickcast(['run', 'in.yml'], { cwd });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /the browser refused it as changed: .*Unsafe header/);
});
