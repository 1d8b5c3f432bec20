import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { CLI, clickcast, isolatedEnv, scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const ROOT = join(CLI, '../..');
const SAMPLE = JSON.parse(readFileSync(new URL('../fixtures/samples/all-actions.gif.json', import.meta.url)));
const START = 'https://ann:SECRET@shop.test:8443/reset/SECRET?token=SECRET#SECRET';

/** A sidecar with SECRET wherever a page or a user could have put one. */
function sidecarWith(args) {
  const lines = ['SECRET'];
  const page_state = {
    title: 'SECRET',
    url_after: START,
    console_errors: lines,
    page_errors: lines,
    network_failed: [START],
  };
  const step = {
    ...SAMPLE.steps[5],
    index: 5,
    args,
    status: 'failed',
    label: 'SECRET',
    error: 'near SECRET',
    error_code: 'timeout',
  };
  const steps = [
    { ...SAMPLE.steps[0], status: 'skipped' },
    { ...step, page_state, frames: ['SECRET.gif.frames/1.png'] },
  ];
  return JSON.stringify({
    ...SAMPLE,
    url: START,
    steps,
    warnings: ['scenario failed at step 5', 'SECRET'],
    errors: lines,
  });
}

/** Runs a copy of the package whose package.json has `bugs`. */
function copyWith(t, bugs, files) {
  const manifest = { ...JSON.parse(readFileSync(join(ROOT, 'package.json'))), bugs };
  const cwd = scratch(t, { 'package.json': JSON.stringify(manifest), ...files });
  cpSync(join(ROOT, 'dist'), join(cwd, 'dist'), { recursive: true });
  for (const name of readdirSync(ROOT).filter(name => /^(node_modules|skills)$|\.node$/.test(name))) {
    symlinkSync(join(ROOT, name), join(cwd, name));
  }
  const cli = (...args) => promisify(execFile)(process.execPath, ['dist/cli.js', ...args], { cwd, env: isolatedEnv() });
  return { cwd, cli, json: async (...args) => JSON.parse((await cli(...args, '--json')).stdout) };
}

test('no part of a report holds text from the page or the user', async t => {
  const selectors = [
    'role=button[name="a \\" SECRET"]',
    "text=Ann's SECRET >> nth=0",
    'a:has-text(SECRET)',
    '[data-user=SECRET]',
    'text=/SECRET/i',
    "//a[text()='SECRET']",
    'a[title="SECRET',
    "getByRole('row', { name: /SECRET/i })",
    'getByText(`SECRET`)',
  ];
  const args = {
    into: selectors,
    text: 'SECRET',
    key: 'SECRET',
    value: ['SECRET'],
    args: [{ SECRET: 1 }],
    novel: 'SECRET',
  };
  const { cli, json } = copyWith(t, 'https://tracker.example/acme/clickcast/issues', { 's.json': sidecarWith(args) });
  const note = ['--note', `typed SECRET at ${START} twice`];
  const report = await json('report-bug', 's.json', ...note);
  assert.doesNotMatch(JSON.stringify(report) + (await cli('report-bug', 's.json', ...note)).stdout, /SECRET|\b8443\b/);
  assert.equal(report.actual, 'Step 5 (type) failed: timeout.');
  assert.equal(report.command_or_api_call, "clickcast auto 'https://shop.example/*/*?…'");
  assert.equal(report.sidecar_excerpt.failed_step.args.into[0], 'role=button[name="«redacted»"]');
  assert.deepEqual(report.sidecar_excerpt.warnings, ['scenario failed at step 5', '«redacted, 6 chars»']);
  assert.match(new URL(report.issue_url).searchParams.get('body'), /"error_code": "timeout"/);

  const plain = await json('report-bug', 's.json', '--no-redact', '--note', 'long '.repeat(3000));
  assert.deepEqual([plain.redacted, plain.sidecar_excerpt.url], [false, START]);
  assert.ok(plain.issue_url.length < 8000);
});

test('without a tracker there is only the report, and a run is called a run', async t => {
  const { cli, json } = copyWith(t, undefined, { 's.json': JSON.stringify(SAMPLE) });
  const report = await json('report-bug', 's.json');
  assert.deepEqual([report.issue_url, report.command_or_api_call], [null, 'clickcast run SCENARIO']);
  const { stdout, stderr } = await cli('report-bug', 's.json', '--open');
  assert.ok(stdout.endsWith('```\n'));
  assert.match(stderr, /names no issue tracker/);
  assert.equal((await json('skill')).feedback.report_url, '');
});

test('the sidecar, doctor and skill name the same tracker', async t => {
  const site = await serve(t, { '/': 'Hello' });
  const home = 'https://tracker.example/acme/clickcast';
  const { cwd, cli, json } = copyWith(t, { url: `${home}/issues/` }, { 'a.yml': `steps:\n  - goto: ${site.url}/\n` });
  await cli('run', 'a.yml', '--with-feedback');
  const sidecar = JSON.parse(readFileSync(join(cwd, 'reel.gif.json')));
  for (const { feedback } of [sidecar, await json('doctor'), await json('skill')]) {
    assert.equal(feedback.report_url, `${home}/issues/new`);
  }
});

test('a file that is no sidecar is refused by name', async t => {
  const { code, stderr } = await clickcast(['report-bug', 'a.json'], { cwd: scratch(t, { 'a.json': '[]' }) });
  assert.equal(code, 1);
  assert.match(stderr, /a\.json/);
});
