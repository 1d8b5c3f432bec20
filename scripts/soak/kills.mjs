// kill -9 at random moments. Nothing may hang, be orphaned or be half-written, and the next run must sweep up.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { brokenIn, partialsIn } from '../../__test__/faults/support.mjs';
import { browserProcesses, eventually } from '../../__test__/support/browser.mjs';
import { clickcast, scratch, startClickcast } from '../../__test__/support/cli.mjs';
import { connect } from '../../__test__/support/mcp.mjs';
import { descendants, isRunning, kill, parentOf } from '../../__test__/support/processes.mjs';
import { ok } from '../../__test__/support/replies.mjs';
import { json, serve } from '../../__test__/support/site.mjs';
import { pick, ROUTES, withCleanUp } from './support.mjs';

const TIMEOUT_MS = 120_000;
const MCP_SECONDS = 3;
const OUTPUTS = [
  ['--out', 'reel.gif'],
  ['--out', 'reel.mp4'],
  ['--out', 'reel.webp'],
  ['--out', 'reel', '--format', 'frames'],
];
/** It handles every fault, so `whatif` exits with 0. */
const TOTAL_PAGE = `<p id=out>Loading…</p><script>fetch('/sum').then(r => (r.ok ? r.json() : Promise.reject()))
  .then(sum => 'Total ' + sum, () => 'Could not load').then(text => (out.textContent = text))</script>`;
const RENDERER = /--type=renderer|-contentproc.* tab|WebKitWebProcess/;
const VICTIMS = {
  browser: ({ command }) =>
    /^\S*(chrom|firefox|MiniBrowser)/.test(command) && !/--type=|-contentproc|^\S*crash/.test(command),
  renderer: ({ command }) => RENDERER.test(command),
  ffmpeg: ({ command }) => command.startsWith('ffmpeg '),
};
/** Jobs and victims, as often as they are to be drawn. */
const DRAWS = [
  ...['clickcast', 'clickcast', 'clickcast', 'browser', 'renderer'].map(victim => ['run', victim]),
  ...['clickcast', 'clickcast', 'browser', 'renderer'].map(victim => ['mcp', victim]),
  ...['clickcast', 'ffmpeg', 'ffmpeg'].map(victim => ['analyze', victim]),
  ['render', 'clickcast'],
  ...['stepped', 'check', 'whatif', 'browse'].flatMap(job =>
    ['clickcast', 'browser', 'renderer'].map(victim => [job, victim]),
  ),
];

async function inTime(what, promise) {
  const late = sleep(TIMEOUT_MS, undefined, { ref: false }).then(() => assert.fail(`${what} hangs`));
  return Promise.race([promise, late]);
}

/** Kills the victim, as soon as there is one. Gives what else ran then, or nothing if the job ended first. */
async function strike(pid, victim, hasEnded) {
  for (; !hasEnded(); await sleep(5)) {
    const family = descendants(pid);
    const target =
      victim === 'clickcast'
        ? descendants(process.pid).find(each => each.pid === pid)
        : family.findLast(VICTIMS[victim]);
    if (target && kill(target)) return family;
  }
  return undefined;
}

async function checkNoOrphans(family, temporary) {
  const orphans = () => [...family.filter(isRunning), ...browserProcesses(temporary)];
  await eventually(() => orphans().length === 0);
  assert.deepEqual(
    orphans().map(({ command }) => command),
    [],
    'there are orphans',
  );
}

