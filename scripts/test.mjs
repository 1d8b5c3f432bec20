// Sets up, then runs every Rust and Node test. Given words, it runs only the Node test files whose paths hold one.
// `--built` uses the build and the programs that are there.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { missingPrograms, programsNeededBy } from './lib/programs.mjs';
import { attempt, fail, root } from './lib/project.mjs';
import { setUp } from './lib/setup.mjs';

const { values, positionals: words } = parseArgs({ options: { built: { type: 'boolean' } }, allowPositionals: true });
const files = readdirSync(join(root, '__test__'), { recursive: true })
  .filter(name => name.endsWith('.test.mjs') && (words.length === 0 || words.some(word => name.includes(word))))
  .map(name => join('__test__', name))
  .toSorted();
if (files.length === 0) fail(`No test file matches: ${words.join(', ')}`);

if (!values.built) await setUp({ forTests: true });
const missing = missingPrograms();
if (process.env.CI && missing.length > 0) fail(`CI skips no test, and lacks: ${missing.join(', ')}`);
// Playwright changes its defaults when CI is set, and the tests must mean the same everywhere.
delete process.env.CI;
const lacking = file => programsNeededBy(file).filter(program => missing.includes(program));
const runnable = files.filter(file => lacking(file).length === 0);
const rustSkips = missing.includes('ffmpeg') ? ['--', '--skip', 'footage::'] : [];

// Much of a test is waiting for a page, so even two cores are kept busy only by three at once.
const concurrency = Math.max(3, availableParallelism() >> 1);
const suites = {
  ...(words.length === 0 && { Rust: ['cargo', ['test', '--workspace', '--no-fail-fast', ...rustSkips]] }),
  ...(runnable.length > 0 && {
    Node: [process.execPath, ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`, ...runnable]],
  }),
};
const failed = Object.keys(suites).filter(name => attempt(...suites[name]).status !== 0);
for (const file of files.filter(file => !runnable.includes(file))) {
  console.log(`Skipped ${file}, which needs ${lacking(file).join(', ')}`);
}
if (words.length === 0 && rustSkips.length > 0) console.log('Skipped the Rust tests of footage, which need ffmpeg');
if (failed.length > 0) fail(`${failed.join(' and ')} tests failed.`);
