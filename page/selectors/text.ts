// Matching by text, for `text=` and the text pseudo-classes.

import { builtIn } from '../forms.js';
import { comparable } from '../text.js';
import { shadowOf } from '../tree.js';
import { regexLiteral, unquote } from './scanner.js';

export type Test = (element: Element) => boolean;

const UNREAD = 'head, script, style, noscript, template';
let cache = new Map<Node, string>();

/** Clears the cache of texts. It lasts for one query, during which the page cannot change. */
export function forgetTexts(): void {
  cache = new Map();
}

export function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(UNREAD) || node.parentNode === document.head) return '';
  let text = cache.get(node);
  if (text === undefined) {
    const isButton = node instanceof HTMLInputElement && ['submit', 'button', 'reset'].includes(node.type);
    text = isButton
      ? node.value
      : [...builtIn(node, 'childNodes'), ...(shadowOf(node)?.childNodes ?? [])].map(textOf).join('');
    cache.set(node, text);
  }
  return text;
}

export function containsText(wanted: string): Test {
  const needle = comparable(wanted).toLowerCase();
  return element => comparable(textOf(element)).toLowerCase().includes(needle);
}

export function matchesText(pattern: RegExp): Test {
  return element => pattern.test(comparable(textOf(element)));
}

/** A test for an exact match of the whole text, or of one of the element's own text nodes, as beside a badge. */
export function equalsText(wanted: string): Test {
  const exact = comparable(wanted);
  const equal = (node: Node): boolean => comparable(textOf(node)) === exact;
  return element =>
    equal(element) ||
    (textOf(element) !== '' && [...builtIn(element, 'childNodes')].some(node => node instanceof Text && equal(node)));
}

/** Narrows a test to the innermost of the nested elements that pass it. */
export function innermost(test: Test): Test {
  return element =>
    test(element) && ![...builtIn(element, 'children'), ...(shadowOf(element)?.children ?? [])].some(test);
}

export function parseText(body: string): Test {
  const exact = unquote(body);
  if (exact !== undefined) return innermost(equalsText(exact));
  const pattern = regexLiteral(body);
  return innermost(pattern ? matchesText(pattern) : containsText(body));
}
