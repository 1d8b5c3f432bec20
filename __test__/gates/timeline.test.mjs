import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clickcast } from '../support/cli.mjs';
import { play } from '../support/play.mjs';
import { slow } from '../support/site.mjs';

const ALL = ['--fail-on', 'console-error,http-error,layout-shift,flicker'];
const never = text => ({ expect: { never: text }, optional: true });

test('--fail-on names each thing that happened, and only when asked', async t => {
  const page = `<button onclick="console.error('boom'); fetch('/api')">Go</button><p>Terms</p><div style="height:60px;width:200px;background:red">Offer</div>
    <script>const box = document.querySelector('div');
    setTimeout(() => document.body.insertAdjacentHTML('afterbegin', '<h1 style="height: 200px">Sale</h1>'), 700);
    function blink(left) { box.style.opacity = left % 2 ? 0 : 1; if (left > 0) setTimeout(blink, 200, left - 1); }</script>`;
  const pages = { '/': page, '/api': slow(0, '', 500) };
  const steps = [{ wait: 0.4 }, { evaluate: 'blink(13)', dwell: 3.2 }, { click: 'button', label: 'Go' }];
  const run = await play(t, pages, steps, { args: ALL });
  assert.equal(run.code, 1);
  assert.deepEqual(
    run.sidecar.errors.map(error => error.split(':')[0]),
    ALL[1].split(','),
  );
  assert.match(run.stderr, /--fail-on console-error: "boom" in step 3 \(Go\), and 1 more/);
  assert.match(run.stderr, /--fail-on http-error: 500 for GET ".*\/api"/);
  assert.match(
    (await clickcast(['assertions', 'reel.gif.json'], { cwd: run.cwd })).stderr,
    /this run failed \(console-error/,
  );
  assert.match(
    (await clickcast(['report-bug', 'reel.gif.json'], { cwd: run.cwd })).stdout,
    /failed --fail-on console-error,http-error/,
  );
  assert.equal((await play(t, pages, steps.slice(2))).code, 0);
  assert.equal((await clickcast(['run', 'x.yml', '--fail-on', 'typos'])).code, 2);
});

test('a load and a slight shift pass, as do what is tolerated and what is ignored', async t => {
  const page = `<button onclick="console.error('a'); console.error('b'); fetch('/ads')">Go</button><p id=late></p>
    <p style="height: 300px; background: teal">Terms</p>
    <script>fetch('/data').then(() => (late.textContent = 'Loaded'))</script>`;
  const pages = { '/': page, '/data': slow(150, '') };
  const args = ['--fail-on', 'console-error=2,http-error,layout-shift,flicker', '--fail-on-ignore', '/ads$/'];
  const run = await play(t, pages, [{ click: 'button' }], { args });
  assert.equal(run.code, 0, run.stderr);
  assert.ok(run.sidecar.timeline.events.some(({ kind }) => kind === 'layout_shift'));
});

test('a single flicker fails the gate', async t => {
  // Counted in painted frames, so that a busy machine cannot skip it. Five can pass the 75 ms of a flicker.
  const page = `<div id=offer style="height:60px;width:200px;background:red"></div><script>async function blink() {
    offer.style.opacity = 0;
    for (let frames = 0; frames < 4; frames++) await new Promise(requestAnimationFrame);
    offer.style.opacity = 1;
  }</script>`;
  const run = await play(t, page, [{ wait: 0.7 }, { evaluate: 'blink()', dwell: 0.7 }], { args: ALL });
  assert.equal(run.code, 1);
  assert.match(run.sidecar.errors.join('\n'), /^flicker: [^\n]*$/);
});

test('--fail-on passes typing, a spinner, an aborted request and an expected 404', async t => {
  const page = `<style>@keyframes spin{to{rotate:1turn}}</style><input><p style="width:40px;height:9px;background:red;animation:spin 1s linear infinite"></p>`;
  const abort =
    "const stop = new AbortController(); fetch('/slow', stop).catch(() => {}); setTimeout(() => stop.abort(), 50)";
  const steps = [
    { type: { into: 'input', text: 'hello' }, dwell: 0.6 },
    { evaluate: abort },
    { goto: '{{ site }}/gone', status: 404 },
  ];
  const run = await play(t, { '/': page, '/slow': () => {} }, steps, { args: ALL });
  assert.deepEqual([run.code, run.stderr], [0, '']);
});

test('never sees all that was on screen, and nothing that was not', async t => {
  const rows = Array.from(
    { length: 12 },
    (_, row) => `<div>Row number ${row} of a screen that has many of them</div>`,
  ).join('');
  const pages = {
    '/': `<div id="all">${rows}<p style="font-size:6px">${'word '.repeat(100)}long tail</p></div>
      <p id="count">Try 0</p><p style="display:flex"><span>Split</span><b>across</b></p><input value="In a field">
      <iframe height="50" src="OTHER/toast"></iframe><iframe hidden src="/hidden"></iframe>
      <p hidden>Hidden</p><p style="opacity:0">Clear</p><div style="height:0;overflow:hidden"><p>Folded</p></div>
      <p style="margin-top:2000px" id="low">Scrolled to</p><p style="margin-top:2000px">Far below</p><iframe src="OTHER/below"></iframe>`,
    '/toast':
      '<script>onmessage = () => { document.body.innerHTML = "Card <b>declined</b>"; setTimeout(() => document.body.innerHTML = "", 120); }</script>',
    '/hidden': 'Unseen frame',
    '/below': 'Low frame',
    '/next': 'Done',
  };
  const count =
    "async () => { for (let n = 1; n < 10; n++) { count.textContent = 'Try ' + n; await new Promise(done => setTimeout(done, 40)); } }";
  const steps = [
    { evaluate: count },
    { evaluate: "frames[0].postMessage(1, '*')", dwell: 0.5 },
    { evaluate: "alert('An alert')" },
    { scroll: { to: '#low' } },
    { goto: '{{ site }}/next' },
  ];
  const shown = [
    'number 11 of',
    'long tail',
    'Try 7',
    'split  ACROSS',
    'In a field',
    'Card declined',
    'An alert',
    'Scrolled to',
    'Done',
  ];
  const unseen = ['Hidden', 'Clear', 'Folded', 'Far below', 'Unseen frame', 'Low frame'];
  const last = { expect: { never: ['Absent', 'Card declined'] } };
  const run = await play(t, pages, [...steps, ...[...shown, ...unseen].map(never), last]);
  const tripped = run.steps.slice(steps.length, -1).filter(step => step.status !== 'ok');
  assert.deepEqual(
    tripped.map(step => step.args.never),
    shown,
  );
  assert.equal(run.code, 1);
  assert.match(run.stderr, /"Card declined" was on screen, first at \d/);
});

test('never takes nothing beside it', async t => {
  for (const [expect, message] of [
    [{ never: 'x', selector: 'p' }, /whole page/],
    [{ never: ' ' }, /`never` is empty/],
    [{ text: 'x' }, /`selector` or `never`/],
  ]) {
    assert.match((await play(t, '', [{ expect }])).stderr, message);
  }
});
