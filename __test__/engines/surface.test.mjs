// What each front end tells of an engine that is filmed by screenshots and sees no layout shifts.
// Needs: firefox
import assert from 'node:assert/strict';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run as runScenario } from 'clickcast';
import { JSON_REPORTER, resultsIn } from '../playwright/results.mjs';
import { start } from '../review/support.mjs';
import { browserPath } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

const SHIFTS = /layout shift/i;
const SAMPLED = /firefox was filmed by screenshots, [\d.]+ a second/;
const PAGE = `<h1>Shop</h1><p id=who></p><script>who.textContent = 'Cookie: ' + document.cookie</script>
<button onclick="box.animate({ translate: ['0', '400px'] }, { duration: 1000, fill: 'forwards' }).finished.then(() => this.after('Arrived'))">Slide</button>
<div id=box style="width: 40px; height: 40px; background: #06f"></div>`;

const scenario = (url, engine) =>
  `meta: { engine: ${engine}, viewport: 640x400, dwell: 0.1 }\nsteps:\n  - goto: ${url}\n`;

test('a suite on two engines', async t => {
  const site = await serve(t, { '/': PAGE });
  const cwd = scratch(t, { 'a.yml': scenario(site.url, 'chromium'), 'b.yml': scenario(site.url, 'firefox') });
  const run = (line, env) => clickcast(line.split(' '), { cwd, env });
  const read = path => readFileSync(join(cwd, path), 'utf8');
  const suite = await run(
    'run a.yml b.yml --workers 2 --save-recording film --fail-on layout-shift,flicker,http-error',
    { CLICKCAST_BROWSER_PATH: await browserPath() },
  );
  const [chromium, firefox] = ['a', 'b'].map(name => JSON.parse(read(`${name}.gif.json`)));

  await t.test('each sidecar names its engine and how it was filmed', () => {
    const captures = [chromium, firefox].map(({ engine, timeline: { capture } }) => [
      engine,
      capture.engine,
      capture.method,
    ]);
    assert.deepEqual(captures, [
      ['chromium', 'chromium', 'screencast'],
      ['firefox', 'firefox', 'screenshots'],
    ]);
    assert.ok(firefox.timeline.capture.rate > 0);
    assert.equal(firefox.timeline.events.filter(event => event.blind_to === 'layout_shifts').length, 1);
    assert.doesNotMatch(firefox.warnings.join(), SHIFTS);
  });

  await t.test('a gate that cannot see fails, and one that sees less says so', () => {
    assert.deepEqual([suite.code, chromium.errors, firefox.errors.length], [1, [], 1]);
    assert.match(suite.stderr, /--fail-on layout-shift: it could not be checked/);
    assert.match(suite.stderr, /--fail-on flicker can miss/);
  });

  await t.test('diff and compare name both engines', async () => {
    const said = /the run is from firefox and the baseline from chromium/;
    assert.match((await run('diff b.gif.json a.gif.json')).stderr, said);
    assert.match(read('b.diff/index.html'), said);
    assert.deepEqual(JSON.parse(read('b.diff/summary.json')).engines, { run: 'firefox', baseline: 'chromium' });
    assert.match((await run('compare film/a film/b')).stderr, /before is from chromium and after from firefox/);
  });

  await t.test('a count that the engine cannot see is null, and passes for no number', async () => {
    writeFileSync(join(cwd, 'seeing.json'), (await run('assertions a.gif.json')).stdout);
    assert.equal((await run('assertions b.gif.json --baseline seeing.json')).code, 0);
    firefox.timeline.events.push({
      time: 0,
      step: null,
      kind: 'caveat',
      message: 'it has no console',
      blind_to: 'console',
    });
    writeFileSync(join(cwd, 'blind.json'), JSON.stringify(firefox));
    const refused = await run('assertions blind.json --baseline seeing.json');
    assert.match(refused.stderr, /console_error_count cannot be checked: it has no console/);
    assert.equal(refused.code, 1);
    const { engine, steps } = JSON.parse((await run('assertions blind.json')).stdout);
    assert.deepEqual([engine, steps[0].page_error_count, steps[0].network_failed_count], ['firefox', null, 0]);
  });
});

