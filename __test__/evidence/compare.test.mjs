import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { film, holds } from '../support/film.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, isJpeg, isPng, ok } from '../support/replies.mjs';
import { serve, slow } from '../support/site.mjs';

const INK = [20, 20, 30];

/** A panel opens, a toast comes and goes, and a total appears, beside a caret and an endless animation. */
function app(
  path,
  { times: [panel, toast, total] = [10, 30, 60], phase = 0, value = 3, stuck = false, ...options } = {},
) {
  const paint = (frame, { box, digit }) => {
    box(20, 20, 10 + (((frame + phase) * 3) % 60), 12, [40, 100, 230]);
    if (Math.floor((frame + phase) / 15) % 2) box(40, 250, 2, 18, INK);
    if (frame >= panel) box(120, 60, 200, 100, [200, 215, 240]);
    if (frame >= toast && (stuck || frame < toast + 15)) box(300, 230, 150, 40, [190, 30, 30]);
    if (frame >= total) digit(400, 100, value, INK);
  };
  return film(path, total + 20, paint, options);
}

async function compare(cwd, ...args) {
  const { code, stdout, stderr } = await clickcast(['compare', ...args, '--json'], { cwd });
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

test('videos', async t => {
  const cwd = scratch(t);
  const late = { times: [25, 38, 95], phase: 7 };
  app(join(cwd, 'a.mp4'));
  app(join(cwd, 'late.mp4'), { ...late, codec: ['-crf', '32', '-g', '12'] });
  app(join(cwd, 'eight.mp4'), { ...late, value: 8 });

  await t.test('timing, a caret, an animation and codec noise are no difference', async () => {
    const report = await compare(cwd, 'a.mp4', 'late.mp4', '--fail-above', '0');
    assert.deepEqual([report.same, report.differences, report.image], [true, [], null]);
    assert.deepEqual([report.alignment.by, report.alignment.sure], ['motion', true]);
    // The toast is an anchor.
    assert.ok(report.alignment.anchors.some(([a, b]) => Math.abs(a - 1) < 0.02 && Math.abs(b - 38 / 30) < 0.02));
  });

  await t.test('one changed digit is found, and reported', async () => {
    const report = await compare(cwd, 'a.mp4', 'eight.mp4', '--out', 'digit');
    assert.equal(report.differences.length, 1);
    assert.deepEqual(
      report.differences[0].regions.map(region => holds(region, 401, 103)),
      [true],
    );
    assert.deepEqual(JSON.parse(readFileSync(join(cwd, report.json))), report);
    assert.ok(isPng(readFileSync(join(cwd, report.image))));
    const gated = await clickcast(['compare', 'a.mp4', 'eight.mp4', '--fail-above', '0'], { cwd });
    assert.equal(gated.code, 1);
    assert.match(gated.stdout, /^1 difference in \d+ sampled moments\. Aligned by motion/);
  });

  await t.test('regions can be ignored or chosen, and no stale picture stays', async () => {
    assert.ok((await compare(cwd, 'a.mp4', 'eight.mp4', '--out', 'digit', '--ignore', '390,90,30,30')).same);
    assert.ok(!existsSync(join(cwd, 'digit/worst.png')));
    assert.ok((await compare(cwd, 'a.mp4', 'eight.mp4', '--roi', '0,0,0.5,1')).same);
  });

  await t.test('a toast that never goes is found, whichever side has it', async () => {
    app(join(cwd, 'stuck.mp4'), { stuck: true });
    for (const sides of [
      ['a.mp4', 'stuck.mp4'],
      ['stuck.mp4', 'a.mp4'],
    ])
      assert.ok(holds((await compare(cwd, ...sides)).differences[0].regions[0], 370, 250));
  });

  await t.test('one flashing frame is found', async () => {
    film(join(cwd, 'calm.mp4'), 30, (_, { box }) => box(50, 50, 50, 50, INK));
    film(join(cwd, 'flash.mp4'), 30, (frame, { box }) => frame === 12 || box(50, 50, 50, 50, INK));
    const { differences } = await compare(cwd, 'calm.mp4', 'flash.mp4');
    assert.deepEqual(
      differences.map(pair => Math.round(pair.after_time * 30)),
      [12],
    );
  });

  await t.test('unrelated footage is called unsure', async () => {
    film(join(cwd, 'other.mp4'), 40, (frame, { box }) => frame > 20 && box(10, 170, 90, 50, INK));
    const { stdout, stderr } = await clickcast(['compare', 'a.mp4', 'other.mp4'], { cwd });
    assert.match(stderr, /alignment is unsure/);
    assert.match(stdout, /Aligned at their starts/);
  });

  await t.test('another size is scaled, and bad input is refused with its cause', async () => {
    app(join(cwd, 'large.mp4'), { codec: ['-vf', 'scale=960:600'] });
    assert.match((await compare(cwd, 'a.mp4', 'large.mp4')).warnings.join(), /scaled to fit/);
    app(join(cwd, 'square.mp4'), { codec: ['-vf', 'crop=300:300'] });
    writeFileSync(join(cwd, 'broken.mp4'), 'not a video');
    for (const [args, cause] of [
      [['square.mp4'], /another shape/],
      [['missing.mp4'], /missing\.mp4/],
      [['broken.mp4'], /broken\.mp4/],
      [['late.mp4', '--ignore', '1,2,3'], /x,y,w,h/],
      [['late.mp4', '--ignore', '900,900,10,10'], /outside the 480x300 frame/],
      [['late.mp4', '--after-from', '99'], /after: .* after the end/],
      [['late.mp4', '--samples', '0'], /--samples must be/],
    ]) {
      const { code, stderr } = await clickcast(['compare', 'a.mp4', '--out', 'refused', ...args], { cwd });
      assert.notEqual(code, 0);
      assert.match(stderr, cause);
      assert.ok(!existsSync(join(cwd, 'refused')));
    }
  });

  await t.test('the tool gives the worst pair, and a page that a browser shows', async inner => {
    const name = '<img src=x onerror=alert(1)>.mp4';
    writeFileSync(join(cwd, name), readFileSync(join(cwd, 'eight.mp4')));
    const { call } = await connect(inner, { cwd, args: ['--tools', 'evidence'] });
    const { text, images } = await call('compare', { before: 'a.mp4', after: name, out: 'tool' });
    assert.match(text, /^1 difference/);
    assert.deepEqual(images.map(isJpeg), [true]);
    await ok(call('navigate', { url: pathToFileURL(join(cwd, 'tool/report.html')).href }));
    const js =
      '[[...document.images].map(image => image.naturalWidth), document.querySelectorAll("dd")[1].textContent]';
    assert.deepEqual(JSON.parse(await ok(call('evaluate', { js }))), [[480, 480, 256, 256, 256], name]);

    const ignore = [{ x: 390, y: 90, w: 30, h: 30 }];
    assert.match(await ok(call('compare', { before: 'a.mp4', after: name, ignore })), /^No differences/);
    const elsewhere = scratch(inner);
    await failed(call('compare', { before: 'a.mp4', after: name, out: elsewhere }), /outside the folders/);
    await failed(call('compare', { before: app(join(elsewhere, 'a.mp4')), after: name }), /outside the folders/);
    await failed(call('compare', {}), /nothing to compare/);
  });
});

test('one picture is compared as a folder or as a file, and can be analysed', async t => {
  const cwd = scratch(t);
  for (const [name, x] of Object.entries({ a: 20, b: 60 })) {
    mkdirSync(join(cwd, name));
    const source = `color=white:320x200,format=rgb24,drawbox=${x}:40:20:20:blue:fill`;
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', source, '-frames:v', '1', `${name}/1.png`], { cwd });
  }
  const [folders, files] = [await compare(cwd, 'a', 'b'), await compare(cwd, 'a/1.png', 'b/1.png')];
  assert.deepEqual([folders.differences.map(pair => pair.changed_pixels), folders.warnings], [[800], []]);
  assert.deepEqual(files.differences, folders.differences);
  for (const command of ['analyze', 'frames']) assert.equal((await clickcast([command, 'a'], { cwd })).code, 0);
});

const shop = (delay, total) => `<style>body { font: 14px sans-serif } @keyframes turn { to { rotate: 1turn } }
#busy { position: fixed; left: 300px; top: 200px; width: 24px; height: 24px; border: 3px solid #ccc; border-top-color: #06f; border-radius: 50%; animation: turn .7s linear infinite }
#panel { width: 200px; height: 60px; background: #cde; opacity: 0; transition: opacity .2s }</style>
<input id=name> <button id=pay onclick="setTimeout(() => { total.textContent = 'Total: 1${total}'; panel.style.opacity = 1 }, ${delay})">Pay</button>
<p id=total style="position: fixed; left: 20px; top: 150px; margin: 0"></p><div id=panel></div><div id=busy></div>`;

const SCENARIO = `meta: { viewport: 480x300 }
steps:
  - goto: "{{ url }}"
  - type: { into: "#name", text: Ada }
  - wait: 0.7
  - click: "#pay"
  - expect: { selector: "#total", text: Total }
  - click: "#name"
  - wait: 0.7
`;

test('runs of one scenario are aligned by their steps, and differ only where the page does', async t => {
  const site = await serve(t, { '/quick': shop(30, 6), '/slow': shop(1400, 6), '/wrong': shop(400, 8) });
  const cwd = scratch(t, { 'pay.yml': SCENARIO });
  for (const name of ['quick', 'slow', 'wrong']) {
    const { code, stderr } = await clickcast(
      ['run', 'pay.yml', '--var', `url=${site.url}/${name}`, '--save-recording', name],
      { cwd },
    );
    assert.equal(code, 0, stderr);
  }
  const same = await compare(cwd, 'quick', 'slow');
  assert.deepEqual([same.differences, same.alignment.by, same.alignment.sure], [[], 'events', true]);
  const { differences } = await compare(cwd, 'quick', 'wrong');
  assert.equal(differences.length, 1, JSON.stringify(differences));
  const [[x, y, width, height], ...others] = differences[0].regions;
  assert.ok(
    others.length === 0 && x > 50 && x + width < 90 && y >= 150 && y + height < 170,
    JSON.stringify(differences),
  );
});

test('a document that is painted half way through its load is the same, unless it is recoloured', async t => {
  const [top, rest] = ['<!doctype html><body style="background:#dde"><h1>Orders</h1>', '<p>Three are open</p>'];
  const inParts = (first, second) => (_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).write(first.padEnd(2000));
    setTimeout(() => response.end(second), 900);
  };
  const site = await serve(t, {
    '/whole': slow(900, top + rest),
    '/parts': inParts(top, rest),
    '/recoloured': inParts(`${top}<style>h1 { color: red }</style>`, `<style>h1 { color: black }</style>${rest}`),
  });
  const cwd = scratch(t, { 'open.yml': `meta: { viewport: 320x200, dwell: 0 }\nsteps: [goto: "{{ url }}"]` });
  for (const name of ['whole', 'parts', 'recoloured']) {
    await clickcast(['run', 'open.yml', '--var', `url=${site.url}/${name}`, '--save-recording', name], { cwd });
  }
  assert.deepEqual((await compare(cwd, 'whole', 'parts')).differences, []);
  assert.ok(!(await compare(cwd, 'whole', 'recoloured')).same);
});
