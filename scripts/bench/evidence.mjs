// What the analysis finds in footage whose events are known, and what that costs. EVIDENCE=clips,apps chooses parts.
import { fail } from '../lib/project.mjs';
import { apps } from './evidence-apps.mjs';
import { memory, time } from './evidence-cost.mjs';
import { clips } from './evidence-real.mjs';
import { replay } from './evidence-replay.mjs';
import { small } from './evidence-small.mjs';
import { controls, pages, synthetic } from './evidence-synthetic.mjs';

const PARTS = { clips, small, synthetic, controls, pages, apps, replay, time, memory };

export default async function evidence(cwd) {
  const chosen = process.env.EVIDENCE ? process.env.EVIDENCE.split(',') : Object.keys(PARTS);
  const unknown = chosen.find(name => !Object.hasOwn(PARTS, name));
  if (unknown !== undefined) fail(`EVIDENCE names no part "${unknown}". The parts: ${Object.keys(PARTS).join(', ')}`);
  const rows = [];
  for (const name of chosen) rows.push(...(await PARTS[name](cwd)));
  return rows;
}
