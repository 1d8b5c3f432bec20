// The reporter and the fixture keep secrets out of their files, at both ends of the supported range of Playwright.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { PLAYWRIGHTS } from '../support/playwright.mjs';
import { filesIn, pixelsOf, runProject, source, wordsIn } from './safety/project.mjs';

const SECRETS =
  /.{0,60}(tulip|harbor|orchid|maple|creek|walnut|738291|604817|(Fill|Press) \\?"\d|42424|55554|551209).{0,60}/g;
const plainSpec = name => `require('./${name}')(require('@playwright/test').test);`;
const FILES = {
  'typing.js': source('typing.js'),
  'paying.js': source('paying.js'),
  'fixture.spec.js': source('fixture.js'),
  'typing.spec.js': plainSpec('typing'),
  'bare.spec.js': source('bare.js'),
  'paying.spec.js': plainSpec('paying'),
  'video.spec.js': `const { test } = require('@playwright/test');
    require('./paying')((title, body) => title === 'moves' && test(title, body));`,
};
const projects = [
  { name: 'bare', testMatch: ['typing.spec.js', 'bare.spec.js'] },
  { name: 'traced', testMatch: ['typing.spec.js', 'paying.spec.js'], use: { trace: 'on' } },
  { name: 'video', testMatch: 'video.spec.js', use: { trace: 'on', video: 'on' } },
  { name: 'fixture', testMatch: 'fixture.spec.js' },
];

for (const [end, playwright] of Object.entries(PLAYWRIGHTS)) {
  test(`the ${end} Playwright`, async t => {
    const { stdout, folder, report, attempt } = await runProject(t, FILES, { projects }, playwright);
    const results = join(folder, 'test-results');

    await t.test('a page error fails no test', () => assert.match(stdout, /13 failed[^]*1 passed/));

    await t.test('no secret is in any text', () => {
      const files = [...filesIn(report, /\.(md|json|html)$/), ...filesIn(results, /clickcast.reel\.gif\.json$/)];
      assert.ok(files.length > 25);
      for (const file of files) assert.deepEqual([file, wordsIn(file).match(SECRETS)], [file, null]);
    });

    await t.test('the steps are right, and text that reached an ordinary field is shown', () => {
      for (const name of ['traced', 'fixture']) {
        const { sidecar, digest } = attempt('signs-in', name);
        const { steps } = sidecar();
        const actions = `goto type type evaluate ${'type '.repeat(6)}click expect expect type`;
        assert.equal(steps.map(step => step.action).join(' '), actions, name);
        assert.match(steps[1].label, /^Fill "Annabel"/);
        assert.match(steps[2].label, /^Fill "«redacted»"( locator\('input\[name="clave"\]'\))?$/);
        assert.equal(steps[10].label, "Click getByRole('button')");
        assert.match(digest, /Received( string)?: +"Wrong: «redacted» («redacted»)+"/);
        assert.match(digest, /uncaught exception: `TypeError: no session`/);
        assert.match(digest, /## The page said\n\n- \w+ after step 10: `Wrong: «redacted»/, name);
      }
      assert.match(attempt('keeps-nothing').digest, /Received( string)?: +"Wrong: «redacted» «redacted»"/);
      assert.match(attempt('signs-in', 'bare').digest, /did not say what this test typed/);
    });

    await t.test('no secret is in any picture, and the rest of the page is', () => {
      const filmed = ['traced', 'fixture'].flatMap(name => [attempt('pays', name), attempt('moves', name)]);
      for (const { folder: own } of [...filmed, attempt('moves', 'video'), attempt('is-shown-a-code')]) {
        const steps = filesIn(own, /\.frames$/).map(frames => join(frames, '*.png'));
        const pictures = [...filesIn(own, /\.(gif|jpg)$/), ...steps];
        for (const file of pictures) assert.deepEqual([file, pixelsOf('cyan', file)], [file, 0]);
      }
      for (const { folder: own } of filmed) assert.ok(pixelsOf('blue', join(own, 'reel.gif')));
    });

    await t.test('a field that can be located is all that is covered, and otherwise the report says so', () => {
      const unlocated = /a secret whose place is not known/;
      for (const name of end === 'oldest' ? ['fixture'] : ['fixture', 'traced']) {
        const { folder: own, digest } = attempt('pays', name);
        assert.doesNotMatch(digest, unlocated);
        assert.ok(pixelsOf('green', join(own, 'reel.gif')) > 100, name);
      }
      assert.match(attempt('moves', 'traced').digest, unlocated);
      assert.match(readFileSync(join(report, 'index.html'), 'utf8'), unlocated);
    });

    await t.test("the test's own screenshots and DOM are as they were", () => {
      const [own] = filesIn(results, /fixture.own\.png$/);
      assert.ok(pixelsOf('cyan', own) > 100);
      assert.match(attempt('is-shown-a-code').digest, /Error: on purpose/);
    });
  });
}

/** Gives the reporter one failed test with these calls, as a Playwright of this version would. */
async function reportOf(t, version, titles, message) {
  const Reporter = createRequire(import.meta.url)('../../dist/reporter.js');
  const folder = scratch(t);
  const reporter = new (Reporter.default ?? Reporter)({ outputFolder: folder });
  const timing = { startTime: new Date(), duration: 1 };
  const steps = titles.map(title => ({ category: 'pw:api', title, steps: [], ...timing }));
  const location = { file: 'a.spec.js', line: 1 };
  const parent = { project: () => undefined };
  const methods = { outcome: () => 'unexpected', titlePath: () => [] };
  const testCase = { id: 'a', location, parent, expectedStatus: 'passed', ...methods };
  const result = { status: 'failed', retry: 0, steps, errors: [{ message }], attachments: [], ...timing };
  reporter.onBegin({ version, shard: null });
  reporter.onTestEnd(testCase, result);
  await reporter.onEnd({ status: 'failed' });
  const written = t.mock.method(process.stderr, 'write', (_, done) => done());
  await reporter.onExit();
  written.mock.restore();
  const texts = filesIn(folder, /\.(md|html)$/).map(file => readFileSync(file, 'utf8'));
  return { texts, printed: written.mock.calls[0].arguments[0] };
}

test('a title of an unknown format is hidden, with any error that could quote it', async t => {
  const { texts } = await reportOf(t, '2.0.0', ['Enter tulip93 in #clave', 'Click #go'], 'Wrong: tulip93');
  assert.equal(texts.length, 2);
  for (const text of texts) {
    assert.doesNotMatch(text, /tulip/);
    assert.match(text, /Click #go[^]*did not say what this test typed/);
  }
});

test('an older Playwright gets a message, and no report', async t => {
  const { texts, printed } = await reportOf(t, '1.51.1', ['locator.fill(tulip93)'], 'failed');
  assert.deepEqual(texts, []);
  assert.match(printed, /Playwright 1\.52 or later is needed, and this is 1\.51\.1/);
  const { peerDependencies, devDependencies } = createRequire(import.meta.url)('../../package.json');
  assert.equal(peerDependencies['@playwright/test'], '>=1.52');
  assert.match(devDependencies['playwright-test-oldest'], /@1\.52\.0$/);
});
