import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast } from '../support/cli.mjs';
import { listen } from '../support/site.mjs';
import { tour } from '../support/tour.mjs';

test('--fail-on fails a tour that has written everything', async t => {
  const page = '<button onclick="console.error(`boom`); textContent = `Shown`">Show</button>';
  const { code, stderr, file } = await tour(t, 'auto', { '/': page }, ['--fail-on', 'console-error,http-error']);
  assert.deepEqual([code, file.errors.length], [1, 1]);
  assert.match(stderr, /--fail-on console-error: "boom"/);
});

const graphql = query => `fetch('/graphql', { method: 'POST', body: JSON.stringify({ query: '${query}' }) })`;
const SIGNED_IN = {
  '/': `<script>fetch('/on-load', { method: 'POST' })</script>
    <button onclick="fetch('/delete-account', { method: 'POST' })">Delete account</button> <button onclick="fetch('/pay', { method: 'POST' })">Pay now</button>
    <a href="/bye">Log out</a> <a href="/session/logout">Tschüss</a> <a href="OTHER/partner">Partner</a>
    <form method="post" action="/form"><button>Go on</button></form>
    <button onclick="fetch('/item', { method: 'DELETE' }).catch(error => { console.error(error); throw error })">Poista</button>
    <button onclick="setTimeout(() => navigator.sendBeacon('/beacon'), 100)">✕</button>
    <button onclick="document.forms[0].submit()">Jatka</button>
    <button onclick="confirm('Sure?') && tell('confirmed')">Kysy</button>
    <button onclick="location = 'OTHER/away'">Pois</button>
    <button onclick="${graphql('{ me }')}">Read</button> <button onclick="${graphql('mutation { drop }')}">Kirjoita</button>`,
  '/on-load': '',
  '/graphql': '',
};

test('auto changes nothing in an app that someone is signed in to, and says what it kept away from', async t => {
  const run = await tour(t, 'auto', SIGNED_IN);
  assert.equal(run.code, 0);
  assert.deepEqual(
    run.site.requests.map(({ method, url }) => `${method} ${url}`),
    ['GET /', 'POST /on-load', 'POST /graphql'],
  );
  assert.deepEqual(run.site.told, []);
  const { left_alone, blocked, advisories } = run.file.timeline.tour;
  assert.deepEqual(left_alone.map(({ name }) => name).toSorted(), [
    'Delete account',
    'Go on',
    'Log out',
    'Partner',
    'Pay now',
    'Tschüss',
  ]);
  assert.deepEqual(blocked.map(({ url }) => new URL(url).pathname).toSorted(), [
    '/away',
    '/beacon',
    '/form',
    '/graphql',
    '/item',
  ]);
  assert.ok(advisories.some(({ id }) => id === 'cross-origin-bounce'));
  assert.match(run.stderr, /left alone: button "Delete account"[^]*blocked: DELETE[^]*\[cross-origin-bounce\]/);
  for (const { page_state } of run.file.steps)
    assert.deepEqual([page_state.console_errors, page_state.page_errors, page_state.network_failed], [[], [], []]);
});

test('--allow-destructive lifts that, but not the origin', async t => {
  const { site } = await tour(t, 'auto', SIGNED_IN, ['--allow-destructive', '--pace', 'fast', '--max-pages', '1']);
  const seen = site.requests.map(({ url }) => url);
  for (const url of ['/delete-account', '/pay', '/item', '/form']) assert.ok(seen.includes(url), url);
  assert.ok(!seen.includes('/partner') && !seen.includes('/away'));
});

test("a click's message on a WebSocket is not sent", async t => {
  const frames = [];
  const server = createServer().on('upgrade', (request, socket) => {
    const accept = createHash('sha1')
      .update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.on('data', frame => frame[0] === 0x81 && frames.push(frame)).on('error', () => {});
    t.after(() => socket.destroy());
  });
  const page = `<button onclick="socket.send('drop')">✕</button><script>const socket = new WebSocket('ws://127.0.0.1:${await listen(t, server)}/')</script>`;
  const run = await tour(t, 'auto', { '/': page });
  assert.deepEqual([frames, run.file.timeline.tour.blocked.map(({ method }) => method)], [[], ['WS']]);
});

const APP = {
  '/': `<title>Home</title><button onclick="menu.hidden = !menu.hidden">Menu</button><div id="menu" hidden><a href="/hidden">Hidden page</a></div>
    <button onclick="box.showModal()">Help</button><dialog id="box">Some help</dialog> <a href="/about">About</a>
    ${Array.from({ length: 12 }, (_, row) => `<p>Item ${row} <button onclick="document.body.style.color = 'red'">Add</button></p>`).join('')}`,
  '/about': '<title>About</title><a href="/">Home</a> <a href="/team" target="_blank">Team</a>',
  '/team': '<title>Team</title>Team',
  '/hidden': '<title>Hidden</title>Found it',
};

