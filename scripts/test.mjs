// Builds, then runs every Rust and Node test. Given words, it runs only the Node test files whose paths hold one.
// `--built` uses the build that is there.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './build.mjs';
import { attempt, fail, root } from './lib/project.mjs';

const { values, positionals: words } = parseArgs({ options: { built: { type: 'boolean' } }, allowPositionals: true });
const files = readdirSync(join(root, '__test__'), { recursive: true })
  .filter(name => name.endsWith('.test.mjs') && (words.length === 0 || words.some(word => name.includes(word))))
  .map(name => join('__test__', name))
  .toSorted();
if (files.length === 0) fail(`No test file matches: ${words.join(', ')}`);

if (!values.built) await build();
const concurrency = Math.max(2, availableParallelism() >> 1);
const suites = {
  ...(words.length === 0 && { Rust: ['cargo', ['test', '--workspace', '--no-fail-fast']] }),
  Node: [process.execPath, ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`, ...files]],
};
const failed = Object.keys(suites).filter(name => attempt(...suites[name]).status !== 0);
if (failed.length > 0) fail(`${failed.join(' and ')} tests failed.`);
