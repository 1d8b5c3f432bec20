// What each driver has to get right by itself: the network, the sign-in, the guard and files.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { OTHER_ENGINES, testOn, using } from '../support/engines.mjs';
import { play, readJson } from '../support/play.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { listen, serve } from '../support/site.mjs';

const onEach = testOn(OTHER_ENGINES);

/** Has the system's proxy be one that refuses everything, and notes what it was asked for. */
async function systemProxy(t, engine) {
  const asked = [];
  const refuse = ({ url, socket }) => {
    asked.push(url);
    socket.destroy();
  };
  const address = `http://127.0.0.1:${await listen(t, createServer(refuse).on('connect', refuse))}`;
  return { asked, env: { ...using(engine), http_proxy: address, https_proxy: address } };
}

onEach('a run has its screen, proxy and headers, and the browser itself asks for nothing', async (t, engine) => {
  const proxied = [];
  const proxy = createServer((request, response) => {
    const { url, headers } = request;
    if (headers['proxy-authorization'] !== `Basic ${btoa('ann:p@ss')}`)
      return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="proxy"' }).end();
    proxied.push(new URL(url).pathname);
    forward(url.replace('localhost', '127.0.0.1'), { headers }, answer =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  });
  const pages = {
    '/': `<script src="/missing.js"></script><img src="/away"><iframe src="OTHER/frame"></iframe><select><option>a</select><div style="height:3000px"></div>
      <button style="position:fixed;right:0;bottom:0" ondblclick="tell('double')" onclick="tell([document.documentElement.clientWidth, innerHeight,
        matchMedia('(prefers-color-scheme: dark)').matches, navigator.language, (1234.5).toLocaleString(),
        new Date().toISOString().slice(0, 13), getComputedStyle(this).zIndex].join(' '))">Go</button>`,
    '/away': (request, response) =>
      response.writeHead(302, { location: `http://localhost:${request.socket.localPort}/redirected` }).end(),
    '/frame': '',
    '/redirected': '',
  };
  const system = await systemProxy(t, engine);
  const run = await play(t, pages, [{ click: 'select' }, { click: 'button' }, { click: 'button' }], {
    meta: {
      viewport: '1600x1000',
      dark: true,
      lang: 'de-DE',
      now: '2001-02-03',
      timezone: 'Asia/Tokyo',
      css: 'button { z-index: 7 }',
    },
    args: ['-H', 'X-Key: open-sesame'],
    env: { ...system.env, CLICKCAST_PROXY: `http://ann:p%40ss@127.0.0.1:${await listen(t, proxy)}` },
  });
  assert.deepEqual(run.told, Array(2).fill('1600 1000 true de-DE 1.234,5 2001-02-02T15 7'), run.stderr);
  assert.match(run.site.requests[0].headers['accept-language'], /^de-DE/);
  const withKey = run.site.requests.filter(({ headers }) => headers['x-key'] === 'open-sesame').map(({ url }) => url);
  assert.deepEqual(withKey.toSorted(), ['/', '/away', '/missing.js']);
  assert.deepEqual(proxied.toSorted(), ['/', '/away', '/frame', '/missing.js', '/redirected', '/tell', '/tell']);
  assert.equal(run.events('request').find(({ url }) => url.endsWith('/missing.js')).status, 404);
  assert.deepEqual(system.asked, []);
});

onEach('a tour changes nothing, not even through a worker or as the page closes', async (t, engine) => {
  const post = (path, body) => `fetch('${path}', { method: 'POST', body: JSON.stringify({ query: '${body}' }) })`;
  const site = await serve(t, {
    '/': `<button onclick="${post('/read', '{ a }')}; ${post('/write', 'mutation { a }')}; onpagehide = () => navigator.sendBeacon('/bye')">Look</button>
      <script>navigator.serviceWorker.register('/worker.js'); const { port } = new SharedWorker('/worker.js'); onclick = () => port.postMessage(0)</script>`,
    '/worker.js': `onconnect = ({ ports }) => (ports[0].onmessage = () => ${post('/from-worker', '')})`,
  });
  const [cwd, { env }] = [scratch(t), await systemProxy(t, engine)];
  const { stderr } = await clickcast(['auto', site.url, '--viewport', '640x480', '--pace', 'fast'], { cwd, env });
  assert.deepEqual(
    site.requests.filter(({ method }) => method === 'POST').map(({ url }) => url),
    ['/read'],
    stderr,
  );
  assert.ok(readJson(join(cwd, 'reel.gif.json')).timeline.tour.blocked.some(({ url }) => url.endsWith('/write')));
  assert.match(stderr, /worker/);
});

onEach("an agent's sign-in comes in and goes out, and no file: page opens", async (t, engine) => {
  const earlier = await serve(t, {
    '/': '<button style="position:fixed;right:0;bottom:0" onclick="tell(`${innerWidth} ${devicePixelRatio}`)">Go</button>',
  });
  const records = [
    {
      keyEncoded: 'me',
      valueEncoded: {
        a: [{ d: '2030-06-01T00:00:00.000Z' }, { ta: { k: 'ui8', b: 'AQI=' } }, { ab: { b: 'Aw==' } }],
        id: 1,
      },
    },
  ];
  const storage = {
    origin: earlier.url,
    localStorage: [{ name: 'theme', value: 'dark' }],
    indexedDB: [{ name: 'auth', version: 1, stores: [{ name: 'users', autoIncrement: false, indexes: [], records }] }],
  };
  const cookie = {
    name: 'sid',
    value: 'abc',
    domain: '127.0.0.1',
    path: '/',
    expires: -1,
    httpOnly: true,
    secure: false,
    sameSite: 'Lax',
  };
  const cwd = scratch(t, { 'state.json': JSON.stringify({ cookies: [cookie], origins: [storage] }) });
  const secret = join(scratch(t), 'notes.html');
  writeFileSync(secret, 'Private words');
  writeFileSync(join(cwd, 'page.html'), `<iframe src="${pathToFileURL(secret)}"></iframe>`);
  const system = await systemProxy(t, engine);
  const page = `<iframe src="${pathToFileURL(secret)}"></iframe><a href="${pathToFileURL(secret)}">Notes</a>`;
  const { site, list, call, act, evaluate, client } = await open(t, page, {
    cwd,
    args: ['--state', 'state.json'],
    env: system.env,
  });
  assert.deepEqual([site.requests[0].headers.cookie, earlier.requests], ['sid=abc', []]);

  const replies = [list, (await act('CLICK', 'a')).text];
  replies.push(
    await failed(call('navigate', { url: pathToFileURL(join(cwd, 'page.html')).href }), /Serve the folder over HTTP/),
  );
  assert.doesNotMatch(replies.join(), /Private words/);
  await failed(
    call('evaluate', { js: '(async () => { await 0; throw new RangeError("late") })()' }),
    /RangeError: late.*script_error/,
  );

  await ok(call('navigate', { url: earlier.url, device: '500x400@2' }));
  await evaluate('localStorage.theme = "light"; document.cookie = "seen=1; SameSite=Strict"');
  await ok(act('CLICK', 'button'));
  assert.deepEqual(earlier.told, ['500 2']);
  await client.close();
  const saved = JSON.parse(readFileSync(join(cwd, 'state.json'), 'utf8'));
  assert.deepEqual(saved.origins, [{ ...storage, localStorage: [{ name: 'theme', value: 'light' }] }]);
  const seen = { ...cookie, name: 'seen', value: '1', httpOnly: false, sameSite: 'Strict' };
  assert.deepEqual(
    saved.cookies.toSorted((a, b) => a.name.localeCompare(b.name)),
    [seen, cookie],
  );
  assert.deepEqual(system.asked, []);
});

testOn(OTHER_ENGINES)('a still page is captured too, in case it changes without a sign', async (t, engine) => {
  const flash = `(async () => {
    const [[sheet], pause] = [document.styleSheets, ms => new Promise(done => setTimeout(done, ms))];
    await pause(700);
    sheet.insertRule('html { background: red }');
    await pause(2500);
    sheet.deleteRule(0);
  })()`;
  const options = { args: ['--save-recording', 'film'], env: using(engine), meta: { viewport: '320x200' } };
  const { cwd } = await play(t, '<style></style><h1>Still</h1>', [{ evaluate: flash }], options);
  const { findings } = JSON.parse((await clickcast(['analyze', 'film', '--json'], { cwd })).stdout);
  assert.ok(
    findings.some(({ step, box }) => step === 1 && box[2] === 320),
    JSON.stringify(findings),
  );
});
