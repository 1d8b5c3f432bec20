// What a reporter leaves when it is killed, and what the next one does with it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { node } from '../support/api.mjs';
import { scratch } from '../support/cli.mjs';
import { bundled } from '../support/fuzz.mjs';

/** Stops for good in the middle of two files and a video. A shell that writes one frame stands in for ffmpeg. */
const STUCK = `import { eachPng } from './ts/reporter/decoder.ts';
  import { makeRoom, writeWhole } from './ts/reporter/folder.ts';
  import { mkdirSync } from 'node:fs';
  const stuck = () => new Promise(resolve => process.on('message', resolve).send('stuck'));
  async function* half() { yield 'half'; await stuck(); }
  makeRoom('report', ['pays']).then(() => {
    mkdirSync('report/pays', { recursive: true });
    writeWhole('report/index.html', half());
    writeWhole('report/pays/digest.md', half());
    eachPng(process.cwd() + '/ffmpeg', 'video.webm', stuck);
  });`;
const NEXT = `import Reporter from './ts/reporter/index.ts';
  new Reporter({ outputFolder: 'report' }).onEnd({ status: 'failed' });`;

const USERS = ['report/index.html.1.part', 'report/.clickcast-reporter-notes', 'tmp/clickcast-a1B2c3/notes.txt'];

test("the next run removes what a killed one left, and nothing of a live one's or the user's", async t => {
  const cwd = scratch(t, {
    ...Object.fromEntries(USERS.map(path => [path, 'mine'])),
    'stuck.cjs': await bundled(STUCK, { platform: 'node' }),
    'next.cjs': await bundled(NEXT, { platform: 'node' }),
  });
  writeFileSync(join(cwd, 'ffmpeg'), '#!/bin/sh\necho > 0000001.png\n', { mode: 0o755 });
  const env = { TMPDIR: join(cwd, 'tmp') };
  const everything = () => readdirSync(cwd, { recursive: true }).toSorted();
  const leftovers = () => everything().filter(path => /\.clickcast-reporter-[\da-f-]+$/.test(path));

  async function stick() {
    const child = spawn(process.execPath, ['stuck.cjs'], { cwd, env, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    t.after(() => child.kill('SIGKILL'));
    await new Promise((resolve, reject) => {
      let count = 0;
      child.on('message', () => ++count === 3 && resolve()).on('exit', () => reject(new Error('it did not stick')));
    });
    return () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
  }

  const killFirst = await stick();
  const killed = leftovers();
  await stick();
  const live = leftovers().filter(path => !killed.includes(path));
  assert.deepEqual([killed.length, live.length], [3, 3]);
  await killFirst();

  // From another container, where that process id means something else.
  const [recent, old] = ['0', '1'].map(digit => killed[0].replace(/-[\da-f]{8}-/, `-${digit.repeat(8)}-`));
  for (const path of [recent, old]) writeFileSync(join(cwd, path), '');
  utimesSync(join(cwd, old), 0, 0);

  assert.deepEqual(await node(['next.cjs'], cwd, env), { code: 0, stdout: '', stderr: '' });
  assert.deepEqual(leftovers(), [...live, recent].toSorted());
  for (const path of [...USERS, 'report/index.html']) assert.ok(everything().includes(path), path);
});
