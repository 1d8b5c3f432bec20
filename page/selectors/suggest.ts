// Writes selectors: one that names an element alone, and those nearest to one that matched nothing.

import { describe, nameOf, roleOf } from '../aria.js';
import { builtIn } from '../forms.js';
import type { Suggestion } from '../generated/api.js';
import { isVisible } from '../geometry.js';
import { squeeze } from '../text.js';
import { closest, descendants, parentOrHost } from '../tree.js';
import { query } from './query.js';
import { quote } from './scanner.js';

const CONTROLS =
  'a[href], button, input, select, textarea, summary, [role], [tabindex], [contenteditable], [data-testid]';
export const ROWS = 'tr, li, article, fieldset, [role=row], [role=listitem], [role=treeitem]';
/** Ids that frameworks number or hash, and so change between loads. */
const GENERATED_ID =
  /^:|^[_«]r|\d{3}|[\da-f]{8}|^(ember|mui|radix|headlessui|react-|rc[-_]|mat-|cdk-|el-id|v-|input-\d)/i;
const NAME_LIMIT = 80;
const CANDIDATE_LIMIT = 1500;

function* ownSelectors(element: Element): Generator<string> {
  const testId = element.getAttribute('data-testid');
  if (testId) yield `[data-testid=${quote(testId)}]`;
  const id = builtIn(element, 'id');
  if (id && !GENERATED_ID.test(id)) yield `#${CSS.escape(id)}`;
  const role = roleOf(element);
  const name = role && role !== 'generic' ? nameOf(element) : '';
  if (name && name.length <= NAME_LIMIT) yield `role=${role}[name=${quote(name)}]`;
  for (const attribute of ['name', 'href', 'title']) {
    const value = element.getAttribute(attribute);
    if (value && value.length <= NAME_LIMIT && !/[\n\r\f]/.test(value)) {
      yield `${CSS.escape(element.localName)}[${attribute}=${quote(value)}]`;
    }
  }
  const text = squeeze(element.textContent ?? '');
  if (text && text.length <= NAME_LIMIT && !element.matches('select, textarea, [contenteditable]'))
    yield `text=${quote(text)}`;
}

/** Selectors for the row that the element is in, by each piece of the row's text. */
function* rowSelectors(element: Element): Generator<string> {
  const row = closest(parentOrHost(element), ROWS);
  if (!row) return;
  const kind = row.hasAttribute('role') ? `[role=${quote(row.getAttribute('role') ?? '')}]` : row.localName;
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let tried = 0; tried < 3 && walker.nextNode();) {
    const text = squeeze(walker.currentNode.textContent ?? '');
    if (!text || text.length > NAME_LIMIT || element.contains(walker.currentNode)) continue;
    tried++;
    yield `${kind}:has-text(${quote(text)})`;
  }
}

function path(element: Element): string {
  const id = builtIn(element, 'id');
  if (id && !GENERATED_ID.test(id)) return `#${CSS.escape(id)}`;
  const parent = parentOrHost(element);
  const holder = builtIn(element, 'parentNode');
  const alike = [...(holder ? builtIn(holder, 'children') : [])].filter(
    sibling => sibling.localName === element.localName,
  );
  const own = CSS.escape(element.localName) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : '');
  return parent && element !== document.body ? `${path(parent)} > ${own}` : own;
}

/** A selector that matches this element and no other in its document, as unlikely as can be to break. */
export function selectorFor(element: Element): string {
  const namesIt = (selector: string): boolean => {
    const { elements } = query(selector);
    return elements.length === 1 && elements[0] === element;
  };
  const own = [...ownSelectors(element)];
  const direct = own.find(namesIt);
  if (direct) return direct;
  for (const row of rowSelectors(element)) {
    const scoped = [...own, CSS.escape(element.localName)].map(selector => `${row} >> ${selector}`).find(namesIt);
    if (scoped) return scoped;
  }
  const byPath = path(element);
  return namesIt(byPath) ? byPath : `${byPath} >> nth=${query(byPath).elements.indexOf(element)}`;
}

function letterPairs(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.flatMap(word => Array.from(` ${word}`, (letter, at) => letter + (word[at] ?? ' '))));
}

function likeness(wanted: Set<string>, text: string): number {
  const pairs = letterPairs(text);
  return (2 * [...pairs].filter(pair => wanted.has(pair)).length) / (pairs.size + wanted.size || 1);
}

/** The visible elements whose name, id or class is most like the words of `selector`. */
export function nearest(selector: string, limit: number): Suggestion[] {
  const role = /role=([\w-]+)/.exec(selector)?.[1];
  const last = selector.split('>>').findLast(part => !/^\s*(nth|visible)=/.test(part)) ?? selector;
  const wanted = letterPairs(last.replace(/role=[\w-]+|[\w-]+\s*[*^$]?=|:[\w-]+|^\s*[a-z]+(?=[#.[:])/g, ' '));
  const isCandidate = (element: Element): boolean =>
    element.matches(CONTROLS) ||
    builtIn(element, 'id') !== '' ||
    (element.childElementCount === 0 && element.textContent !== '');
  const candidates = descendants(document).filter(isCandidate).slice(0, CANDIDATE_LIMIT).filter(isVisible);
  const scored = candidates.map(element => {
    const control = element.matches(CONTROLS);
    const label = control ? nameOf(element) : element.childElementCount === 0 ? (element.textContent ?? '') : '';
    const marks = [
      builtIn(element, 'id'),
      element.getAttribute('name'),
      element.getAttribute('data-testid'),
      ...element.classList,
    ];
    const alike = Math.max(...[label.slice(0, 200), ...marks].map(text => likeness(wanted, text ?? '')));
    return { element, score: 0.85 * alike + (control ? 0.05 : 0) + (role && roleOf(element) === role ? 0.1 : 0) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ element, score }) => ({ selector: selectorFor(element), description: describe(element), score }));
}