test('a session that changes engine', async t => {
  const server = await open(t, PAGE, {
    args: ['--viewport', '640x400', '--tools', 'qa'],
    env: { CLICKCAST_ENGINE: 'chromium' },
  });
  const { call, act, more, evaluate, site } = server;
  await evaluate('document.cookie = "user=ada"');

  await t.test('keeps its place and sign-in, and hears each caveat once', async () => {
    const list = await ok(more('engine', { engine: 'firefox' }));
    assert.match(list, /^! .*layout shift.*Cookie: user=ada/ims);
    assert.doesNotMatch(await ok(call('observe')), SHIFTS);
  });

  await t.test('a later recording has the caveats, and its gaps are not held against the page', async () => {
    await ok(more('start_recording', { label: 'slide' }));
    await ok(act('CLICK', 'button'));
    await ok(act('WAIT', undefined, 'Arrived'));
    const [, source] = /^Kept (\S+)/.exec(await ok(more('stop_recording', {})));
    const motion = await ok(more('motion', { source }));
    assert.match(motion, /^Fluidity: not measured\./);
    assert.match(motion, SAMPLED);
    assert.match(motion, SHIFTS);
    assert.doesNotMatch(motion, /hitch at|pop at|pacing/);
    const { item } = await (await start(server, { source, checklist: 'ui' })).report();
    const unmeasured = Object.values(item).filter(({ id }) => /stability|fluidity/.test(id));
    assert.deepEqual(
      unmeasured.map(({ status }) => status),
      [null, null],
    );
  });

  await t.test('saves a scenario for that engine', async () => {
    await ok(more('save', { path: 'flow.yml' }));
    assert.match(readFileSync(join(server.cwd, 'flow.yml'), 'utf8'), /^ {2}engine: firefox$/m);
  });

  await t.test('goes back to its settings when the engine cannot be a device', async () => {
    await failed(call('navigate', { url: site.url, device: 'iPhone 15' }), /unsupported/);
    assert.match(await ok(call('navigate', { url: site.url })), /^! .*layout shift.*Cookie: user=ada/ims);
  });
});

test('a caveat that comes with a step is a warning, from the Node API too', async t => {
  const site = await serve(t, {
    '/': '<p id=from draggable=true>Kettle</p><p id=to ondragover="return false">Cart</p>',
  });
  const steps = [{ goto: site.url }, { drag: { from: '#from', to: '#to' } }];
  const { warnings, sidecar } = await runScenario(
    { steps },
    { engine: 'firefox', viewport: '320x200', out: join(scratch(t), 'reel.gif') },
  );
  assert.match(warnings.join(), /native drag/);
  assert.doesNotMatch(warnings.join(), SHIFTS);
  assert.deepEqual(sidecar.warnings, warnings);
});

test("a Playwright project's scenarios run on its engine", async t => {
  const site = await serve(t, { '/': PAGE });
  const files = {
    'a.yml': scenario(site.url, 'chromium'),
    'a.spec.js': `require('clickcast/playwright').testScenarios('a.yml');`,
  };
  const { folder, run } = await playwrightProject(t, files, {
    reporter: [JSON_REPORTER],
    use: { browserName: 'firefox', clickcast: { keep: 'always' } },
  });
  await run();
  const [{ status, error, sidecar }] = resultsIn(folder)['a.yml'];
  assert.equal(status, 'passed', error);
  assert.equal(sidecar().engine, 'firefox');
});

test('settings that do not go together are refused', async () => {
  const shot = async (...flags) => (await clickcast(['shot', 'about:blank', '--engine', 'firefox', ...flags])).stderr;
  assert.match(await shot('--cdp', '1'), /firefox cannot be attached to/);
  assert.match(await shot('--browser-path', 'chromium'), /browser_path names chromium, but the engine is firefox/);
});

test('doctor finds other engines without starting them', { skip: process.platform !== 'linux' }, async t => {
  const home = scratch(t, { firefox: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(home, 'firefox'), 0o755);
  const { stdout } = await clickcast(['doctor', '--engine', 'chromium'], { env: { PATH: home, HOME: home } });
  assert.match(
    stdout,
    /✔ engine.firefox: found at .*, and not started.*✗ engine.webkit \(optional\): .*install webkit`/s,
  );
});
