// What the evidence suite's parts share: running the analysis, reading its pictures, and counting what it showed.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { bounded, clickcast, FFMPEG } from './measure.mjs';

export const KEY_FRAMES = 8;

export const analyzeArgs = (source, cwd) => ['analyze', source, '--json', '--out', join(cwd, 'out')];

/** Its pictures last until the next analysis in `cwd`. */
export async function analyze(source, cwd) {
  const analysis = JSON.parse((await clickcast(analyzeArgs(source, cwd))).stdout);
  if (analysis.keyframes.length > KEY_FRAMES) throw new Error(`${source} got more than ${KEY_FRAMES} key frames`);
  return analysis;
}

/** The `width`, `height` and RGB `pixels` of a picture, or of a box in it. */
export function readPicture(path, box) {
  const crop = box ? `,crop=${box[2]}:${box[3]}:${box[0]}:${box[1]}` : '';
  const args = ['-v', 'error', '-i', path, '-vf', `format=rgb24${crop}`, '-c:v', 'ppm', '-f', 'image2pipe', '-'];
  const ppm = execFileSync(FFMPEG, args, { maxBuffer: 2 ** 26 });
  const [header, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(ppm.toString('latin1', 0, 32));
  return { width: Number(width), height: Number(height), pixels: ppm.subarray(header.length) };
}

/** For an event that ends as the frame after it begins. Its times may be rounded. */
export const isDuring = ({ start, end }, time) => time >= start - 1e-3 && time < end - 1e-3;

/** Such as "2 flicker, 1 hitch". */
export function countKinds(findings) {
  const kinds = findings.map(({ kind }) => kind);
  return [...new Set(kinds)].map(kind => `${kinds.filter(other => other === kind).length} ${kind}`).join(', ');
}

/** The row for results that each have a `name` and a `hit`. */
export function recall(what, results, least) {
  const missed = results.filter(({ hit }) => !hit).map(({ name }) => name);
  const found = results.length - missed.length;
  return {
    ...bounded(what, (100 * found) / results.length, '%', { least }),
    result: `${found} of ${results.length}${missed.length > 0 ? `; missed ${missed.join(', ')}` : ''}`,
  };
}

export const withoutClips = what => ({
  what,
  ours: '',
  beside: '',
  result: 'Not measured: CLIPS names no folder of clips',
  target: '',
});
