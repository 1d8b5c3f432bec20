import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { playwrightProject } from '../support/playwright.mjs';
import { serve } from '../support/site.mjs';
import { readReport, specs } from './site.mjs';

const ECHO = `<h1>Sign in</h1><label>Name <input></label> <label>Password <input id="pw" type="password"></label><p id="said"></p>
  <script>
    console.error('ticket ORD-4417');
    pw.oninput = () => console.error((said.textContent = 'You typed ' + pw.value));
  </script>`;

const FILES = {
  ...specs('together'),
  'flows/signs-in.yml': `steps:
    - goto: /
    - type: { into: "#pw", text: "{{ password }}" }
    - expect: { selector: h1, text: Welcome, timeout_ms: 1 }`,
  'scenarios.spec.js': `require('clickcast/playwright').testScenarios('flows', { variables: { password: 'Vb3-lantern' } });`,
  'traced.spec.js': `require('@playwright/test').test.use({ trace: 'on' });
    require('@playwright/test').test('is only traced', async ({ page }) => {
      await page.goto('/');
      await page.evaluate(() => fetch('/refused').then(() => {}));
      await page.getByLabel('Password').pressSequentially('Jw5-meadow');
      await page.reload();
      throw new Error('on purpose');
    });`,
};

test('the fixture, a scenario and a plain test, in two shards, merge into one index', async t => {
  const site = await serve(t, { '/': ECHO, '/refused': (_, response) => response.writeHead(401).write('no') });
  const settings = { viewport: '320x200', dwell: 0.1 };
  const project = await playwrightProject(t, FILES, {
    reporter: [['blob']],
    use: { baseURL: site.url, viewport: { width: 320, height: 200 }, clickcast: { format: 'gif', settings } },
  });
  const at = (...names) => join(project.folder, ...names);
  const shard = number =>
    project.run(['test', `--shard=${number}/2`, `--output=results/${number}`], {
      env: { PLAYWRIGHT_BLOB_OUTPUT_FILE: at('blobs', `${number}.zip`), PWTEST_BLOB_DO_NOT_REMOVE: '1' },
    });
  await Promise.all([shard(1), shard(2)]);
  rmSync(at('results'), { recursive: true });
  const reporter = [['clickcast/reporter', { format: 'gif', redactPatterns: ['ORD-\\d+'] }]];
  writeFileSync(at('merge.config.js'), `module.exports = ${JSON.stringify({ reporter })};`);
  const { stderr } = await project.run(['merge-reports', '--config', 'merge.config.js', 'blobs']);
  assert.match(stderr, /3 reels in/);
  const report = readReport(at('clickcast-report'));
  const [fixture, scenario, traced] = ['uses-the-fixture', 'flows-signs-in-yml', 'is-only-traced'].map(words =>
    report.attempt(words),
  );

  await t.test("a scenario's digest has the scenario's steps", () => {
    assert.match(scenario.text('digest.md'), /Step 2: `expect: h1`[^]*1\. .* `type: #pw`/);
  });

  await t.test('text that the fixture saw reach an ordinary field stays in the digest', () => {
    assert.match(fixture.text('digest.md'), /Fill "Annabel"/);
  });

  await t.test('an answer whose body was never read keeps its status', () => {
    assert.match(traced.text('digest.md'), /\/refused → 401/);
  });

  await t.test("no character of an echoed password is left, and the reporter's patterns hold everywhere", () => {
    const unescaped = json => JSON.stringify(JSON.parse(json));
    const texts = [fixture, scenario, traced].flatMap(({ text }) => [
      text('digest.md'),
      unescaped(text('reel.gif.json')),
    ]);
    for (const text of [report.index, ...texts]) {
      assert.match(text, /You typed «redacted»/);
      assert.doesNotMatch(text, /You typed [^«]|harbor|lantern|meadow|ORD-4417/);
    }
  });
});
