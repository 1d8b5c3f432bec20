// Long runs under faults and load. `npm run soak -- kills` runs one. See docs/soak.md.
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { build } from '../build.mjs';
import { fail } from '../lib/project.mjs';
import { seeded, withCleanUp } from './support.mjs';

const SOAKS = ['kills', 'actions', 'pages', 'suite', 'fuzz'];
const NUMBERS = ['seed', 'count', 'minutes'];

const options = { ...Object.fromEntries(NUMBERS.map(name => [name, { type: 'string' }])), built: { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const chosen = positionals.length > 0 ? positionals : SOAKS;
if (!chosen.every(name => SOAKS.includes(name))) fail(`The soaks are: ${SOAKS.join(', ')}`);
if (process.platform !== 'linux') fail('The soaks read /proc, so they need Linux.');
const given = Object.fromEntries(NUMBERS.filter(name => name in values).map(name => [name, Number(values[name])]));
for (const [name, value] of Object.entries(given)) if (!(value > 0)) fail(`--${name} must be a number above 0.`);
const { seed = 1, ...length } = given;
if (!values.built) await build();

for (const name of chosen) {
  console.log(`\n${name}, seed ${seed}`);
  const { default: soak } = await import(`./${name}.mjs`);
  const faults = await withCleanUp(scope => soak(scope, { random: seeded(seed), ...length }));
  for (const fault of faults) console.log(`FAULT ${fault}`);
  console.log(`${name}: ${faults.length} faults, at a load of ${loadavg()[2].toFixed(1)}`);
  if (faults.length > 0) process.exitCode = 1;
}
