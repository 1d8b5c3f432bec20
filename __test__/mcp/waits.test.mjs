// A reply waits for the result of its action, and its `!` lines are those that a person would have noticed.
// The pages speak Finnish, so that no English word can help.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { never, slow } from '../support/site.mjs';
import { socketServer } from '../support/socket.mjs';

const SPINNER = `<style>@keyframes spin { to { rotate: 1turn } }
  .spin::before { content: ''; display: block; width: 20px; height: 20px; animation: spin 1s infinite }</style>`;
const page = (click, setUp = '') => `${SPINNER}<button id=go>Aja</button><p id=out></p><script>
  const show = text => out.textContent = text, done = () => show('Tulos 42');
  const add = html => document.body.appendChild(document.createRange().createContextualFragment(html).firstChild);
  ${setUp}; go.onclick = async () => { ${click} }</script>`;
const script = (ms, body) => (_, response) =>
  setTimeout(() => response.writeHead(200, { 'content-type': 'text/javascript' }).end(body), ms);

const click = async agent => (await agent.act('CLICK', /'Aja'/)).text;

function assertFinished(text) {
  assert.match(text, /Tulos 42/);
  assert.doesNotMatch(text, /^!/m);
}

/** A socket that answers each message at once with "1", and later with "2". */
async function answersTwice(t) {
  const socket = await socketServer(t, frame => {
    if ((frame[0] & 15) !== 1) return;
    socket.push('1');
    setTimeout(socket.push, 600, '2');
  });
  return `const socket = new WebSocket('${socket.url}')`;
}

const FIRST_ANSWERS = {
  'a word': 'show("Lasketaan")',
  'a spinner': 'out.className = data === "1" ? "spin" : ""',
  'a disabled button': 'go.disabled = true',
};

