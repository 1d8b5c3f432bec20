// What a reply says about things that the list cannot show: pixels, the browser's own messages, copies and PDFs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';

const UNCHANGED = /^No change in the page's controls or text\.$/m;

const STYLED = `<style>
  button, a { display: block; width: 200px; margin: 30px; } li:hover { background: #fd0; } a:hover { color: red; }
  button:hover { background: #8cf; } button:focus, .focused { outline: 3px solid red; }
  .on, .on:hover { background: gold; } a svg { visibility: hidden; } a.ticked svg { visibility: visible; }
  @keyframes turn { to { rotate: 1turn; } }
  #spinner { width: 40px; height: 40px; border-top: 4px solid; animation: turn 1s linear infinite; }
  </style><div id="spinner"></div>
  <button>Idle</button>
  <ul><li><button onfocus="classList.add('focused')" onmouseenter="dataset.hovered = 1">In a row</button></ul>
  <input aria-label="Field">
  <button onclick="classList.toggle('on')">Star</button>
  <a href="#" onclick="event.preventDefault(); classList.toggle('ticked')">
    <svg width="12" height="12"><path d="M1 6l4 4 6-9" stroke="#000" fill="none"/></svg> Bug</a>
  <button onclick="lamp.style.background = 'green'">Switch</button>
  <div id="lamp" style="position: fixed; left: 900px; top: 100px; width: 50px; height: 20px; background: red"></div>`;

const CANVAS = `<canvas id="c" width="300" height="100" style="position: fixed; left: 500px; top: 200px"></canvas>
  <button onclick="c.getContext('2d').fillRect(10, 10, 40, 20); out.textContent = 'Drawn'">Draw</button><p id="out">Empty</p>
  <button onclick="out.textContent = 'Other'">Other</button><p>Steady text, so that a reply has only the changes</p>`;

const MOVING = `<button>Idle</button><canvas id="c" width="600" height="200"></canvas><p id="dial" style="width: 20px">|</p>
  <script>let x = 0; (function draw() {
    c.width = 600; c.getContext('2d').fillRect((x += 7) % 580, 100, 20, 20); dial.style.rotate = x + 'deg';
    requestAnimationFrame(draw);
  })()</script>`;

const FORM = `<form><input aria-label="Name" value="Ada" required><input aria-label="Colour" required>
  <button>Send</button><button type="button" onclick="form.reportValidity()">Report</button>
  <button type="button" onclick="form.checkValidity()">Check</button></form>
  <div id="host"></div><iframe src="OTHER/inner"></iframe>
  <script>host.attachShadow({ mode: 'closed' }).innerHTML =
    '<form><input aria-label="Shadowed" required><button>Inside</button></form>'</script>`;
const INNER_FORM = `<input id="age" aria-label="Age">
  <button onclick="age.setCustomValidity('Too young'); age.reportValidity()">Framed</button>`;

const COPIES = `<button onclick="navigator.clipboard.writeText('SPRING-4417')">Text</button>
  <button onclick="navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['one\\ntwo'], { type: 'text/plain' }) })])">Item</button>
  <button onclick="document.addEventListener('copy', e => (e.clipboardData.setData('text/plain', 'by event'), e.preventDefault()), { once: true }); document.execCommand('copy')">Event</button>
  <button onclick="navigator.clipboard.writeText('hunter2-hunter2')">Copy password</button>
  <button onclick="navigator.clipboard.readText().then(text => out.textContent = 'Read ' + text)">Paste</button>
  <input aria-label="From" value="selected"><input aria-label="To"><p id="out"></p>`;

const pdf = words =>
  `%PDF-1.1\n%${words}\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>>endobj\ntrailer<</Root 1 0 R>>`;
const PDFS = `<a href="/doc.pdf">Link</a><a href="/doc.pdf" target="_blank">Tab</a>
  <form method="post" action="/doc.pdf"><button>Post</button></form>
  <button onclick="fetch('/doc.pdf').then(r => r.blob()).then(b => { const u = window.URL.createObjectURL(b); window.open(u); window.URL.revokeObjectURL(u) })">Blob</button>
  <button onclick="document.body.insertAdjacentHTML('beforeend', '<embed src=/doc.pdf type=application/pdf>')">Embed</button>`;

const ROWS = Array.from({ length: 60 }, (_, row) => `<div style="height: 50px">Order ${row}</div>`).join('');
const SHELLS = {
  flex: `<div style="height: 100vh; display: flex; flex-direction: column; overflow: hidden"><header style="height: 60px"></header>
    <div style="flex: 1; min-height: 0; display: flex"><nav>Menu</nav><main id="m" style="flex: 1; overflow: auto">${ROWS}</main></div></div>`,
  grid: `<div style="position: fixed; inset: 0; display: grid; grid-template-rows: 60px 1fr"><header></header>
    <main id="m" style="overflow: auto">${ROWS}</main></div>`,
  absolute: `<main id="m" style="position: absolute; inset: 60px 0 0 100px; overflow: auto">${ROWS}</main>`,
};
const shell = html => `<style>html, body { margin: 0; height: 100%; overflow: hidden }</style>${html}`;

