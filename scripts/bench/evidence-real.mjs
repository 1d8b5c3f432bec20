// Screen recordings that people made, from the folders that CLIPS names, beside frames that are evenly spaced.
import { basename } from 'node:path';
import { realClips } from './evidence-material.mjs';
import { analyze, KEY_FRAMES, recall, withoutClips } from './evidence-score.mjs';
import { bounded } from './measure.mjs';

/** The share of a clip at which each frame lies: from end to end, or in the middle of equal intervals. */
const SPACINGS = [at => at / (KEY_FRAMES - 1), at => (at + 0.5) / KEY_FRAMES];

const evenTimes = ({ start, end }, spacing) =>
  Array.from({ length: KEY_FRAMES }, (_, at) => start + (end - start) * spacing(at));

/** `also` is another window in which the event can be seen, or a list of them. */
function isShown({ start, end, also = [] }, times) {
  const windows = [[start, end], ...(Array.isArray(also[0]) ? also : [also])];
  return windows.some(([from, to]) => times.some(time => time >= from - 1e-3 && time <= to + 1e-3));
}

async function folderRows({ folder, clips }, cwd) {
  const results = [];
  let findings = 0;
  for (const { name, path, events } of clips) {
    const analysis = await analyze(path, cwd);
    const times = analysis.keyframes.map(({ time }) => time);
    findings += analysis.findings.length;
    for (const event of events) {
      const even = SPACINGS.map(spacing => isShown(event, evenTimes(analysis, spacing)));
      results.push({ name: `${name} at ${event.start} s`, hit: isShown(event, times), even });
    }
  }
  const ours = results.filter(({ hit }) => hit).length;
  const even = Math.max(...SPACINGS.map((_, at) => results.filter(result => result.even[at]).length));
  const shown = recall(`${basename(folder)}: events shown in ${KEY_FRAMES} key frames`, results, 95);
  return [
    {
      ...shown,
      beside: `${even} of ${results.length}, evenly spaced`,
      target: `${shown.target}, and ahead`,
      met: shown.met && ours > even,
    },
    {
      ...bounded(`${basename(folder)}: findings for each event`, findings / results.length, '', { most: 2 }),
      result: `${findings} for ${results.length}`,
    },
  ];
}

export async function clips(cwd) {
  const rows = [];
  for (const folder of realClips()) rows.push(...(await folderRows(folder, cwd)));
  return rows.length > 0 ? rows : [withoutClips('Events shown in real clips')];
}
