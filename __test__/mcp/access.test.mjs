// Getting in: HTTP sign-in, permissions and history. And what an idle session keeps.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { visit } from '../support/agent.mjs';
import { eventually } from '../support/browser.mjs';
import { ENGINES, testOn } from '../support/engines.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';

const PASSWORD = 'open:sesame-77';
const BASIC = `Basic ${btoa(`ada:${PASSWORD}`)}`;
const md5 = text => createHash('md5').update(text).digest('hex');

const guarded = (challenge, accepts, html) => (request, response) =>
  accepts(request)
    ? response.writeHead(200, { 'content-type': 'text/html' }).end(html)
    : response.writeHead(401, { 'www-authenticate': challenge, 'content-type': 'text/html' }).end('Members only');
const basic = html => guarded('Basic realm="x"', ({ headers }) => headers.authorization === BASIC, html);
const digest = html =>
  guarded(
    'Digest realm="x", nonce="n"',
    ({ headers, url }) => headers.authorization?.includes(md5(`${md5(`ada:x:${PASSWORD}`)}:n:${md5(`GET:${url}`)}`)),
    html,
  );

const show = script => `onclick="Promise.resolve(${script}).then(tell, error => tell('refused'))"`;
const POSITION = `new Promise((got, no) => navigator.geolocation.getCurrentPosition(at => got(at.coords.latitude), no))`;
const ASKING = `<button ${show(POSITION)}>Locate</button>
  <button ${show('Notification.requestPermission()')}>Notify</button>
  <button ${show('navigator.mediaDevices.getUserMedia({ video: true }).then(stream => stream.active)')}>Film</button>`;

test('an agent gets in', async t => {
  const server = await connect(t);

  await t.test('by HTTP sign-in, which goes to one origin and into no file', async t => {
    const { act, call, site, opened, replies } = await visit(t, server, { '/': basic('<h1>Welcome</h1>') });
    assert.ok(opened.text.includes(`! '${site.url}' asks for HTTP sign-in: act DIALOG accept`), opened.text);
    assert.match((await act('DIALOG', 'accept', 'no colon')).text, /must be user:password/);
    assert.match((await act('DIALOG', 'accept', 'ada:mistaken')).text, /answered 401[^]*asks for HTTP sign-in/);
    assert.match((await act('DIALOG', 'accept', `ada:${PASSWORD}`)).text, /Welcome/);
    assert.match((await call('navigate', { url: `${site.other}/` })).text, /asks for HTTP sign-in/);
    const elsewhere = site.requests.filter(({ headers }) => headers.host.startsWith('localhost'));
    assert.ok(elsewhere.every(({ headers }) => !headers.authorization));
    await call('more', { tool: 'save', args: { path: 'in.yml' } });
    const saved = readFileSync(join(server.cwd, 'in.yml'), 'utf8');
    assert.match(saved, /^steps:\n {2}- http_auth: .*\{\{ credentials \}\}.*\n {2}- goto: /m);
    assert.ok(![saved, ...replies.map(reply => reply.text)].join().includes(PASSWORD));
  });

  await t.test('by Digest, with credentials in the URL that the page does not keep', async t => {
    const { call, site } = await visit(t, server, { '/': 'Open', '/in': digest('<h1>Welcome</h1>') });
    const url = `${site.url.replace('//', `//ada:${encodeURIComponent(PASSWORD)}@`)}/in`;
    assert.match((await call('navigate', { url })).text, /Welcome/);
    assert.equal((await call('evaluate', { js: "fetch('/in').then(answer => answer.status)" })).text, '200');
  });

  await t.test('by granting what the page asked for', async t => {
    const { act, site } = await visit(t, server, ASKING);
    const cases = [
      [/Locate/, 'geolocation', '48.5,2.25', '48.5'],
      [/Notify/, 'notifications', undefined, 'granted'],
      [/Film/, 'camera', undefined, 'true'],
    ];
    assert.match((await act('GRANT', 'geolocation')).text, /needs a position/);
    assert.match((await act('GRANT', 'everything')).text, /one of geolocation, notifications/);
    for (const [name, permission, text, told] of cases) {
      assert.match((await act('CLICK', name)).text, RegExp(`^! the page asked for ${permission} permission`, 'm'));
      assert.ok(!(await act('GRANT', permission, text)).isError);
      assert.doesNotMatch((await act('CLICK', name)).text, /asked for/);
      assert.ok(await eventually(() => site.told.includes(told)), site.told.join());
    }
  });

  await t.test('by RELOAD and FORWARD', async t => {
    const { act, site } = await visit(t, server, { '/': '<a href="/next">Next</a>', '/next': 'Second' });
    assert.match((await act('FORWARD')).text, /no page to go forward to/);
    await act('CLICK', /Next/);
    await act('BACK');
    assert.match((await act('FORWARD')).text, /Second/);
    const before = site.requests.length;
    assert.match((await act('RELOAD')).text, /Second/);
    assert.equal(site.requests[before].url, '/next');
  });
});

testOn(ENGINES)('a scenario signs in, reloads, goes forward and grants', async (t, engine) => {
  const counted = '<p id="n"></p><script>n.textContent = sessionStorage.n = +(sessionStorage.n ?? 0) + 1</script>';
  const locating = `<button onclick="${POSITION}.then(at => textContent = at)">Locate</button>`;
  const pages = { '/': basic('<a href="/next">Next</a>'), '/next': basic(counted + locating) };
  const granting = [
    { grant: 'geolocation', position: '48.5,2.25' },
    { click: 'button' },
    { expect: 'button', text: '48.5' },
  ];
  const steps = [
    { http_auth: `ada:${PASSWORD}` },
    { goto: '{{ site }}/' },
    { click: 'a' },
    'reload',
    { expect: '#n', text: '2' },
    'back',
    { expect: 'a' },
    'forward',
    { expect: '#n' },
    ...(engine === 'webkit' ? [] : granting),
  ];
  const run = await play(t, pages, steps, { open: false, meta: { engine }, args: ['--fail-on', 'http-error'] });
  assert.equal(run.code, 0, run.stderr);
  assert.ok(!(JSON.stringify(run.sidecar) + run.stdout + run.stderr).includes('sesame'));
});

test('an idle session thins an endless animation, says so, and still reports brief text', async t => {
  const page = `<canvas id="c" width="600" height="400"></canvas><p id="toast"></p><script>
    const pen = c.getContext('2d'), noise = pen.createImageData(600, 400);
    (function draw() {
      for (let at = 0; at < noise.data.length; at += 60000) crypto.getRandomValues(noise.data.subarray(at, at + 60000));
      pen.putImageData(noise, 0, 0);
      requestAnimationFrame(draw);
    })();
    fetch('/poll').then(() => {
      toast.textContent = 'Card declined';
      setTimeout(() => (toast.textContent = '', setTimeout(tell, 300, 'gone')), 400);
    })</script>`;
  const { call, push } = await visit(t, await connect(t), page);
  await push();
  assert.match((await call('observe')).text, /^! shown for \d+ ms: 'Card declined'/m);
  // How soon thinning begins depends on the frames that the machine manages.
  let [thinned, seconds] = [false, 4];
  for (; !thinned && seconds <= 32; seconds *= 2) {
    await sleep(seconds * 1000);
    thinned = /Frames were thinned at [\d.]+-[\d.]+ s/.test((await call('replay')).text);
  }
  assert.ok(thinned);
});