/** Runs a command whole, then with a kill, and then whole again. */
async function killCommand(scope, args, { victim, share, cwd, env }) {
  const began = performance.now();
  const whole = await inTime('the first run', clickcast(args, { cwd, env }));
  assert.equal(whole.code, 0, whole.stderr);
  const length = performance.now() - began;

  const { child, finished } = startClickcast(args, { cwd, env });
  scope.after(() => child.kill('SIGKILL'));
  await sleep(share * length);
  const family = await strike(child.pid, victim, () => child.exitCode !== null);
  const { code, stdout, stderr } = await inTime('the run', finished);
  if (!family) return undefined;
  await checkNoOrphans(family, env.TMPDIR);
  assert.deepEqual(brokenIn(cwd), [], 'there are half-written files');
  if (victim !== 'clickcast')
    assert.ok(code === 0 || (code === 1 && !/internal|panic/i.test(stderr)), `exit ${code}: ${stderr}`);
  if (victim === 'ffmpeg' && code === 0) assert.equal(stdout, whole.stdout, 'the result is another');
  if (victim === 'ffmpeg' && code !== 0) assert.match(stderr, /killed/);

  const next = await inTime('the next run', clickcast(args, { cwd, env }));
  assert.equal(next.code, 0, `the next run: ${next.stderr}`);
  assert.deepEqual([...partialsIn(cwd), ...readdirSync(env.TMPDIR)], [], 'the next run did not sweep up');
  return victim === 'clickcast' ? 'swept' : `exit ${code} ${stderr.split('\n')[0]}`;
}

async function killServer(scope, url, { victim, share, cwd, env }) {
  const { call, client, transport } = await connect(scope, { args: ['--tools', 'evidence'], cwd, env });
  const { pid } = transport;
  await ok(call('navigate', { url }));
  const [, id] = /Recording ([\w-]+)/.exec(await ok(call('start_recording')));
  const began = performance.now();
  const stop = new AbortController();
  const acting = (async () => {
    while (!stop.signal.aborted) await call('act', { operation: 'CLICK', target: '#add' }, { timeout: 2 * TIMEOUT_MS });
  })().catch(error => error);
  await sleep(share * MCP_SECONDS * 1000);
  const family = await strike(pid, victim, () => performance.now() - began > TIMEOUT_MS);
  const killedAt = (performance.now() - began) / 1000;
  stop.abort();
  assert.ok(family, `there was no ${victim}`);
  const failure = await inTime('the action', acting);
  if (victim !== 'clickcast') {
    assert.ifError(failure);
    // The first call may be the one that finds out.
    if ((await call('navigate', { url })).isError) await ok(call('navigate', { url }));
    await ok(call('act', { operation: 'CLICK', target: '#add' }));
    await client.close();
  }
  await checkNoOrphans(family, env.TMPDIR);

  const recovery = await clickcast(['recordings', 'recover', id, '--json'], { cwd, env });
  assert.equal(recovery.code, 0, recovery.stderr);
  const [{ status, seconds }] = JSON.parse(recovery.stdout);
  assert.equal(status, victim === 'clickcast' ? 'recovered' : 'complete');
  assert.ok(seconds >= killedAt - 1, `killed at ${killedAt.toFixed(2)} s, and only ${seconds} s are kept`);
  await clickcast(['shot', url, '--wait', 'load'], { cwd, env });
  assert.deepEqual(readdirSync(env.TMPDIR), [], 'the next run did not sweep up');
  return `${seconds} s kept of ${killedAt.toFixed(2)}`;
}

/** The victim `clickcast` is the process that keeps the session. */
async function killSession(scope, url, { victim, share, cwd, env }) {
  const browse = (...words) => inTime('a command', clickcast(['browse', ...words], { cwd, env }));
  scope.after(() => browse('close'));
  assert.equal((await browse('navigate', url)).code, 0);
  const parents = browserProcesses(env.TMPDIR).map(parentOf);
  const session = parents.find(parent => parent?.command.includes('--browse-server'));
  assert.ok(session, 'there is no session');
  const acting = browse('act', 'CLICK', '#add');
  await sleep(share * 500);
  const family = descendants(session.pid);
  kill(victim === 'clickcast' ? session : family.findLast(VICTIMS[victim]));
  const { code, stdout, stderr } = await acting;
  assert.doesNotMatch(stdout + stderr, /internal|panic/i);
  // The first command may be the one that finds out.
  if ((await browse('navigate', url)).code !== 0) assert.equal((await browse('navigate', url)).code, 0);
  assert.equal((await browse('act', 'CLICK', '#add')).code, 0);
  await browse('close');
  await checkNoOrphans(family, env.TMPDIR);
  const left = readdirSync(env.TMPDIR, { recursive: true }).filter(name => !/^clickcast\.browse\.\d+$/.test(name));
  assert.deepEqual(left, [], 'the next session did not sweep up');
  return `exit ${code}`;
}

