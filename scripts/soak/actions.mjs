// One MCP session on an animated page, for a long time. What it uses must stay flat.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch } from '../../__test__/support/cli.mjs';
import { connect } from '../../__test__/support/mcp.mjs';
import { descendants } from '../../__test__/support/processes.mjs';
import { serve } from '../../__test__/support/site.mjs';
import { median } from '../bench/measure.mjs';
import { pick, ROUTES } from './support.mjs';

const PARTS = 6;
const REPLAY_EVERY = 100;
/** The rolling recording grows for this long, and then holds its size. */
const FILLING_MINUTES = 12;
/** The last part may exceed the middle one by this factor, and this amount. */
const ALLOWED = {
  'server MB': [1.1, 10],
  'browser MB': [1.2, 30],
  'disk MB': [1.3, 10],
  'open files': [1, 3],
  threads: [1, 3],
  'action ms': [1.5, 30],
};

const ACTIONS = [
  () => ({ operation: 'CLICK', target: '#add' }),
  number => ({ operation: 'TYPE', target: '#note', text: `n${number}` }),
  number => ({ operation: 'SELECT', target: '#size', text: number % 2 ? 'Small' : 'Large' }),
  () => ({ operation: 'HOVER', target: 'h1' }),
  () => ({ operation: 'PRESS', target: '#add', text: 'Enter' }),
];

/** Files and processes come and go while they are counted. */
function orZero(measure) {
  try {
    return measure();
  } catch {
    return 0;
  }
}

const sum = values => values.reduce((total, value) => total + value, 0);
const status = (pid, field) =>
  orZero(() => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]));

function bytesIn(path) {
  const found = lstatSync(path);
  return found.isDirectory() ? sum(readdirSync(path).map(name => orZero(() => bytesIn(join(path, name))))) : found.size;
}

const usage = (pid, folder) => ({
  'server MB': status(pid, 'RssAnon') / 1024,
  'browser MB': sum(descendants(pid).map(each => status(each.pid, 'RssAnon'))) / 1024,
  'disk MB': bytesIn(folder) / 2 ** 20,
  'open files': readdirSync(`/proc/${pid}/fd`).length,
  threads: status(pid, 'Threads'),
  load: loadavg()[0],
});

export default async function actions(scope, { random, count = 2000, minutes = 30 }) {
  const [site, folder] = [await serve(scope, ROUTES), scratch(scope)];
  const server = await connect(scope, { env: { TMPDIR: folder, CLICKCAST_HOME: join(folder, 'store') } });
  const faults = [];
  async function timed(tool, input) {
    const began = performance.now();
    const reply = await server.call(tool, input, { timeout: 300_000 });
    if (reply.isError) faults.push(`${tool} ${JSON.stringify(input)}: ${reply.text.split('\n')[0]}`);
    return performance.now() - began;
  }

  await timed('navigate', { url: site.url });
  const began = performance.now();
  const parts = [];
  let number = 0;
  for (let part = 1; part <= PARTS; part++) {
    const samples = [];
    do {
      await sleep(Math.max(0, began + (number * minutes * 60_000) / count - performance.now()));
      samples.push({
        'action ms': await timed('act', pick(random, ACTIONS)(number)),
        ...usage(server.transport.pid, folder),
      });
      if (++number % REPLAY_EVERY === 0) await timed('replay', {});
    } while (number < (part * count) / PARTS);
    parts.push(
      Object.fromEntries(Object.keys(samples[0]).map(name => [name, median(samples.map(sample => sample[name]))])),
    );
    const figures = Object.entries(parts.at(-1)).map(([name, value]) => `${name} ${Number(value.toFixed(1))}`);
    console.log(`${number} actions, ${((performance.now() - began) / 60_000).toFixed(1)} min: ${figures.join(', ')}`);
  }

  const [middle, last] = [parts[PARTS / 2 - 1], parts.at(-1)];
  for (const [name, [factor, amount]] of Object.entries(ALLOWED)) {
    if (name === 'disk MB' && minutes < 2 * FILLING_MINUTES) continue;
    if (last[name] > middle[name] * factor + amount)
      faults.push(`${name} grew from ${middle[name].toFixed(0)} to ${last[name].toFixed(0)}`);
  }
  return faults;
}
