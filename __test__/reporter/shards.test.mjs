import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { playwrightProject } from '../support/playwright.mjs';
import { readReport, serveShop, specs } from './site.mjs';

test('two shards merge into one index', async t => {
  const site = await serveShop(t);
  const project = await playwrightProject(t, specs('attached', 'sharded'), {
    fullyParallel: true,
    reporter: [['blob'], ['clickcast/reporter', { outputFolder: 'own' }]],
    use: { baseURL: site.url },
  });
  const at = (...names) => join(project.folder, ...names);
  const shard = number =>
    project.run(['test', `--shard=${number}/2`, `--output=results/${number}`], {
      env: { PLAYWRIGHT_BLOB_OUTPUT_FILE: at('blobs', `${number}.zip`), PWTEST_BLOB_DO_NOT_REMOVE: '1' },
    });
  await Promise.all([shard(1), shard(2)]);
  // As on another machine.
  rmSync(at('results'), { recursive: true });
  rmSync(at('sharded.spec.js'));

  async function merge(options, env) {
    writeFileSync(
      at('merge.config.js'),
      `module.exports = ${JSON.stringify({ reporter: [['clickcast/reporter', options]] })};`,
    );
    const { code, stderr } = await project.run(['merge-reports', '--config', 'merge.config.js', 'blobs'], { env });
    assert.equal(code, 0, stderr);
    return { stderr, ...readReport(at('clickcast-report')) };
  }

  await t.test('each shard has a report of its own', () => {
    assert.deepEqual(readdirSync(at('own')), ['shard-1', 'shard-2']);
    assert.ok(readReport(at('own', 'shard-2')).attempt('fails-filmed').files.includes('reel.webp'));
  });

  await t.test('the merged report has the reels of both, and takes those that a test attached', async () => {
    const report = await merge({ tests: 'all', format: 'mp4', redactPatterns: ['pur+pose'] });
    assert.match(report.index, /3 tests: 2 failed, 1 passed/);
    assert.equal(report.index.match(/<video /g).length, 3);
    assert.deepEqual(report.attempt('passes-traced').files, ['reel.mp4', 'reel.mp4.frames', 'reel.mp4.json']);
    assert.doesNotMatch(report.index, /orchid|purpose/);
    assert.match(
      report.attempt('fails-filmed').text('digest.md'),
      /await expect\(page\.locator\('h1'\)\)\.toHaveText\('Shop'/,
    );

    const own = report.attempt('brings-its-own-reel');
    assert.deepEqual(own.files, ['digest.md', 'reel.gif', 'reel.gif.json', 'reel.webm', 'sheet.jpg']);
    assert.match(own.text('digest.md'), /uncaught exception: `TypeError: no session`/);
    assert.doesNotMatch(report.stderr, /neither/);
    writeFileSync(report.attempt('passes-traced').path('notes.txt'), 'mine');
    writeFileSync(at('clickcast-report', 'notes.txt'), 'mine');
  });

  await t.test("with no ffmpeg on PATH, Playwright's reads the video, and only our old files go", async () => {
    const report = await merge({ format: 'gif' }, { PATH: at('nothing') });
    assert.ok(report.attempt('fails-filmed').sidecar().steps.at(-1).frames.length > 0);
    assert.deepEqual(report.attempt('fails-filmed').files, [
      'digest.md',
      'reel.gif',
      'reel.gif.frames',
      'reel.gif.json',
      'reel.webm',
    ]);
    assert.deepEqual(report.attempt('passes-traced').files, ['notes.txt']);
    assert.equal(readFileSync(at('clickcast-report', 'notes.txt'), 'utf8'), 'mine');
  });

  await t.test('with no ffmpeg at all, a trace still gives a reel, and a video a digest', async () => {
    const report = await merge({ tests: 'all' }, { PATH: at('nothing'), PLAYWRIGHT_BROWSERS_PATH: at('nothing') });
    assert.match(report.stderr, /No reel was made: reading video needs ffmpeg.*CLICKCAST_FFMPEG/);
    assert.match(report.attempt('fails-filmed').text('digest.md'), /Step 2: `Expect "toHaveText"[^]*needs ffmpeg/);
    assert.ok(report.attempt('passes-traced').files.includes('reel.webp'));
  });
});

test("the reporter's own failures leave a passing run passing", async t => {
  const files = {
    'sum.spec.js': `require('@playwright/test').test('adds', ({}, info) => info.attach('trace', { path: __filename }));`,
    'site/index.html': 'mine',
    'notes/digest.md': 'mine',
  };
  const cases = [
    [{ tests: 'every' }, /the option tests is "every"\. Give one of failures, all/],
    [{ outputDir: 'out' }, /no option "outputDir"\. Its options are outputFolder/],
    [{ outputFolder: 'site' }, /index\.html is not clickcast's/],
    [{ outputFolder: 'notes' }, /digest\.md is not clickcast's/],
    [
      { outputFolder: 'package.json/report' },
      /no report was written: cannot write .*package\.json is a file, not a folder/,
    ],
    [{ tests: 'all', redactPatterns: ['('] }, /no report was written: .*\(/],
    [{ tests: 'all', outputFolder: 'damaged' }, /The trace .* cannot be read/],
  ];
  const project = await playwrightProject(t, files, {
    reporter: cases.map(([options]) => ['clickcast/reporter', options]),
  });
  const { code, stdout, stderr } = await project.run();
  assert.equal(code, 0);
  assert.match(stdout, /1 passed/);
  for (const [, message] of cases) assert.match(stderr, message);
  assert.equal(readFileSync(join(project.folder, 'site/index.html'), 'utf8'), 'mine');
  const index = () => readFileSync(join(project.folder, 'damaged/index.html'), 'utf8');
  assert.match(index(), /1 test: 1 passed</);

  writeFileSync(join(project.folder, 'sum.spec.js'), 'throw new Error("unloadable")');
  assert.equal((await project.run()).code, 1);
  assert.match(index(), /No test ran\. .* outside the tests/);
});
