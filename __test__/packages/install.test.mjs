// Packs what the checkout has built, publishes it to a registry on loopback, and uses it as a user would.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { platformName } from '../../scripts/lib/addon.mjs';
import { manifestIn, NOTICES, platforms, version } from '../../scripts/lib/packages.mjs';
import { binOf, root } from '../../scripts/lib/project.mjs';
import { packOtherPlatforms, startRegistry } from '../../scripts/lib/registry.mjs';
import { isolatedEnv, scratch } from '../support/cli.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import { assertRecorded, assertRunsScenario, attempt, newProject, succeed } from './project.mjs';

const native = `clickcast-${await platformName()}`;
const script = name => join(root, 'scripts', name);

const recording = out => `record(process.argv[2], page => page.click('#pay'), { out: '${out}', viewport: '480x320' })`;
const SCRIPTS = {
  mjs: `import { record } from 'clickcast';\nawait ${recording('mjs.gif')};`,
  cjs: `const { record } = require('clickcast');\n${recording('cjs.gif')};`,
};
const TYPED = `
import { record } from 'clickcast';
import type { ReporterOptions } from 'clickcast/reporter';
import { expect, test } from 'clickcast/playwright';

export const reel: Promise<string> = record('about:blank', page => page.click('#pay')).then(run => run.reelPath);
// @ts-expect-error
void record('about:blank', page => page.clack('#pay'));
export const options: ReporterOptions = { tests: 'all' };
test('pays', ({ page }) => expect(page).toHaveTitle('Till'));
`;

/** Lends a project one of the checkout's dev dependencies. */
function lend(modules, name) {
  mkdirSync(dirname(join(modules, name)), { recursive: true });
  symlinkSync(join(root, 'node_modules', name), join(modules, name));
}

