// What a reader of the docs has: the shop being served, and a project with clickcast installed and on the path.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { project } from '../support/api.mjs';
import { CLI, isolatedEnv } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';
import { read } from './blocks.mjs';

export const SHOP = read('examples/shop/index.html');
/** Another colour, for `compare` to find, and an error toast that lasts too long for a busy machine to miss. */
const BRANCH = SHOP.replaceAll('#2456c9', '#c92456').replace("120, 'error'", "600_000, 'error'");

/** Small, short reels keep the run quick. An example's own flags and `meta` still win. */
export const SMALL = { CLICKCAST_VIEWPORT: '480x320', CLICKCAST_DWELL: '0.1', CLICKCAST_FPS: '4' };
/** For examples whose regions assume the default width. */
export const WIDE = { CLICKCAST_VIEWPORT: '1280x200' };

function serveHtml(t, html) {
  const send = (_, response) => response.setHeader('content-type', 'text/html').end(html);
  return serve(t, { '/': send, '/index.html': send });
}

export async function setStage(t) {
  const [shop, branch] = await Promise.all([SHOP, BRANCH].map(async html => (await serveHtml(t, html)).url));
  const cwd = project(t, { 'dist/index.html': SHOP });
  const at = path => join(cwd, path);

  function write(files, options) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), content, options);
    }
  }
  write({ 'bin/clickcast': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` }, { mode: 0o755 });

  /** Runs a script that must end with `code`, and gives what it printed. `onStderr` hears it as it goes. */
  async function sh(script, { env, code = 0, onStderr } = {}) {
    const PATH = [at('bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
    const own = { ...SMALL, CLICKCAST_HOME: at('store'), NODE_TEST_CONTEXT: undefined, PATH, ...env };
    const child = spawn('sh', ['-ec', script], { cwd, env: isolatedEnv(own), stdio: ['ignore', 'pipe', 'pipe'] });
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', chunk => {
      stderr += chunk;
      onStderr?.(chunk);
    });
    const [[status], stdout] = await Promise.all([once(child, 'close'), text(child.stdout)]);
    assert.equal(status, code, `${script}\n${stdout}${stderr}`);
    return { stdout, stderr };
  }

  const textOf = path => readFileSync(at(path), 'utf8');
  const json = path => JSON.parse(textOf(path));
  return {
    t,
    shop,
    branch,
    cwd,
    at,
    write,
    sh,
    text: textOf,
    json,
    served: code => code.replaceAll('http://localhost:3000', shop).replaceAll('http://localhost:3001', branch),
    wrote: (...paths) =>
      assert.deepEqual(
        paths.filter(path => !existsSync(at(path))),
        [],
        'these were not written',
      ),
    /** Each step of a reel's sidecar, as in `click ok`. */
    steps: reel => json(`${reel}.json`).steps.map(({ action, status }) => `${action} ${status}`),
  };
}

/** For examples that leave the scenario to the reader. */
export const tourOf = site => `steps:\n  - goto: "${site}/#/checkout"\n`;
