// Whether the gates hold still over many runs of the shop, and `diff` beside odiff.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { serveShop } from '../lib/shop.mjs';
import { bounded, clickcast, race, ratio } from './measure.mjs';
import { odiff } from './peers.mjs';

const RUNS = Number(process.env.RUNS ?? 20);
const LOADED_EVERY = 3;
const REPEATS = 5;

const readJson = path => JSON.parse(readFileSync(path, 'utf8'));

async function underLoad(work) {
  // Each ends by itself, should this process be killed.
  const spin = 'for (const end = Date.now() + 120e3; Date.now() < end; );';
  const spinners = Array.from({ length: 2 * availableParallelism() }, () =>
    spawn(process.execPath, ['-e', spin], { stdio: 'ignore' }),
  );
  try {
    return await work();
  } finally {
    for (const spinner of spinners) spinner.kill();
  }
}

async function stability(cwd) {
  const shop = await serveShop();
  const [texts, drifted] = [new Set(), []];
  try {
    for (let run = 0; run < RUNS; run++) {
      const record = () =>
        clickcast(['run', join(root, 'examples/shop.yml'), '--var', `base_url=${shop.url}`, '--out', `${run}.gif`], {
          cwd,
        });
      await (run % LOADED_EVERY === 1 ? underLoad(record) : record());
      texts.add((await clickcast(['assertions', `${run}.gif.json`], { cwd })).stdout);
      await clickcast(['diff', `${run}.gif.json`, '0.gif.json'], { cwd });
      const { steps, unmatched_steps: unmatched } = readJson(join(cwd, `${run}.diff/summary.json`));
      const changed = [...steps.filter(step => step.changed_pct > 0), ...unmatched];
      for (const step of changed) console.error(`run ${run}: ${JSON.stringify(step)}`);
      drifted.push(...changed);
    }
  } finally {
    shop.close();
  }
  return [
    bounded(`Different assertions in ${RUNS} runs`, texts.size - 1, '', { most: 0 }),
    bounded(`Frames with a changed pixel in ${RUNS} runs`, drifted.length, '', { most: 0 }),
  ];
}

/** Every pair differs, so that neither tool can skip decoding or writing its diff image. */
async function speed(cwd) {
  const sidecar = readJson(join(cwd, '0.gif.json'));
  const frames = sidecar.steps.map(step => step.frames[0]);
  const pairs = Array.from({ length: REPEATS }, () =>
    frames.slice(0, 10).map((frame, at) => [frame, frames[at + 1]]),
  ).flat();
  for (const side of [0, 1]) {
    const steps = pairs.map((pair, index) => ({ ...sidecar.steps[0], index, frames: [pair[side]] }));
    writeFileSync(join(cwd, `side-${side}.json`), JSON.stringify({ ...sidecar, steps }));
  }
  const { ODiffServer } = odiff();
  const theirs = async () => {
    const began = performance.now();
    const servers = Array.from({ length: availableParallelism() }, () => new ODiffServer());
    const waiting = [...pairs.entries()];
    const work = async server => {
      for (let next; (next = waiting.pop());) {
        await server.compare(...next[1].map(frame => join(cwd, frame)), join(cwd, `odiff-${next[0]}.png`), {
          antialiasing: true,
        });
      }
      server.stop();
    };
    await Promise.all(servers.map(work));
    return { seconds: (performance.now() - began) / 1000 };
  };
  const times = await race(5, () => clickcast(['diff', 'side-1.json', 'side-0.json'], { cwd }), theirs);
  return ratio('`diff` per pair, beside odiff', ...times.map(seconds => (seconds * 1000) / pairs.length), 'ms', 1);
}

export default async function gates(cwd) {
  return [...(await stability(cwd)), await speed(cwd)];
}
