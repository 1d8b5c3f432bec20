// Window capture under Xvfb, beside ffmpeg's x11grab. The variables below shorten it.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScreen } from '../../__test__/desktop/screen.mjs';
import { connect } from '../../__test__/support/mcp.mjs';
import { ok } from '../../__test__/support/replies.mjs';
import { bounded, CLI, ratio, timed } from './measure.mjs';

const SECONDS = Number(process.env.CAPTURE_SECONDS ?? 60);
const BUFFER = Number(process.env.BUFFER_SECONDS ?? 30);
const LATE = Number(process.env.BUFFER_RUN_SECONDS ?? 600);
const FPS = 30;
const MARKS = 30;
const TICKS_A_SECOND = 100;

const ANIMATION = `testsrc2=1280x800:${FPS}`;
/** Every pixel changes in every frame. A loop, since making noise would take the processor from those measured. */
const GRAIN = `testsrc2=1280x800:${FPS}:1,noise=alls=20:allf=t,loop=-1:${FPS}`;

/** Gives `work` a screen, and ends all that it started. */
async function onScreen(work) {
  const endings = [];
  const t = { after: end => endings.unshift(end) };
  try {
    return await work(await startScreen(t), t);
  } finally {
    for (const end of endings) await end();
  }
}

function cpuOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

const filesIn = folder =>
  readdirSync(folder)
    .toSorted()
    .map(name => join(folder, name));
const megabytesIn = folder =>
  filesIn(folder).reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0) / 1e6;

async function cost(screen, cwd, name, graph) {
  const { id } = await screen.play(name, graph);
  const env = { ...process.env, ...screen.env, CLICKCAST_HOME: cwd };
  await sleep(2000);
  const before = cpuOf(screen.server.pid);
  await sleep(5000);
  const idleRate = (cpuOf(screen.server.pid) - before) / 5;

  /** A recorder's processor seconds, with what it adds to the X server's. */
  async function measure(...command) {
    const server = cpuOf(screen.server.pid);
    const { seconds, stdout, stderr } = await timed('bash', ['-c', 'TIMEFORMAT="%U %S"; time "$@"', '-', ...command], {
      cwd,
      env,
    });
    const [user, system] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
    return { stdout, cpu: user + system + Math.max(0, cpuOf(screen.server.pid) - server - idleRate * seconds) };
  }
  const capture = (...args) =>
    measure(process.execPath, CLI, 'capture', '--handle', id, '--seconds', `${SECONDS}`, '--json', ...args);
  const ours = await capture('--save-recording', 'recording');
  const megabytes = megabytesIn(join(cwd, 'recording'));
  rmSync(join(cwd, 'recording'), { recursive: true });
  const grab = `-v error -y -f x11grab -draw_mouse 0 -framerate ${FPS} -window_id ${id} -t ${SECONDS} -i ${screen.env.DISPLAY}`;
  const theirs = await measure(
    'ffmpeg',
    ...`${grab} -c:v libx264 -preset ultrafast -pix_fmt yuv420p ffmpeg.mp4`.split(' '),
  );
  const withClip = await capture('--out', 'clip.mp4');
  const { frames, dropped_frames: dropped } = JSON.parse(ours.stdout);
  return [
    bounded(`${name}: frames dropped in ${SECONDS} s`, (100 * dropped) / frames, '%', { most: 1 }),
    ratio(`${name}: CPU to record, beside x11grab with x264 ultrafast`, ours.cpu, theirs.cpu, 's', 1.5),
    ratio(`${name}: CPU to record and then write an MP4`, withClip.cpu, theirs.cpu, 's', 1.5),
    bounded(`${name}: disk`, megabytes / SECONDS, 'MB/s', { most: 8 + 35 / SECONDS }),
  ];
}

async function record(screen, t, cwd, request) {
  const server = await connect(t, {
    args: ['--tools', 'desktop,evidence'],
    cwd,
    env: { ...screen.env, CLICKCAST_HOME: cwd },
  });
  const [, id] = /Recording (\S+):/.exec(await ok(server.call('record_window', request)));
  return { ...server, folder: join(cwd, 'recordings', id, 'recording') };
}

/** Read as docs/recordings.md describes the format. */
function frameTimes(folder) {
  const times = [];
  for (const file of filesIn(folder).filter(name => name.endsWith('.segment'))) {
    const bytes = readFileSync(file);
    for (let at = 0; at < bytes.length; at += 30 + bytes.readUInt32LE(at + 18)) {
      if (bytes[at] !== 0) times.push(bytes.readDoubleLE(at + 2));
    }
  }
  return times;
}

async function marks(screen, t, cwd) {
  const window = await screen.open('Marks', [0, 0, 1280, 800]);
  await window.paint([0xffffff]);
  const { call, folder } = await record(screen, t, cwd, { title: 'Marks' });
  const marked = [];
  for (let mark = 1; mark <= MARKS; mark++) {
    await sleep(Math.max(200, (SECONDS * 1000) / MARKS) + Math.random() * 33);
    await window.paint([mark * 8]);
    marked.push(Number(/[\d.]+/.exec(await ok(call('mark', { label: `${mark}` })))[0]));
  }
  await sleep(200);
  await ok(call('stop_recording', { analyze: false }));
  const shown = frameTimes(folder).slice(1);
  const worst =
    shown.length === MARKS ? Math.max(...marked.map((time, mark) => Math.abs(time - shown[mark]))) : Infinity;
  return bounded(`The furthest of ${MARKS} marks from its picture`, worst * FPS, 'frames', { most: 2 });
}

async function buffer(screen, t, cwd) {
  await screen.play('Buffer', ANIMATION);
  const { folder, transport } = await record(screen, t, cwd, { title: 'Buffer', buffer_seconds: BUFFER });
  const began = performance.now();
  const memory = () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, 'utf8'))[1]) / 1024;
  /** The disk rises and falls with each segment, so this is the peak over the last few. */
  async function peakBy(second) {
    await sleep(began + (second - BUFFER / 2) * 1000 - performance.now());
    const peak = { disk: 0, memory: 0 };
    for (; performance.now() < began + second * 1000; await sleep(100)) {
      peak.disk = Math.max(peak.disk, megabytesIn(folder));
      peak.memory = Math.max(peak.memory, memory());
    }
    return peak;
  }
  const [early, late] = [await peakBy(2 * BUFFER), await peakBy(LATE)];
  const when = `with a ${BUFFER} s buffer after ${LATE} s, beside ${2 * BUFFER} s`;
  return [
    ratio(`Disk ${when}`, late.disk, early.disk, 'MB', 1.1),
    ratio(`Memory ${when}`, late.memory, early.memory, 'MB', 1.1),
  ];
}

export default async function capture(folder) {
  return [
    await onScreen(screen => cost(screen, folder, 'Animation', ANIMATION)),
    await onScreen(screen => cost(screen, folder, 'Grain', GRAIN)),
    await onScreen((screen, t) => marks(screen, t, folder)),
    await onScreen((screen, t) => buffer(screen, t, folder)),
  ].flat();
}