test('the packed packages', { skip: process.platform === 'win32' }, async t => {
  const tarballs = scratch(t);
  const [registry] = await Promise.all([
    startRegistry(scratch(t)),
    succeed(process.execPath, [script('pack.mjs'), '--no-build', '--out', tarballs]),
  ]);
  t.after(registry.close);
  const env = isolatedEnv(registry.env);
  const project = newProject(t);
  const inProject = { cwd: project.cwd, env };
  const modules = join(project.cwd, 'node_modules');
  const publish = [script('publish.mjs'), '--from', tarballs];

  await t.test('are not published while a platform is missing', async () => {
    const { code, stdout, stderr } = await attempt(process.execPath, publish, { env });
    assert.deepEqual([code, stdout], [1, '']);
    assert.match(stderr, /clickcast-\S+\.tgz is missing/);
  });

  packOtherPlatforms(tarballs);
  const published = await succeed(process.execPath, publish, { env });
  await succeed('npm', ['install', '--ignore-scripts', 'clickcast'], inProject);

  await t.test('are published after those that they depend on', () => {
    const order = published.match(/^[^@]+(?=@)/gm).map(name => name.trim());
    assert.deepEqual(order, [...platforms.map(name => `clickcast-${name}`), 'clickcast', 'clickcast-mcp']);
  });

  await t.test("install this platform's addon alone, and have no scripts to run", () => {
    assert.deepEqual(
      readdirSync(modules).filter(name => name.startsWith('clickcast')),
      ['clickcast', native],
    );
    const addons = readdirSync(modules, { recursive: true }).filter(path => path.endsWith('.node'));
    assert.deepEqual(addons.map(dirname), [native]);
    assert.doesNotMatch(readFileSync(join(project.cwd, 'package-lock.json'), 'utf8'), /hasInstallScript/);
    assert.equal(manifestIn(join(modules, 'clickcast')).scripts, undefined);
  });

  await t.test('hold the notices of what is linked and bundled, and not of build tools', () => {
    const notices = readFileSync(join(modules, native, NOTICES), 'utf8');
    const parts = ['tokio ', 'napi ', 'libwebp,', 'OpenH264,', 'The Inter '];
    for (const part of parts) assert.match(notices, new RegExp(`^${part}.*\\[\\d+\\]$`, 'm'));
    for (const holder of ['Cisco Systems', 'Google Inc', 'The Inter Project Authors'])
      assert.ok(notices.includes(holder), holder);
    assert.doesNotMatch(notices, /^(cc|syn|serde_derive) \d/m);
    const bundled = readFileSync(join(modules, 'clickcast', NOTICES), 'utf8');
    for (const part of ['@modelcontextprotocol/server', 'zod', 'ajv']) assert.ok(bundled.includes(`\n${part}: `), part);
  });

  await t.test('run a scenario', () => assertRunsScenario(project, ['npx', '--no', 'clickcast'], env));

  await t.test('serve an MCP client through `npx -y clickcast-mcp`', async t => {
    const client = new Client({ name: 'test', version: '1.0.0' });
    t.after(() => client.close());
    const { cwd, url } = newProject(t);
    const server = {
      command: 'npx',
      args: ['-y', 'clickcast-mcp'],
      cwd,
      env: { ...env, npm_config_ignore_scripts: 'true' },
    };
    await client.connect(new StdioClientTransport(server), { timeout: 300_000 });
    assert.equal(client.getServerVersion().version, version);
    const { content } = await client.callTool({ name: 'navigate', arguments: { url } });
    assert.match(content[0].text, /\[1\] button '?Pay/);
  });

  for (const [kind, text] of Object.entries(SCRIPTS)) {
    await t.test(`record from a .${kind} file, without Playwright`, async () => {
      assert.ok(!existsSync(join(modules, '@playwright')));
      writeFileSync(join(project.cwd, `pay.${kind}`), text);
      await succeed(process.execPath, [`pay.${kind}`, project.url], inProject);
      assertRecorded(project, `${kind}.gif`, ['goto', 'click']);
    });
  }

  await t.test('say what is wrong when the addon cannot be had', async t => {
    const copy = join(scratch(t), 'node_modules');
    cpSync(modules, copy, { recursive: true, filter: path => !path.endsWith('.node') });
    const complaint = async (...flags) => {
      const { code, stderr } = await attempt(
        process.execPath,
        [...flags, join(copy, 'clickcast/dist/cli.js'), 'doctor'],
        { env },
      );
      assert.equal(code, 1);
      return stderr;
    };

    const unsupported = await complaint(
      '--import',
      'data:text/javascript,Object.defineProperty(process,"arch",{value:"riscv64"})',
    );
    assert.match(unsupported, /no package for this platform, \w+-riscv64/);
    assert.ok(unsupported.includes(`There are packages for ${platforms.toSorted().join(', ')}.`), unsupported);

    const manifest = manifestIn(join(copy, native));
    writeFileSync(join(copy, native, manifest.main), 'cut short');
    assert.match(await complaint(), /cannot load the native part[^]*damaged/);
    writeFileSync(join(copy, native, 'package.json'), JSON.stringify({ ...manifest, version: '0.0.1' }));
    assert.match(await complaint(), /is at 0\.0\.1, and clickcast at/);
    rmSync(join(copy, native), { recursive: true });
    assert.match(
      await complaint(),
      new RegExp(`${native}, the native part of clickcast, is not installed[^]*--omit=optional`),
    );
  });

  lend(modules, '@playwright/test');
  lend(modules, '@types/node');

  await t.test('have types for ES modules and CommonJS', async () => {
    const files = ['typed.mts', 'typed.cts'];
    for (const file of files) writeFileSync(join(project.cwd, file), TYPED);
    const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--skipDefaultLibCheck'];
    await succeed(process.execPath, [binOf('typescript', 'tsc'), ...flags, ...files], inProject);
  });

  await t.test("make a reel of a Playwright test's failure", async t => {
    const spec = `
      const { expect, test } = require('@playwright/test');
      test('pays', async ({ page }) => {
        await page.goto(${JSON.stringify(project.url)});
        await page.click('#pay');
        expect(await page.textContent('#pay')).toBe('Refunded');
      });`;
    const config = { reporter: [['clickcast/reporter']], use: { trace: 'on', viewport: { width: 480, height: 320 } } };
    const { folder, run } = await playwrightProject(t, { 'pay.spec.js': spec }, config);
    const linked = join(folder, 'node_modules/clickcast');
    unlinkSync(linked);
    symlinkSync(join(modules, 'clickcast'), linked);

    const { code, stderr } = await run();
    assert.equal(code, 1);
    const written = readdirSync(join(folder, 'clickcast-report'), { recursive: true });
    for (const end of ['index.html', '.webp', '.webp.json', '.md']) {
      assert.ok(
        written.some(path => path.endsWith(end)),
        `no ${end} in ${written}\n${stderr}`,
      );
    }
  });

  await t.test('make a Debian package that records', { skip: !existsSync('/usr/bin/dpkg-deb') }, async t => {
    const deb = await succeed(process.execPath, [script('deb.mjs'), '--from', tarballs]);
    assert.match(await succeed('dpkg-deb', ['--field', deb, 'Depends']), /^nodejs \(>= 20\), libc6 \(>= 2\.\d+\)/);
    const entries = (await succeed('dpkg-deb', ['--contents', deb])).split('\n');
    assert.deepEqual(
      entries.filter(line => !/^(drwxr-xr-x|-rw[-x]r-[-x]r-[-x]|lrwxrwxrwx) root\/root /.test(line)),
      [],
    );

    const system = scratch(t);
    await succeed('dpkg-deb', ['--extract', deb, system]);
    assert.ok(existsSync(join(system, 'usr/share/doc/clickcast', NOTICES)));
    assert.equal(await succeed(process.execPath, [join(system, 'usr/bin/clickcast-mcp'), '--version']), version);
    await assertRunsScenario(newProject(t), [process.execPath, join(system, 'usr/bin/clickcast')]);
  });

  await t.test('make a Homebrew formula whose address and checksum agree', async () => {
    const path = await succeed(process.execPath, [script('homebrew.mjs'), '--from', tarballs], { env });
    const [, url, sha256] = /url "(.+)"\n {2}sha256 "(.+)"/.exec(readFileSync(path, 'utf8'));
    assert.ok(url.startsWith(registry.url));
    const served = Buffer.from(await (await fetch(url)).arrayBuffer());
    assert.equal(createHash('sha256').update(served).digest('hex'), sha256);
  });
});
