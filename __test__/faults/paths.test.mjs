// Every tool that takes a path or an id, against every way out of the working folder. mcp/paths has the browser's own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { serveDir } from 'clickcast';
import { scratch } from '../support/cli.mjs';
import { film } from '../support/film.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, open } from '../support/replies.mjs';

const REFUSED = /--allow-path/;
const needsPipes = { skip: process.platform === 'win32' && 'makes named pipes' };
const LIST = '{ "title": "Mine", "items": [{ "id": "a", "points": 1, "asks": "Is it so?" }] }';

/** Each tool's arguments around a path, and a name of the kind that it expects. */
const TAKERS = [
  ...['analyze', 'frames', 'zoom', 'motion', 'clip', 'orbit_sheet', 'start_review'].map(tool => [
    tool,
    'a.mp4',
    source => ({ source }),
  ]),
  ['compare', 'a.mp4', before => ({ before, after: 'a.mp4' })],
  ['compare', 'a.mp4', after => ({ before: 'a.mp4', after })],
  ['compare', 'out', out => ({ before: 'a.mp4', after: 'a.mp4', out })],
  ['orbit_sheet', 'out', out => ({ source: 'a.mp4', out })],
  ['orbit_plan', 'new.log', log => ({ app: 'blender', log })],
  ['clip', 'new.mp4', path => ({ source: 'a.mp4', path })],
  ['start_review', 'list.json', checklist => ({ source: 'a.mp4', checklist })],
  ['mark', 'kept/recording', source => ({ label: 'a', at: 0, source })],
  ['attach_log', 'a.log', path => ({ path })],
  ['upload', 'a.log', path => ({ target: 1, paths: [path] })],
  ['save', 'new.yml', path => ({ path })],
  ['screenshot', 'new.png', path => ({ path })],
];

function contents(folder) {
  const names = readdirSync(folder, { recursive: true }).toSorted();
  return names.map(name => [name, statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'base64')]);
}

function folders(t) {
  const top = scratch(t, { 'work/a.log': '', 'private/a.log': 'Private words\n', 'private/list.json': LIST });
  const [cwd, outside, store] = ['work', 'private', 'store'].map(name => join(top, name));
  cpSync(
    film(join(cwd, 'a.mp4'), 3, () => {}),
    join(outside, 'a.mp4'),
  );
  return { cwd, outside, store, link: (target, name) => symlinkSync(target, join(cwd, name)) };
}

test('no tool touches what is outside its folders', needsPipes, async t => {
  const { cwd, outside, store, link } = folders(t);
  const { more } = await open(t, '<input type="file" webkitdirectory>', { cwd, env: { CLICKCAST_HOME: store } });
  const [, kept] = /Kept (\S+)/.exec(await ok(more('keep_recording')));
  const [review] = /review-[\w-]+/.exec(await ok(more('start_review', { source: 'a.mp4' })));
  cpSync(join(store, 'recordings', kept), join(outside, 'kept'), { recursive: true });
  cpSync(join(store, 'reviews', review), join(outside, 'review'), { recursive: true });
  const before = contents(outside);

  await t.test('by .., a link, a broken link or a pipe', async () => {
    link(outside, 'linked');
    link('loop', 'loop');
    execFileSync('mkfifo', [join(cwd, 'pipe.json')]);
    const takers = [...TAKERS, ['review_report', 'out', out => ({ review, out })]];
    for (const [index, [tool, name, around]] of takers.entries()) {
      const alias = `${index}-${name.replace('/', '-')}`;
      link(join(outside, name), alias);
      const ways = [outside, '../private', 'linked', 'linked/../private', 'absent/../../private', 'loop'];
      for (const path of [alias, ...ways.map(folder => `${folder}/${name}`)])
        await failed(more(tool, around(path)), REFUSED);
      await failed(more(tool, around('pipe.json')), /neither a file nor a folder/);
    }
  });

  await t.test('by a link in a folder that it reads or writes', async () => {
    for (const name of ['near', 'far', 'report']) mkdirSync(join(cwd, name));
    link('../far', 'near/on');
    link('../near', 'far/back');
    link(join(outside, 'a.log'), 'far/1.png');
    await failed(more('upload', { target: 1, paths: ['near'] }), REFUSED);
    await failed(more('analyze', { source: 'far' }), REFUSED);

    link(join(outside, 'a.log'), 'report/.clickcast-files.json');
    await failed(more('review_report', { review, out: 'report' }), /is not a regular file/);
    rmSync(join(cwd, 'report/.clickcast-files.json'));
    link(join(outside, 'a.log'), 'report/report.html');
    await failed(more('review_report', { review, out: 'report' }), /is in the way/);
  });

  await t.test('by a link that takes the place of a log', async () => {
    await ok(more('attach_log', { path: 'a.log' }));
    appendFileSync(join(cwd, 'a.log'), 'Public words\n');
    rmSync(join(cwd, 'a.log'));
    link(join(outside, 'a.log'), 'a.log');
    const timeline = await ok(more('replay'));
    assert.match(timeline, /Public words/);
    assert.doesNotMatch(timeline, /Private words/);
  });

  await t.test('by an id', async () => {
    symlinkSync(join(outside, 'kept'), join(store, 'recordings/linked'));
    symlinkSync(join(outside, 'review'), join(store, 'reviews/linked'));
    mkdirSync(join(store, 'recordings/hollow'));
    writeFileSync(join(store, 'recordings/hollow/about.json'), '{}');
    symlinkSync(join(outside, 'kept/recording'), join(store, 'recordings/hollow/recording'));
    const ids = name => ['linked', 'hollow', '.', '..', `../../private/${name}`, join(outside, name)];
    for (const id of ids('kept')) {
      for (const verb of ['recover', 'delete'])
        await failed(more('recordings', { [verb]: id }), /there is no recording/);
      await failed(more('mark', { label: 'a', at: 0, source: id }), /^Failed/);
    }
    for (const id of ids('review')) {
      await failed(more('reviews', { delete: id }), /there is no review/);
      await failed(more('review_report', { review: id }), /there is no review/);
    }
    await ok(more('prune', { keep: 0, confirm: true }));
  });

  assert.deepEqual(contents(outside), before);
});

test('a 2026 client is asked for its roots whichever argument names the file', async t => {
  const { cwd, outside } = folders(t);
  let roots = [outside];
  const { call } = await connect(t, {
    cwd,
    roots: () => roots,
    options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  });
  await ok(call('orbit_plan', { app: 'blender', log: join(outside, 'a.log') }));
  roots = [];
  await failed(call('more', { tool: 'zoom', args: JSON.stringify({ source: join(outside, 'a.mp4') }) }), REFUSED);
});

test('serveDir follows no link out as an index, and opens no pipe', needsPipes, async t => {
  const top = scratch(t, { 'secret.txt': 'secret', 'site/inner/a.txt': 'a' });
  symlinkSync('../../secret.txt', join(top, 'site/inner/index.html'));
  symlinkSync('../absent', join(top, 'site/broken'));
  execFileSync('mkfifo', [join(top, 'site/pipe')]);
  const server = await serveDir(join(top, 'site'));
  t.after(() => server.close());
  for (const path of [
    'inner',
    'inner/',
    'inner%2f',
    'inner/..%2f..%2fsecret.txt',
    '..%5csecret.txt',
    'broken',
    'pipe',
  ]) {
    assert.equal((await fetch(`${server.url}/${path}`)).status, 404, path);
  }
});
