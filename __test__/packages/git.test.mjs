// Needs: git
import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { manifestIn } from '../../scripts/lib/packages.mjs';
import { root } from '../../scripts/lib/project.mjs';
import { scratch } from '../support/cli.mjs';
import { assertRunsScenario, attempt, newProject, succeed } from './project.mjs';

// The clone's sources are the checkout's. Dated in the past, they let the real cargo reuse what it built from those.
const CARGO = `#!/bin/sh
find . -name node_modules -prune -o -type f -exec touch -t 200001010000 {} +
exec "$REAL_CARGO" "$@" 2>>"$CARGO_SAID"
`;

/** A repository of the checkout as it stands, committed or not. */
async function snapshot(t) {
  const folder = scratch(t);
  const git = (...args) =>
    succeed('git', ['--git-dir', join(folder, '.git'), '--work-tree', root, ...args], { cwd: root });
  await succeed('git', ['init', '--quiet', folder]);
  await git('add', '--all');
  await git(
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '--no-verify',
    '-qm',
    'Test',
  );
  return `git+${pathToFileURL(folder)}`;
}

test('a git URL builds, installs and records', { skip: process.platform === 'win32' }, async t => {
  const tools = scratch(t, { cargo: CARGO });
  chmodSync(join(tools, 'cargo'), 0o755);
  const env = {
    ...process.env,
    PATH: `${tools}${delimiter}${process.env.PATH}`,
    REAL_CARGO: await succeed('sh', ['-c', 'command -v cargo']),
    CARGO_SAID: join(tools, 'said'),
    CARGO_TARGET_DIR: resolve(root, process.env.CARGO_TARGET_DIR ?? 'target'),
  };
  const project = newProject(t);
  await succeed('npm', ['install', '--prefer-offline', '--no-audit', await snapshot(t)], { cwd: project.cwd, env });

  const said = readFileSync(env.CARGO_SAID, 'utf8');
  assert.match(said, /Finished/);
  assert.doesNotMatch(said, /Compiling/, 'prepare builds as the checkout does, so nothing is compiled twice');
  const files = readdirSync(join(project.cwd, 'node_modules/clickcast'));
  assert.equal(files.filter(name => name.endsWith('.node')).length, 1);
  assert.ok(!files.includes('crates') && !files.includes('target'));
  await assertRunsScenario(project, ['npx', '--no', 'clickcast']);
});

test('prepare says that Rust is missing', async t => {
  const [, script] = manifestIn(root).scripts.prepare.split(' ');
  const { code, stderr } = await attempt(process.execPath, [script], { cwd: root, env: { PATH: scratch(t) } });
  assert.equal(code, 1);
  assert.match(stderr, /^Building clickcast needs Rust.*rustup\.rs\n$/);
});