test('auto follows what a click revealed, clicks one of many copies, and has only true edges', async t => {
  const run = await tour(t, 'auto', APP, ['--emit-events']);
  assert.deepEqual(run.clicked.toSorted(), ['About', 'Add', 'Help', 'Hidden page', 'Menu', 'Team']);
  assert.deepEqual(run.edges.toSorted(), ['/ About /about', '/ Hidden page /hidden', '/about Team /team']);
  assert.equal(run.file.url, `${run.site.url}/`);
  assert.ok(run.file.discovered_elements.length > 0);
  assert.match(
    run.stdout,
    /^✔ reel\.gif \(\d+ KB, \d+ frames, [\d.]+s reel, 4 page\(s\), 6 clicks, wall [\d.]+s\)\n[^]*"ok": true/,
  );
});

test('budgets, seeds and the order of pages are obeyed', async t => {
  const pages = { '/': '<a href="/a">A</a> <a href="/b">B</a>', '/a': 'A', '/b': 'B', '/c': 'C' };
  const opened = run =>
    run.file.steps.filter(step => step.action === 'goto').map(step => step.args.url.replace(run.site.url, ''));
  const wide = await tour(t, 'auto', { ...pages, '/a': '<a href="/c">C</a>' }, ['--traversal', 'bfs']);
  assert.deepEqual(wide.edges, ['/ A /a', '/ B /b', '/a C /c']);
  const seeded = await tour(t, 'auto', pages, ['-N', '1', '--seed-url', '/missing', '--seed-url', '/c']);
  assert.deepEqual([seeded.code, seeded.clicked, opened(seeded)], [0, ['A'], ['/', '/missing', '/c']]);
  assert.match(seeded.stdout, / 2 page\(s\)/);
  assert.match(seeded.stderr, /answered 404/);
  for (const bad of [
    ['--max-pages', '0'],
    ['--max-duration', '0'],
    ['--traversal', 'up'],
    ['--include', 'docs'],
    ['--exclude', '/admin/.*'],
  ]) {
    assert.equal((await clickcast(['auto', seeded.site.url, ...bad])).code, 1);
  }
});

test('a start page that cannot be opened exits 1', async t => {
  for (const command of ['auto', 'explore']) {
    const run = await tour(t, command, { '/': request => request.socket.destroy() });
    assert.deepEqual([run.code, run.stdout], [1, '']);
    assert.match(run.stderr, /cannot open/);
  }
});

test('explore maps states that have no address, and writes Mermaid', async t => {
  const run = await tour(t, 'explore', APP, ['--mermaid', 'map.mmd']);
  assert.deepEqual(
    run.file.pages.map(page => page.title),
    ['Home', 'Hidden', 'About', 'Team'],
  );
  assert.deepEqual(run.edges.toSorted(), [
    '/ About /about',
    '/ Help /*',
    '/ Menu /*',
    '/* Hidden page /hidden',
    '/about Home /',
    '/about Team /team',
  ]);
  assert.equal(new Set(run.file.graph.nodes.map(node => node.url + node.dom_signature)).size, 6);
  assert.match(
    readFileSync(join(run.cwd, 'map.mmd'), 'utf8'),
    /^flowchart LR\n {2}n1\["Home<br>\/"\][^]*n1 -->\|"Menu"\| n2/,
  );
});

test('what a click asked for is not sent later either, by a page that is loading', async t => {
  const boot = `<script>fetch('/session', { method: 'POST' }); if (localStorage.outbox) fetch('/note', { method: 'DELETE' })</script>`;
  const run = await tour(t, 'explore', {
    '/': `${boot}<button onclick="localStorage.outbox = 1">Poista</button> <a href="/next">Next</a> <a href="/quit">Kündigen</a>`,
    '/next': boot,
    '/quit': '<form method="post" action="/cancelled"></form><script>document.forms[0].submit()</script>',
    '/session': '',
  });
  assert.deepEqual(
    [...new Set(run.site.requests.filter(({ method }) => method !== 'GET').map(({ url }) => url))],
    ['/session'],
  );
  assert.deepEqual(run.file.blocked.map(({ url }) => new URL(url).pathname).toSorted(), ['/cancelled', '/note']);
});

test('a tour goes on to what a banner covered', async t => {
  const banner =
    '<div style="position: fixed; inset: 0; background: #0008"><button style="margin: 200px" onclick="parentNode.remove()">Accept all</button></div>';
  const run = await tour(t, 'explore', {
    '/': `<a href="/a">Projects</a> <a href="/b">Purchase history</a>${banner}`,
    '/a': 'A',
    '/b': 'B',
  });
  assert.deepEqual(run.edges, ['/ Accept all /*', '/* Projects /a', '/* Purchase history /b']);
});
