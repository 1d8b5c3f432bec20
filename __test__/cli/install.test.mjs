// The download host is a server on loopback, and the PATH holds only stand-ins for apt-get and sudo.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { ZipFile } from 'yazl';
import { browserScript } from '../support/browser.mjs';
import { clickcast, scratch, startClickcast } from '../support/cli.mjs';
import { onTerminal } from '../support/terminal.mjs';

const VERSION = '999.0.1.2';
const LINK = 0o120777;

/** Each file is `[content, mode]`, by its name in the archive's top folder. */
function archive(top, files) {
  const zip = new ZipFile();
  for (const [name, [content, mode]] of Object.entries(files))
    zip.addBuffer(Buffer.from(content), `${top}/${name}`, { mode });
  zip.end();
  return buffer(zip.outputStream);
}

const REAL = await browserScript();
const browser = (script = REAL) => [script, 0o100755];
const WORKING = {
  'chrome-headless-shell': browser(),
  chrome: browser(),
  'deb.deps': ['libnss3 (>= 2)\nlibx11-6\n', 0o100644],
};

async function machine(t, { files = WORKING, version = VERSION, send = (response, zip) => response.end(zip) } = {}) {
  const requests = [];
  const server = createServer(async ({ url }, response) => {
    requests.push(url);
    if (url === '/last-known-good-versions.json')
      return response.end(JSON.stringify({ channels: { Stable: { version } } }));
    send(response, await archive(/([^/]+)\.zip$/.exec(url)[1], files));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());

  const programs = {
    'bin/apt-get': '#!/bin/sh\necho "$@" >> apt.log\ncase "$*" in *" chromium "*) /bin/cp chromium bin ;; esac\n',
    'bin/sudo': '#!/bin/sh\n"$@"\n',
    chromium: REAL,
  };
  const cwd = scratch(t, programs);
  for (const name of Object.keys(programs)) chmodSync(join(cwd, name), 0o755);
  const browsers = join(cwd, 'browsers');
  const env = {
    CLICKCAST_DOWNLOAD_HOST: `http://127.0.0.1:${server.address().port}/`,
    PATH: join(cwd, 'bin'),
    CLICKCAST_BROWSERS: browsers,
    CLICKCAST_BROWSER_PATH: '',
  };
  return {
    requests,
    options: { cwd, env },
    install: (...args) => clickcast(['install', ...args], { cwd, env }),
    aptLog: () => (existsSync(join(cwd, 'apt.log')) ? readFileSync(join(cwd, 'apt.log'), 'utf8') : ''),
    leftovers: () =>
      (existsSync(browsers) ? readdirSync(browsers, { recursive: true }) : []).filter(name =>
        /download|999/.test(name),
      ),
  };
}

const isUbuntu = existsSync('/etc/os-release') && /^ID=ubuntu$/m.test(readFileSync('/etc/os-release', 'utf8'));
const needsPackage = { skip: isUbuntu && "Ubuntu's Chromium is a snap" };

describe('install', { skip: process.platform !== 'linux' && 'the stand-ins are for Linux' }, () => {
  test('unpacks the headless shell once, where clickcast finds it', async t => {
    const files = { ...WORKING, link: ['chrome', LINK] };
    const { install, requests, aptLog, options } = await machine(t, { files });
    const first = await install();
    assert.deepEqual([first.code, first.stderr, aptLog()], [0, '', '']);
    const executable = / is at (.*)\n/.exec(first.stdout)[1];
    assert.match(
      executable,
      /\/chrome-headless-shell\/999.0.1.2\/chrome-headless-shell-linux[^/]+\/chrome-headless-shell$/,
    );
    assert.equal(readlinkSync(join(dirname(executable), 'link')), 'chrome');

    assert.deepEqual(await install('chromium'), first);
    assert.equal(requests.filter(url => url.endsWith('.zip')).length, 1);
    assert.ok((await clickcast(['doctor'], options)).stdout.includes(executable));
  });

  test('--headful takes the full browser, and --with-deps its libraries', async t => {
    const { install, aptLog } = await machine(t);
    assert.match(
      (await install('--headful', '--with-deps')).stdout,
      /\/chrome\/999.0.1.2\/chrome-linux[^/]+\/chrome\n$/,
    );
    assert.match(aptLog(), /^update\nsatisfy .* libnss3 \(>= 2\), libx11-6\n$/);
  });

  test('Firefox and WebKit come from the system, which is asked for nothing else', async t => {
    const { install, aptLog, requests, options } = await machine(t);
    assert.equal((await install('webkit', 'netscape', '--with-deps')).code, 1);
    assert.equal(aptLog(), '');
    assert.equal(
      (await clickcast(['install', '--with-deps'], { ...options, env: { ...options.env, CLICKCAST_ENGINE: 'webkit' } }))
        .code,
      0,
    );
    assert.match(aptLog(), /^update\ninstall .* webkit2gtk-driver xvfb /);
    const { stderr } = await install('firefox', '--with-deps');
    assert.match(stderr, isUbuntu ? /not a snap/ : /install .* firefox-esr /);
    assert.deepEqual(requests, []);
  });

  test('a browser that lacks a library is reported', async t => {
    const { install } = await machine(t, {
      files: {
        'chrome-headless-shell': browser(
          '#!/bin/sh\necho error while loading shared libraries: libnss3.so >&2; exit 127',
        ),
      },
    });
    const { code, stderr } = await install();
    assert.match(stderr, /no browser starts[^]*libnss3.so[^]*install --with-deps/);
    assert.equal(code, 1);
  });

  for (const [fault, host, cause] of [
    ['a refusal', { send: response => response.writeHead(403).end() }, /answered 403/],
    ['a cut-off archive', { send: (response, zip) => response.end(zip.subarray(0, 99)) }, /zip/i],
    ['an archive with no browser', { files: { readme: ['', 0o100644] } }, /archive has no/],
    ['a link out of the archive', { files: { ...WORKING, link: ['../..', LINK] } }, /links outside/],
    ['a malformed version', { version: '../999' }, /no stable version/],
  ]) {
    test(`${fault} leaves nothing, and the system's package is installed instead`, needsPackage, async t => {
      const { install, aptLog, leftovers } = await machine(t, host);
      const { code, stderr } = await install('--with-deps');
      assert.match(stderr, cause);
      assert.match(aptLog(), /^update\ninstall .* chromium /);
      assert.deepEqual([code, leftovers()], [0, []]);
    });
  }

  test('no system package is installed without consent', needsPackage, async t => {
    const { install, aptLog } = await machine(t, { send: response => response.writeHead(403).end() });
    const { code, stderr } = await install();
    assert.match(stderr, /only if you agree[^]*apt-get install[^]*--with-deps/);
    assert.deepEqual([code, aptLog()], [1, '']);
  });

  test('Ctrl-C during the download leaves nothing, and installs nothing else', async t => {
    let child;
    const { options, aptLog, leftovers } = await machine(t, {
      send: response => response.write('PK', () => child.kill('SIGINT')),
    });
    const started = startClickcast(['install', '--with-deps'], options);
    child = started.child;
    assert.deepEqual([(await started.finished).code, leftovers(), aptLog()], [130, [], '']);
  });

  test('without a browser, a command away from a terminal names the one to run', async t => {
    const { options, requests } = await machine(t);
    const { code, stderr } = await clickcast(['shot', 'about:blank'], options);
    assert.match(stderr, /Run `node \S+cli.js install`/);
    assert.deepEqual([code, requests], [1, []]);
  });

  test('on a terminal it offers to install one, and then tries again', async t => {
    const { options, requests } = await machine(t);
    const answer = reply =>
      onTerminal(['shot', 'data:text/html,Hi', '--wait', '0'], { ...options, replies: { '[Y/n]': reply } });

    assert.deepEqual([(await answer('n\n')).code, (await answer('\u0003')).code, requests], [1, 130, []]);
    const { code, shown } = await answer('\n');
    assert.match(shown, /✔ Chrome for Testing 999.*✔ shot.png/s);
    assert.equal(code, 0);
  });
});
