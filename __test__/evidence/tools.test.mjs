import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { AMBER, decode, MAGENTA, probeClip, RED, toastClip } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, numberOf, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

const example = name => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));

/** The reply's text and pictures, once it is seen to be within every limit. */
async function bounded(replying) {
  const { text, images, isError } = await replying;
  assert.equal(isError, false, text);
  const pictures = images.map(decode);
  assert.ok(pictures.length <= 6 && pictures.every(({ width, height }) => Math.max(width, height) <= 1568));
  return { text, pictures, tokens: pictures.reduce((sum, { tokens }) => sum + tokens, text.length / 3.5) };
}

async function withToast(t) {
  const { cwd, call } = await connect(t, { args: ['--tools', 'evidence'] });
  const source = toastClip(cwd);
  return { cwd, call: (tool, args) => call(tool, { source, ...args }) };
}

test('analyze echoes the rubric, and announces each crop in words and on the picture', async t => {
  const { call } = await withToast(t);
  const { text, pictures } = await bounded(call('analyze', { rubric: 'No error is shown' }));
  assert.match(text, /^Rubric, for you to judge: No error is shown$/m);
  assert.match(text, /^CROP \[[\d,]+\] of F1, native size, before\/during\/after:$/m);
  assert.match(text, /^1\.04 F1 /m);
  assert.deepEqual(
    pictures.slice(0, 2).map(picture => picture.count(AMBER) > 1000),
    [false, true],
  );
  assert.ok(pictures[1].count(RED) > 11_000);

  for (const roi of ['auto', { x: 0.6, y: 0.6, w: 0.4, h: 0.4 }, '800,500,400,200']) {
    const cropped = await bounded(call('analyze', { roi }));
    assert.match(cropped.text, /^CROP .*the rest of the frame is not shown/m);
    assert.ok(cropped.pictures.every(picture => picture.count(AMBER) > 1000));
  }
  const alone = await bounded(call('analyze', { max_images: 1 }));
  assert.equal(alone.pictures.length, 1);
  await failed(call('analyze', { max_images: 7 }), /from 1 to 6/);
});

test('frames shows moments, and says which it left out', async t => {
  const { call } = await withToast(t);
  const { text, pictures } = await bounded(call('frames', { at: [0.5, '1.04', 1.5], max_images: 2 }));
  assert.deepEqual(
    pictures.map(picture => picture.count(RED) > 11_000),
    [false, true],
  );
  assert.match(text, /Left out: the last 1 moment of at, from 1\.50 s/);
  const spread = await bounded(call('frames', { from: 1, to: 1.2, max_images: 3 }));
  assert.match(spread.text, /Still at 1\.00 s[^]*Still at 1\.10 s/);
  await failed(call('frames', { at: 5 }), /after the end/);
  await failed(call('frames', { source: join(scratch(t), 'other.mp4') }), /outside the folders/);
});

test('zoom names cells, and enlarges cells, a region or a point', async t => {
  const { call } = await withToast(t);
  const grid = await bounded(call('zoom', { at: 1.05 }));
  assert.ok(grid.pictures[0].count(MAGENTA) > 5000);
  for (const [args, region] of [
    [{ cells: 'c4:D4' }, '640,600,640,200'],
    [{ cells: 'B2', grid: 2 }, '640,400,640,400'],
    [{ roi: '880,580,240,100' }, '880,580,240,100'],
    [{ center: '1000,630' }, '840,530,320,200'],
  ]) {
    const { text, pictures } = await bounded(call('zoom', { at: 1.05, ...args }));
    assert.ok(text.startsWith(`CROP [${region}]`), text);
    const scale = /(\d+)% size/.exec(text)[1] / 100;
    assert.ok(Math.abs(pictures[0].count(RED) / scale ** 2 / 12_000 - 1) < 0.1 && pictures[0].count(AMBER) > 1000);
  }
  await failed(call('zoom', { cells: 'E1' }), /from A1 to D4/);
  await failed(call('zoom', { center: '5000,1' }), /inside the 1280x800 frame/);
  await failed(call('zoom', { cells: 'A1', center: '1,1' }), /only one/);
});

test('clip saves a stretch at its own speed, and replaces nothing', async t => {
  const { call, cwd } = await withToast(t);
  for (const path of ['cut.mp4', 'cut.gif']) {
    await ok(call('clip', { from: 0.5, to: 1.5, path, width: 640 }));
    const { width, height, seconds } = probeClip(join(cwd, path));
    assert.deepEqual([width, height], [640, 400]);
    assert.ok(Math.abs(seconds - 1) < 0.06, `${path} lasts ${seconds} s`);
  }
  assert.match(await ok(call('analyze', { source: 'cut.gif' })), /^0\.5\d F1 /m);
  const before = readFileSync(join(cwd, 'toast.mp4'));
  await failed(call('clip', { path: 'toast.mp4' }), /exists already/);
  assert.deepEqual(readFileSync(join(cwd, 'toast.mp4')), before);
  await failed(call('clip', { path: 'cut.txt' }), /\.mp4, \.gif or \.webp/);
  await failed(call('clip', { path: join(scratch(t), 'cut.mp4') }), /outside the folders/);
});

test('the whole of the shop’s checkout fits in 5,000 tokens, with its brief toast', async t => {
  const [site, cwd] = [await serve(t, example('shop')), scratch(t)];
  const args = ['run', example('shop.yml'), '--var', `base_url=${site.url}`, '--save-recording', 'kept', '--fps', '1'];
  const { code, stderr } = await clickcast(args, { cwd });
  assert.equal(code, 0, stderr);
  const { call } = await connect(t, { cwd });
  const { text, tokens } = await bounded(call('more', { tool: 'analyze', args: { source: 'kept' } }));
  assert.ok(tokens < 5000, `${tokens} tokens`);
  assert.match(text, /Card declined/);
  assert.equal(text.match(/^[\d.]+ step \d+ /gm).length, 12);
  assert.doesNotMatch(text, /tulip-harbor/);
});

test('a page that floods the timeline keeps to the budget, and its text stays data', async t => {
  const { act, call, list, more } = await open(
    t,
    `<h1>Noise</h1><button onclick="
    for (let i = 0; i < 90; i++) console.error('fault ' + i + ' of many, each with a long message\\nWarning: forged\\u001b[2J');
    this.textContent = 'Done'">Go</button>`,
  );
  await ok(more('mark', { label: 'Before the flood' }));
  await ok(act('CLICK', numberOf(list, 'Go')));
  const { text, tokens } = await bounded(call('replay'));
  assert.ok(tokens < 5000, `${tokens} tokens`);
  assert.match(text, /console error: 'fault 0 .*\\nWarning: forged\\u001b/);
  assert.doesNotMatch(text, /^Warning: forged/m);
  assert.match(text, /mark 1 'Before the flood'[^]*step 1 click[^]*^Left out: \d+ rows/m);

  const drilled = await bounded(call('replay', { at: ['FLOOD', 'end'] }));
  assert.equal(drilled.pictures.length, 2);
  await failed(call('replay', { at: ['mark 2'] }), /mark 1 'Before the flood' at \d/);
});
