import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { marked } from 'marked';
import { playwrightProject } from '../support/playwright.mjs';
import { readReport, serveShop, specs } from './site.mjs';

test('the reporter, on a project whose tests know nothing of it', async t => {
  const site = await serveShop(t);
  const project = await playwrightProject(t, specs('traced', 'filmed', 'colour', 'bare'), {
    workers: 2,
    fullyParallel: true,
    reporter: [['clickcast/reporter', { format: 'gif', settings: { dwell: 0.2 } }]],
    use: { baseURL: site.url },
  });
  const { code, stdout, stderr } = await project.run();
  const folder = join(project.folder, 'clickcast-report');
  const report = readReport(folder);
  const labels = sidecar => sidecar.steps.map(step => step.label);

  await t.test('leaves the results and the terminal to Playwright', () => {
    assert.equal(code, 1);
    assert.match(stdout, /11 failed/);
    assert.match(stderr, /clickcast: 12 reels in clickcast-report\/index\.html\n {2}clickcast-report\/.*\/digest\.md/);
    assert.match(report.index, /13 tests: 11 failed, 1 flaky, 1 passed/);
    assert.equal(report.names.length, 12, 'an attempt that passed has no folder');
  });

  await t.test('makes a reel, a sheet and a sidecar from a trace', () => {
    const attempt = report.attempt('signs-in-b-boldly-b');
    const sidecar = attempt.sidecar();
    const schema = JSON.parse(readFileSync(new URL('../../schema/sidecar.json', import.meta.url), 'utf8'));
    const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false });
    assert.ok(ajv.validate(schema, sidecar), ajv.errorsText());
    assert.deepEqual(labels(sidecar), [
      'Navigate /',
      `Sign in › Fill "ann" locator('#who')`,
      `Sign in › Fill "«redacted»" locator('#f2')`,
      `Sign in › Click locator('#go')`,
      `Expect "toHaveValue" locator('#f2')`,
    ]);
    assert.deepEqual(
      sidecar.steps.map(step => step.status),
      ['ok', 'ok', 'ok', 'ok', 'failed'],
    );
    assert.ok(sidecar.steps[3].cursor_xy);
    assert.deepEqual(sidecar.viewport, [1280, 720]);
    assert.ok(sidecar.timeline.findings.length > 0);
    const probe = ['-v', 'error', '-show_entries', 'stream=width,height', '-of', 'csv=p=0', attempt.path('reel.gif')];
    assert.equal(execFileSync('ffprobe', probe, { encoding: 'utf8' }).trim(), '800,450');
  });

  await t.test('writes a digest with the error, the step, its line, what went on and the files', () => {
    const digest = report.attempt('signs-in-b-boldly-b').text('digest.md');
    assert.match(digest, /Received: "«redacted»"/);
    assert.match(digest, /Step 4: `Expect "toHaveValue" locator\('#f2'\)` at `traced\.spec\.js:12`/);
    assert.match(digest, /await expect\(page\.locator\('#f2'\)\)\.toHaveValue\('«redacted»!'/);
    assert.match(digest, /console error: .*refused «redacted»/);
    assert.match(digest, /request failed: `GET .*\/api\/login\?p=«redacted» → 404`/);
    assert.match(digest, /uncaught exception: `TypeError: no session`/);
    const paths = [...digest.matchAll(/`(clickcast-report\/.*)`/g)].map(([, path]) => join(project.folder, path));
    assert.deepEqual(paths.map(existsSync), [true, true, true]);
    assert.ok(existsSync(join(project.folder, /error context.*`(.*error-context\.md)`/.exec(digest)[1])));
  });

  await t.test('gives the cause: what the page said, and the elements nearest to a missing one', () => {
    const signIn = report.attempt('signs-in-b-boldly-b').text('digest.md');
    assert.match(signIn, /## The page said\n\n- text after step 3: `Wrong: 17`\n\n## Error/);
    const digest = report.attempt('saves').text('digest.md');
    const items = title => digest.split(`## ${title}`)[1].split('\n\n')[1].split('\n');
    assert.deepEqual(items('The page said'), [
      '- required field left empty after step 2: `Email`',
      '- alert after step 1: `«redacted» is <too> short`',
    ]);
    assert.deepEqual(items('Nearest'), ['- `button "Save changes"`']);
    for (const name of report.names) {
      assert.doesNotMatch(readFileSync(join(folder, name, 'digest.md'), 'utf8'), /\d+x\d+ at \d/);
    }
  });

  await t.test('plays each reel as a video of the same length, in a codec that every browser has', () => {
    assert.equal(report.index.match(/<video src="[^"]+\.webm" controls/g).length, 12);
    const attempt = report.attempt('saves');
    const probe = ['-v', 'error', '-show_entries', 'stream=codec_name:format=duration', '-of', 'csv=p=0'];
    const [codec, duration] = execFileSync('ffprobe', [...probe, attempt.path('reel.webm')], {
      encoding: 'utf8',
    }).split('\n');
    assert.equal(codec, 'vp8');
    assert.ok(Math.abs(duration - attempt.sidecar().media.duration_s) < 0.05, duration);
  });

  await t.test('keeps typed secrets out of every file', () => {
    const texts = readdirSync(folder, { recursive: true }).filter(name => /\.(md|json|html)$/.test(name));
    const leaksIn = name =>
      readFileSync(join(folder, name), 'utf8').match(/.{0,60}(tulip|Harbor|orchid|maple|creek|~9).{0,60}/g);
    for (const name of texts) assert.deepEqual([name, leaksIn(name)], [name, null]);
    assert.deepEqual(labels(report.attempt('types-unseen').sidecar()).slice(1, 5), [
      `Type "«redacted»" locator('#f2')`,
      'Press "«redacted»"',
      'Press "«redacted»"',
      'Press "Tab"',
    ]);
  });

  await t.test("keeps a test's and a page's words as text", () => {
    const digest = marked.parse(report.attempt('signs-in-b-boldly-b').text('digest.md'));
    for (const page of [report.index, digest]) {
      assert.match(page, /boldly[^]*onerror/);
      assert.doesNotMatch(page, /<img src=x|<b>boldly/);
    }
    const links = [...report.index.matchAll(/(?:href|src)="(?!data:)([^"]+)"/g)].map(([, link]) =>
      decodeURIComponent(link),
    );
    assert.ok(links.length > 11);
    assert.deepEqual(
      links.filter(link => !existsSync(join(folder, link))),
      [],
    );
  });

  await t.test('puts the footage on the clock of the steps', () => {
    for (const kept of ['video', 'trace', 'both']) {
      const { timeline, errors, started_at } = report.attempt(`colour-by-${kept}`).sidecar();
      const painted = (Number(/painted at (\d+)/.exec(errors[0])[1]) - Date.parse(started_at)) / 1000;
      const red = timeline.findings.findLast(finding => finding.box[2] === 800).start;
      const [, , click, , check] = timeline.events.filter(event => event.kind === 'step');
      t.diagnostic(`${kept}: red ${Math.round((red - painted) * 1000)} ms after the page's own time for it`);
      // A trace has its frames' true times. A video alone has to be placed by the steps.
      const earliest = kept === 'video' ? click.time - 0.3 : painted - 0.1;
      assert.ok(earliest < red && red < check.time, `${kept}: red at ${red}, painted at ${painted}`);
    }
  });

  await t.test('gives each page a reel of its own', () => {
    const traced = report.attempt('has-two-pages');
    assert.deepEqual(labels(traced.sidecar()), ['Navigate /', `Click locator('text=Help')`]);
    assert.deepEqual(labels(traced.sidecar('reel-2.gif')), [
      `Click locator('button')`,
      `Expect "toHaveText" locator('h1')`,
    ]);
    const filmed = report.attempt('opens-a-second-page');
    assert.deepEqual(labels(filmed.sidecar('reel-2.gif')), ['Navigate /second', `Expect "toHaveText" locator('h1')`]);
  });

  await t.test('names the step that timed out, and the attempt that was retried', () => {
    const timedOut = report.attempt('times-out');
    assert.match(timedOut.text('digest.md'), /^# Timed out[^]*Step 2: `Click locator\('#absent'\)`/);
    assert.match(report.attempt('is-flaky').text('digest.md'), /^# Flaky[^]*throw new Error\('not this time'\)/);
  });

  await t.test('says which line to add, but not to a test without a page', () => {
    const line = /Add this to its config: use: \{ trace: 'retain-on-failure' \}/;
    assert.match(stderr, line);
    assert.match(report.attempt('keeps-nothing').text('digest.md'), line);
    const pageless = report.attempt('has-no-page');
    assert.deepEqual(pageless.files, ['digest.md']);
    assert.doesNotMatch(pageless.text('digest.md'), /## Notes/);
  });
});
