// What the gates must see: changes on top of moving things, faint changes, and errors past every cap.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { play, readJson } from '../support/play.mjs';

async function record(...args) {
  const run = await play(...args);
  assert.equal(run.code, 0, run.stderr);
  return { ...run, path: join(run.cwd, 'reel.gif.json') };
}

async function diff(t, run, baseline, ...flags) {
  const cwd = scratch(t);
  const args = ['diff', run.path, baseline.path, '--out', 'out', '--fail-above', '0', ...flags];
  const result = await clickcast(args, { cwd });
  const html = readFileSync(join(cwd, 'out/index.html'), 'utf8');
  return { ...result, html, ...readJson(join(cwd, 'out/summary.json')) };
}

/** Which of the bands, each 100 px tall, hold a change. */
const bands = ({ regions }) => [...new Set(regions.map(({ y }) => Math.floor(y / 100)))];
const band = (position, style, content) =>
  `<div style="position:fixed;left:40px;top:${position * 100 + 10}px;width:200px;height:60px;${style}">
    ${content}</div>`;
const FULL = 'style="display:block;width:100vw;height:100vh;object-fit:cover"';
const META = { meta: { viewport: '400x400' } };

test('typing is no motion, so what lies between two fields is compared', async t => {
  const form = total => `<style>* { font: 20px sans-serif }</style><input id=a style="width: 380px">
    <p style="margin: 0">Total ${total}</p><textarea id=b style="width: 380px; height: 130px"></textarea>`;
  const steps = ['#a', '#b'].map(into => ({ type: { into, text: 'Some text that goes on for a while', delay: 15 } }));
  const [good, bad] = [await record(t, form('$49'), steps, META), await record(t, form('$NaN'), steps, META)];
  const result = await diff(t, bad, good);
  assert.equal(result.code, 1);
  assert.deepEqual(
    result.steps.map(step => [step.changed_pct > 0, step.left_out_pct]),
    [
      [true, 0],
      [true, 0],
      [true, 0],
    ],
  );
});

function clip(t) {
  const path = join(scratch(t), 'clip.webm');
  const source = 'testsrc2=size=64x64:rate=10:duration=4,hue=H=3*t';
  execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', source, '-c:v', 'libvpx', path]);
  return readFileSync(path);
}

test('only the pixels of a video or a canvas are left out, and their share is said', async t => {
  const video = `<video ${FULL} src="/clip.webm" autoplay muted loop></video>`;
  const canvas = `<canvas ${FULL} width="8" height="8"></canvas><script>
    const pen = document.querySelector('canvas').getContext('2d');
    (function draw(time) { pen.fillStyle = 'hsl(' + time + ' 90% 50%)'; pen.fillRect(0, 0, 8, 8);
      requestAnimationFrame(draw) })(0)</script>`;
  const chart = colour => `<canvas id="chart" width="40" height="40"></canvas>
    <script>with (chart.getContext('2d')) { fillStyle = '${colour}'; fillRect(0, 0, 40, 40) }</script>`;
  const over = (behind, isBroken) => `<body style="margin:0">
    ${band(0, 'background:#fff', isBroken ? '$NaN' : '$49, Buy now')}
    ${band(1, 'color:#fffc;pointer-events:none', isBroken ? 'Sold out' : 'In stock')}
    ${band(2, `background:${isBroken ? '#f006' : '#0006'};backdrop-filter:blur(4px)`, '')}${behind}
    ${band(3, '', chart(isBroken ? 'red' : 'green'))}`;
  const webm = clip(t);
  const pages = isBroken => ({
    '/': over(video, isBroken),
    '/canvas': over(canvas, isBroken),
    '/small': `<marquee>News</marquee><progress></progress><iframe src="OTHER/bare"></iframe>
      <p style="position:fixed;top:0;margin:8px">${isBroken ? 'NaN' : '49'}`,
    '/bare': `<body style="margin:0">${video}`,
    '/clip.webm': webm,
  });
  const steps = ['canvas', 'small', 'bare'].map(name => ({ goto: `{{ site }}/${name}` }));
  const [baseline, rerun] = [await record(t, pages(false), steps, META), await record(t, pages(false), steps, META)];
  const broken = await record(t, pages(true), steps, META);

  const same = await diff(t, rerun, baseline);
  assert.deepEqual(
    same.steps.map(step => step.changed_pct),
    [0, 0, 0, 0],
  );
  for (const step of same.steps.slice(0, 2)) assert.ok(step.left_out_pct > 85 && step.left_out_pct < 93, same.stdout);
  assert.match(same.stdout, /^· step 0 \(0\): 0\.00% changed, \d\d\.\d\d% left out$/m);
  assert.match(same.html, /Step 0: goto [^<]* · \d\d\.\d\d% left out/);
  assert.deepEqual([same.code, same.steps[3].left_out_pct], [1, 100]);
  assert.match(same.stdout, /^✗ step 3 \(3\): nothing compared, 100% left out$/m);
  assert.deepEqual((await diff(t, broken, baseline)).steps.map(bands), [[0, 1, 2, 3], [0, 1, 2, 3], [0], []]);

  // Earlier versions stored the boxes of what moves, and no second picture.
  const old = readJson(baseline.path);
  old.timeline.stills = old.timeline.stills.map(({ step, ignored, held, moving }) => ({ step, ignored, held, moving }));
  writeFileSync(baseline.path, JSON.stringify(old));
  const [again, changed] = [await diff(t, rerun, baseline), await diff(t, broken, baseline)];
  assert.deepEqual([bands(again.steps[0]), bands(again.steps[2]), bands(changed.steps[0])], [[], [], [0, 3]]);
});

