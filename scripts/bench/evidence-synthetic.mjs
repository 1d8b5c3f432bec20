// Events and controls in generated clips and in recorded test pages.
import { recordedPages, syntheticClips } from './evidence-material.mjs';
import { analyze, isDuring, readPicture, recall } from './evidence-score.mjs';
import { bounded } from './measure.mjs';

const seeds = (variable, usual) => process.env[variable]?.split(',').map(Number) ?? usual;

const STILL_CONTROLS = ['control-caret', 'control-noise'];
const CONTROL_SEEDS = Array.from({ length: 20 }, (_, at) => 11 + at);
/** A recording opens on the browser's empty page, and the page has loaded by this many seconds later. */
const LOADED = 1.5;

export async function synthetic(cwd) {
  const results = [];
  let spurious = 0;
  for (const seed of seeds('CLIP_SEEDS', [11, 12])) {
    for (const { path, kind, events } of await syntheticClips(seed)) {
      if (STILL_CONTROLS.includes(kind)) continue;
      const { findings, keyframes } = await analyze(path, cwd);
      for (const event of events)
        results.push({ name: `${kind}/${seed}`, hit: keyframes.some(({ time }) => isDuring(event, time)) });
      if (kind === 'control-smooth') spurious += findings.filter(each => each.kind !== 'continuous_motion').length;
    }
  }
  return [
    recall('Synthetic events with a key frame inside', results, 95),
    bounded('Findings on smooth motion, besides the motion', spurious, '', { most: 0 }),
  ];
}

export async function controls(cwd) {
  const chosen = seeds('CONTROL_SEEDS', CONTROL_SEEDS);
  const spurious = [];
  for (const seed of chosen) {
    for (const { path, kind } of await syntheticClips(seed, STILL_CONTROLS)) {
      const { findings } = await analyze(path, cwd);
      spurious.push(...findings.map(finding => `${finding.kind} in ${kind}/${seed}`));
    }
  }
  const what = `Findings on the caret and noise controls (seeds: ${chosen.length})`;
  return [{ ...bounded(what, spurious.length, '', { most: 0 }), result: [...new Set(spurious)].join(', ') }];
}

const distance = (a, b) => a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0);

/** Judged by pixels: the key frame's box is nearer to the page held during the event than to the page before it. */
function shows({ kind, before, during, box }, { keyframes, findings }) {
  const [without, within] = [before, during].map(path => readPicture(path, box).pixels);
  // The empty page looks like the flash, and the slider passes the place where it freezes.
  const named = { flash: ['flash', 'flicker', 'transient', 'blank'], hitch: ['hitch'] }[kind];
  return keyframes.some(keyframe => {
    if (keyframe.frame === 0 || (named && !keyframe.findings.some(at => named.includes(findings[at].kind))))
      return false;
    const shown = readPicture(keyframe.path, box).pixels;
    return distance(shown, within) < distance(shown, without);
  });
}

export async function pages(cwd) {
  const recorded = { raw: [], vp8: [] };
  let spurious = 0;
  for (const seed of seeds('PAGE_SEEDS', [2, 3])) {
    for (const page of await recordedPages(seed)) {
      for (const [form, results] of Object.entries(recorded)) {
        const analysis = await analyze(page[form], cwd);
        if (page.box) results.push({ name: `${page.kind}/${seed}`, hit: shows(page, analysis) });
        else spurious += analysis.findings.filter(({ start }) => start > analysis.start + LOADED).length;
      }
    }
  }
  return [
    recall('Events on recorded pages', recorded.raw, 90),
    recall('The same as 1 Mbit/s VP8', recorded.vp8, 90),
    bounded('Findings on a recorded caret, raw and VP8', spurious, '', { most: 0 }),
  ];
}
