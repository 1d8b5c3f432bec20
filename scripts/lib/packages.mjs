// The packages of a release: their names, their tarballs, and running npm.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, fail, root } from './project.mjs';

export const NOTICES = 'THIRD-PARTY-NOTICES.txt';
export const DEFAULT_FOLDER = join(root, 'out/packages');

export const manifestIn = folder => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
export const { version } = manifestIn(root);

export const platforms = readdirSync(join(root, 'npm')).filter(name => name !== 'clickcast-mcp');

/** Each platform's name in Rust. */
export const TARGETS = {
  'darwin-arm64': 'aarch64-apple-darwin',
  'darwin-x64': 'x86_64-apple-darwin',
  'linux-arm64-gnu': 'aarch64-unknown-linux-gnu',
  'linux-x64-gnu': 'x86_64-unknown-linux-gnu',
  'linux-x64-musl': 'x86_64-unknown-linux-musl',
  'win32-x64-msvc': 'x86_64-pc-windows-msvc',
};

/** The packages for these platforms, each after those that it depends on. */
export const packagesFor = chosen => [...chosen.map(name => `clickcast-${name}`), 'clickcast', 'clickcast-mcp'];

export function tarballIn(folder, name) {
  const path = join(folder, `${name}-${version}.tgz`);
  if (!existsSync(path))
    fail(`${path} is missing. \`npm run pack\` makes the packages for the machine that it runs on.`);
  return path;
}

/** The repository's address, which is known only in a GitHub workflow. */
export function repositoryAddress() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? `${server}/${name}` : undefined;
}

export function attemptNpm(args, options) {
  const piped = { stdio: ['inherit', 'pipe', 'pipe'], ...options };
  if (process.platform !== 'win32') return attempt('npm', args, piped);
  // There npm is a batch file, which only a shell can start.
  if (!process.env.npm_execpath) fail('On Windows, start this script with `npm run`.');
  return attempt(process.execPath, [process.env.npm_execpath, ...args], piped);
}

/** Runs npm, and gives its output. */
export function npm(args, options) {
  const { status, stdout, stderr } = attemptNpm(args, options);
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed:\n${stderr}`);
  return stdout.trim();
}