test('replies tell what the list cannot', async t => {
  const server = await connect(t);

  await t.test('pixels that an action changed, but no hover, focus, caret or spinner', async t => {
    const { act } = await visit(t, server, STYLED);
    for (const name of [/'Idle'/, /'In a row'/, /'Field'/, /'Idle'/])
      assert.match((await act('CLICK', name)).text, UNCHANGED, String(name));
    const same = 'The list is the same, but pixels changed at';
    assert.match((await act('CLICK', /'Star'/)).text, RegExp(`^${same} \\S+ \\S+, in \\[\\d+\\] button 'Star'$`));
    assert.match((await act('CLICK', /Bug/)).text, /^~ \[\d+\] link 'Bug' checked$/);
    assert.equal((await act('CLICK', /'Switch'/)).text, `${same} 900,100 50x20`);
  });

  await t.test('pixels that changed with no mutation', async t => {
    const turn = "box.animate({ background: 'blue' }, { duration: 1, fill: 'forwards' })";
    const box = '<div id=box style="margin: 200px; width: 50px; height: 50px; background: red"></div>';
    const { act } = await visit(t, server, `<button onclick="${turn}">Turn</button>${box}`);
    assert.match((await act('CLICK', /'Turn'/)).text, /^The list is the same, but pixels changed at \S+ 50x50/);
  });

  await t.test('a canvas that changed along with the list', async t => {
    const { act } = await visit(t, server, CANVAS);
    assert.match((await act('CLICK', /'Draw'/)).text, /^! pixels changed at 510,210 40x20/m);
    assert.doesNotMatch((await act('CLICK', /'Other'/)).text, /pixels/);
  });

  await t.test('nothing of what a script was animating already', async t => {
    const { act } = await visit(t, server, MOVING);
    await act('CLICK', /'Idle'/);
    assert.match((await act('CLICK', /'Idle'/)).text, UNCHANGED);
  });

  await t.test("the browser's validation messages", async t => {
    const { act } = await visit(t, server, { '/': FORM, '/inner': INNER_FORM });
    for (const name of [/'Send'/, /'Report'/])
      assert.match((await act('CLICK', name)).text, /^! the browser says of 'Colour': 'Please fill/m);
    assert.doesNotMatch((await act('CLICK', /'Check'/)).text, /browser says/);
    assert.match((await act('CLICK', /'Inside'/)).text, /^! the browser says of 'Shadowed': /m);
    assert.match((await act('CLICK', /'Framed'/)).text, /^! the browser says of 'Age': 'Too young'$/m);
  });

  await t.test('what was copied, which can be pasted', async t => {
    const { act } = await visit(t, server, COPIES);
    assert.match((await act('CLICK', /'Text'/)).text, /^! copied: 'SPRING-4417'$/m);
    await act('CLICK', /'Paste'/);
    assert.ok(!(await act('WAIT', 'text=Read SPRING-4417')).isError);
    assert.match((await act('CLICK', /'Item'/)).text, /^! copied: 'one\\ntwo'$/m);
    assert.match((await act('CLICK', /'Event'/)).text, /^! copied: 'by event'$/m);
    assert.match((await act('CLICK', /'Copy password'/)).text, /^! copied: '«redacted»'$/m);
    await act('PRESS', /'From'/, 'ControlOrMeta+a');
    assert.match((await act('PRESS', undefined, 'ControlOrMeta+c')).text, /^! copied: 'selected'$/m);
    assert.match((await act('PRESS', /'To'/, 'ControlOrMeta+v')).text, /'To' value='selected'/);
  });

  await t.test('a PDF, however it was opened', async t => {
    const send = ({ method }, response) =>
      response.writeHead(200, { 'content-type': 'application/pdf', 'cache-control': 'no-store' }).end(pdf(method));
    for (const name of ['Link', 'Post', 'Embed', 'Tab', 'Blob']) {
      const { act } = await visit(t, server, { '/': PDFS, '/doc.pdf': send });
      const { text } = await act('CLICK', RegExp(`'${name}'`));
      const [, path] =
        /^! (?:(?:this tab shows|the page embeds) a PDF, saved as|downloaded:) (.*\.pdf)$/m.exec(text) ?? [];
      assert.ok(path, `${name}: ${text}`);
      assert.equal(readFileSync(path, 'utf8'), pdf(name === 'Post' ? 'POST' : 'GET'));
    }
  });

  await t.test('a full-page picture has the main pane, and the page is put back', async t => {
    for (const [name, html] of Object.entries(SHELLS)) {
      const { call } = await visit(t, server, shell(html));
      await call('evaluate', { js: 'm.scrollTop = 300' });
      await call('observe');
      assert.match((await call('screenshot', { full_page: true, path: `${name}.png` })).text, / 1280x3060 png$/);
      assert.equal((await call('evaluate', { js: '[m.scrollTop, m.clientHeight]' })).text, '[300,740]');
      assert.doesNotMatch((await call('observe')).text, /^!/m);
    }
    const virtual = '<main id="m" style="height: 100vh; overflow: auto"><div style="height: 5000px">Row 1</div></main>';
    const { call } = await visit(t, server, shell(virtual));
    const { text } = await call('screenshot', { full_page: true });
    assert.match(text, /^! the full-page picture leaves out \d+ px of main#m, which draws its rows only as/m);
  });
});
