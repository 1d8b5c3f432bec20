// Configs, specs and commands for Playwright Test.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readReport } from '../reporter/site.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import { block, example } from './blocks.mjs';
import { SMALL, tourOf } from './stage.mjs';

const PAGE = 'docs/playwright.md';

/** A project whose config is `documented`, on top of what this machine needs. */
async function projectWith(t, documented, baseURL, files, more) {
  const config = `import { defineConfig } from '@playwright/test';
    import documented from './documented';
    export default defineConfig(require('./machine.js'), documented);`;
  const use = { baseURL, viewport: { width: 480, height: 320 } };
  const all = { ...files, 'documented.ts': documented, 'playwright.config.ts': config };
  const { folder, run } = await playwrightProject(t, all, { use, expect: { timeout: 60_000 }, ...more });
  const at = path => join(folder, path);
  renameSync(at('playwright.config.js'), at('machine.js'));
  return { at, run: args => run(args, { env: SMALL }) };
}

const specsIn = suite => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsIn)];

const PLAIN = `import { test } from '@playwright/test';
  test('fails', async ({ page }) => {
    await page.goto('/#/checkout');
    await page.click('#email');
    throw new Error('on purpose');
  });
  test('passes', () => {});`;

export default [
  example(
    'the fixture, and scenarios as tests',
    [
      block(PAGE, 'ClickcastFixtures'),
      block(PAGE, "test('pays'"),
      block(PAGE, 'Error: expect'),
      block(PAGE, 'testScenarios'),
    ],
    async ({ t, branch }, config, pays, failure, scenarios) => {
      const files = {
        'tests/pays.spec.ts': pays,
        'tests/scenarios.spec.ts': scenarios,
        'tests/flows/open.yml': tourOf('{{ base_url }}'),
      };
      const { run } = await projectWith(t, config, branch, files);
      const { stdout } = await run(['test', '--reporter=json']);
      const [paid, opened] = specsIn(JSON.parse(stdout)).map(spec => spec.tests[0].results[0]);
      assert.deepEqual([paid?.status, opened?.status], ['failed', 'passed'], stdout);
      const untimed = text => stripVTControlCharacters(text).split(' was on screen')[0];
      assert.equal(untimed(paid.error.message), untimed(failure));
      for (const { attachments } of [paid, opened])
        assert.ok(attachments.some(({ name }) => name === 'clickcast-reel'));
    },
  ),

  example(
    'the reporter, in shards',
    [block(PAGE, '// playwright.config.js'), block(PAGE, '--shard'), block(PAGE, "tests: 'all'")],
    async ({ t, shop }, config, script, options) => {
      const { at, run } = await projectWith(t, config, shop, { 'shop.spec.js': PLAIN }, { fullyParallel: true });
      const commands = script.split('\n').map(line => /^npx playwright (.*?) *(#.*)?$/.exec(line)[1].split(' '));
      for (const shard of commands.slice(0, -1)) {
        await run(shard);
        cpSync(at('blob-report'), at('all-blobs'), { recursive: true });
      }
      assert.equal(readdirSync(at('all-blobs')).length, 2);

      async function merge(args, reel) {
        const { stderr } = await run(args);
        assert.match(stderr, /1 reel in/);
        const report = readReport(at('clickcast-report'));
        assert.match(report.index, /2 tests: 1 failed, 1 passed/);
        assert.ok(report.attempt('fails').files.includes(reel));
        assert.match(report.attempt('fails').text('digest.md'), /on purpose/);
        rmSync(at('clickcast-report'), { recursive: true });
      }
      await merge(commands.at(-1), 'reel.webp');
      await merge(['merge-reports', '--config', 'documented.ts', 'all-blobs'], 'reel.webp');
      writeFileSync(at('options.ts'), `export default { ${options} };`);
      await merge(['merge-reports', '--config', 'options.ts', 'all-blobs'], 'reel.mp4');
    },
  ),
];
