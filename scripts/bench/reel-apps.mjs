// Reels for people of the real apps' flows, on the stepped clock.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { flowPath, flowVariables } from '../apps/flows.mjs';
import { APPS, startApp } from '../apps/start.mjs';
import { bounded, measured, ratio } from './measure.mjs';

const TARGET_SECONDS = 50;

/** REELS names a folder in which to keep the reels, and APPS the apps, separated by commas. */
export default async function reelApps(cwd) {
  const rows = [];
  for (const name of process.env.APPS?.split(',') ?? Object.keys(APPS)) {
    const app = await startApp(name);
    const out = join(process.env.REELS ?? cwd, `${name}.mp4`);
    const args = ['run', flowPath(name), ...flowVariables(app), '--for-humans', '--out', out];
    const { seconds, megabytes } = await measured(args, { cwd }).finally(() => app.stop());
    const length = JSON.parse(readFileSync(`${out}.json`, 'utf8')).media.duration_s;
    rows.push(
      ratio(`${name}: time, beside the reel's length`, seconds, length, 's', 2),
      bounded(`${name}: size of 50 s`, ((statSync(out).size / 1e6) * TARGET_SECONDS) / length, 'MB', { most: 8 }),
      bounded(`${name}: peak memory`, megabytes, 'MB', { most: 400 }),
    );
  }
  return rows;
}
