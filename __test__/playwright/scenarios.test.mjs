import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { playwrightProject } from '../support/playwright.mjs';
import { serve } from '../support/site.mjs';
import { PAGES } from './pages.mjs';
import { JSON_REPORTER, resultsIn, THREE_FILES } from './results.mjs';

const scenario = (...steps) => `steps:\n${steps.map(step => `  - ${step}\n`).join('')}`;
const SHOP = 'goto: "{{ base_url }}/shop"';

const FILES = {
  'tests/flows/a-passes.yml': scenario(SHOP, 'expect: { selector: h1, text: "{{ ware }}" }'),
  'tests/flows/b-fails.yml': scenario(SHOP, 'click: text=Pay', 'expect: { never: Card declined }'),
  'tests/flows/more/c-malformed.yaml': scenario('clack: text=Pay'),
  'tests/slow/hangs.yml': scenario(SHOP, '{ goto: "{{ base_url }}/hang", timeout_ms: 600000 }'),
  'tests/scenarios.spec.mjs': `
    import { get } from 'node:http';
    import { test, testScenarios } from 'clickcast/playwright';
    testScenarios('flows', { variables: { ware: 'Kettles' }, settings: { viewport: '640x400' } });
    test.describe(() => {
      // The time is up once the scenario hangs, however long it took to get there.
      test.beforeEach(({ baseURL }, testInfo) => void get(baseURL + 'hung', reply => (reply.resume(), testInfo.setTimeout(1))));
      testScenarios('slow/*.yml', { settings: { viewport: '640x400' } });
    });`,
  'tests/nothing.spec.js': `require('clickcast/playwright').testScenarios('absent/*.yml');`,
};

test('scenario files as tests', async t => {
  let hang;
  const hanging = new Promise(resolve => (hang = resolve));
  const site = await serve(t, {
    ...PAGES,
    '/hang': request => hang({ dropped: new Promise(resolve => request.socket.on('close', resolve)) }),
    '/hung': (_, response) => hanging.then(() => response.end()),
  });
  const { folder, run } = await playwrightProject(t, FILES, {
    reporter: [JSON_REPORTER],
    use: { baseURL: `${site.url}/` },
  });

  await run(['test', 'scenarios.spec', '--shard=1/2']);
  const first = resultsIn(folder);

  await t.test('one spec file is spread over shards', () => {
    assert.deepEqual(Object.keys(first), ['flows/a-passes.yml', 'flows/b-fails.yml']);
  });

  await t.test('a scenario passes with its variables, or fails with the error of its step', () => {
    const [[passed], [failed]] = Object.values(first);
    assert.deepEqual([passed.status, passed.error, passed.ours], ['passed', '', []]);
    assert.deepEqual([failed.status, failed.ours], ['failed', THREE_FILES]);
    assert.match(failed.error, /step 2 .*Card declined/);
    assert.deepEqual(
      failed.sidecar().steps.map(({ status }) => status),
      ['ok', 'ok', 'failed'],
    );
  });

  // Here the machine has no browser of its own.
  const env = { PATH: folder, CLICKCAST_BROWSERS: folder, CLICKCAST_BROWSER_PATH: undefined };
  await run(['test', 'scenarios.spec', '--shard=2/2'], { env });
  const second = resultsIn(folder);

  await t.test('a malformed scenario fails alone, and says where', () => {
    assert.match(second['flows/more/c-malformed.yaml'][0].error, /c-malformed\.yaml.*clack/s);
  });

  await t.test("a timeout stops the browser, which may be Playwright's, and keeps the reel", async () => {
    const [{ status, error, ours, notes }] = second['slow/hangs.yml'];
    assert.deepEqual([status, ours], ['timedOut', THREE_FILES], error + notes);
    assert.match(notes, /stopped in step 1/);
    await (
      await hanging
    ).dropped;
  });

  await t.test('a pattern that matches nothing is an error', async () => {
    const { code, stdout, stderr } = await run(['test', 'nothing', '--reporter=line']);
    assert.equal(code, 1);
    assert.match(stdout + stderr, /found no scenario at "absent\/\*\.yml"/);
  });
});

test('with `check`, scenarios are recorded by two workers, and then held against their baselines', async t => {
  const flow = path => `meta: { viewport: 400x300 }\n${scenario(`goto: "{{ base_url }}${path}"`)}`;
  const files = {
    'tests/flows/kettle.yml': flow('/kettle'),
    'tests/flows/toaster.yml': flow('/toaster'),
    'tests/check.spec.js': `require('clickcast/playwright').testScenarios('flows', { check: true });`,
  };
  const pages = { '/kettle': '<h1>Kettle: $24</h1>', '/toaster': '<h1>Toaster: $31</h1>' };
  const config = { workers: 2, reporter: [JSON_REPORTER], use: { baseURL: (await serve(t, pages)).url } };
  const { folder, run } = await playwrightProject(t, files, config);

  assert.equal((await run(['test', '--update-snapshots'])).code, 0);
  const workers = Object.values(resultsIn(folder)).map(([{ worker }]) => worker);
  assert.deepEqual(workers.toSorted(), [0, 1]);

  pages['/toaster'] = '<h1>Toaster: $NaN</h1>';
  assert.equal((await run()).code, 1);
  const [[same], [changed]] = Object.values(resultsIn(folder));
  assert.deepEqual([same.status, changed.status], ['passed', 'failed']);
  assert.match(changed.error, /\$31[^]*\$NaN/);
  assert.match(readFileSync(changed.files.check, 'utf8'), /NaN/);
});
