// The tests' difficult pages on every engine, with those too that the tests give only to Chromium.
import { attempt } from '../lib/project.mjs';

export default function pages(_scope, { count = 3 }) {
  const [args, env] = [
    ['--test', '--test-reporter=spec', '__test__/faults/pages.test.mjs'],
    { ...process.env, HEAVY_PAGES: '1' },
  ];
  const rounds = Array.from({ length: count }, (_, index) => index + 1);
  return rounds
    .filter(() => attempt(process.execPath, args, { env }).status !== 0)
    .map(round => `round ${round} failed, as shown above`);
}
