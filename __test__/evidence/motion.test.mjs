// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { film } from '../support/film.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, isJpeg, numberOf, ok, open } from '../support/replies.mjs';

const BLUE = [40, 100, 230];

test('videos', async t => {
  const { call, cwd } = await connect(t, { args: ['--tools', 'evidence'] });
  /** A box slides to `position(frame)`, while another one above it never falters. */
  const slide = (name, position) =>
    film(join(cwd, name), 60, (frame, { box }) => {
      box(400 - frame * 4, 20, 40, 40, [200, 60, 40]);
      box(20 + position(frame), 200, 40, 40, BLUE);
    });

  await t.test('even motion is smooth', async () => {
    const { text, images } = await call('motion', { source: slide('even.mp4', frame => frame * 4) });
    assert.match(text, /^Fluidity 100\/100: smooth\. 0 hitches, 0 pops, 0 flickers/);
    assert.equal(text.match(/30\.0 fps, pacing 0\.00/g).length, 2, text);
    assert.deepEqual(images, []);
  });

  await t.test('another animation does not hide a freeze', async () => {
    const source = slide('hitch.mp4', frame => (frame >= 30 && frame < 36 ? 29 : frame) * 4);
    const { text, images } = await call('motion', { source });
    assert.match(text, /hitch at (0\.9|1\.0)\d s/);
    assert.match(text, /worst first:\n.*: 26\.9 fps.*longest gap 233 ms/);
    assert.deepEqual(images.map(isJpeg), [true]);
    assert.match(await ok(call('motion', { source, roi: '0,0,480,100' })), /^Fluidity 100\/100.*only in 0,0,480,100/);
    assert.match(await ok(call('motion', { source, from: 1.3 })), /^Fluidity 100\/100/);
  });

  await t.test('a gradient that glides gently does not stand still, if no codec blurs that', async () => {
    mkdirSync(join(cwd, 'gentle'));
    const gradient = 'color=black:160x100:4:3,format=gray,geq=lum=X+3*N';
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', gradient, join(cwd, 'gentle/%02d.png')]);
    assert.match(await ok(call('motion', { source: 'gentle' })), /^Fluidity 100\/100[^]*: 4\.0 fps/);
  });

  await t.test('a jump is a pop', async () => {
    const { text, images } = await call('motion', {
      source: slide('pop.mp4', frame => frame * 4 + (frame >= 30 ? 70 : 0)),
    });
    assert.match(text, /pop at (0\.9|1\.0)\d s/);
    assert.equal(images.length, 1);
  });

  await t.test('repeated frames lower the real rate', async () => {
    const text = await ok(call('motion', { source: slide('halved.mp4', frame => (frame - (frame % 2)) * 4) }));
    assert.match(text, /worst first:\n.*: 15\.0 fps/);
    assert.match(text, /50% of the frames in the worst move are repeats/);
    assert.doesNotMatch(text, /smooth/);
  });

  await t.test('a caret is no motion, and bad input is refused', async () => {
    const source = film(join(cwd, 'caret.mp4'), 60, (frame, { box }) => {
      box(100, 100, 80, 40, BLUE);
      if (frame % 20 < 10) box(40, 50, 2, 18, [0, 0, 0]);
    });
    assert.match(await ok(call('motion', { source })), /^Fluidity: no motion\. 0 hitches, 0 pops, 0 flickers/);
    await failed(call('motion', { source, from: 1, to: 0.5 }), /is not after/);
    await failed(call('motion', { source, from: 'checkout' }), /no marks/);
    await failed(call('motion', { source, roi: '500,0,10,10' }), /outside the 480x300 frame/);
  });
});

test('an animation that was running is not taken for the reaction to a click', async t => {
  const { act, more, list } = await open(
    t,
    `<style>@keyframes turn { to { rotate: 1turn } } button { all: unset }</style>
    <div style="position: fixed; left: 600px; top: 20px; width: 30px; height: 30px; background: #06f; animation: turn 1s linear infinite"></div>
    <button onclick="setTimeout(() => { answer.hidden = false }, 300)">Ask</button>
    <div id=answer hidden style="position: fixed; left: 100px; top: 300px; width: 200px; height: 50px; background: #080"></div>`,
  );
  await ok(more('motion', {}));
  await ok(act('CLICK', numberOf(list, 'Ask')));
  assert.match(await ok(more('motion', {})), /click.*: first change after \d+ ms at 100,300,200,50/);
});
