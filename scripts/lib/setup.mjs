// Takes a fresh checkout to a working clickcast. It imports no package until they have been installed.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { installPrograms } from './programs.mjs';
import { attempt, root, run } from './project.mjs';

const modifiedAt = path => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const clickcast = (args, options) => attempt(process.execPath, ['dist/cli.js', ...args], options).status === 0;

function installPackages() {
  if (modifiedAt('node_modules/.package-lock.json') >= modifiedAt('package-lock.json')) return;
  // On Windows npm is a batch file, which only a shell runs.
  run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { shell: process.platform === 'win32' });
}

/** Installs the npm packages, builds, and installs a browser if the machine has none. */
export async function setUp({ forTests = false } = {}) {
  // The tests' programs are installed while Rust compiles.
  const installed = forTests && installPrograms();
  installPackages();
  await (await import('../build.mjs')).build();
  await installed;
  if (clickcast(['doctor'], { stdio: 'ignore' })) return;
  run(process.execPath, ['dist/cli.js', 'install', ...(process.env.CI ? ['--with-deps'] : [])]);
}
