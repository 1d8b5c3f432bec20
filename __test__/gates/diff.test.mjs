// python/ holds a run of Python clickcast 0.4.4, with the scenario and the page that it was made from.
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { play, readJson } from '../support/play.mjs';

const PYTHON = fileURLToPath(new URL('python', import.meta.url));

async function record(...args) {
  const run = await play(...args);
  assert.equal(run.code, 0, run.stderr);
  return { ...run, path: join(run.cwd, `reel.${args[3]?.meta?.format ?? 'gif'}.json`) };
}

async function diff(t, run, baseline, ...flags) {
  const cwd = scratch(t);
  const result = await clickcast(['diff', run.path, baseline.path, '--out', 'report', '--fail-above', '0', ...flags], {
    cwd,
  });
  const path = join(cwd, 'report/summary.json');
  return { ...result, cwd, ...(existsSync(path) && readJson(path)) };
}

function assertOnlyIn({ regions }, [left, top, width, height]) {
  assert.ok(regions.length > 0, 'nothing was found');
  for (const box of regions) {
    assert.ok(
      box.x >= left && box.y >= top && box.x + box.width <= left + width && box.y + box.height <= top + height,
      JSON.stringify(box),
    );
  }
}

const at = (x, y, more = '') => `style="position:fixed;margin:0;left:${x}px;top:${y}px;${more}"`;

test('carets and animations cause no drift, and hide nothing', async t => {
  const page = (price, colour) => ({
    '/': `<style>@keyframes spin{to{rotate:1turn}} @keyframes glow{to{background:#fa0;scale:1.3}}
      i::before{content:'';display:block;width:30px;height:8px;background:red;animation:spin .7s linear infinite}</style>
      <input ${at(20, 20, 'width:150px')}><i ${at(20, 100)}></i>
      <b ${at(500, 20, 'animation:glow .9s infinite alternate')}>$${price}</b><p ${at(300, 200, `color:${colour}`)}>In stock</p>
      <svg ${at(20, 200)} width="100" height="20"><rect width="20" height="20"><animate attributeName="x" to="80" dur="1s" repeatCount="indefinite"/></rect></svg>
      <style>@keyframes enter{from{translate:90px}}</style><u ${at(400, 400, 'animation:enter 2s 25')}>New</u>
      <iframe ${at(20, 300)} src="OTHER/frame"></iframe>`,
    '/frame':
      '<style>@keyframes go{to{translate:200px}}</style><div style="width:20px;height:20px;background:blue;animation:go 1s infinite"></div>',
  });
  const steps = (text, wait) => [{ wait }, { type: { into: 'input', text } }, { wait }];
  const baseline = await record(t, page(48, '#222'), steps('18', 0.05));
  const later = await diff(t, await record(t, page(48, '#222'), steps('18', 0.55)), baseline);
  assert.equal(later.code, 0, later.stdout);

  const changed = await diff(t, await record(t, page(49, '#273'), steps('16', 0.3)), baseline);
  const [field, price, stock, ...others] = changed.steps[3].regions.toSorted((a, b) => a.y + a.x / 10 - b.y - b.x / 10);
  assertOnlyIn({ regions: [field] }, [28, 20, 14, 22]);
  assertOnlyIn({ regions: [price] }, [514, 20, 12, 20]);
  assertOnlyIn({ regions: [stock] }, [299, 200, 70, 20]);
  assert.deepEqual([changed.code, others], [1, []]);
  assert.match(changed.stdout, /^✗ step 3 \(3\): 0\.\d+% changed, 3 region\(s\)$/m);
  assert.ok(existsSync(join(changed.cwd, changed.steps[3].diff_image_path)));
});

test('the page and its film do not notice the picture being taken', async t => {
  const page = `<style>@keyframes go{to{translate:300px}} div{width:40px;height:40px;background:red;animation:go 90s linear infinite}</style>
    <input autofocus><div></div><script>
    for (const type of ['animationcancel', 'animationiteration', 'animationend']) addEventListener(type, () => tell(type));
    onload = () => new MutationObserver(() => tell('mutation')).observe(document, { subtree: true, attributes: true, childList: true });</script>`;
  const check =
    "tell(document.querySelector('div').getAnimations().map(one => one.playState) + ' ' + getComputedStyle(document.activeElement).caretColor)";
  const run = await record(t, page, [{ wait: 0.1 }, { evaluate: check }]);
  assert.deepEqual(run.told, ['running rgb(0, 0, 0)']);
  assert.equal(run.events('film_break').length, 3);
});

