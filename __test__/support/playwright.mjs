// A real Playwright project in a temporary folder, with this checkout installed as `clickcast`.
// Needs: ffmpeg
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { browserPath } from './browser.mjs';
import { isolatedEnv, scratch } from './cli.mjs';
import { HEADLESS_SHELL } from './engines.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const MODULES = join(ROOT, 'node_modules');

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** Playwright films with an ffmpeg that it downloads. The system's takes its place. */
export function linkFfmpeg(browsers, playwright) {
  const core = dirname(createRequire(join(realpathSync(playwright), 'cli.js')).resolve('playwright-core/package.json'));
  const listed = JSON.parse(readFileSync(join(core, 'browsers.json'), 'utf8')).browsers;
  const { revision } = listed.find(({ name }) => name === 'ffmpeg');
  const name = process.platform === 'darwin' ? 'ffmpeg-mac' : 'ffmpeg-linux';
  link(
    execFileSync('sh', ['-c', 'command -v ffmpeg'], { encoding: 'utf8' }).trim(),
    join(browsers, `ffmpeg-${revision}`, name),
  );
}

export const PLAYWRIGHTS = {
  oldest: join(MODULES, 'playwright-test-oldest'),
  newest: join(MODULES, '@playwright/test'),
};

/** Through a link, the fixture would load this checkout's Playwright and not the project's. */
function installCopy(folder) {
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const linked = [...readdirSync(ROOT).filter(name => name.endsWith('.node')), 'schema'];
  for (const name of [...linked, ...Object.keys(dependencies).map(name => `node_modules/${name}`)]) {
    link(join(ROOT, name), join(folder, name));
  }
}

/**
 * Makes a project that goes when the test ends. `files` are texts by path, and `config` is Playwright's, as JSON.
 * Gives `{ folder, run }`: `run(['test', '--shard=1/2'], { env })` resolves to `{ code, stdout, stderr }`.
 */
export async function playwrightProject(t, files, config = {}, playwright = PLAYWRIGHTS.newest) {
  const folder = scratch(t, { 'package.json': '{ "private": true }', ...files });
  // Playwright's users get the headless shell unless they ask for a channel.
  const launchOptions = { executablePath: HEADLESS_SHELL ?? (await browserPath()), ...config.use?.launchOptions };
  const settings = { timeout: 120_000, workers: 1, ...config, use: { ...config.use, launchOptions } };
  writeFileSync(join(folder, 'playwright.config.js'), `module.exports = ${JSON.stringify(settings, null, 2)};\n`);
  if (playwright === PLAYWRIGHTS.newest) link(ROOT, join(folder, 'node_modules/clickcast'));
  else installCopy(join(folder, 'node_modules/clickcast'));
  link(playwright, join(folder, 'node_modules/@playwright/test'));
  const browsers = join(folder, 'node_modules/.browsers');
  linkFfmpeg(browsers, playwright);

  async function run(args = ['test'], { env } = {}) {
    const child = spawn(process.execPath, [join(playwright, 'cli.js'), ...args], {
      cwd: folder,
      env: isolatedEnv({
        PLAYWRIGHT_BROWSERS_PATH: browsers,
        PLAYWRIGHT_HTML_OPEN: 'never',
        PWTEST_CACHE_DIR: join(folder, 'node_modules/.cache'),
        NODE_TEST_CONTEXT: undefined,
        ...env,
      }),
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { code, stdout, stderr };
  }
  return { folder, run };
}
