// The fuzzers among the tests, with `count` times as many rounds. Their seeds count up from 0.
import { attempt } from '../lib/project.mjs';

const FILES = ['__test__/faults/fuzz-selectors.test.mjs', '__test__/browser/locators.test.mjs'];
const SUITES = {
  Rust: ['cargo', ['test', '--workspace', '--no-fail-fast', 'fuzz_']],
  Node: [process.execPath, ['--test', '--test-reporter=spec', ...FILES]],
};

export default function fuzz(_scope, { count = 50 }) {
  const env = { ...process.env, FUZZ_SCALE: `${Math.ceil(count)}` };
  const failed = Object.keys(SUITES).filter(name => attempt(...SUITES[name], { env }).status !== 0);
  return failed.map(name => `a fuzzer in ${name} failed, as shown above`);
}