const WAITS = {
  async "a request at the end of a library's own promises, which run on timers"(open) {
    const chain = `const next = left => setTimeout(() => (left ? next(left - 1) : fetch('/slow').then(done))); next(12)`;
    assertFinished(await click(await open({ '/': page(chain), '/slow': slow(400, '') })));
  },

  async 'a socket that answers twice'(open, t) {
    const connection = await answersTwice(t);
    for (const first of Object.values(FIRST_ANSWERS)) {
      const setUp = `${connection}; socket.onmessage = ({ data }) => { ${first}; if (data === '2') done() }`;
      assertFinished(await click(await open(page('socket.send("go")', setUp))));
    }
  },

  async 'an app that boots over a socket'(open, t) {
    const agent = await open(`<script>${await answersTwice(t)}; socket.onopen = () => socket.send('go');
      socket.onmessage = ({ data }) => { if (data === '2') document.body.append('Tulos 42') }</script>`);
    assertFinished(agent.opened.text);
  },

  async 'an app that is blank for a while after its script has loaded'(open) {
    const app = `const began = Date.now();
      (function wait() { Date.now() - began < 500 ? requestAnimationFrame(wait) : document.body.append('Tulos 42') })()`;
    assertFinished((await open({ '/': '<script src=/app.js></script>', '/app.js': app })).opened.text);
  },

  async 'a worker that reports its progress'(open) {
    const setUp = `const worker = new Worker('/worker.js');
      worker.onmessage = ({ data }) => data < 100 ? show(data + ' %') : done()`;
    const worker = 'onmessage = () => [25, 50, 75, 100].forEach(n => setTimeout(() => postMessage(n), n * 5))';
    assertFinished(await click(await open({ '/': page('worker.postMessage(1)', setUp), '/worker.js': worker })));
  },

  async "a chain of the browser's own work"(open) {
    const chain = `show('Kuva 1.');
      const canvas = Object.assign(document.createElement('canvas'), { width: 1500, height: 1500 });
      canvas.getContext('2d').fillRect(0, 0, 900, 900);
      const blob = await new Promise(encoded => canvas.toBlob(encoded));
      const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
      await new Promise(loaded => image.onload = loaded);
      await image.decode();
      await createImageBitmap(blob);
      const key = await crypto.subtle.importKey('raw', await blob.arrayBuffer(), 'PBKDF2', false, ['deriveBits']);
      await crypto.subtle.deriveBits({ name: 'PBKDF2', hash: 'SHA-256', salt: new Uint8Array(8), iterations: 5e5 }, key, 256);
      await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
      await scheduler.postTask(() => {}, { delay: 100 });
      await new Promise(idle => requestIdleCallback(idle, { timeout: 500 }));
      document.startViewTransition(done)`;
    assertFinished(await click(await open(page(chain))));
  },

  async 'a page that attaches its handlers after an idle callback and an import'(open) {
    const html = `<button id=go>Aja</button><p id=out></p><script>onload = () => requestIdleCallback(async () => {
      await import('/app.js'); go.onclick = () => out.textContent = 'Tulos 42' }, { timeout: 500 })</script>`;
    assertFinished(await click(await open({ '/': html, '/app.js': script(300, '') })));
  },

  async 'a request that a background timer sends for the click'(open) {
    const setUp = `let queued; setInterval(() => queued && (queued = !fetch('/send', { method: 'POST' }).then(done)), 400)`;
    assertFinished(await click(await open({ '/': page('queued = true', setUp), '/send': slow(200, '') })));
  },

  async 'a request that was held open is named on the next visit, and awaited again once it has been quick'(open) {
    const answers = [never, never, slow(0, ''), slow(600, '')];
    const pages = { '/': page('', `fetch('/data').then(done)`), '/data': (...args) => answers.shift()(...args) };
    const { site, call } = await open(pages);
    const revisit = async () => (await call('navigate', { url: `${site.url}/` })).text;
    assert.match(await revisit(), /^! pending: GET \S*\/data$/m);
    await revisit();
    assertFinished(await revisit());
  },

  async 'a late timer is pending behind a status, and not behind a toast'(open) {
    const status = await click(await open(page('show("Lasketaan"); setTimeout(done, 4900)')));
    assert.match(status, /^! pending: a timer of 4.9 s$/m);
    const toast = `const toast = add('<p style="position: fixed; top: 0; right: 0">Tulos 42</p>');
      setTimeout(() => toast.remove(), 4900)`;
    assertFinished(await click(await open(page(toast))));
  },

  async 'placeholders, and the shift that their content causes, are no news'(open) {
    const load = `show('Ei tuloksia'); await fetch('/rows');
      out.remove(); go.insertAdjacentHTML('beforebegin', '<p style="height: 200px">Tulos 42</p>')`;
    const setUp = `show('Hetki'); fetch('/first').then(() => show(''))`;
    const agent = await open({ '/': page(load, setUp), '/rows': slow(550, ''), '/first': slow(100, '') });
    assert.doesNotMatch(agent.opened.text, /^!/m);
    assertFinished(await click(agent));
  },

  async 'an error that a response wipes away is news'(open) {
    const flash = `out.style.color = '#c00'; show('Maksu hylätty'); await fetch('/rows'); done()`;
    const agent = await open({ '/': page(flash), '/rows': slow(200, '') });
    assert.match(await click(agent), /^! shown for \d+ ms: 'Maksu hylätty'/m);
  },

  async 'a toast is seen amid a large render'(open) {
    const render = `add('<div>' + '<p>Rivi</p>'.repeat(3000) + '</div>');
      for (const row of document.querySelectorAll('div > p')) row.className = 'new';
      const toast = add('<div><p style="position: fixed; top: 0; right: 0">Maksu hylätty</p></div>');
      requestAnimationFrame(() => setTimeout(() => toast.remove(), 100))`;
    assert.match(await click(await open(page(render))), /^! shown for \d+ ms: 'Maksu hylätty'/m);
  },
};

test('waits and news', async suite => {
  const server = await connect(suite);
  for (const [name, check] of Object.entries(WAITS))
    await suite.test(name, t => check(pages => visit(t, server, pages), t));
});
