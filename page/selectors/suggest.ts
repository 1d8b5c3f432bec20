// Suggests the selectors that are nearest to one that matched nothing.

import { describe, nameOf, roleOf } from '../aria.js';
import { builtIn } from '../forms.js';
import type { Suggestion } from '../generated/api.js';
import { isVisible } from '../geometry.js';
import { descendants } from '../tree.js';
import { shortSelector } from './lasting.js';

export { ROWS } from './candidates.js';

const CONTROLS =
  'a[href], button, input, select, textarea, summary, [role], [tabindex], [contenteditable], [data-testid]';
const CANDIDATE_LIMIT = 1500;
/** The words of a locator that are its syntax: its last method with all before it, and the names of options. */
const LOCATOR_SYNTAX =
  /^.*(?:get_?by_?role\(\s*["']\w+|get_?by\w+\(|locator\()|\w+:\s|\b(?:true|false)\b|\.\w+\(\d*\)/gis;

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
  const role = [...selector.matchAll(/role(?:=|\(\s*["'])([\w-]+)/gi)].at(-1)?.[1];
  const last = selector.split('>>').findLast(part => !/^\s*(nth|visible)=/.test(part)) ?? selector;
  const wanted = letterPairs(
    last.replace(LOCATOR_SYNTAX, ' ').replace(/role=[\w-]+|[\w-]+\s*[*^$]?=|:[\w-]+|^\s*[a-z]+(?=[#.[:])/g, ' '),
  );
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
    .map(({ element, score }) => ({ selector: shortSelector(element), description: describe(element), score }));
}
