// The example shop, and the samples whose output from Python clickcast 0.4.4 is kept beside them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import { clickcast, scratch } from '../support/cli.mjs';
import { BROWSERS, engineOf, ENGINES, testOn, using } from '../support/engines.mjs';
import { readJson } from '../support/play.mjs';
import { serve } from '../support/site.mjs';

const inProject = path => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const onEach = testOn(ENGINES);

async function runFile(t, scenario, folder, variable, args, env) {
  const [site, cwd] = [await serve(t, inProject(folder)), scratch(t)];
  const result = await clickcast(['run', inProject(scenario), '--var', `${variable}=${site.url}`, ...args], {
    cwd,
    env,
  });
  return { ...result, cwd, site };
}

testOn(BROWSERS)(
  'the shop passes, and its timeline has what happened while paying but not the password',
  async (t, browser) => {
    const engine = engineOf(browser);
    const { code, stderr, cwd } = await runFile(
      t,
      'examples/shop.yml',
      'examples/shop',
      'base_url',
      ['--out', 'out/shop.mp4', '--engine', engine],
      using(browser),
    );
    assert.deepEqual([code, stderr], [0, '']);
    const text = readFileSync(join(cwd, 'out/shop.mp4.json'), 'utf8');
    assert.doesNotMatch(text, /tulip|[^\n -~]|\n$/);
    const sidecar = JSON.parse(text);
    const ajv = new Ajv({ strict: false, validateFormats: false });
    assert.ok(ajv.validate(readJson(inProject('schema/sidecar.json')), sidecar), ajv.errorsText());
    assert.deepEqual(
      [sidecar.timeline.capture.engine, new Set(sidecar.steps.map(step => step.status))],
      [engine, new Set(['ok'])],
    );
    for (const step of sidecar.steps) assert.ok(existsSync(join(cwd, 'out', step.frames.at(-1))));

    const paying = sidecar.timeline.events.filter(event => sidecar.steps[event.step]?.label === 'Pay');
    assert.ok(paying.find(event => event.text === 'Card declined, retrying').duration_ms > 0);
    assert.ok(paying.some(event => event.kind === 'console' && event.text === 'payment attempt 1 failed'));
    const isBlind = sidecar.timeline.events.some(event => event.blind_to === 'layout_shifts');
    assert.deepEqual(
      [isBlind, paying.some(event => event.kind === 'layout_shift' && event.dy === 48)],
      [engine !== 'chromium', engine === 'chromium'],
    );
  },
);

onEach(
  'every action gives the sidecar that the Python tool gave with Chromium, but for its untrue codes',
  async (t, engine) => {
    const run = await runFile(
      t,
      '__test__/fixtures/samples/all-actions.yml',
      '__test__/fixtures/samples/site',
      'base',
      ['--engine', engine],
    );
    assert.deepEqual([run.code, run.stderr], [0, '']);
    const read = (path, origin) =>
      JSON.parse(readFileSync(path, 'utf8').replaceAll(origin, '').replace('File not found', 'Not Found'));
    const theirs = read(inProject('__test__/fixtures/samples/all-actions.gif.json'), 'http://127.0.0.1:18140');
    const ours = read(join(run.cwd, 'all-actions.gif.json'), run.site.url);
    Object.assign(theirs.steps[12], { skip_reason: 'element_vanished', error_code: 'locator_missing' });
    // The skipped step's text reached no field, which could have shown it to be ordinary.
    theirs.steps.find(step => step.args.into === '#coupon').args.text = '«redacted»';
    // As text, so that the order of keys counts too.
    const measured = ['duration_ms', 'frames', 'cursor_xy', 'error'];
    const comparable = value =>
      JSON.stringify(value, (key, part) => (measured.includes(key) ? part === null : part), 1);
    assert.equal(comparable(ours.steps), comparable(theirs.steps));
    assert.equal(comparable(ours.graph), comparable(theirs.graph));
    assert.deepEqual(Object.keys(ours), [...Object.keys(theirs), 'timeline']);
    assert.ok(existsSync(join(run.cwd, 'all-actions-shot.png')));
  },
);

test('a failed step ends the run with its reel, its reason and exit 1', async t => {
  const args = ['--dump-elements', '--emit-events'];
  const run = await runFile(t, '__test__/fixtures/samples/failing.yml', '__test__/fixtures/samples/site', 'base', args);
  assert.equal(run.code, 1);
  assert.match(run.stderr, /scenario failed at step 2[^]*no element matches[^]*#add +button#add "Add packet"[^]*#crop/);
  const { steps, warnings } = readJson(join(run.cwd, 'failing.gif.json'));
  assert.deepEqual([steps.map(step => step.status), warnings], [['ok', 'ok', 'failed'], ['scenario failed at step 2']]);
  assert.equal(JSON.parse(run.stdout.trim().split('\n').at(-1)).ok, false);
});
