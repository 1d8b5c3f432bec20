// Finds secrets in text. A document gets only their fingerprints, since it may be another site's.

import { ISSUED_NAMES, TOKENS, words } from './rules.js';

/** A secret's length and two polynomial hashes, all without its separators. `crates/browser/src/covers.rs` makes it. */
export type Fingerprint = [length: number, first: number, second: number];
export type Span = [start: number, end: number];

/** The separator between the texts of two nodes. */
export const NODE_BREAK = '\n';
/** A shorter secret counts only as a whole word, as in the core's redaction of text. */
const MIN_INSIDE_WORDS = 8;
/** The minimum length of a secret split across nodes. `123` is too easily made up of a row of page numbers. */
const MIN_ACROSS_NODES = 6;
const MIN_PREFIX = 3;
/** How many characters before a random string are searched for a name. */
const NAME_DISTANCE = 120;
const MIN_RUN = 20;
const LONG_RUN = new RegExp(`[A-Za-z\\d]{${MIN_RUN},}`, 'g');
const SEPARATORS = /[\s-]+/g;
const LETTER_OR_DIGIT = /[A-Za-z\d]/;

let multipliers: [number, number] = [1, 1];
const byLength = new Map<number, Map<number, number>>();

export const hasFingerprints = (): boolean => byLength.size > 0;

/** Adds fingerprints, and returns whether any was new. */
export function addFingerprints(given: [number, number], fingerprints: Fingerprint[]): boolean {
  multipliers = given;
  const fresh = fingerprints.filter(([length, first]) => !byLength.get(length)?.has(first));
  for (const [length, first, second] of fresh) {
    byLength.set(length, (byLength.get(length) ?? new Map<number, number>()).set(first, second));
  }
  return fresh.length > 0;
}

function hash(text: string, multiplier: number): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, multiplier) + text.charCodeAt(at)) | 0;
  return sum;
}

/** Text without its separators, which a page may add, move or drop. */
class Joined {
  readonly letters: string;
  #places: number[] | undefined;

  constructor(readonly text: string) {
    this.letters = text.replace(SEPARATORS, '');
  }

  /** Where a stretch of `letters` is in `text`. */
  span(start: number, length: number): Span {
    this.#places ??= Array.from(this.text.matchAll(/[^\s-]/g), found => found.index);
    return [this.#places[start] ?? 0, (this.#places[start + length - 1] ?? 0) + 1];
  }

  isWholeWord([start, end]: Span): boolean {
    const isEdge = (at: number): boolean =>
      !LETTER_OR_DIGIT.test(this.text[at - 1] ?? '') || !LETTER_OR_DIGIT.test(this.text[at] ?? '');
    return isEdge(start) && isEdge(end);
  }

  /** Whether a match is likely to be the secret, and not its letters standing together by chance. */
  isLikely(start: number, length: number): boolean {
    const span = this.span(start, length);
    const shown = this.text.slice(...span);
    if (length < MIN_INSIDE_WORDS && !this.isWholeWord(span)) return false;
    if (length < MIN_ACROSS_NODES) return !shown.includes(NODE_BREAK) && shown.length <= length + 1;
    // `123456` is also part of a calendar, and of an editor's line numbers.
    const isCounting = /^\d(?:[\s-]+\d)+$/.test(shown) && length < 12;
    return !(isCounting && /\d/.test(`${this.letters[start - 1]}${this.letters[start + length]}`));
  }
}

/** Where `text` holds a known secret, or a token of a known format. */
export function findSecrets(text: string): Span[] {
  const spans = Array.from(text.matchAll(TOKENS), (found): Span => [found.index, found.index + found[0].length]);
  if (byLength.size === 0) return spans;
  const joined = new Joined(text);
  for (const [start, length] of fingerprintsIn(joined.letters)) {
    if (joined.isLikely(start, length)) spans.push(joined.span(start, length));
  }
  return spans;
}

/** A quick test for a known secret, in text whose nodes have been run together. */
export const mayHoldKnown = (text: string): boolean =>
  byLength.size > 0 && fingerprintsIn(text.replace(SEPARATORS, '')).length > 0;

function fingerprintsIn(letters: string): [start: number, length: number][] {
  const matches: [number, number][] = [];
  const [first, second] = multipliers;
  for (const [length, hashes] of byLength) {
    if (length > letters.length) continue;
    let leaving = 1;
    for (let power = 0; power < length; power++) leaving = Math.imul(leaving, first);
    let rolling = hash(letters.slice(0, length), first);
    for (let start = 0; start + length <= letters.length; start++) {
      const check = hashes.get(rolling);
      const isSecret = check !== undefined && check === hash(letters.slice(start, start + length), second);
      if (isSecret) matches.push([start, length]);
      const next = Math.imul(rolling, first) + letters.charCodeAt(start + length);
      rolling = (next - Math.imul(leaving, letters.charCodeAt(start))) | 0;
    }
  }
  return matches;
}

/** Where `text` repeats what has been typed so far, or lags a few keys behind it, as a preview of a card does. */
export function findEchoes(text: string, typed: string): Span[] {
  const joined = new Joined(text);
  const { letters } = joined;
  const wanted = typed.replace(SEPARATORS, '');
  const spans: Span[] = [];
  for (let start = wanted ? letters.indexOf(wanted[0] as string) : -1; start >= 0;) {
    let length = 1;
    while (length < wanted.length && letters[start + length] === wanted[length]) length++;
    const min = Math.min(MIN_PREFIX, wanted.length);
    while (length >= min && length < MIN_INSIDE_WORDS && !joined.isWholeWord(joined.span(start, length))) length--;
    if (length >= min) spans.push(joined.span(start, length));
    start = letters.indexOf(wanted[0] as string, start + 1);
  }
  return spans;
}

function hasRandomRun(text: string): boolean {
  for (const [run] of text.length < MIN_RUN ? [] : text.matchAll(LONG_RUN)) if (isRandom(run)) return true;
  return false;
}

const isRandom = (run: string): boolean => /[A-Za-z]/.test(run) && /\d.*\d.*\d/.test(run);

/** A quick test for text in which `findSecrets` or `findIssued` can find something without a fingerprint. */
export const mayHoldToken = (text: string): boolean => text.search(TOKENS) >= 0 || hasRandomRun(text);

/** Long random strings that follow a word such as "token", as a new API key or a two-factor seed does. */
export function findIssued(text: string): Span[] {
  return [...text.matchAll(LONG_RUN)].flatMap(({ 0: run, index }): Span[] => {
    if (!isRandom(run)) return [];
    const before = text.slice(Math.max(0, index - 8 * NAME_DISTANCE), index).replace(/\s+/g, ' ');
    return ISSUED_NAMES.test(words(before.slice(-NAME_DISTANCE))) ? [[index, index + run.length]] : [];
  });
}
