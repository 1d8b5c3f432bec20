// Needs: openssl
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { play } from '../support/play.mjs';
import { listen } from '../support/site.mjs';

const everythingWritten = ({ cwd, stdout, stderr }) =>
  readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile() && entry.name.startsWith('reel'))
    .map(entry => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join() +
  stdout +
  stderr;

test('a device has its own viewport, scale and touch, with dark mode and a locale', async t => {
  const page = `<meta name="viewport" content="width=device-width"><button onclick="tell([innerWidth, innerHeight, devicePixelRatio, navigator.maxTouchPoints > 0,
    /iPhone/.test(navigator.userAgent), matchMedia('(prefers-color-scheme: dark)').matches, navigator.language, (1234.5).toLocaleString()].join(' '))">Go</button>`;
  const run = await play(t, page, [{ click: 'button' }], {
    meta: { viewport: undefined, device: 'iPhone SE', dark: true, lang: 'de-DE' },
  });
  assert.deepEqual(run.told, ['320 568 2 true true true de-DE 1.234,5']);
  assert.match(run.site.requests[0].headers['accept-language'], /^de-DE/);
  const png = readFileSync(join(run.cwd, run.steps[0].frames.at(-1)));
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [640, 1136]);
});

test('headers go only to the start origin, even through a redirect', async t => {
  const away = (request, response) =>
    response.writeHead(302, { location: `http://localhost:${request.socket.localPort}/redirected` }).end();
  const pages = {
    '/': '<img src="OTHER/picture"><img src="/away"><iframe src="OTHER/frame"></iframe><script>fetch("/api")</script>',
    '/away': away,
    '/frame': '',
  };
  const sentTo = async args => {
    const { site } = await play(t, pages, [], { args: ['-H', 'X-Key: open-sesame', ...args] });
    return site.requests
      .filter(({ headers }) => headers['x-key'] === 'open-sesame')
      .map(({ url }) => url)
      .toSorted();
  };
  assert.deepEqual(await sentTo([]), ['/', '/api', '/away']);
  assert.deepEqual(await sentTo(['--header-host', 'localhost']), ['/frame', '/picture', '/redirected']);
});

test('a proxy is used, with its credentials', async t => {
  const proxy = createServer((request, response) => {
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('ann:p@ss-word')}`) {
      return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="proxy"' }).end();
    }
    response.writeHead(200, { 'content-type': 'text/html' }).end('<title>From the proxy</title>');
  });
  const run = await play(t, 'direct', [], {
    env: { CLICKCAST_PROXY: `http://ann:p%40ss-word@127.0.0.1:${await listen(t, proxy)}` },
  });
  assert.equal(run.sidecar.steps[0].page_state.title, 'From the proxy');
  assert.doesNotMatch(everythingWritten(run), /ss-word/);
});

test('a bad certificate is refused unless --insecure is given', async t => {
  const folder = scratch(t);
  execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert'.split(' '), {
    cwd: folder,
    stdio: 'ignore',
  });
  const [key, cert] = ['key', 'cert'].map(name => readFileSync(join(folder, name)));
  const steps = [
    {
      goto: `https://127.0.0.1:${await listen(
        t,
        createSecureServer({ key, cert }, (_, response) => response.end('hi')),
      )}/`,
    },
  ];
  const refused = await play(t, '', steps, { open: false });
  assert.equal(refused.steps[0].error_code, 'navigation_error');
  assert.match(refused.stderr, /ERR_CERT[^]*--insecure/);
  assert.equal((await play(t, '', steps, { open: false, args: ['--insecure'] })).code, 0);
});

test('no secret reaches a file or the terminal, by any route', async t => {
  const page = `<input id="one" type="password" oninput="console.log(value); fetch('/strength?p=' + encodeURIComponent(value))">
    <input id="two" autocomplete="one-time-code"><input id="three" name="cardNumber"><input id="plain">
    <button onclick="document.title = this.textContent = [one.value, two.value, location.href]; throw new Error(one.value)">Show</button>`;
  const steps = [
    { goto: '{{ site }}/?token=MARKER-url&page=2' },
    { type: { into: '#one', text: 'MARKER pass&word' } },
    { type: { into: '#two', text: 'MARKER-code' } },
    { type: { into: '#three', text: 'MARKER-card' } },
    { type: { into: '#plain', text: 'in the open' } },
    { press: { key: '~', selector: '#one' } },
    { click: 'button' },
    { evaluate: 'console.log("MARKER-header")' },
    { type: { into: '#absent', text: '{{ x }}' }, timeout_ms: 50 },
  ];
  const run = await play(t, page, steps, {
    open: false,
    args: ['-vv', '-H', 'Authorization: Bearer MARKER-header', '--var', 'x=MARKER-variable'],
  });
  assert.equal(run.steps.length, steps.length);
  assert.doesNotMatch(everythingWritten(run), /MARKER/);
  assert.equal(run.steps[0].args.url, `${run.site.url}/?token=«redacted»&page=2`);
  assert.doesNotMatch(JSON.stringify(run.sidecar).replaceAll('«redacted»~', ''), /~/);
  assert.equal(run.steps[4].args.text, 'in the open');
});

test('patterns and query strings are removed wherever they are', async t => {
  const page = '<title>Order 12-345</title><script src="/missing.js?v=7"></script>';
  const run = await play(t, page, [], {
    args: ['--strip-query-strings', '--redact-pattern', String.raw`(?<=Order )\d+-\d+`],
  });
  const { title, network_failed } = run.sidecar.steps[0].page_state;
  assert.deepEqual([title, network_failed], ['Order «redacted»', [`${run.site.url}/missing.js`]]);
  assert.doesNotMatch(everythingWritten(run), /v=7/);
});
