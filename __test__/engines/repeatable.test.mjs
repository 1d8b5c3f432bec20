import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { testOn } from '../support/engines.mjs';
import { play } from '../support/play.mjs';

const PROBE = `<p></p><div id="host"></div><div id="declared"><template shadowrootmode="open"><p>A</p></template></div>
<script>
  const root = host.attachShadow({ mode: 'open' });
  root.innerHTML = '<p></p>';
  root.adoptedStyleSheets = document.adoptedStyleSheets = [];
  class Later extends Date {}
  document.cookie = 'kept=1; expires=' + new Date(Date.now() + 60_000).toUTCString();
  document.cookie = 'gone=1; expires=' + new Date(Date.now() - 60_000).toUTCString();
  const loaded = {
    hours: [new Date(), new Later(), new Date(Date.now()), new Date(Date())].map(date => date.toISOString().slice(0, 13)),
    day: new Intl.DateTimeFormat('en-US').format(),
    year: globalThis.Temporal?.Now.plainDateISO().year ?? 2001,
    intact: [new Later() instanceof Later, new Date() instanceof Date, new Date().constructor === Date, +new Date(5) === 5],
    random: Math.random(),
  };
  const probe = () => tell(JSON.stringify({
    ...loaded, cookie: document.cookie, drawn: Math.random(), ms: Date.now(),
    widths: [document, root, declared.shadowRoot].map(each => getComputedStyle(each.querySelector('p')).width),
  }));
</script><button onclick="probe()">Probe</button>`;

/** Both squares end in the same place, whether they are animated or not. */
const squares = animated => `<style>
  b { display: block; width: 40px; height: 40px; background: blue }
  @keyframes enter { from { translate: 300px } } @keyframes grow { to { width: 200px } }
  ${animated ? '#a { animation: enter 50s } #b { animation: grow 50s forwards } #c { transition: 50s }' : '#b { width: 200px }'}
</style><b id="a"></b><b id="b"></b><b id="c"></b><script>
  c.offsetWidth;
  c.style.marginLeft = '100px';
  for (const type of ['animationend', 'animationcancel', 'transitionend', 'transitioncancel'])
    addEventListener(type, () => tell(JSON.stringify(type)));
</script>`;

// Firefox is slow to start, so drivers.test.mjs checks its settings in a run that it already makes.
const test = testOn(['chromium', 'webkit']);

test('a page gets its clock, timezone, seed and styles, and animations are pictured finished', async (t, engine) => {
  const strict = (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': "style-src 'none'" })
      .end(`<!doctype html><script>const tell = text => parent.postMessage(text, '*')</script>${PROBE}`);
  const pages = {
    '/': PROBE,
    '/outer': '<script>onmessage = ({ data }) => tell(data)</script><iframe src="OTHER/strict"></iframe>',
    '/strict': strict,
    '/moving': squares(true),
    '/still': squares(false),
  };
  const [probe, goto] = [{ click: 'button' }, path => ({ goto: `{{ site }}${path}` })];
  const run = await play(t, pages, [probe, goto('/moving'), goto('/still'), goto('/outer'), probe], {
    meta: { engine, now: '2001-02-03', seed: 7, css: 'added.css' },
    args: ['--timezone', 'Asia/Tokyo'],
    files: { 'added.css': 'p { width: 33px }' },
  });
  assert.equal(run.code, 0, run.stderr);
  const [first, framed, ...others] = run.told.map(text => JSON.parse(text));
  assert.deepEqual(others, []);
  for (const { hours, day, year, intact, widths } of [first, framed]) {
    assert.deepEqual([hours, day, year], [Array(4).fill('2001-02-02T15'), '2/3/2001', 2001]);
    assert.deepEqual([intact, widths], [Array(4).fill(true), Array(3).fill('33px')]);
  }
  assert.equal(first.cookie, 'kept=1');
  assert.ok(framed.ms > first.ms);
  assert.deepEqual([framed.random, framed.drawn], [0.40560292246871765, 0.10635216348169851]);
  assert.equal(new Set([first.random, first.drawn, framed.random, framed.drawn]).size, 4);
  const [moving, still] = [1, 2].map(step => readFileSync(join(run.cwd, run.steps[step].frames.at(-1))));
  assert.ok(moving.equals(still), 'the pictures differ');
});
