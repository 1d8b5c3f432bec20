// Tells ids, classes and path segments that a program made up from those that a person chose, by their shape alone.

const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** No word has six consonants in a row, or eight letters that are all hexadecimal digits. */
const UNPRONOUNCEABLE = /[b-df-hj-np-tv-xz]{6}|^[a-f]{8}/i;
/** An id or a class in CSS, with any escapes, or an attribute test of either. */
const NAME_IN_SELECTOR = /[#.]((?:\\.|[\w\u0080-\uffff-])+)|\b(?:id|for|class)\s*[~*^$|]?=\s*["']?([^"'\]\s]+)/g;

/** Random letters change case far more often than words in camel case do. */
function isRandom(part: string): boolean {
  const words = part.match(WORDS) ?? [];
  const isChoppy = words.length > 2 ? part.length / words.length < 3 : /^[a-z]{1,3}[A-Z]{2,}[a-z]/.test(part);
  return isChoppy || words.some(word => UNPRONOUNCEABLE.test(word));
}

/** Any digit counts: `field-2` cannot be told from a counter, and a wrong guess only costs another selector. */
export function looksGenerated(name: string): boolean {
  return /[^\p{L}\p{M}_. -]|^_|_$/u.test(name) || name.split(/[_. -]/).some(isRandom);
}

export function hasGeneratedName(selector: string): boolean {
  // What is quoted is text, unless it is the selector of a `locator()` or the value of an id or a class.
  const bare = selector.replace(
    /(locator\(|\b(?:id|for|class)\s*[~*^$|]?=\s*)?(["'])(?:\\.|(?!\2).)*\2/g,
    (all, kept) => (kept ? all : ''),
  );
  const names = [...bare.replace(/\btext=[^>]*/g, '').matchAll(NAME_IN_SELECTOR)];
  return names.some(([, inCss, inAttribute]) => looksGenerated(inCss ?? inAttribute ?? ''));
}

/** Numbers and what holds one, such as a time or a hash. The English words for times are only a further hint. */
const VOLATILE = new RegExp(
  String.raw`(?:\b(?:\d+|an?|a few) \w+ ago|\b(?:just now|today|yesterday|tomorrow)|\b[ap]\.?m\b\.?|\bnow$` +
    String.raw`|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?(?= \d)` +
    String.raw`|[\w-]*\p{Nd}(?:[\w\p{Nd}:./,-]*[\w\p{Nd}])?)`,
  'giu',
);

export const isVolatile = (text: string): boolean => text.search(VOLATILE) >= 0;

/**
 * The source of a regular expression for `text` with any numbers and times in place of its own. Undefined if too little
 * is left to tell it from other text.
 */
export function lastingPattern(text: string): string | undefined {
  const pieces = text.replace(VOLATILE, '\0').split(/\0(?:[^\p{L}\0]*\0)*/u);
  if (!pieces.some(piece => /\p{L}{2}/u.test(piece))) return undefined;
  // `>` would end the selector's part.
  const literal = (piece: string): string => piece.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll('>', '\\x3e');
  const afterNumber = (piece: string): string => literal(piece).replace(/^ ([a-z]{2,}?)s\b/, ' $1s?');
  return pieces.map((piece, position) => (position === 0 ? literal(piece) : afterNumber(piece))).join('.+');
}
