// The pieces that every selector engine's syntax shares: quotes, brackets and regular expressions.

import { Refusal } from '../refusal.js';

const CLOSERS: Record<string, string> = { '(': ')', '[': ']' };

export function invalid(why: string): Refusal {
  return new Refusal('invalid_selector', why);
}

export const isQuote = (character: string | undefined): boolean => character === '"' || character === "'";

/** The position just after the escape, quoted string, bracketed group or single character at `start`. */
export function skip(source: string, start: number): number {
  const opener = source.charAt(start);
  if (opener === '\\') return start + (/^\\[\da-f]{1,6}\s?/i.exec(source.slice(start, start + 8))?.[0].length ?? 2);
  const closer = isQuote(opener) ? opener : CLOSERS[opener];
  if (!closer) return start + 1;
  const regex =
    opener === '[' &&
    /^\[\s*[\w-]+\s*=\s*\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+\/[a-z]*\s*\]/.exec(source.slice(start));
  if (regex) return start + regex[0].length;
  for (let at = start + 1; at < source.length;) {
    if (source[at] === closer) return at + 1;
    at = !isQuote(opener) ? skip(source, at) : at + (source[at] === '\\' ? 2 : 1);
  }
  throw invalid(`${opener} is never closed`);
}

/** Splits at each `separator` outside quotes and brackets. */
export function split(source: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at < source.length;) {
    if (source.startsWith(separator, at)) {
      parts.push(source.slice(start, at));
      start = at += separator.length;
    } else at = skip(source, at);
  }
  return [...parts, source.slice(start)].map(part => part.trim());
}

/** The text inside quotes, or undefined if `source` is not quoted. */
export function unquote(source: string): string | undefined {
  if (source.length < 2 || !isQuote(source[0]) || source.at(-1) !== source[0]) return undefined;
  return source.slice(1, -1).replace(/\\(.)/gs, '$1');
}

export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

export function regex(pattern: string, flags = ''): RegExp {
  try {
    // With these flags a regular expression would remember where it last matched.
    return new RegExp(pattern, flags.replace(/[gy]/g, ''));
  } catch (error) {
    throw invalid((error as Error).message);
  }
}

/** The regular expression that `source` spells as `/pattern/flags`, if it does. */
export function regexLiteral(source: string): RegExp | undefined {
  const [, pattern, flags] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(source) ?? [];
  return pattern === undefined ? undefined : regex(pattern, flags);
}
