// Small clips that each hold one ordinary thing, which is easily reported as many.
import { join } from 'node:path';
import { smallClips } from './evidence-material.mjs';
import { analyze, countKinds, isDuring } from './evidence-score.mjs';

const exactly =
  (count, kind) =>
  ({ findings }) =>
    findings.length === count && findings.every(finding => !kind || finding.kind === kind);

/** When `dwell` in evidence-small-clips.py shows its error. */
const ERROR = { start: 5.8, end: 17.8 };

/** Each clip, its right result, and the test for that. */
const CLIPS = [
  ['dwell.mp4', 'a key frame of the error', ({ keyframes }) => keyframes.some(({ time }) => isDuring(ERROR, time))],
  ['pointer.mp4', 'at most 1 finding', ({ findings }) => findings.length <= 1],
  ['pause.mp4', 'no hitch', ({ findings }) => findings.every(({ kind }) => kind !== 'hitch')],
  ['typing.mp4', '1 finding', exactly(1)],
  ['ticker.mp4', '1 finding', exactly(1)],
  ['zoom.mp4', '1 finding', exactly(1)],
  ['keyboard.mp4', '2 findings', exactly(2)],
  ['toast.mp4', 'only 1 transient', exactly(1, 'transient')],
  ['stars.gif', 'only 1 continuous_motion', exactly(1, 'continuous_motion')],
  ['caret3x.mp4', 'no finding', exactly(0)],
];

export async function small(cwd) {
  const folder = await smallClips();
  const rows = [];
  for (const [name, target, isRight] of CLIPS) {
    const analysis = await analyze(join(folder, name), cwd);
    const [ours, result] = [analysis.findings.length, countKinds(analysis.findings)];
    rows.push({ what: `Findings in ${name}`, ours, beside: '', result, target, met: isRight(analysis) });
  }
  return rows;
}