test('ignores rectangles and selectors, in frames too, whatever the format and scale', async t => {
  const page = word => ({
    '/': `<p class="clock" ${at(10, 10)}>${word}</p><p ${at(10, 100)}>${word}</p><p ${at(200, 100)}>${word}</p>
      <iframe ${at(10, 200, 'border:9px solid;padding:7px')} src="OTHER/frame"></iframe>`,
    '/frame': `<span class="clock">${word}</span><p><em>${word}</em>`,
  });
  const meta = {
    device: 'iPhone SE',
    viewport: '640x480',
    ignore: ['.clock', 'iframe >> em', '0,95,150,30', '#absent'],
  };
  const phone = word => ({
    ...page(word),
    '/': `<meta name="viewport" content="width=device-width">${page(word)['/']}`,
  });
  const baseline = await record(t, phone('one'), [], { meta });
  assert.match(baseline.stderr, /`#absent` in `meta.ignore`/);
  const run = await record(t, phone('twenty-two'), [], { meta: { ...meta, format: 'mp4' } });
  assertOnlyIn((await diff(t, run, baseline)).steps[0], [398, 200, 200, 50]);
  assert.equal((await diff(t, run, baseline, '--ignore', '390,190,220,70')).code, 0);
  assert.equal((await diff(t, run, baseline, '--ignore', '.clock')).code, 2);
  assert.match(
    (await play(t, '', [], { meta: { ignore: [1, 2, 3, 4] } })).stderr,
    /scenario.yml:1: each entry of `ignore`/,
  );
});

test('pairs steps after an insertion, and never passes without having looked', async t => {
  const page = '<button id="a" onclick="this.append(1)">A</button><button id="b" onclick="this.append(2)">B</button>';
  const label = '<script>alert(1)</script>';
  const baseline = await record(t, page, [{ click: '#a' }, { click: '#b' }]);
  const run = await record(t, page, [{ hover: '#b', label }, { click: '#a' }, { click: '#b' }]);
  const result = await diff(t, run, baseline);
  assert.deepEqual(
    result.steps.map(step => [step.run_index, step.baseline_index, step.changed_pct]),
    [
      [0, 0, 0],
      [2, 1, 0],
      [3, 2, 0],
    ],
  );
  assert.deepEqual(
    [result.code, result.unmatched_steps],
    [1, [{ side: 'run', index: 1, label, reason: 'no baseline counterpart' }]],
  );
  assert.match(readFileSync(join(result.cwd, 'report/index.html'), 'utf8'), /Step 1: &lt;script&gt;/);
  const ungated = await clickcast(['diff', 'reel.gif.json', baseline.path], { cwd: run.cwd });
  assert.deepEqual(
    [ungated.code, ungated.stdout.split('\n').at(-2)],
    [0, 'worst step: 0.00% changed; wrote report to reel.diff'],
  );

  const copy = { path: join(run.cwd, 'old.json') };
  copyFileSync(baseline.path, copy.path);
  assert.match((await diff(t, run, copy)).stderr, /one has replaced the other's frames/);
  cpSync(join(baseline.cwd, 'reel.gif.frames'), join(run.cwd, 'old.frames'), { recursive: true });
  assert.equal((await diff(t, baseline, copy)).code, 0);
  rmSync(join(run.cwd, 'old.frames/step-0000.png'));
  rmSync(join(run.cwd, 'reel.gif.frames'), { recursive: true });
  assert.deepEqual((await diff(t, baseline, copy)).unmatched_steps, [
    { side: 'baseline', index: 0, label: null, reason: 'missing frame' },
  ]);
  assert.match((await diff(t, run, baseline)).stderr, /the frames of .* are missing/);
  writeFileSync(join(run.cwd, 'old.frames/step-0001.png'), 'not a picture');
  assert.match((await diff(t, copy, copy)).stderr, /step-0001.png: cannot read the PNG/);
});

test("hides Python clickcast's overlays, and little else", async t => {
  const [page, baseline] = [readFileSync(join(PYTHON, 'page.html'), 'utf8'), { path: join(PYTHON, 'shots.json') }];
  const steps = [{ click: '#left' }, { hover: '#right' }];
  const run = await record(t, page, steps);
  const same = await diff(t, run, baseline);
  assert.deepEqual([same.code, same.steps.length], [0, 3], same.stdout);
  assert.equal((await diff(t, run, baseline, '--no-exclude-overlays')).code, 1);
  // Python clickcast masks all three: the top right corner, the bottom band and the clicked control.
  const dots = [
    [300, 150],
    [20, 400],
    [130, 152],
  ].map(([x, y]) => `<p ${at(x, y, 'width:4px;height:4px;background:red')}></p>`);
  const { steps: found } = await diff(t, await record(t, page + dots.join(''), steps), baseline);
  assert.deepEqual(
    found.map(step => step.regions.length),
    [3, 3, 3],
  );
});

test('an edge that is drawn a little softer is no change, and one that has moved is', async t => {
  const page = x => `<svg ${at(0, 0)}><circle cx="${x}" cy="60" r="40"/></svg>`;
  const baseline = await record(t, page(60), []);
  const softer = await record(t, page(60.25), []);
  assert.notDeepEqual(...[baseline, softer].map(run => readFileSync(join(run.cwd, run.sidecar.steps[0].frames[0]))));
  assert.equal((await diff(t, softer, baseline)).code, 0);
  assert.equal((await diff(t, await record(t, page(61), []), baseline)).code, 1);
});
