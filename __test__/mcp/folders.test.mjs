// Which folders are allowed without --allow-path. Every home here is made up.
import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { eventually } from '../support/browser.mjs';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, open } from '../support/replies.mjs';

const UPLOAD = `<input type="file" onchange="files[0].text().then(tell)"><input type="file" webkitdirectory>`;
const OUTSIDE = /is outside the folders/;
const DOTTED = /is a dot file, or is in a dot folder[^]*--allow-path/;
const url = (...parts) => pathToFileURL(join(...parts)).href;

function madeUpHome(t, files) {
  const top = scratch(t, Object.fromEntries(Object.entries(files).map(([name, text]) => [`ada/${name}`, text])));
  const home = join(top, 'ada');
  const store = join(home, '.local/share/clickcast');
  return { top, home, store, env: { HOME: home, USERPROFILE: home, CLICKCAST_HOME: store } };
}

test('home and its ancestors are allowed neither as the working folder, a root nor the store', async t => {
  const { top, home, store, env } = madeUpHome(t, { '.ssh/key.log': '', 'notes.log': '', 'shop/a.log': '' });
  // This tool takes a path and needs no browser.
  const reach = async (options, log) => {
    const { call, client } = await connect(t, { env, ...options });
    return call('orbit_plan', { app: 'blender', log }).finally(() => client.close());
  };
  const notes = join(home, 'notes.log');
  const refused = await failed(reach({ cwd: home, roots: [home, top, join(home, 'shop')] }, notes), OUTSIDE);
  assert.ok(refused.includes(`first): ${join(home, 'shop')}, ${store}\n`), refused);
  await failed(reach({ cwd: top }, '~/notes.log'), OUTSIDE);
  await failed(reach({ cwd: join(home, '.ssh') }, join(home, '.ssh/key.log')), OUTSIDE);
  await failed(reach({ env: { ...env, CLICKCAST_HOME: home } }, notes), OUTSIDE);
  await ok(reach({ cwd: home, args: ['--allow-path', home] }, 'allowed.log'));
  assert.ok(existsSync(join(home, 'allowed.log')));
});

test("dot files need --allow-path, and relative paths start at the client's first root", async t => {
  const files = {
    '.env': 'Private words',
    '.git/config.js': 'document.title = "Private words"',
    '.fixtures/a.txt': 'allowed',
    'config/prod.txt': 'Private words',
    'signed-in.json': '{ "cookies": [] }',
    'mine.txt': 'mine',
    'tidy/.gitkeep': '',
    'tidy/a.txt': '',
    'untidy/deep/.npmrc': 'Private words',
    'node_modules/.pnpm/lib/index.js': 'document.write("Packaged")',
    'page.html': `<script src="node_modules/lib/index.js"></script><script src=".git/config.js"></script>
      <iframe src="alias.txt"></iframe><iframe src="mine.txt"></iframe>`,
  };
  const inProject = Object.entries(files).map(([name, text]) => [`.worktrees/shop/${name}`, text]);
  const { home, store, env } = madeUpHome(t, { ...Object.fromEntries(inProject), '.ssh/key': 'Private words' });
  const [shop, other] = [join(home, '.worktrees/shop'), scratch(t)];
  symlinkSync('.env', join(shop, 'alias.txt'));
  symlinkSync('config/prod.txt', join(shop, '.env.local'));
  symlinkSync('.pnpm/lib', join(shop, 'node_modules/lib'));
  const args = ['--allow-path', join(shop, '.fixtures'), '--state', join(shop, 'signed-in.json')];
  const { call, more, site } = await open(t, UPLOAD, { cwd: home, env, args, roots: [shop, other] });
  const upload = (path, target = 1) => call('upload', { target, paths: [path] });

  for (const path of ['.env', '.git/config.js', 'alias.txt', '.env.local', 'tidy/../.env']) {
    await failed(upload(path), DOTTED);
    await failed(call('navigate', { url: url(shop, path) }), DOTTED);
  }
  await failed(upload('untidy', 2), DOTTED);
  await failed(upload('signed-in.json'), /holds the saved sign-in/);
  await failed(upload(join(home, '.ssh/key')), OUTSIDE);
  await failed(upload('absent.txt'), /does not exist[^]*relative paths start at the first/);
  await failed(call('screenshot', { path: '.git/a.png' }), DOTTED);
  await failed(more('save', { path: '.github/workflows/a.yml' }), DOTTED);
  await failed(more('attach_log', { path: '.env' }), DOTTED);

  await ok(upload('tidy', 2));
  for (const path of ['mine.txt', '.fixtures/a.txt']) await ok(upload(path));
  assert.ok(await eventually(() => site.told.length === 2));
  assert.deepEqual(site.told, ['mine', 'allowed']);
  await ok(call('screenshot', { path: 'a.png' }));
  await ok(more('screenshot', { path: 'b.png' }));
  await ok(call('screenshot', { path: join(store, 'c.png') }));
  assert.ok(existsSync(join(shop, 'a.png')) && existsSync(join(shop, 'b.png')));

  const list = await ok(call('navigate', { url: url(shop, 'page.html') }));
  assert.match(list, /Packaged[^]*mine/);
  assert.doesNotMatch(list, /Private words/);
});
