// Which files a client may read and write.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, open } from '../support/replies.mjs';

const UPLOAD = '<input type="file" multiple onchange="tell([...files].map(file => file.name))">';
const REFUSED = /--allow-path/;
const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

/** The working folder, and beside it one whose name starts the same. */
function folders(t) {
  const top = scratch(t, { 'work/mine.txt': 'mine', 'work-private/notes.html': '<p>Private words</p>' });
  const [cwd, outside] = [join(top, 'work'), join(top, 'work-private')];
  symlinkSync(outside, join(cwd, 'linked'), 'junction');
  return { cwd, outside, notes: join(outside, 'notes.html') };
}

test('upload reads only inside the working folder', async t => {
  const { cwd, notes } = folders(t);
  symlinkSync(notes, join(cwd, 'alias.html'));
  const { call, site } = await open(t, UPLOAD, { cwd });
  for (const path of [notes, '../work-private/notes.html', 'linked/notes.html', 'alias.html']) {
    await failed(call('upload', { target: 1, paths: ['mine.txt', path] }), REFUSED);
  }
  await failed(call('upload', { target: 1, paths: ['absent.txt'] }), /absent\.txt/);
  await ok(call('upload', { target: 1, paths: ['mine.txt'] }));
  assert.deepEqual(site.told, ['mine.txt']);
});

test('tools write only inside the working folder', async t => {
  const { cwd, outside, notes } = folders(t);
  symlinkSync(join(outside, 'made.png'), join(cwd, 'dangling.png'));
  symlinkSync(notes, join(cwd, 'reel.gif.json'));
  const { call, more } = await open(t, 'Home', { cwd });
  for (const folder of [outside, '../work-private', 'linked', 'linked/new', 'new/../../work-private']) {
    await failed(call('screenshot', { path: `${folder}/page.png` }), REFUSED);
    await failed(more('save', { path: `${folder}/flow.yml` }), REFUSED);
    await failed(more('save', { path: `${folder}/reel.gif` }), REFUSED);
  }
  // These may be refused or may replace the link, as long as they do not write through it.
  await call('screenshot', { path: 'dangling.png' });
  await more('save', { path: 'reel.gif' });
  await ok(call('close'));
  await ok(more('start_session'));
  await failed(more('close_session', { save_transcript: join(outside, 'log.json') }), REFUSED);
  assert.deepEqual(readdirSync(outside), ['notes.html']);
  assert.equal(readFileSync(notes, 'utf8'), '<p>Private words</p>');
});

test('a file: URL opens only inside the working folder', async t => {
  const { cwd, outside, notes } = folders(t);
  const { call } = await connect(t, { cwd });
  const [here, there] = [pathToFileURL(cwd).href, pathToFileURL(notes).href];
  const urls = [
    there,
    there.replace('file', 'FILE'),
    pathToFileURL(outside).href,
    `${here}/%2e%2e/work-private/notes.html`,
    `${here}/linked/notes.html`,
  ];
  for (const url of urls) await failed(call('navigate', { url }), REFUSED);
  assert.doesNotMatch(await failed(call('navigate', { url: `view-source:${there}` }), /^Failed/), /Private words/);
  assert.match(await ok(call('navigate', { url: `${here}/mine.txt` })), /^mine$/m);
});

test('a file: page cannot bring in a file from outside', async t => {
  const { cwd, outside, notes } = folders(t);
  const there = pathToFileURL(notes).href;
  writeFileSync(join(outside, 'values.js'), 'document.title = "Private words"');
  writeFileSync(
    join(cwd, 'page.html'),
    `<iframe src="mine.txt"></iframe><iframe src="${there}"></iframe>
    <script src="../work-private/values.js"></script><a id="same" href="${there}">Here</a> <a id="tab" href="${there}" target="_blank">Tab</a>`,
  );
  const { call } = await connect(t, { cwd });
  const ways = [
    ['act', { operation: 'CLICK', target: '#same' }],
    ['act', { operation: 'CLICK', target: '#tab' }],
    ['evaluate', { js: `location = '${there}'` }],
  ];
  for (const [name, input] of ways) {
    const list = await ok(call('navigate', { url: pathToFileURL(join(cwd, 'page.html')).href }));
    assert.match(list, /^mine$/m);
    const replies = [
      await call(name, input),
      await call('act', { operation: 'WAIT', text: '0.3' }),
      await call('observe', { full: true }),
    ];
    assert.doesNotMatch([list, ...replies.map(reply => reply.text)].join('\n'), /Private words/);
  }
});

test('--allow-path adds a folder', async t => {
  const { cwd, outside, notes } = folders(t);
  const { call } = await open(t, UPLOAD, { cwd, args: ['--allow-path', '../work-private'] });
  await ok(call('upload', { target: 1, paths: [notes] }));
  await ok(call('screenshot', { path: 'linked/page.png' }));
  assert.ok(existsSync(join(outside, 'page.png')));
  assert.match(await ok(call('navigate', { url: pathToFileURL(notes).href })), /Private words/);
});

for (const [era, options] of [
  [2025, {}],
  [2026, MODERN],
]) {
  test(`the roots of a ${era} client are allowed for as long as it lists them`, async t => {
    const [first, second] = [join(scratch(t, { 'my café/a.txt': '' }), 'my café'), scratch(t)];
    let roots = [first];
    const { call, client } = await open(t, 'Home', { roots: () => roots, options });
    const shoot = folder => call('screenshot', { path: join(folder, 'page.png') });
    await ok(shoot(first));
    await failed(shoot(second), REFUSED);
    roots = [second];
    if (era === 2025) await client.sendRootsListChanged();
    await ok(shoot(second));
    await failed(shoot(first), REFUSED);
    await ok(shoot('.'));
  });
}

test('a client that never gives its roots, or fails to, is still served', async t => {
  const silent = () => new Promise(() => {});
  for (const roots of [silent, () => Promise.reject(new Error('no roots today'))]) {
    const { call } = await open(t, 'Home', { roots });
    await ok(call('screenshot', { path: 'page.png' }));
  }
  const { call } = await open(t, 'Home', { roots: silent, options: MODERN });
  assert.match(await ok(call('observe')), /Home/);
});
