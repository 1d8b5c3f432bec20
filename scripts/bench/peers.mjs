// Installs the peers under .cache/, and has them drive the same browser as we do.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { attempt, fail, root, run } from '../lib/project.mjs';
import { CLI } from './measure.mjs';

const PYTHON_PEERS = ['clickcast==0.4.4', 'pointclick==0.4.0'];
const folder = join(root, '.cache/peers');

export function ourBrowser() {
  const { checks } = JSON.parse(run(process.execPath, [CLI, 'doctor', '--json'], { stdio: 'pipe' }));
  return checks.find(check => check.name === 'engine.chromium').detail.split(' at ')[1];
}

// Playwright says where it expects its own builds only by failing to find them.
const EXPECTED_BROWSERS = `
import re
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
    try: playwright.chromium.launch()
    except Exception as error: print(re.search(r"exist at (.*)", str(error))[1])`;

/** The folder of the Python peers' commands, and their environment. PYTHON names an interpreter, 3.12 or later. */
export function pythonPeers() {
  const [bin, browsers] = [join(folder, 'python/bin'), join(folder, 'home/.cache/ms-playwright')];
  // Python clickcast looks for browsers in the home folder, whatever Playwright is told.
  const env = { ...process.env, HOME: join(folder, 'home'), PLAYWRIGHT_BROWSERS_PATH: browsers };
  if (!existsSync(join(bin, 'pointclick'))) {
    run(process.env.PYTHON ?? 'python3', ['-m', 'venv', '--clear', join(folder, 'python')]);
    const { status } = attempt(join(bin, 'pip'), ['install', '--quiet', ...PYTHON_PEERS]);
    if (status !== 0) fail('The peers need Python 3.12 or later. Name one in the variable PYTHON.');
  }
  rmSync(browsers, { recursive: true, force: true });
  for (const path of run(join(bin, 'python'), ['-c', EXPECTED_BROWSERS], { env, stdio: 'pipe' }).trim().split('\n')) {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(ourBrowser(), path);
  }
  return { bin, env };
}

/** The script that starts Playwright MCP. */
export function playwrightMcp() {
  const script = join(folder, 'node/node_modules/@playwright/mcp/cli.js');
  if (!existsSync(script))
    run('npm', ['install', '--prefix', join(folder, 'node'), '--no-audit', '--no-fund', '@playwright/mcp@0.0.86']);
  return script;
}

/** odiff's Node API. */
export function odiff() {
  const prefix = join(root, '.cache/odiff');
  if (!existsSync(join(prefix, 'node_modules/odiff-bin')))
    run('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund', 'odiff-bin@4.5.0']);
  return createRequire(join(prefix, 'index.js'))('odiff-bin');
}
