// A tool replaces only what clickcast wrote, and prune removes only what it made unasked.
import assert from 'node:assert/strict';
import { appendFileSync, existsSync, linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { film } from '../support/film.mjs';
import { failed, isPng, ok, open } from '../support/replies.mjs';

const args = ['--viewport', '320x240'];
const NO_PICTURE = /must end in \.png/;
const NOT_OURS = /exists already, and no clickcast tool wrote it/;
const CHANGED = /has been changed since/;

test("no tool replaces the user's files, and each replaces its own until they change", async t => {
  const names = 'index.js logo.png PHOTO.JPG docker-compose.yml demo.gif data.gif.json package.json'.split(' ');
  const cwd = scratch(t, Object.fromEntries([...names, 'out/report.html'].map(name => [name, 'mine'])));
  const read = name => readFileSync(join(cwd, name), 'latin1');
  symlinkSync('index.js', join(cwd, 'code.png'));
  symlinkSync('logo.png', join(cwd, 'alias.png'));
  linkSync(join(cwd, 'logo.png'), join(cwd, 'twin.png'));
  film(join(cwd, 'a.mp4'), 3, () => {});
  const options = { cwd, args, env: { CLICKCAST_HOME: scratch(t) } };
  const first = await open(t, 'Home', options);

  // `more` reaches the screenshot of the group `actions`.
  for (const shoot of [path => first.call('screenshot', { path }), path => first.more('screenshot', { path })]) {
    for (const path of ['index.js', 'new.js', 'Makefile', 'code.png']) await failed(shoot(path), NO_PICTURE);
    for (const path of ['logo.png', 'PHOTO.JPG', 'alias.png', 'twin.png']) await failed(shoot(path), NOT_OURS);
    await ok(shoot('page.PNG'));
  }
  for (const path of ['docker-compose.yml', 'demo.gif', 'data.gif']) {
    await failed(first.more('save', { path }), NOT_OURS);
  }
  await failed(first.more('close_session', { save_transcript: 'package.json' }), NOT_OURS);
  await failed(first.more('clip', { path: 'demo.gif' }), /exists already/);
  await failed(first.more('orbit_plan', { app: 'blender', log: 'index.js' }), /is no \.log file/);
  await failed(first.more('compare', { before: 'a.mp4', after: 'a.mp4', out: 'out' }), /is in the way/);
  for (const name of [...names, 'out/report.html']) assert.equal(read(name), 'mine', name);
  assert.ok(!existsSync(join(cwd, 'data.gif')) && !existsSync(join(cwd, 'new.js')));

  const writeAll = async ({ call, more }) => {
    await ok(call('screenshot', { path: 'page.PNG' }));
    for (const path of ['flow.yml', 'reel.gif']) await ok(more('save', { path }));
  };
  await writeAll(first);
  assert.match(read('flow.yml'), /path: "page\.PNG"/);
  await first.client.close();
  const second = await open(t, 'Later', options);
  await writeAll(second);
  assert.ok(read('flow.yml').includes(second.site.url));

  appendFileSync(join(cwd, 'flow.yml'), '# my note\n');
  writeFileSync(join(cwd, 'reel.gif.json'), '{}');
  writeFileSync(join(cwd, 'page.PNG'), readFileSync(join(cwd, 'page.PNG')).fill(7, 40, 44));
  await failed(second.call('screenshot', { path: 'page.PNG' }), CHANGED);
  for (const path of ['flow.yml', 'reel.gif']) await failed(second.more('save', { path }), CHANGED);
  assert.deepEqual([read('flow.yml').endsWith('# my note\n'), read('reel.gif.json')], [true, '{}']);
});

test("a scenario's screenshot needs a picture's name, and may replace a picture", async t => {
  const scenario = path => JSON.stringify({ steps: [{ goto: 'about:blank' }, { screenshot: { path } }] });
  const cwd = scratch(t, { 'index.js': 'mine', 'old.png': 'old' });
  symlinkSync('index.js', join(cwd, 'code.png'));
  const run = path => {
    writeFileSync(join(cwd, 'a.yml'), scenario(path));
    return clickcast(['run', 'a.yml', '--no-sidecar', '--dwell', '0', ...args], { cwd });
  };
  for (const path of ['index.js', 'code.png']) assert.match((await run(path)).stderr, NO_PICTURE);
  assert.equal(readFileSync(join(cwd, 'index.js'), 'utf8'), 'mine');
  assert.equal((await run('old.png')).code, 0);
  assert.ok(isPng(readFileSync(join(cwd, 'old.png'))));
});

test('prune removes clips, comparisons, orbits and downloads, but nothing saved, edited or foreign', async t => {
  const foreign = ['clips/holiday.mp4', 'downloads/mine.csv', 'orbits/2020-01-01T00-00-00.000Z/notes.txt'];
  const store = scratch(t, Object.fromEntries(foreign.map(name => [name, 'mine'])));
  const env = { CLICKCAST_HOME: store };
  const pages = {
    '/': '<a href="/export">Export</a>',
    '/export': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=a.csv' }).end('1'),
  };
  const { more, act, cwd } = await open(t, pages, { args, env });
  film(join(cwd, 'a.mp4'), 3, () => {});
  const clip = async path => /Saved (\S+)/.exec(await ok(more('clip', { source: 'a.mp4', path })))[1];
  const compare = async out => {
    const reply = await ok(more('compare', { before: 'a.mp4', after: 'a.mp4', out }));
    return dirname(/Reports: (\S+)/.exec(reply)[1]);
  };
  const download = async () => /downloaded: (.*)/.exec(await ok(act('CLICK', 'a')))[1];

  const saved = [await clip(join(store, 'clips/saved.mp4')), await compare(join(store, 'comparisons/saved'))];
  const edited = [await clip(), await download()];
  for (const path of edited) appendFileSync(path, 'edited');
  const annotated = await compare();
  writeFileSync(join(annotated, 'notes.txt'), 'mine');
  // An orbit's sheets are written as a comparison's reports are.
  const orbit = await compare(join(store, 'orbits/2021-01-01T00-00-00.000Z'));
  const [older, newer] = [
    [await clip(), await download()],
    [await clip(), await compare(), await download(), orbit],
  ];
  const present = paths => paths.filter(path => existsSync(path));

  assert.match(await ok(more('prune', { keep: 0 })), /^Dry run[^]*2 clips[^]*2 comparisons[^]*1 orbit,[^]*2 downloads/);
  assert.doesNotMatch(await ok(more('prune', { older_than_days: 1, confirm: true })), /\n/);
  assert.deepEqual(present([...older, ...newer]), [...older, ...newer]);
  await ok(more('prune', { keep: 1, confirm: true }));
  assert.deepEqual([present([...older, ...newer]), readdirSync(annotated)], [newer, ['notes.txt']]);

  const { stdout } = await clickcast(['recordings', 'prune', '--keep', '0', '--confirm'], { env });
  assert.match(stdout, /✔ deleted 0 recordings, 1 clip, 1 comparison, 1 orbit, 1 download\n/);
  const spared = [...saved, ...edited, ...foreign.map(name => join(store, name))];
  assert.deepEqual(present([...spared, ...newer]), spared);
});
