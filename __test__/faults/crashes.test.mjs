// Needs: ffmpeg
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/browser.mjs';
import { clickcast, scratch, startClickcast } from '../support/cli.mjs';
import { toastClip } from '../support/evidence.mjs';
import { serve } from '../support/site.mjs';
import { brokenIn, partialsIn } from './support.mjs';

const needsShell = { skip: process.platform === 'win32' && 'needs a shell' };
const scenario = steps => JSON.stringify({ meta: { viewport: '320x240', fps: 4, dwell: 0 }, steps });

test("a run's partial files are spared while it lives, and swept once it is killed", async t => {
  const site = await serve(t, { '/': '<h1>Hello</h1>' });
  const users = { '.clickcast-partial-notes': 'mine', 'long.gif.frames/notes.txt': 'mine' };
  const cwd = scratch(t, {
    'long.yml': scenario([
      { goto: site.url },
      { evaluate: 'tell("waiting"); new Promise(() => {})', timeout_ms: 600_000 },
    ]),
    'short.yml': scenario([{ goto: site.url }]),
    ...users,
  });
  const options = { cwd, env: { TMPDIR: scratch(t) } };
  const { child, finished } = startClickcast(['run', 'long.yml', '--out', 'long.gif'], options);
  t.after(() => child.kill('SIGKILL'));
  assert.ok(await eventually(() => site.told.length > 0));
  const partials = partialsIn(cwd);
  assert.ok(partials.length > 3, partials.join());

  const rival = await clickcast(['run', 'short.yml', '--out', 'long.gif'], options);
  assert.equal(rival.code, 1);
  assert.match(rival.stderr, /long\.gif\.frames: another clickcast run is writing there[^]*output path of its own/);
  assert.equal((await clickcast(['run', 'short.yml'], options)).code, 0);
  assert.deepEqual(partialsIn(cwd), partials);

  child.kill('SIGKILL');
  await finished;
  assert.equal((await clickcast(['run', 'short.yml'], options)).code, 0);
  assert.deepEqual([partialsIn(cwd), brokenIn(cwd)], [['.clickcast-partial-notes'], []]);
  assert.deepEqual(readdirSync(join(cwd, 'long.gif.frames')), ['notes.txt']);
  for (const [name, text] of Object.entries(users)) assert.equal(readFileSync(join(cwd, name), 'utf8'), text);
});

test('an ffmpeg that is killed is an error, and never a shorter video', needsShell, async t => {
  const cwd = scratch(t);
  const clip = toastClip(cwd);
  const real = spawnSync('sh', ['-c', 'command -v ffmpeg'], { encoding: 'utf8' }).stdout.trim();
  // The real one does the work. Where the arguments match, its output ends early and the process dies by a signal.
  const cuts = { framecrc: 'head -n 30', yuv4mpegpipe: 'head -c 4000000' };
  for (const [format, cut] of Object.entries(cuts)) {
    const script = `#!/bin/sh\ncase "$*" in *${format}*) '${real}' "$@" | ${cut}; kill -9 $$;; esac\nexec '${real}' "$@"\n`;
    writeFileSync(join(cwd, format), script, { mode: 0o755 });
    const { code, stderr } = await clickcast(['analyze', clip], { cwd, env: { CLICKCAST_FFMPEG: join(cwd, format) } });
    assert.equal(code, 1, format);
    assert.match(stderr, /ffmpeg crashed or was killed/);
  }
});
