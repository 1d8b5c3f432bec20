// The test suite many times over, with every core kept busy. No test may fail in any round.
import { availableParallelism } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { Worker } from 'node:worker_threads';
import { attempt } from '../lib/project.mjs';

/** A failure as cargo reports it, or as Node does. */
const FAILED = /^test (\S+) \.\.\. FAILED$|^\s*✖ (.+) \([\d.]+ms\)$/gm;

export default function suite(scope, { count = 10 }) {
  for (let core = 0; core < availableParallelism(); core++) {
    const busy = new Worker('for (;;);', { eval: true });
    scope.after(() => busy.terminate());
  }
  const failures = new Map();
  for (let round = 1; round <= count; round++) {
    const { status, stdout, stderr } = attempt(process.execPath, ['scripts/test.mjs'], { stdio: ['ignore', 'pipe', 'pipe'] });
    const output = stripVTControlCharacters(stdout);
    const failed = new Set(status === 0 ? [] : [...output.matchAll(FAILED)].map(([, rust, node]) => rust ?? node));
    if (status !== 0 && failed.size === 0) failed.add('the run itself');
    for (const name of failed) failures.set(name, [...(failures.get(name) ?? []), round]);
    if (status !== 0) console.log(output.split('\n').filter(line => !/^\s*✔|\.\.\. ok$/.test(line)).join('\n'), stderr);
    console.log(`round ${round}: ${failed.size} failed`);
  }
  return [...failures].map(([name, rounds]) => `${name} failed in round ${rounds.join(', ')}`);
}
