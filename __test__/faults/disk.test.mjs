import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needsProc } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';
import { needsMount, smallDisk } from './small-disk.mjs';
import { contentsOf } from './support.mjs';

const PAGE = '<h1>Hello</h1><a download="notes.txt" href="data:,theirs">Get</a>';
const MEGABYTE = 2 ** 20;

/** A folder with the outputs and the recording of one run of `tour.yml`. The sidecar of `wordy.yml` takes a megabyte. */
async function afterOneRun(t, files) {
  const site = await serve(t, { '/': PAGE });
  const meta = { viewport: '320x240', fps: 4, dwell: 0 };
  const scenario = step => JSON.stringify({ meta, steps: [{ goto: site.url }, step] });
  const cwd = scratch(t, {
    'tour.yml': scenario({ click: 'a' }),
    'wordy.yml': scenario({ evaluate: `'${'word '.repeat(MEGABYTE / 5)}'.length` }),
    ...files,
  });
  const run = (...args) => clickcast(args, { cwd });
  assert.equal((await run('run', 'tour.yml', '--save-recording', 'recording')).code, 0);
  return { cwd, run };
}

/** The commands that need no browser, each with an output in `folder`. */
const writers = folder => [
  ...['gif', 'mp4', 'webp'].map(format => ['render', 'recording', '--out', join(folder, `out.${format}`)]),
  ['render', 'recording', '--format', 'frames', '--out', join(folder, 'frames')],
  ['analyze', 'recording', '--out', join(folder, 'evidence')],
  ['compare', 'recording', 'recording', '--out', join(folder, 'comparison')],
  ['diff', 'reel.gif.json', 'reel.gif.json', '--out', join(folder, 'diff')],
];

async function allFail(run, commands, cause) {
  for (const [position, { code, stderr }] of (await Promise.all(commands.map(args => run(...args)))).entries()) {
    assert.equal(code, 1, commands[position].join(' '));
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /partial/);
  }
}

test('outputs', async t => {
  const users = { 'reel.gif.frames/notes.txt': 'mine', 'reel.gif.downloads/notes.txt': 'mine' };
  const { cwd, run } = await afterOneRun(t, users);

  await t.test("the user's files beside a run's are intact", () => {
    for (const name of Object.keys(users)) assert.equal(readFileSync(join(cwd, name), 'utf8'), 'mine');
    assert.deepEqual(readdirSync(join(cwd, 'reel.gif.downloads')).toSorted(), ['notes-2.txt', 'notes.txt']);
  });

  await t.test('a folder where a file should go, or the reverse, is refused', async () => {
    const folder = scratch(
      t,
      Object.fromEntries(
        ['out.gif/a', 'out.mp4/a', 'out.webp/a', 'frames', 'evidence', 'comparison', 'diff'].map(name => [
          name,
          'mine',
        ]),
      ),
    );
    const before = contentsOf(folder);
    await allFail(run, writers(folder), /it is a (folder|file), and a (file|folder) is needed/);
    assert.deepEqual(contentsOf(folder), before);
  });

  await t.test('a full or read-only disk is named, and earlier outputs are intact', needsMount, async t => {
    const disk = await smallDisk(t);
    const folder = join(disk.path, 'out');
    const reel = ['run', 'tour.yml', '--out', join(folder, 'reel.gif')];
    for (const { code, stderr } of await Promise.all([reel, ...writers(folder)].map(args => run(...args))))
      assert.equal(code, 0, stderr);
    writeFileSync(join(folder, 'reel.gif'), 'the earlier reel');
    const before = contentsOf(folder);

    disk.fill();
    await allFail(run, writers(folder), /cannot write .*No space left/);
    // There is room for the reel and its frames, and none for the sidecar.
    disk.fill(MEGABYTE / 2);
    await allFail(run, [reel.with(1, 'wordy.yml')], /cannot write .*reel\.gif\.json: No space left/);
    disk.free();
    disk.makeReadOnly();
    await allFail(run, [reel, ...writers(folder)], /cannot write .*read-only/);
    assert.deepEqual(contentsOf(folder), before);
  });
});

test('a session whose store fills up says so, and keeps what reached the disk', needsMount, async t => {
  const disk = await smallDisk(t);
  const { call, act } = await open(t, PAGE, { args: ['--tools', 'evidence'], env: { CLICKCAST_HOME: disk.path } });
  const [, id] = /Recording ([\w-]+)/.exec(await ok(call('start_recording')));
  await ok(call('progress'));
  disk.fill();
  // More than the last block of the recording has room for.
  await ok(call('evaluate', { js: 'for (let line = 0; line < 20; line++) console.log(line, "word ".repeat(100))' }));
  assert.match(await ok(act('CLICK', 'a')), /could not be saved in .*downloads: no storage space/);
  await ok(call('mark', { label: 'full' }));
  await failed(call('progress'), /No space left/);
  await failed(call('stop_recording'), new RegExp(`No space left[^]*kept as ${id}`));
  await failed(call('start_recording'), /No space left/);
  await failed(call('keep_recording'), /No space left/);
  assert.deepEqual(readdirSync(join(disk.path, 'recordings')), [id]);
  disk.free();
  assert.match(await ok(call('recordings', { recover: id })), /recovered/);
});

test('a replay never passes off a recording that has stopped for the present', needsProc, async t => {
  const { call, evaluate, site, transport } = await open(t, PAGE);
  // Unlike a full temporary folder, this spares the browser.
  const limitFiles = bytes => execFileSync('prlimit', ['--pid', String(transport.pid), `--fsize=${bytes}:`]);
  limitFiles(1);
  await evaluate('document.title = "Unrecorded"');
  await failed(call('replay'), /File too large[^]*close and navigate/);
  limitFiles('unlimited');
  await ok(call('close'));
  await ok(call('navigate', { url: site.url }));
  await ok(call('replay'));
});
