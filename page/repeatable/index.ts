// Runs in the page's own world, or in a worker, before its scripts: the settings `now` and `seed`.

import { shiftClock, type StartTime } from './clock.js';
import { seedRandom } from './random.js';

/** From crates/browser/src/repeatable.rs. */
declare const __clickcastWanted: { start: StartTime | null; realStartMs: number; seed: number | null };

const { start, realStartMs, seed } = __clickcastWanted;
if (start) shiftClock(start, realStartMs);
// Workers cannot be told apart, so seeded ones would all draw the same numbers.
if (seed !== null && 'document' in globalThis) seedRandom(seed);
