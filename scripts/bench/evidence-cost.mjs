// The time of the whole `analyze` command beside ffmpeg's decoding, and its memory.
import { join } from 'node:path';
import { longClips, realClips, smallClips, syntheticClips } from './evidence-material.mjs';
import { analyzeArgs, withoutClips } from './evidence-score.mjs';
import { bounded, clickcast, ffmpeg, peakMemory, race, ratio } from './measure.mjs';

const ROUNDS = 3;
const [VIDEO_LIMIT, GIF_LIMIT] = [1.5, 2.5];

const isGif = path => /\.gif$/i.test(path);

/** Each file's median, summed. The null muxer neither repeats frames nor copies them, so ffmpeg only decodes. */
async function timeRow(what, paths, cwd) {
  let [ours, theirs] = [0, 0];
  for (const path of paths) {
    const [analysing, decoding] = await race(
      ROUNDS,
      () => clickcast(analyzeArgs(path, cwd)),
      () => ffmpeg(['-i', path, '-an', '-f', 'null', '-']),
    );
    ours += analysing;
    theirs += decoding;
  }
  return ratio(
    `Time for ${what}, beside ffmpeg's decoding`,
    ours,
    theirs,
    's',
    isGif(paths[0]) ? GIF_LIMIT : VIDEO_LIMIT,
  );
}

export async function time(cwd) {
  const real = realClips().flatMap(({ clips }) => clips.map(({ path }) => path));
  const [minute] = await longClips(await syntheticClips(11));
  const small = await smallClips();
  const groups = [
    ['60 s of video', [minute]],
    ['slow.gif', [join(small, 'slow.gif')]],
    ['stars.gif', [join(small, 'stars.gif')]],
    ['the real videos', real.filter(path => !isGif(path))],
    ['the real GIFs', real.filter(isGif)],
  ];
  const rows = [];
  for (const [what, paths] of groups) if (paths.length > 0) rows.push(await timeRow(what, paths, cwd));
  return real.length > 0 ? rows : [...rows, withoutClips('Time for real clips')];
}

export async function memory(cwd) {
  const [short, long] = await longClips(await syntheticClips(11));
  return [
    bounded('Peak memory, 60 s', await peakMemory(analyzeArgs(short, cwd)), 'MB', { most: 300 }),
    bounded('Peak memory, 600 s', await peakMemory(analyzeArgs(long, cwd)), 'MB', { most: 300 }),
  ];
}
