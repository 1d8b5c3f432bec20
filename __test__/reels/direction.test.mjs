// What a scenario can ask of its reel, and how the reel follows the page.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast } from '../support/cli.mjs';
import { play } from '../support/play.mjs';
import { film, ticksOf } from './support.mjs';

const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0],
  [0, 160, 0],
  [0, 0, 255],
  [255, 255, 255],
];
const [ACCENT, INK] = [
  [59, 130, 246],
  [17, 20, 28],
];

test('a reel for people keeps its sign-in off camera, and can be given another look from its recording', async t => {
  const pages = {
    '/': `<body style="background: red"><input id=pw type=password><a href=/app onclick="document.cookie = 'id=7'">In</a>`,
    '/app': `<title>Harbor</title><body style="margin: 60px 20px"><label><b style="color: #00f; background: #00f">Name</b>
      <input id=name style="margin-left: 90px; width: 40px"></label>
      <p id=chart style="margin: 90px 0 0 300px; width: 60px; height: 30px; background: rgb(0 160 0)">`,
  };
  const files = {
    'sign-in.yml': "- goto: '{{ site }}/'\n- type: { into: '#pw', text: tulip-harbor-42 }\n- click: text=In\n",
  };
  const steps = [
    { include: 'sign-in.yml', hidden: true },
    { type: { into: '#name', text: 'Ada' } },
    { press: 'd' },
    { wait: 30, label: 'Wait <here> & see', zoom: '#chart' },
    { wait: 0.5, label: '', zoom: false, speed: 4 },
  ];
  const meta = { viewport: '480x300', for_humans: true, fps: 4, dwell: 0.5, size: 520, vtt: true };
  const args = ['--save-state', 'state.json', '--save-recording', 'kept'];
  const run = await film(t, pages, steps, { open: false, files, meta, args });
  assert.equal(run.stderr, '');
  assert.deepEqual([run.sidecar.steps.length, run.sidecar.timeline.scale, run.ticks[0].width], [7, 2, 520]);
  assert.ok(!run.ticks.some(tick => tick.is(RED, 260, 200)), 'the sign-in is in no frame');
  assert.equal(JSON.parse(readFileSync(join(run.cwd, 'state.json'))).cookies[0].value, '7');
  assert.equal(statSync(join(run.cwd, 'state.json')).mode & 0o077, 0);

  const [typing, waiting, fast] = [3, 5, 6].map(step => run.of(step));
  assert.ok(typing.at(-1).find(BLUE).width > 1.5 * fast[1].find(BLUE).width, 'the zoom keeps the label');
  assert.ok(waiting.length <= 12, `30 idle seconds take ${waiting.length} ticks`);
  assert.ok(waiting.at(-1).find(GREEN).width >= 105, 'it zooms to the chart');
  assert.ok(waiting.at(-1).find(INK, [waiting[0].height - 50, waiting[0].height]).width > 100, 'a caption is below');
  assert.equal(fast[0].find(INK, [fast[0].height - 50, fast[0].height]), undefined, 'an empty label has none');
  const vtt = readFileSync(join(run.cwd, 'reel.vtt'), 'utf8');
  assert.match(vtt, /^WEBVTT\n\n00:00:01\.750 --> \S+\nFill in “Name”\n\n\S+ --> \S+\nWait &lt;here&gt; &amp; see\n$/);
  assert.equal(run.sidecar.timeline.events.findLast(({ action }) => action === 'press').caption, 'press');

  const look = ['--theme', 'dark', '--size', '400x400', '--end-title', 'Try it', '--fps', '2', '--format', 'frames'];
  await clickcast(['render', 'kept', ...look, '--out', 'dark'], { cwd: run.cwd });
  const dark = ticksOf(join(run.cwd, 'dark'));
  assert.deepEqual(
    [dark[0].width, dark[0].height, dark[0].is(INK, 399, 399), dark[0].is(WHITE, 200, 200)],
    [400, 400, true, true],
  );
  assert.ok(!dark.at(-1).is(WHITE, 100, 150) && !dark.some(tick => tick.is(RED, 200, 200)));
});

for (const clock of ['real', 'stepped']) {
  test(`${clock} clock: the cursor stays on what it drags, a list is seen to open, and a load shows no gap`, async t => {
    const pages = {
      '/next': (_, response) => {
        response.writeHead(200, { 'content-type': 'text/html' }).write(`<body>${' '.repeat(2000)}<p>`);
        setTimeout(() => response.end('<p style="height: 99px; background: #00f">'), 400);
      },
      '/': `<body style="margin: 0"><p id=box style="position: absolute; margin: 0; padding: 30px; background: red"></p>
        <select style="position: absolute; top: 70px"><option>One<option>Two<option>Three</select>
        <a href=/next style="position: absolute; bottom: 20px; left: 170px">The next page</a><script>
        onpointermove = ({ x, buttons }) => buttons && (box.style.left = x - 30 + 'px')</script>`,
    };
    const steps = [
      { drag: { from: '#box', to: '360,30' } },
      { select: { into: 'select', value: 'Three' } },
      { click: 'a' },
    ];
    const run = await film(t, pages, steps, { meta: { viewport: '400x260', fps: 15, clock } });
    const dragged = run.of(0).filter(tick => tick.find(RED).left > 0);
    const offsets = dragged.map(tick => tick.cursor_xy[0] - tick.find(RED).left - 30);
    assert.ok(new Set(dragged.map(tick => tick.cursor_xy[0])).size >= 6, `${offsets}`);
    // A loaded machine may film a move late.
    const worst = offsets.map(Math.abs).toSorted((a, b) => b - a)[clock === 'real' ? offsets.length >> 1 : 0];
    assert.ok(worst <= (clock === 'real' ? 18 : 2), `${offsets}`);
    const highlights = run
      .of(1)
      .flatMap(tick => (tick.is(ACCENT, 8, 108) ? ['One'] : tick.is(ACCENT, 8, 160) ? ['Three'] : []));
    assert.deepEqual([highlights[0], highlights.at(-1)], ['One', 'Three']);
    assert.equal(run.of(1).at(-1).find(INK, [215, 250]), undefined, 'the caption keeps off the link');
    assert.ok(run.of(2).every(tick => tick.find(RED) ?? tick.find(BLUE)));
  });
}

test('what a mask hides is in no caption or card', async t => {
  const page =
    '<title>Jane Roe</title><h1>Jane Roe</h1><button aria-label="Edit Jane Roe">E</button><button>Save</button>';
  const steps = [{ click: '[aria-label]' }, { click: 'text=Save' }];
  const run = await play(t, page, steps, { meta: { mask: 'h1', captions: 'plain', vtt: true } });
  assert.match(readFileSync(join(run.cwd, 'reel.gif.vtt'), 'utf8'), /^WEBVTT\n\n.*\nClick “Save”\n$/);
});

test('a sign-in is saved only by a run that passes, and never over another file', async t => {
  const failed = await play(t, '', [{ click: '#none', timeout_ms: 1 }], { args: ['--save-state', 'state.json'] });
  assert.deepEqual([failed.code, existsSync(join(failed.cwd, 'state.json'))], [1, false]);
  const refused = await play(t, '', [], { args: ['--save-state', 'scenario.yml'] });
  assert.match(refused.stderr, /holds something other than a sign-in/);
});
