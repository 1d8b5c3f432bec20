// Reels as a decoder sees them.
// Needs: ffmpeg
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { play, readJson } from '../support/play.mjs';

export const ffmpeg = (args, input) =>
  execFileSync(process.env.CLICKCAST_FFMPEG ?? 'ffmpeg', ['-v', 'error', '-y', ...args], { input, maxBuffer: 2 ** 30 });

/** Each tick of a folder of frames, with its entry in frames.json. */
export function ticksOf(folder) {
  const { frames } = readJson(join(folder, 'frames.json'));
  const files = frames.map(({ path }) => readFileSync(join(folder, path)));
  const [width, height] = [16, 20].map(at => files[0].readUInt32BE(at));
  const input = ['-f', 'image2pipe', '-i', '-'];
  const rgb = ffmpeg([...input, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'], Buffer.concat(files));
  return frames.map((entry, tick) => {
    const bytes = rgb.subarray(tick * width * height * 3, (tick + 1) * width * height * 3);
    const is = (colour, x, y) => colour.every((value, at) => Math.abs(bytes[(y * width + x) * 3 + at] - value) < 40);
    /** The box around the pixels of about this colour, in some rows or in all. */
    function find(colour, [from, to] = [0, height]) {
      const [xs, ys] = [new Set(), new Set()];
      for (let at = from * width; at < to * width; at++) {
        const [x, y] = [at % width, Math.floor(at / width)];
        if (!is(colour, x, y)) continue;
        xs.add(x);
        ys.add(y);
      }
      const [left, top] = [Math.min(...xs), Math.min(...ys)];
      return xs.size > 0
        ? { left, top, width: Math.max(...xs) - left + 1, height: Math.max(...ys) - top + 1 }
        : undefined;
    }
    return { ...entry, width, height, bytes, is, find };
  });
}

/** Plays steps into a folder of frames. `ticks` are those of the whole reel, and `of(n)` those of one of `steps`. */
export async function film(t, pages, steps, { args = [], ...options } = {}) {
  const run = await play(t, pages, steps, { ...options, args: ['--format', 'frames', '--out', 'reel', ...args] });
  if (run.code !== 0) throw new Error(run.stderr);
  const ticks = ticksOf(join(run.cwd, 'reel'));
  const of = position => ticks.filter(tick => tick.step_index === position + (options.open === false ? 0 : 1));
  return { ...run, ticks, of, sidecar: readJson(join(run.cwd, 'reel.json')) };
}
