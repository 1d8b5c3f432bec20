// Each page sets its title when it is done, so a step's title shows whether the step waited.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../support/play.mjs';
import { never, slow } from '../support/site.mjs';

const CAUSES = {
  debounce: 'setTimeout(async () => done(await (await fetch("/quick")).text() && id), 300)',
  request: 'fetch("/slow").then(() => done(id))',
  xhr: 'const r = new XMLHttpRequest(); r.onloadend = () => setTimeout(() => done(id), 100); r.open("GET", "/quick"); r.send()',
  body: 'fetch("/trickle").then(r => r.text()).then(() => done(id))',
  chain: '(async () => { for (const ms of [200, 200, 200]) await new Promise(r => setTimeout(r, ms)); done(id) })()',
  animation: 'this.animate({ opacity: 0.5 }, 400).onfinish = () => done(id)',
  script: 'import("/late.js").then(() => done(id))',
  worker: 'const w = new Worker("/worker.js"); w.onmessage = () => done(id); w.postMessage(1)',
  busy: 'note.textContent = "Saving…"; setTimeout(() => { note.textContent = "Saved"; done(id) }, 2000)',
};

const BACKGROUND = `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite; width: 20px">*</p><p id="clock"></p>
<script>
  (function tick() { clock.textContent = Date.now(); setTimeout(tick, 50) })();
  (function frame() { clock.dataset.frame = performance.now(); requestAnimationFrame(frame) })();
  (async () => { for (;;) await fetch('/beat') })();
  fetch('/poll');
</script>`;

const script = (ms, body) => (_, response) =>
  setTimeout(() => response.writeHead(200, { 'content-type': 'text/javascript' }).end(body), ms);
const ROUTES = {
  '/quick': slow(150, 'ok'),
  '/slow': slow(1200, 'ok'),
  '/beat': slow(100, 'ok'),
  '/poll': never,
  '/never': never,
  '/late.js': script(400, ''),
  '/worker.js': script(0, 'onmessage = () => postMessage(1)'),
  '/trickle': (_, response) => response.write('a', () => setTimeout(() => response.end('b'), 500)),
};

test('a step waits for what it set off, and not for what was already running', async t => {
  const buttons = Object.entries(CAUSES).map(([id, code]) => `<button id="${id}" onclick='${code}'>${id}</button>`);
  const page = `${BACKGROUND}<p id="note"></p>${buttons.join('')}<script>const done = id => document.title = id</script>`;
  const run = await play(
    t,
    { '/': page, ...ROUTES },
    Object.keys(CAUSES).map(id => ({ click: `#${id}` })),
  );
  assert.deepEqual(
    run.steps.map(step => step.page_state.title),
    Object.keys(CAUSES),
  );
  assert.deepEqual(
    run.events('pending').filter(event => event.step > 0),
    [],
  );
});

test('at its limit, settling says what is still going on', async t => {
  const run = await play(t, { '/': `<button onclick="fetch('/never')">Go</button>`, ...ROUTES }, [{ click: 'button' }]);
  assert.equal(run.steps[0].status, 'ok');
  assert.deepEqual(run.events('pending', 0)[0].what, ['GET /never']);
});

test('a delayed route change and its errors belong to the step that caused them', async t => {
  const page = `<button onclick="setTimeout(async () => { history.pushState(0, '', '/next'); await fetch('/broken'); null.x }, 400)">Go</button>`;
  const run = await play(t, { '/': page, '/broken': slow(0, 'no', 500) }, [{ click: 'button' }, { wait: 0.01 }]);
  const { url_after, page_errors, network_failed } = run.steps[0].page_state;
  assert.equal(url_after, `${run.site.url}/next`);
  assert.deepEqual([page_errors, network_failed], [["Cannot read properties of null (reading 'x')"], []]);
  assert.deepEqual(
    run.events('request', 0).map(({ url, status }) => [url, status]),
    [[`${run.site.url}/broken`, 500]],
  );
});

test('the timeline has text that was shown for a moment, however it was shown', async t => {
  const page = `<style>.fade { opacity: 0; transition: opacity .1s } .on { opacity: 1 } #tip:not(:hover) b { display: none }</style>
    <button id="flash" onclick="const p = document.createElement('p'); p.innerHTML = 'Card <b>declined</b>'; document.body.append(p); setTimeout(() => p.remove(), 30)">1</button>
    <button id="fade" onclick="faded.classList.add('on'); setTimeout(() => faded.classList.remove('on'), 600)">2</button>
    <button id="shadow" onclick="root.innerHTML = '<p>In a closed root</p>'; setTimeout(() => root.innerHTML = '', 60)">3</button>
    <button id="unseen" onclick="reader.textContent = 'For screen readers'; list.innerHTML = list.innerHTML">4</button>
    <p id="tip">5 <b>Sow in spring</b></p><p id="faded" class="fade">Saved</p><div id="host"></div><ul id="list"><li>Same</li></ul>
    <p id="reader" style="position: absolute; width: 1px; height: 1px; overflow: hidden"></p><script>const root = host.attachShadow({ mode: 'closed' })</script>`;
  const run = await play(t, page, [
    ...['#flash', '#fade', '#shadow', '#unseen'].map(click => ({ click })),
    { hover: '#tip' },
  ]);
  const shown = position =>
    run.events('text_shown', position).map(({ text, duration_ms }) => [text, duration_ms !== null]);
  assert.deepEqual([0, 1, 2, 3, 4].map(shown), [
    [['Card declined', true]],
    [['Saved', true]],
    [['In a closed root', true]],
    [],
    [['5 Sow in spring', false]],
  ]);
});

test('the hooks are invisible to the page, and survive a page that replaces built-ins', async t => {
  const page = `<button onclick="setTimeout((a, b) => document.title = a + b, 200, 'do', 'ne'); fetch('http://127.0.0.1:1/')">Go</button><script>
    tell(/native code/.test(setTimeout.toString() + fetch.toString()) && fetch.name === 'fetch' && !Object.keys(window).some(key => /clickcast/.test(key)));
    JSON.stringify = Element.prototype.getBoundingClientRect = document.querySelectorAll = window.CustomEvent = () => { throw new Error('replaced') };
  </script>`;
  const run = await play(t, page, [{ click: 'button' }]);
  assert.deepEqual(run.told, ['true']);
  assert.equal(run.steps[0].page_state.title, 'done');
  assert.deepEqual(run.steps[0].page_state.page_errors, ['Failed to fetch']);
});

test('a flood of messages is counted, and cannot hide an error', async t => {
  const run = await play(
    t,
    `<button onclick="for (let i = 0; i < 1000; i++) console.log(i); console.error('%s \\ud83d', 'last')">Go</button>`,
    [{ click: 'button' }],
  );
  assert.deepEqual(run.steps[0].page_state.console_errors, ['last \ufffd']);
  assert.deepEqual(
    run.events('omitted').map(({ what, count }) => [what, count]),
    [['console messages', 700]],
  );
});

test('a step waits for the smooth scrolling that it starts', async t => {
  const page = `<style>html { scroll-behavior: smooth }</style><a href="#end">Down</a><p style="height: 4000px"></p><p id="end">End</p>
    <script>onscroll = () => document.title = scrollY < 1 ? 'top' : scrollY > document.body.offsetHeight - innerHeight ? 'end' : 'between'</script>`;
  const run = await play(t, page, [
    { click: 'a' },
    { press: 'Home' },
    { evaluate: 'end.scrollIntoView({ behavior: "smooth" })' },
  ]);
  assert.deepEqual(
    run.steps.map(step => step.page_state.title),
    ['end', 'top', 'end'],
  );
});
