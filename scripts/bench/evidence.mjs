// What `clickcast analyze` finds in clips and recorded pages whose events are known, and what that costs.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { FFMPEG, ffmpeg, longClips, recordedPages, syntheticClips } from './evidence-material.mjs';
import { bounded, clickcast, peakMemory, race, ratio } from './measure.mjs';

const seeds = (variable, usual) => (process.env[variable] ?? usual).split(',').map(Number);
/** A recording opens on the browser's empty page, and the page has loaded by this many seconds later. */
const LOADED = 1.5;

function pixelsIn(path, [x, y, width, height]) {
  const filter = `format=rgb24,crop=${width}:${height}:${x}:${y}`;
  return execFileSync(FFMPEG, ['-v', 'error', '-i', path, '-vf', filter, '-f', 'rawvideo', '-'], {
    maxBuffer: 2 ** 24,
  });
}

const distance = (a, b) => a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0);

/** Judged by pixels: the key frame's box is nearer to the page held during the event than to the page before it. */
function shows({ kind, before, during, box }, { keyframes, findings }) {
  const [without, within] = [before, during].map(path => pixelsIn(path, box));
  // The empty page looks like the flash, and the slider passes the place where it freezes.
  const named = { flash: ['flash', 'flicker', 'transient', 'blank'], hitch: ['hitch'] }[kind];
  return keyframes.some(keyframe => {
    if (keyframe.frame === 0 || (named && !keyframe.findings.some(at => named.includes(findings[at].kind))))
      return false;
    const shown = pixelsIn(keyframe.path, box);
    return distance(shown, within) < distance(shown, without);
  });
}

function recall(what, results, least) {
  const missed = results.filter(({ hit }) => !hit).map(({ name }) => name);
  const found = results.length - missed.length;
  return {
    ...bounded(what, (100 * found) / results.length, '%', { least }),
    result: `${found} of ${results.length}${missed.length > 0 ? `; missed ${missed.join(', ')}` : ''}`,
  };
}

const args = (source, cwd) => ['analyze', source, '--json', '--out', join(cwd, 'out')];

export async function detection(cwd) {
  const analyze = async source => JSON.parse((await clickcast(args(source, cwd))).stdout);

  const clips = [];
  for (const seed of seeds('CLIP_SEEDS', '11,12')) clips.push(...(await syntheticClips(seed)));
  const synthetic = [];
  const spurious = { still: 0, smooth: 0, page: 0 };
  for (const { path, kind, seed, events } of clips) {
    const { findings, keyframes } = await analyze(path);
    // The truth's times are rounded.
    const inside = ({ start, end }) =>
      keyframes.length <= 8 && keyframes.some(({ time }) => time >= start - 1e-3 && time < end - 1e-3);
    synthetic.push(...events.map(event => ({ name: `${kind}/${seed}`, hit: inside(event) })));
    if (kind === 'control-smooth')
      spurious.smooth += findings.filter(finding => finding.kind !== 'continuous_motion').length;
    else if (events.length === 0) spurious.still += findings.length;
  }

  const recorded = { raw: [], vp8: [] };
  for (const seed of seeds('PAGE_SEEDS', '2,3')) {
    for (const page of await recordedPages(seed)) {
      for (const [form, results] of Object.entries(recorded)) {
        const analysis = await analyze(page[form]);
        if (page.box) results.push({ name: `${page.kind}/${seed}`, hit: shows(page, analysis) });
        else spurious.page += analysis.findings.filter(({ start }) => start > analysis.start + LOADED).length;
      }
    }
  }

  return [
    recall('Synthetic events with a key frame inside', synthetic, 95),
    bounded('Findings on the caret and noise controls', spurious.still, '', { most: 0 }),
    bounded('Findings on smooth motion, besides the motion', spurious.smooth, '', { most: 0 }),
    recall('Events on recorded pages', recorded.raw, 90),
    recall('The same as 1 Mbit/s VP8', recorded.vp8, 90),
    bounded('Findings on a recorded caret, raw and VP8', spurious.page, '', { most: 0 }),
  ];
}

async function cost(cwd) {
  const [short, long] = await longClips(await syntheticClips(11));
  const times = await race(
    3,
    () => clickcast(args(short, cwd)),
    () => ffmpeg(['-i', short, '-f', 'rawvideo', '/dev/null']),
  );
  return [
    ratio('Time for 60 s, beside ffmpeg decoding it', ...times, 's', 2.5),
    bounded('Peak memory, 60 s', await peakMemory(args(short, cwd)), 'MB', { most: 300 }),
    bounded('Peak memory, 600 s', await peakMemory(args(long, cwd)), 'MB', { most: 300 }),
  ];
}

export default async function evidence(cwd) {
  return [...(await detection(cwd)), ...(await cost(cwd))];
}
