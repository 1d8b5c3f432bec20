// The rolling recording behind `replay`, and recordings that are kept.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { debuggableBrowser, eventually, needsProc } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';
import { serve } from '../support/site.mjs';

const PAGE = `<title>Till</title><h1>Checkout</h1><button onclick="setTimeout(() => { toast.hidden = false; setTimeout(() => toast.hidden = true, 700) }, 200)">Pay now</button>
  <p id="toast" hidden style="position: fixed; top: 20px; right: 20px; padding: 12px; background: #b00; color: #fff">Card declined</p>`;
const ID = /\d{8}-\d{6}-\w{4}/;

async function open(t, options = {}) {
  const [site, home] = [await serve(t, { '/': PAGE }), scratch(t)];
  const env = { CLICKCAST_HOME: home, ...options.env };
  const server = await connect(t, {
    ...options,
    env,
    args: ['--viewport', '640x400', '--tools', 'evidence', ...(options.args ?? [])],
  });
  const kept = async () => JSON.parse((await clickcast(['recordings', '--json'], { env })).stdout);
  return { ...server, site, env, home, kept, pay: () => server.call('act', { operation: 'CLICK', target: 'button' }) };
}

test('replay shows what happened since the last one, and nothing stays after close', async t => {
  const temporary = scratch(t);
  const { call, site, pay, home } = await open(t, { env: { TMPDIR: temporary } });
  assert.match((await call('replay')).text, /nothing has been recorded/);
  await call('navigate', { url: site.url });
  await call('mark', { label: 'before paying' });
  await pay();

  const first = await call('replay', { rubric: 'No error is shown' });
  assert.match(first.text, /No error is shown[^]*transient[^\n]*Card declined/);
  assert.equal(first.images.length, 1);
  const quiet = await call('replay');
  assert.match(quiet.text, /^No change on screen from [\d.]+ to [\d.]+ s\.$/);
  assert.equal(quiet.images.length, 0);
  assert.match((await call('replay', { since: 'the last action' })).text, /^(?![^]*goto)[^]*Card declined/);
  const detailed = await call('replay', { since: 'Last 2 minutes', max_images: 3 });
  assert.ok(detailed.images.length > 1 && /goto/.test(detailed.text), detailed.text);
  assert.match((await call('replay', { since: 'before paying' })).text, /Card declined/);
  assert.equal((await call('replay', { at: ['before paying'] })).images.length, 1);
  await call('close');
  assert.deepEqual([readdirSync(temporary), readdirSync(home)], [[], []]);
});

test('a kept recording takes marks from any process, and is removed only when asked', async t => {
  const { call, site, pay, env, kept } = await open(t);
  await call('navigate', { url: site.url });
  const [id] = ID.exec((await call('start_recording', { label: 'paying' })).text);
  assert.equal((await clickcast(['mark', 'from the shell'], { env })).code, 0);
  await pay();
  assert.match((await call('wait_until_stable', { seconds: 0.3 })).text, /^Stable/);
  const progress = await call('progress', { preview: 2 });
  assert.ok(progress.images.length === 1 && existsSync(/preview: (.*)/.exec(progress.text)[1]));
  assert.match((await call('prune', { keep: 0, confirm: true })).text, /Deleted 0 recordings/);
  assert.match((await call('recordings', { delete: id })).text, /still being recorded/);
  assert.match((await call('stop_recording')).text, /Deserves a look[^]*Card declined[^]*Timeline:[^]*from the shell/);

  await call('keep_recording', { label: 'all of it' });
  await call('close');
  assert.deepEqual(
    (await kept()).map(({ label, status }) => [label, status]),
    [
      ['all of it', 'complete'],
      ['paying', 'complete'],
    ],
  );
  assert.match((await call('recordings', { delete: '../recordings' })).text, /there is no recording/);
  assert.equal((await clickcast(['recordings', 'prune'], { env })).code, 1);
  assert.match(
    (await clickcast(['recordings', 'prune', '--keep', '1'], { env })).stdout,
    new RegExp(`${id}[^]*--confirm`),
  );
  assert.equal((await kept()).length, 2);
  await clickcast(['recordings', 'prune', '--keep', '1', '--confirm'], { env });
  assert.deepEqual(
    (await kept()).map(({ label }) => label),
    ['all of it'],
  );
});

test('after kill -9 a kept recording is interrupted, and can be recovered and analysed', needsProc, async t => {
  const { call, site, pay, env, kept, transport } = await open(t, { env: { TMPDIR: scratch(t) } });
  await call('navigate', { url: site.url });
  await call('start_recording');
  await pay();
  await call('progress');
  process.kill(transport.pid, 'SIGKILL');
  assert.ok(await eventually(async () => (await kept())[0].status === 'interrupted'));
  const [{ id }] = await kept();
  assert.match((await clickcast(['recordings', 'recover', id], { env })).stdout, /recovered/);
  const { stdout } = await clickcast(['analyze', id, '--json'], { env, cwd: scratch(t) });
  assert.ok(JSON.parse(stdout).findings.some(({ kind }) => kind === 'transient'));
});

test("another tool's tab is recorded, and left open and as it was", needsProc, async t => {
  const address = await debuggableBrowser(t, 'about:blank');
  const driver = await open(t, { args: ['--cdp', address] });
  await driver.call('navigate', { url: driver.site.url });
  await driver.call('evaluate', { js: 'console.error("long ago")' });
  const watcher = await open(t, { args: ['--cdp', address, '--viewport', '900x700'] });
  assert.match((await watcher.call('start_recording', { tab: 'no such' })).text, /no tab matches[^]*Till/);
  await watcher.call('start_recording', { tab: 'till' });
  await driver.pay();
  assert.match((await watcher.call('stop_recording')).text, /^(?![^]*long ago)[^]*Card declined/);
  assert.equal((await driver.call('evaluate', { js: 'innerWidth' })).text, '640');
  assert.equal((await watcher.kept()).length, 1);
});

test('run writes findings and a sheet, and keeps its recording where it is told', async t => {
  const run = await play(t, PAGE, [{ click: 'button' }], { args: ['--save-recording', 'kept'] });
  const toast = run.sidecar.timeline.findings.find(({ kind }) => kind === 'transient');
  assert.match(toast.note, /Card declined/);
  assert.equal(toast.step, 1);
  assert.ok(existsSync(join(run.cwd, 'reel.gif.frames/sheet.jpg')) && existsSync(join(run.cwd, 'kept/recording.json')));
  const again = await clickcast(['run', 'scenario.yml', '--var', `site=${run.site.url}`, '--save-recording', 'kept'], {
    cwd: run.cwd,
  });
  assert.match(again.stderr, /already holds files/);
});

test('a toast that comes while the page is still filling in is a finding of its own', async t => {
  const page = `<body style="background: #def"><h1>Checkout</h1><p id="toast" hidden style="padding: 12px; background: #b00; color: #fff; width: 200px">Card declined</p>
    <p id="log" style="position: fixed; top: 160px"></p><script>let ticks = 0; const filling = setInterval(() => ++ticks > 12 ? clearInterval(filling) : log.append('word '), 70);
    setTimeout(() => toast.hidden = false, 100); setTimeout(() => toast.hidden = true, 700)</script>`;
  const { findings } = (await play(t, page, [{ wait: 1.2 }])).sidecar.timeline;
  assert.ok(
    findings.some(({ kind, note }) => kind === 'transient' && /Card declined/.test(note)),
    JSON.stringify(findings),
  );
});
