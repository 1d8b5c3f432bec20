// Finding, starting and attaching to Chrome on machines unlike this one. Scripts stand in for their browsers.
// Needs: openssl
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { describe, test } from 'node:test';
import { createServer } from 'node:tls';
import { browserScript, debuggableBrowser } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';

const NO_SANDBOX = '#!/bin/sh\necho "No usable sandbox! See the documentation." >&2; exit 1\n';

/** Runs `doctor` with only these programs on the PATH, and gives what it says of Chromium. */
function machine(t, programs = {}) {
  const home = scratch(t, programs);
  for (const name of Object.keys(programs)) chmodSync(join(home, name), 0o755);
  const own = { PATH: home, HOME: home, XDG_CONFIG_HOME: home, CLICKCAST_BROWSERS: home, CLICKCAST_BROWSER_PATH: '' };
  async function doctor(flags = [], env = {}) {
    const { stdout } = await clickcast(['doctor', '--json', '--engine', 'chromium', ...flags], {
      env: { ...own, ...env },
    });
    return JSON.parse(stdout).checks.find(check => check.name === 'engine.chromium');
  }
  return { home, doctor };
}

describe('launching', { skip: process.platform !== 'linux' && 'the stand-ins are for Linux' }, () => {
  test('a browser whose sandbox cannot start gives way to the next', async t => {
    const { doctor, home } = machine(t, { 'chrome-headless-shell': NO_SANDBOX, chromium: await browserScript() });
    const { ok, detail } = await doctor();
    assert.deepEqual([ok, detail.split(' at ')[1]], [true, join(home, 'chromium')]);
  });

  test('if none can, the error has a remedy, and the sandbox goes off only when asked', async t => {
    const onlyWithout = await browserScript(`case "$*" in *--no-sandbox*) ;; *) exit 1 ;; esac`);
    const { ok, detail } = await machine(t, { chromium: NO_SANDBOX }).doctor();
    assert.equal(ok, false);
    assert.match(detail, /does not allow its sandbox[^]*(namespaces|AppArmor)[^]*--no-sandbox/);
    const { doctor } = machine(t, { chromium: onlyWithout });
    // Chrome has no sandbox for root.
    assert.deepEqual([(await doctor()).ok, (await doctor(['--no-sandbox'])).ok], [process.getuid() === 0, true]);
  });

  test('a snap gets its profile where it can read it', async t => {
    const snap = await browserScript('# As if it ran /snap/bin/chromium.\necho "$@" > "$HOME/flags"');
    const { doctor, home } = machine(t, { chromium: snap });
    assert.equal((await doctor()).ok, true);
    assert.ok(readFileSync(join(home, 'flags'), 'utf8').includes(`--user-data-dir=${home}/snap/chromium/common/`));
  });

  test("--cdp takes a port file, its folder, or wss, and finds the usual profile's", async t => {
    const address = await debuggableBrowser(t, 'about:blank');
    const { port, pathname } = new URL((await (await fetch(`${address}/json/version`)).json()).webSocketDebuggerUrl);
    const { doctor, home } = machine(t);
    assert.match((await doctor(['--cdp', 'auto'])).detail, /found no running Chrome[^]*chrome:\/\/inspect[^]*136/);

    const profile = join(home, 'google-chrome');
    mkdirSync(profile);
    writeFileSync(join(profile, 'DevToolsActivePort'), `${port}\r\n${pathname}`);
    const certificate = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert';
    const extensions = '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE';
    execFileSync('openssl', `${certificate} ${extensions}`.split(' '), { cwd: home, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map(name => readFileSync(join(home, name)));
    const secure = createServer({ key, cert }, socket =>
      pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}),
    );
    await once(secure.listen(0, '127.0.0.1').unref(), 'listening');
    const wss = `wss://127.0.0.1:${secure.address().port}${pathname}`;
    for (const given of ['auto', profile, join(profile, 'DevToolsActivePort'), wss])
      assert.match(
        (await doctor(['--cdp', given], { SSL_CERT_FILE: join(home, 'cert') })).detail,
        /, attached$/,
        given,
      );
    assert.match((await doctor(['--cdp', wss])).detail, /cannot attach.*certificate/);
  });
});
