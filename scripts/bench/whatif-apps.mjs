// `whatif` on the real apps' flows. It prints the findings, since only a look at each tells whether it holds.
import { join } from 'node:path';
import { flowPath, flowVariables } from '../apps/flows.mjs';
import { APPS, startApp } from '../apps/start.mjs';
import { clickcast, ratio } from './measure.mjs';

/** REPORTS names a folder in which to keep the reports, and APPS the apps, separated by commas. */
export default async function whatifApps(cwd) {
  const rows = [];
  for (const name of process.env.APPS?.split(',') ?? Object.keys(APPS)) {
    const app = await startApp(name);
    const flow = [flowPath(name), ...flowVariables(app)];
    try {
      const once = await clickcast(['run', ...flow], { cwd });
      const out = join(process.env.REPORTS ?? cwd, name);
      const { seconds, stdout, stderr } = await clickcast(['whatif', ...flow, '--out', out], { cwd, codes: [0, 1, 2] });
      console.log(`\n${name}\n${stdout || stderr}`);
      rows.push(ratio(`${name}: time, beside one run`, seconds, once.seconds, 's'));
    } finally {
      await app.stop();
    }
  }
  return rows;
}
