import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { browserPath } from '../support/browser.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import { serve } from '../support/site.mjs';
import { PAGES } from './pages.mjs';
import { JSON_REPORTER, resultsIn, THREE_FILES } from './results.mjs';
import { wordsIn } from './safety/project.mjs';

const PROJECT = new URL('project/', import.meta.url);
const specs = () =>
  Object.fromEntries(readdirSync(PROJECT).map(name => [name, readFileSync(new URL(name, PROJECT), 'utf8')]));
const eventsOf = (sidecar, kind) => sidecar.timeline.events.filter(event => event.kind === kind);
const labelsOf = sidecar => sidecar.steps.map(({ label }) => label);

function framesIn(video) {
  const args = ['-v', 'error', '-count_frames', '-show_entries', 'stream=nb_read_frames', '-of', 'csv=p=0', video];
  return Number.parseInt(execFileSync('ffprobe', args, { encoding: 'utf8' }), 10);
}

test('the fixture, in a real project on full Chromium', async t => {
  const site = await serve(t, PAGES);
  const config = {
    workers: 2,
    expect: { timeout: 60_000 },
    reporter: [JSON_REPORTER, ['html']],
    use: { baseURL: site.url, launchOptions: { executablePath: await browserPath() } },
  };
  const { folder, run } = await playwrightProject(t, specs(), config);
  const { code, stderr } = await run();
  assert.equal(code, 1, stderr);
  const results = resultsIn(folder);

  await t.test('the matchers pass, fail and refuse as matchers.spec.ts says, and passing tests keep nothing', () => {
    const attempts = Object.entries(results).filter(([, [{ file }]]) => file === 'matchers.spec.ts');
    assert.ok(attempts.length >= 8);
    for (const [title, [{ status, error, ours, notes }]] of attempts) {
      assert.deepEqual(
        { title, status, error, ours, notes },
        { title, status: 'passed', error: '', ours: [], notes: '' },
      );
    }
  });

  await t.test('its types check', () => {
    const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022'];
    assert.equal(
      spawnSync(process.execPath, [tsc, ...flags, 'matchers.spec.ts'], { cwd: folder, encoding: 'utf8' }).stdout,
      '',
    );
  });

  await t.test('a failure has a reel for each page, with its steps and its timeline', () => {
    const [{ error, ours, sidecar }] = results.fails;
    assert.match(error, /"Card declined" was on screen/);
    assert.deepEqual(ours, [...THREE_FILES, ...THREE_FILES.map(name => `${name}-2`)]);
    const shop = sidecar();
    assert.deepEqual(shop.viewport, [800, 500]);
    assert.ok(labelsOf(shop).includes("Pay for the kettle › Click getByText('Pay')"), labelsOf(shop).join('\n'));
    assert.deepEqual([shop.steps.at(-1).action, shop.steps.at(-1).status], ['expect', 'failed']);
    assert.deepEqual(
      eventsOf(shop, 'dialog').map(({ answer }) => answer),
      ['dismiss', 'accept'],
    );
    assert.deepEqual(
      eventsOf(shop, 'popup').map(({ url }) => url),
      [`${site.url}/receipt`],
    );
    assert.equal(eventsOf(shop, 'pointer').length, 5);
    assert.match(eventsOf(shop, 'exception')[0].message, /^TypeError/);
    assert.ok(eventsOf(shop, 'request').some(({ status }) => status === 404));
    const receipt = sidecar('-2');
    assert.ok(eventsOf(receipt, 'text_shown').some(({ text }) => text === 'Printing'));
    assert.deepEqual(
      eventsOf(receipt, 'request').map(({ url }) => url),
      [`${site.url}/receipt`],
    );
    assert.ok(!labelsOf(receipt).includes('Navigate /shop'));
  });

  await t.test("Playwright's own video, trace and HTML report are whole", () => {
    const [{ files }] = results['is filmed twice'];
    assert.ok(framesIn(files.video) > 0);
    assert.ok(framesIn(files['clickcast-reel']) > 1);
    const inTrace = readFileSync(files.trace, 'latin1');
    assert.match(inTrace, /\.jpeg/);
    assert.ok(readdirSync(join(folder, 'playwright-report/data')).some(name => name.endsWith('.gif')));
  });

  await t.test('what was typed into secret fields, or into none, is in no file of ours', () => {
    const [{ files, sidecar }] = results['signs in'];
    assert.doesNotMatch(wordsIn(files['clickcast-sidecar']), /\btul|harbor|\b738291|56655665|never-arrived/);
    assert.ok(labelsOf(sidecar()).includes('Fill "Annabel" locator(\'#name\')'), labelsOf(sidecar()).join('\n'));
    assert.ok(eventsOf(sidecar(), 'text_shown').some(event => event.text === 'Wrong: «redacted»'));
    assert.equal(sidecar().errors.length, 2);
  });

  await t.test('a test that timed out has its reel, with the pointer in a cross-origin frame', () => {
    const [{ status, ours, sidecar }] = results['times out'];
    assert.deepEqual([status, ours], ['timedOut', THREE_FILES]);
    const { label, status: ending } = sidecar().steps.at(-1);
    assert.deepEqual([label, ending], ["Click getByText('Absent')", 'failed']);
    assert.ok(eventsOf(sidecar(), 'pointer')[0].at.x > 500);
  });

  await t.test('each attempt is kept or not by itself', () => {
    assert.deepEqual(
      results['is flaky'].map(({ status, ours }) => [status, ours]),
      [
        ['failed', THREE_FILES],
        ['passed', []],
      ],
    );
    assert.deepEqual(
      results['is never kept'].map(({ status, ours }) => [status, ours]),
      [['failed', []]],
    );
  });

  await t.test('a test without a page loads nothing and keeps nothing', () => {
    const [{ status, error, ours, files }] = results['has no page'];
    assert.deepEqual([status, ours], ['failed', []]);
    assert.match(error, /addons: 0/);
    assert.ok(!existsSync(join(dirname(files['error-context']), 'clickcast')));
  });

  await t.test('our failure is a note, and leaves the result alone', () => {
    const [{ status, notes, ours }] = results['has bad options'];
    assert.deepEqual([status, ours], ['passed', []]);
    assert.match(notes, /no option "fromat"[^]*no reel was made of page 1: .*grid_color/);
  });
});
