import { stripVTControlCharacters } from 'node:util';
import { ClickcastError, messageOf } from '../api/error';

/**
 * Without colours, control characters or halves of characters. A colour in the middle of a secret would hide it from
 * redaction.
 */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(
    /(?![\n\t])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu,
    '',
  );
}

export function oneLine(text: string, limit = 200): string {
  const line = plain(text).replace(/\s+/g, ' ').trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

/** The cause, and the fix if there is one. */
export function explain(error: unknown): string {
  const hint = error instanceof ClickcastError ? error.hint : undefined;
  return hint ? `${messageOf(error)}. ${hint}` : messageOf(error);
}

export const seconds = (time: number) => `${time.toFixed(2)} s`;

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
