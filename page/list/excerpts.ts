// Parts of a long text: what of it is in view, and what stands around a match.

import type { Box } from '../geometry.js';

const SNAP = 200;
const BEFORE_MATCH = 60;
const AFTER_MATCH = 100;
const BOUNDARY = /[\s",;{}[\]<>]/;

/** Moves an offset to the edge of its word, so that no half of a secret is left for redaction to miss. */
function snapped(text: string, offset: number, step: 1 | -1): number {
  for (let at = offset; Math.abs(at - offset) < SNAP; at += step) {
    if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
    if (BOUNDARY.test(text[step < 0 ? at - 1 : at] ?? '')) return at;
  }
  return offset;
}

export const sliceOfWords = (text: string, start: number, end: number): string =>
  text.slice(snapped(text, start, -1), snapped(text, end, 1));

/** The offsets between which a text node's lines are level with `clip`. */
export function spanIn(node: Text, clip: Box): [start: number, end: number] {
  const range = document.createRange();
  const firstWhere = (isPast: (box: DOMRect) => boolean): number => {
    let [low, high] = [0, node.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setStart(node, middle);
      range.setEnd(node, middle + 1);
      // White space that collapsed has no box, so the next word stands for it.
      if (range.getClientRects().length === 0) range.setEnd(node, Math.min(node.length, middle + SNAP));
      const box = range.getClientRects()[0];
      if (!box || isPast(box)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return [firstWhere(box => box.bottom > clip.y + 2), firstWhere(box => box.top >= clip.y + clip.height - 2)];
}

/** The stretches of a line around each mention of `wanted`, which is in lower case. */
export function excerptsOf(line: string, wanted: string, max: number): string[] {
  const [lower, excerpts] = [line.toLowerCase(), [] as string[]];
  for (let at = lower.indexOf(wanted); at >= 0 && excerpts.length < max;) {
    const [start, end] = [at - BEFORE_MATCH, at + wanted.length + AFTER_MATCH];
    excerpts.push(`${start > 0 ? '…' : ''}${sliceOfWords(line, start, end)}${end < line.length ? '…' : ''}`);
    at = lower.indexOf(wanted, end - wanted.length);
  }
  return excerpts;
}
