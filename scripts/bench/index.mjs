// Measures clickcast beside its peers, in one run. `npm run bench -- reel` runs one suite. See docs/benchmarks.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from '../build.mjs';
import { fail } from '../lib/project.mjs';

const SUITES =
  'reel reel-apps tours mcp names idle overhead evidence gates debugging whatif-apps capture orbit packages interfaces'.split(
    ' ',
  );

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
if (!chosen.every(name => SUITES.includes(name))) fail(`The suites are: ${SUITES.join(', ')}`);
await build();
console.log(`${cpus().length} cores, Node ${process.version}`);

for (const name of chosen) {
  const folder = mkdtempSync(join(tmpdir(), 'clickcast-bench-'));
  try {
    const rows = await (await import(`./${name}.mjs`)).default(folder);
    console.log(`\n| ${name} | Ours | Beside | Result | Target | |\n|---|---|---|---|---|---|`);
    for (const { what, ours, beside, result, target, met } of rows) {
      // A row that could not be measured has no verdict.
      const verdict = met === undefined ? '' : met ? 'met' : 'MISSED';
      console.log(`| ${what} | ${ours} | ${beside} | ${result} | ${target} | ${verdict} |`);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
