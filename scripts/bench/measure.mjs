// Timing commands, and the rows of a report.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from '../lib/project.mjs';

export const CLI = join(root, 'dist/cli.js');

export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs a command to its end, and gives its wall time in seconds and its output. */
export async function timed(program, args, options = {}) {
  const began = performance.now();
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  if (!(options.codes ?? [0]).includes(code))
    throw new Error(`${program} ${args.join(' ')} ended with ${code}:\n${stderr.slice(-2000)}`);
  return { seconds: (performance.now() - began) / 1000, stdout, stderr };
}

export const clickcast = (args, options) => timed(process.execPath, [CLI, ...args], options);

export const FFMPEG = process.env.CLICKCAST_FFMPEG || 'ffmpeg';
export const ffmpeg = args => timed(FFMPEG, ['-v', 'error', '-nostdin', '-y', ...args]);

/** A command's wall time in seconds, and the peak memory of clickcast's own process. */
export async function measured(args, options) {
  const report = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';
  const { seconds, stderr } = await timed(process.execPath, ['--import', report, CLI, ...args], options);
  return { seconds, megabytes: Number(/peak (\d+)\s*$/.exec(stderr)[1]) / 1024 };
}

export const peakMemory = async (args, options) => (await measured(args, options)).megabytes;

/** Runs the contenders in turn, `rounds` times, and gives each one's median seconds. */
export async function race(rounds, ...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [position, contender] of contenders.entries()) times[position].push((await contender()).seconds);
  }
  return times.map(median);
}

const show = (value, unit) => `${Number(value.toPrecision(3))} ${unit}`.trim();

export function ratio(what, ours, theirs, unit, limit) {
  const result = ours / theirs;
  return {
    what,
    ours: show(ours, unit),
    beside: show(theirs, unit),
    result: `${result.toFixed(2)}x`,
    target: limit ? `at most ${limit}x` : '',
    met: limit && result <= limit,
  };
}

export function bounded(what, ours, unit, { most, least, theirs }) {
  const target = most === undefined ? `at least ${show(least, unit)}` : `at most ${show(most, unit)}`;
  const met = most === undefined ? ours >= least : ours <= most;
  return {
    what,
    ours: show(ours, unit),
    beside: theirs === undefined ? '' : show(theirs, unit),
    result: '',
    target,
    met,
  };
}
