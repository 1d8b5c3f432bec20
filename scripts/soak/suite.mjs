// The test suite many times over, with every core kept busy. No test may fail in any round.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { Worker } from 'node:worker_threads';
import { root } from '../lib/project.mjs';

/** One round keeps the cores about busy by itself, so the other is its load. */
const SIDE_BY_SIDE = 2;
/** Takes whatever time the rounds leave. */
const FILLER = 'require("node:os").setPriority(19); for (;;);';
/** A failure as cargo reports it, or as Node does. */
const FAILED = /^test (\S+) \.\.\. FAILED$|^\s*✖ (.+) \([\d.]+ms\)$/gm;

async function failuresOf(round) {
  const began = performance.now();
  const child = spawn(process.execPath, ['scripts/test.mjs', '--built'], {
    cwd: root,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [[status], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  const output = stripVTControlCharacters(stdout);
  const failed = new Set(status === 0 ? [] : [...output.matchAll(FAILED)].map(([, rust, node]) => rust ?? node));
  if (status !== 0 && failed.size === 0) failed.add('the run itself');
  if (status !== 0)
    console.log(
      output
        .split('\n')
        .filter(line => !/^\s*[✔▶]|\.\.\. ok$/.test(line))
        .join('\n'),
      stderr,
    );
  console.log(`round ${round}: ${failed.size} failed, in ${((performance.now() - began) / 60_000).toFixed(1)} min`);
  return failed;
}

export default async function suite(scope, { count = 10 }) {
  for (let core = 0; core < availableParallelism(); core++) {
    const filler = new Worker(FILLER, { eval: true });
    scope.after(() => filler.terminate());
  }
  const failures = new Map();
  let begun = 0;
  async function takeRounds() {
    while (begun < count) {
      const round = ++begun;
      for (const name of await failuresOf(round)) failures.set(name, [...(failures.get(name) ?? []), round]);
    }
  }
  await Promise.all(Array.from({ length: SIDE_BY_SIDE }, takeRounds));
  return [...failures].map(([name, rounds]) => `${name} failed in round ${rounds.join(', ')}`);
}