/** A scenario, its baseline and recording, and a video. */
async function prepare(scope, url) {
  const steps = [{ goto: url }, { click: '#add' }, { type: { into: '#note', text: 'hi' } }, { click: '#add' }];
  const folder = scratch(scope, { 'tour.yml': JSON.stringify({ meta: { viewport: '640x480', dwell: 0.3 }, steps }) });
  const { code, stderr } = await clickcast(['run', 'tour.yml', '--save-recording', 'recording'], { cwd: folder });
  assert.equal(code, 0, stderr);
  execFileSync(
    'ffmpeg',
    ['-v', 'error', '-f', 'lavfi', '-i', 'testsrc=640x360:30:10', '-pix_fmt', 'yuv420p', 'video.mp4'],
    { cwd: folder },
  );
  assert.equal((await clickcast(['check', 'tour.yml', '--update'], { cwd: folder })).code, 0);
  const [scenario, recording, video] = ['tour.yml', 'recording', 'video.mp4'].map(name => join(folder, name));
  writeFileSync(join(folder, 'load.yml'), JSON.stringify({ steps: [{ goto: `${url}/total` }] }));
  return {
    run: output => ['run', scenario, ...output],
    stepped: output => ['run', scenario, '--clock', 'stepped', ...output],
    render: output => ['render', recording, ...output],
    analyze: () => ['analyze', video, '--out', 'evidence', '--json'],
    check: () => ['check', scenario],
    whatif: () => ['whatif', join(folder, 'load.yml')],
  };
}

export default async function kills(scope, { random, count = 100 }) {
  const { url } = await serve(scope, { ...ROUTES, '/total': TOTAL_PAGE, '/sum': json(7) });
  const commands = await prepare(scope, url);
  const { checks } = JSON.parse((await clickcast(['doctor', '--json'])).stdout);
  const others = ['firefox', 'webkit'].filter(engine =>
    checks.some(({ name, ok }) => name === `engine.${engine}` && ok),
  );
  const engines = [...Array(6).fill('chromium'), ...others];
  const faults = [];
  for (let done = 0; done < count;) {
    const [[job, victim], output, drawnEngine, share] = [
      pick(random, DRAWS),
      pick(random, OUTPUTS),
      pick(random, engines),
      random(),
    ];
    const [engine, args] = [job === 'run' || job === 'mcp' ? drawnEngine : 'chromium', commands[job]?.(output)];
    const title = [job, ...(args?.slice(2) ?? []), 'in', engine].join(' ');
    const round = `${done + 1}: ${victim} at ${(share * 100).toFixed(0)}% of ${title}`;
    const outcome = await withCleanUp(async inner => {
      const env = { TMPDIR: scratch(inner), CLICKCAST_HOME: scratch(inner), CLICKCAST_ENGINE: engine };
      const options = { victim, share, cwd: scratch(inner, { 'notes.txt': 'mine' }), env };
      const said = await (args
        ? killCommand(inner, args, options)
        : { mcp: killServer, browse: killSession }[job](inner, url, options));
      assert.equal(readFileSync(join(options.cwd, 'notes.txt'), 'utf8'), 'mine');
      return said;
    }).catch(error => {
      faults.push(`${round}: ${error.message}`);
      return `FAULT ${error.message}`;
    });
    // A kill that came too late does not count.
    if (outcome === undefined) continue;
    console.log(`${round}: ${outcome}`);
    done++;
  }
  return faults;
}