test('a faint change of a background or a border is a change, to diff and to compare', async t => {
  const page = ([panel, card, border]) => `<body style="background:#f8fafc">${band(0, `background:${panel}`, 'Status')}
    ${band(1, `background:${card}`, 'Card')}${band(2, `border-top:1px solid ${border}`, '')}${band(3, '', 'Same')}`;
  const options = { ...META, args: ['--save-recording', 'film'] };
  const baseline = await record(t, page(['#f0fdf4', '#fff', '#f1f5f9']), [], options);
  const run = await record(t, page(['#fef2f2', 'none', 'transparent']), [], options);
  const found = await diff(t, run, baseline);
  assert.deepEqual([found.code, bands(found.steps[0]), found.steps[0].left_out_pct], [1, [0, 1, 2], 0]);
  assert.equal((await diff(t, run, baseline, '--threshold', '24')).code, 0);
  assert.equal((await diff(t, run, run, '--ignore', '0,0,400,400')).code, 1);

  const films = [baseline, run].map(({ cwd }) => join(cwd, 'film'));
  const compare = (...flags) => clickcast(['compare', ...films, '--fail-above', '0', ...flags], { cwd: scratch(t) });
  const { differences } = JSON.parse((await compare('--json')).stdout);
  assert.deepEqual(bands({ regions: differences[0].regions.map(([, y]) => ({ y })) }), [0, 1, 2]);
  const blind = await compare('--ignore', '0,0,400,400');
  assert.deepEqual([blind.code, /Up to 100\.00% of a frame was left out/.test(blind.stdout)], [1, true]);
});

test('compare sees a card over footage that never stops moving', async t => {
  const cwd = scratch(t);
  for (const [name, colour, seed] of [
    ['before', 'white', 1],
    ['same', 'white', 2],
    ['after', 'red', 3],
  ]) {
    const card = `drawbox=60:60:200:120:white:fill,drawbox=140:110:20:20:${colour}:fill`;
    const source = `color=gray:size=320x240:rate=10:duration=3,noise=alls=100:allf=t:all_seed=${seed},${card}`;
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', source, '-c:v', 'ffv1', `${name}.mkv`], { cwd });
  }
  const compare = async name =>
    JSON.parse((await clickcast(['compare', 'before.mkv', name, '--json', '--align', 'start'], { cwd })).stdout);
  const [same, after] = [await compare('same.mkv'), await compare('after.mkv')];
  assert.ok(same.left_out_pct > 50 && same.left_out_pct < 80, String(same.left_out_pct));
  const alone = ({ differences }) => differences.map(pair => pair.regions).filter(([[, , width]]) => width < 320);
  assert.deepEqual([alone(same), alone(after)], [[], [[[140, 110, 20, 20]]]]);
});

test('assertions count errors past the cap of the lists and the flood limit', async t => {
  const errors = count => ({
    evaluate: `for (let n = 0; n < ${count}; n++) { console.error('e'); reportError(new Error('x')) }`,
  });
  const run = await record(t, '', [50, 250, 420].map(errors));
  const { steps, ...rest } = JSON.parse((await clickcast(['assertions', run.path])).stdout);
  const counts = steps.map(step => [step.console_error_count, step.page_error_count]);
  assert.deepEqual(
    counts,
    [0, 50, 250, 420].map(n => [n, n]),
  );

  const capped = { ...rest, steps: steps.with(2, { ...steps[2], console_error_count: 50 }) };
  writeFileSync(join(run.cwd, 'baseline.json'), JSON.stringify(capped));
  const drift = await clickcast(['assertions', run.path, '--baseline', 'baseline.json'], { cwd: run.cwd });
  assert.equal(drift.stdout, '✗ 1 drift entry:\n  - step 2: console_error_count changed 50 -> 250\n');
  assert.equal(drift.code, 1);
});
