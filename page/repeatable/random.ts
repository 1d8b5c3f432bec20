// Seeds `Math.random`. Each document and each input has a sequence of its own, so that ids made from it do not repeat.

import { listen, wrap } from '../hooks/wrap.js';
import { INPUT_BEGAN } from '../wire.js';

const { imul } = Math;
/** The odd number nearest to 2³² over the golden ratio, whose multiples visit every state. */
const STEP = 0x9e3779b9;

/** MurmurHash3's finaliser: each bit of the input affects each bit of the result. */
function scramble(value: number): number {
  const first = imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

const mix = (state: number, value: number): number => scramble(scramble(state + STEP) + value);

/** What tells this document from the run's others. Its URL would not do, since it may hold a port or a new id. */
function place(): number[] {
  if (window === top) return [history.length];
  const path = [0];
  for (let frame: Window = window; frame.parent && frame !== frame.parent; frame = frame.parent) {
    let position = 0;
    while (position < frame.parent.length && frame.parent[position] !== frame) position++;
    path.push(position);
  }
  return path;
}

export function seedRandom(seed: number): void {
  const documentSeed = place().reduce(mix, seed);
  let [state, lastInput] = [documentSeed, 0];
  const next = (): number => scramble((state = (state + STEP) | 0));
  wrap(Math, 'random', () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53);
  // What an input draws then does not depend on how many numbers an animation has drawn before it.
  listen(window, INPUT_BEGAN, event => {
    const input = (event as CustomEvent<number>).detail;
    if (input !== lastInput) [state, lastInput] = [mix(documentSeed, input), input];
  });
}
