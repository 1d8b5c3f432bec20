// `whatif` on planted faults and on their mended twin, its cost, and that of a `browse` command.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { isFound, PLANTED, serveFaultyApp, STEPS } from '../lib/faulty-app.mjs';
import { bounded, clickcast, race, ratio, timed } from './measure.mjs';

const ROUNDS = 3;
const COMMAND_ROUNDS = 31;
/** Ten steps with five data requests: the two of the load, and those of three clicks. */
const TEN_STEPS = [
  { route: { url: '/api/e', status: 204 } },
  { goto: '/faulty' },
  ...STEPS.slice(0, 4),
  STEPS[5],
  { hover: '#pay' },
  { expect: { selector: '#cart', text: 'Added' } },
  { click: 'h1' },
];

/** Text at 3 characters a token, and the sheet at one for each 28 pixels square. */
function tokensOf({ summary, sheet }, cwd) {
  const png = readFileSync(join(cwd, sheet));
  return (
    Math.ceil(summary.join('\n').length / 3) +
    Math.ceil(png.readUInt32BE(16) / 28) * Math.ceil(png.readUInt32BE(20) / 28)
  );
}

async function whatifRows(cwd, { url }) {
  const run = (command, steps, ...flags) => {
    writeFileSync(join(cwd, 'flow.yml'), stringify({ steps }));
    return clickcast([command, 'flow.yml', '--var', `base_url=${url}`, ...flags], { cwd, codes: [0, 1] });
  };
  const outcomeOf = async steps => JSON.parse((await run('whatif', steps, '--json')).stdout);
  const faulty = await outcomeOf([{ goto: '/faulty' }, ...STEPS]);
  const mended = await outcomeOf([{ goto: '/mended' }, ...STEPS]);
  for (const planted of PLANTED) if (!isFound(faulty.findings, planted)) console.log(`Not found: ${planted.join(' ')}`);
  if (!mended.ok) console.log(mended.summary.join('\n'));
  const ten = await outcomeOf(TEN_STEPS);
  const [ours, once] = await race(
    ROUNDS,
    () => run('whatif', TEN_STEPS),
    () => run('run', TEN_STEPS),
  );
  const flow = `ten steps with ${ten.requests.length} data requests`;
  return [
    bounded(
      `Found of ${PLANTED.length} planted faults`,
      PLANTED.filter(own => isFound(faulty.findings, own)).length,
      '',
      { least: 19 },
    ),
    bounded('Findings on the mended twin', mended.findings.length, '', { most: 0 }),
    ratio(`whatif on ${flow}, beside one run`, ours, once, 's', 5),
    bounded(`Its summary and sheet`, tokensOf(ten, cwd), 'tokens', { most: 2500 }),
  ];
}

async function commandRows(cwd, { url }) {
  // Node would load these certificates at each start, which flatters both ratios.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = { ...process.env, CLICKCAST_HOME: join(cwd, 'store') };
  const command = (...args) => clickcast(args, { cwd, env });
  await command('browse', 'navigate', `${url}/mended`);
  try {
    const bare = () => timed(process.execPath, ['-e', '0'], { env });
    const [browse, hook, node] = await race(
      COMMAND_ROUNDS,
      () => command('browse', 'console'),
      () => command('hook'),
      bare,
    );
    return [
      ratio('`browse console`, beside `node -e 0`', browse * 1000, node * 1000, 'ms', 1.5),
      ratio('`hook` with nothing recording, beside the same', hook * 1000, node * 1000, 'ms', 2),
    ];
  } finally {
    await command('browse', 'close');
  }
}

export default async function debugging(cwd) {
  const app = await serveFaultyApp();
  try {
    return [...(await whatifRows(cwd, app)), ...(await commandRows(cwd, app))];
  } finally {
    app.close();
  }
}
