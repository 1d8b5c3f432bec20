// Seeded mutation. FUZZ_SCALE multiplies the rounds.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** A function that gives whole numbers below its argument, the same ones for the same seed. */
function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return limit => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** One such function for each round. */
export function rounds(count) {
  return Array.from({ length: count * Number(process.env.FUZZ_SCALE ?? 1) }, (_, seed) => seeded(seed));
}

export const pick = (below, things) => things[below(things.length)];

/** `sample` with a few stretches removed, doubled, overwritten, or replaced by one of `words`. */
export function mutate(below, sample, words) {
  let bytes = Buffer.from(sample);
  for (let edits = 1 + below(3); edits > 0; edits--) {
    const start = below(bytes.length + 1);
    const part = bytes.subarray(start, start + below(pick(below, [1, 3, 24])));
    const word = Buffer.from(pick(below, words));
    const replacement = pick(below, [[], [part, part], [part.map(() => below(256))], [word], [word], [word]]);
    bytes = Buffer.concat([bytes.subarray(0, start), ...replacement, bytes.subarray(start + part.length)]);
  }
  return bytes;
}

/** As one script, the parts of our TypeScript that `contents` imports by their paths in the repository. */
export async function bundled(contents, options) {
  const resolveDir = fileURLToPath(new URL('../..', import.meta.url));
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, bundle: true, write: false, ...options });
  return outputFiles[0].text;
}
