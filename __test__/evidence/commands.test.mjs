import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { AMBER, decode, MAGENTA, probeClip, RED, toastClip } from '../support/evidence.mjs';
import { play } from '../support/play.mjs';

const open = path => decode(readFileSync(path));

async function json(args, cwd) {
  const { code, stdout, stderr } = await clickcast([...args, '--json'], { cwd });
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

test('analyze finds a brief event, and saves a clean key frame from inside it', async t => {
  const cwd = scratch(t);
  const { findings, keyframes, closeups, sheet, page } = await json(['analyze', toastClip(cwd), '--out', 'out'], cwd);
  assert.equal(findings.length, 1);
  const [{ start, end, box }] = findings;
  assert.ok(Math.abs(start - 31 / 30) < 0.01 && Math.abs(end - 34 / 30) < 0.04, `${start} to ${end}`);
  [900, 600, 200, 60].forEach((side, at) => assert.ok(Math.abs(box[at] - side) <= 32, String(box)));

  const inside = open(keyframes.find(({ time }) => time >= start && time < 34 / 30).path);
  assert.deepEqual([inside.width, inside.height, inside.count(MAGENTA)], [1280, 800, 0]);
  assert.ok(inside.count(RED) > 11_000);
  assert.ok(open(sheet).count(MAGENTA) > 100);
  const closeup = open(closeups[0].path);
  assert.ok(closeup.count(AMBER) > 1000);
  assert.equal(closeup.count(RED), inside.count(RED), 'one panel of three holds the event, at native size');
  assert.ok(existsSync(page));
});

test('analyze replaces its own files, and nobody else’s', async t => {
  const cwd = scratch(t, { 'toast.evidence/notes.txt': 'mine' });
  const first = await json(['analyze', toastClip(cwd)], cwd);
  const second = await json(['analyze', 'toast.mp4', '--to', '0.5'], cwd);
  assert.deepEqual(second.findings, []);
  assert.ok(!existsSync(first.closeups[0].path));
  assert.equal(readFileSync(join(cwd, 'toast.evidence/notes.txt'), 'utf8'), 'mine');

  writeFileSync(second.page, 'edited');
  const refused = await clickcast(['analyze', 'toast.mp4'], { cwd });
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /index\.html is in the way/);
  assert.equal(readFileSync(second.page, 'utf8'), 'edited');
});

test('a time that analyze prints names the frame that it stands for', async t => {
  const cwd = scratch(t);
  const { stdout } = await clickcast(['analyze', toastClip(cwd)], { cwd });
  const [, time] = /^([\d.]+) F1 /m.exec(stdout);
  const { frames } = await json(['frames', 'toast.mp4', '--at', 'end', '--at', time, '--at', 'start+500ms'], cwd);
  assert.deepEqual(
    frames.map(({ frame }) => frame),
    [15, 31, 59],
  );
  assert.deepEqual(
    frames.map(({ path }) => open(path).count(RED) > 0),
    [false, true, false],
  );
});

test('frames spreads over a stretch, and names a crop as one', async t => {
  const cwd = scratch(t);
  const args = ['frames', toastClip(cwd), '--from', '1', '--to', '1.2', '--count', '3', '--roi', '0.5,0.5,0.5,0.5'];
  const { region, frames } = await json(args, cwd);
  assert.deepEqual(region, [640, 400, 640, 400]);
  assert.deepEqual(
    frames.map(({ frame }) => frame),
    [30, 33, 36],
  );
  assert.match(frames[1].path, /-crop\.png$/);
  assert.equal(open(frames[1].path).width, 640);

  const over = await clickcast(['analyze', 'toast.stills', '--out', 'toast.stills'], { cwd });
  assert.match(over.stderr, /it is the input/);
  assert.ok(frames.every(({ path }) => existsSync(path)));
});

test('bad input is named, and leaves nothing behind', async t => {
  const cwd = scratch(t);
  toastClip(cwd);
  for (const [args, message] of [
    [['analyze', 'missing.mp4'], /cannot read .*missing\.mp4/],
    [['analyze', 'toast.mp4', '--roi', '1,2,3'], /x,y,w,h/],
    [['analyze', 'toast.mp4', '--roi', '2000,0,10,10'], /outside the 1280x800 frame/],
    [['analyze', 'toast.mp4', '--from', '1.5', '--to', '1'], /is not after/],
    [['frames', 'toast.mp4', '--at', '9'], /after the end[^]*from 0\.00 to 2\.00/],
    [['frames', 'toast.mp4', '--at', 'paid'], /There are no marks/],
    [['frames', 'toast.mp4', '--at', '1', '--count', '2'], /either/],
    [['render', 'toast.mp4'], /needs a clickcast recording/],
  ]) {
    const { code, stderr } = await clickcast(args, { cwd });
    assert.notEqual(code, 0);
    assert.match(stderr, message);
  }
  assert.deepEqual(readdirSync(cwd), ['toast.mp4']);
});

test('render makes a reel from a kept recording, with the reel flags', async t => {
  const page = `<h1>Shop</h1><button onclick="this.textContent = 'Paid'">Pay</button>`;
  const { cwd, code, stderr } = await play(t, page, [{ click: 'button' }], { args: ['--save-recording', 'kept'] });
  assert.equal(code, 0, stderr);
  const brisk = await json(['render', 'kept', '--out', 'brisk.mp4', '--fps', '10'], cwd);
  const slow = await json(['render', 'kept', '--out', 'slow.gif', '--fps', '10', '--dwell', '3'], cwd);
  assert.deepEqual([brisk.format, slow.format], ['mp4', 'gif']);
  assert.ok(slow.duration_s - brisk.duration_s > 5, 'each of two steps is held for three seconds');
  const { width, seconds } = probeClip(join(cwd, 'brisk.mp4'));
  assert.equal(width, 640);
  assert.ok(Math.abs(seconds - brisk.duration_s) < 0.15);
});
