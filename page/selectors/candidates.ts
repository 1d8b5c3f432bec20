// The selectors that might name an element or what is around it, the best first. Each comes with a direct test for its
// matches: they are tried before each action of an agent, and a query would read the whole page.

import { isHiddenFromAria, nameOf, roleOf } from '../aria.js';
import { builtIn } from '../forms.js';
import { isVisible } from '../geometry.js';
import { isPresentational, mayHaveRole } from '../roles.js';
import { reportableText } from '../secrets/finder.js';
import { comparable, squeeze } from '../text.js';
import { descendants, everywhere, liveRoots, parentOrHost } from '../tree.js';
import { isVolatile, lastingPattern, looksGenerated } from './generated-names.js';
import { labelTexts } from './locator.js';
import { quote } from './scanner.js';
import { containsText, equalsText, innermost, type Test } from './text.js';

export interface Candidate {
  selector: string;
  /** Plain CSS that all of its matches match. */
  among: string;
  /** What they have to pass besides. */
  test?: Test;
  /** Makes a cheap test that all of its matches pass, for when there are many elements to try. */
  prefilter?: () => Test;
}

export const ROWS = 'tr, li, article, fieldset, [role=row], [role=listitem], [role=treeitem]';
const CONTAINERS =
  /^(alertdialog|banner|complementary|contentinfo|dialog|listbox|main|menu|navigation|tablist|toolbar)$/;
const LABELLED = 'input, select, textarea, button, meter, output, progress, [aria-label], [aria-labelledby]';
const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];
const NAMING_ATTRIBUTES = ['aria-label', 'title', 'alt', 'value'];
/** Classes that come and go as a control is used. */
const STATE_CLASS = /activ|select|focus|hover|open|current|check|disabl|expand|collaps|show|visible|load|dirty|valid/i;
const UNSTEADY = 'script, style, textarea, time, [datetime]';
const TIME = /\d:\d| ago\b/;
const NAME_LIMIT = 100;
const MAX_SCOPE_LEVELS = 12;
const MAX_TEXTS = 12;

export const css = (selector: string): Candidate => ({ selector, among: selector });
const fits = (text: string | null): text is string => !!text && text.length <= NAME_LIMIT && !/[\n\r\f]/.test(text);
export const passes = ({ among, test }: Candidate, element: Element): boolean =>
  element.matches(among) && (!test || test(element));

const longestWord = (text: string): string =>
  (text.match(/\p{L}+/gu) ?? []).reduce((a, b) => (b.length > a.length ? b : a), '');

/** `containsText`, after a much quicker look at `textContent` where that is all of the text. */
function holdsText(text: string): Test {
  const [contains, word] = [containsText(text), longestWord(text).toLowerCase()];
  if (liveRoots().length > 1) return contains;
  return other => other.textContent.toLowerCase().includes(word) && contains(other);
}

/**
 * A cheap test that rules out most elements that cannot have the name of `element`: those in whose text and attributes
 * its longest word is missing. Elements that labels or shadow roots may name are not ruled out.
 */
function mayBeNamed(element: Element, name: string): Test {
  const word = longestWord(name);
  const named = NAMING_ATTRIBUTES.map(attribute => `[${attribute}*="${word}"]`);
  const sources = everywhere(`${named}, [aria-labelledby], input, select, textarea, slot, button[id]`);
  const holders = new Set<Element>();
  for (const source of [...sources, ...liveRoots().flatMap(root => (root instanceof ShadowRoot ? root.host : []))]) {
    for (let at: Element | null = source; at && !holders.has(at); at = parentOrHost(at)) holders.add(at);
  }
  const mayBe: Test = other => holders.has(other) || other.textContent.includes(word);
  // A style sheet can name an element too.
  return mayBe(element) ? mayBe : () => true;
}

export function byRole(element: Element, role: string, name?: string, pattern?: string): Candidate {
  const among = `${mayHaveRole(role)}, summary`;
  const hasRole: Test = other => roleOf(other) === role;
  if (name === undefined) {
    return { selector: `role=${role}`, among, test: other => hasRole(other) && !isHiddenFromAria(other) };
  }
  const [expression, exact] = [new RegExp(pattern ?? ''), comparable(name)];
  const isNamed = (text: string): boolean => (pattern ? expression.test(text) : comparable(text) === exact);
  return {
    selector: `role=${role}[name=${pattern ? `/${pattern}/` : quote(name)}]`,
    among,
    prefilter: () => mayBeNamed(element, pattern ?? name),
    test: other => hasRole(other) && isNamed(nameOf(other)) && !isHiddenFromAria(other),
  };
}

export function* byIds(element: Element): Generator<Candidate> {
  for (const attribute of TEST_IDS) {
    const value = element.getAttribute(attribute);
    if (fits(value) && !/\d/.test(value)) yield css(`[${attribute}=${quote(value)}]`);
  }
  const id = builtIn(element, 'id');
  if (id && !looksGenerated(id)) yield css(`#${CSS.escape(id)}`);
}

function lastingClasses(element: Element): string[] {
  return [...element.classList].filter(name => !looksGenerated(name) && !STATE_CLASS.test(name)).slice(0, 4);
}

export function* byClasses(element: Element): Generator<Candidate> {
  const tag = CSS.escape(element.localName);
  for (const name of lastingClasses(element)) yield css(`${tag}.${CSS.escape(name)}`);
  // An icon is often all that tells one button from the next.
  const icon = element.childElementCount === 1 ? element.firstElementChild : null;
  for (const name of icon ? lastingClasses(icon) : []) yield css(`${tag}:has(> .${CSS.escape(name)})`);
}

/** Whether a name holds a count in an element of its own, as in a tab "Issues 3", or a time or a long number. */
function willChange(element: Element, name: string): boolean {
  const isBadge = (part: Element): boolean => /^\W*\d[\d.,]*[k+]?\W*$/i.test(part.textContent);
  return /\d{3}/.test(name) || TIME.test(name) || (/\d/.test(name) && descendants(element).some(isBadge));
}

/** What a person knows the element by, and then what its author did. The best come first. */
export function* ownCandidates(element: Element): Generator<Candidate> {
  const role = roleOf(element);
  const name = role && role !== 'generic' && !isPresentational(role) ? nameOf(element) : '';
  const changes = willChange(element, name);
  if (role && fits(name) && !changes) yield byRole(element, role, name);
  const pattern = fits(name) && changes && lastingPattern(name);
  // A count of none is often not shown.
  if (role && pattern) yield byRole(element, role, name, `^${pattern.replace(/ \.\+$/, '\\W*(\\d.*)?')}$`);

  const label = labelTexts(element).map(comparable).find(fits);
  if (label && !willChange(element, label)) {
    const test: Test = other => labelTexts(other).some(text => comparable(text) === label);
    yield { selector: `getByLabel(${quote(label)}, { exact: true })`, among: LABELLED, test };
  }
  yield* byIds(element);
  for (const attribute of ['name', 'placeholder', 'title', 'alt', 'href']) {
    const value = element.getAttribute(attribute);
    if (fits(value) && !(attribute === 'name' ? looksGenerated(value.replace(/[[\]]/g, '')) : isVolatile(value))) {
      yield css(`${CSS.escape(element.localName)}[${attribute}=${quote(value)}]`);
    }
  }
  if (TIME.test(name)) return;
  const href = element.getAttribute('href');
  if (fits(href) && isVolatile(href) && !/\d{3}|\/\d/.test(href)) yield css(`[href=${quote(href)}]`);
  if (role && fits(name) && changes) yield byRole(element, role, name);
  if (!element.matches('select, textarea, [contenteditable]')) yield* byText(element);
}

/** By its first visible text. The rest may be a menu that is folded away, with items that will change. */
function* byText(element: Element): Generator<Candidate> {
  const node = steadyTexts(element).find(({ parentElement }) => parentElement && isVisible(parentElement));
  const text = squeeze(node?.data ?? '');
  if (!text || TIME.test(text)) return;
  const [word, test] = [longestWord(text), innermost(equalsText(text))];
  // Reading the text of each element would read the page once for each level of it.
  const prefilter = (): Test => {
    const holders = new Set<Element | null>(everywhere('input'));
    for (const root of liveRoots()) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (walker.nextNode())
        if (walker.currentNode.nodeValue?.includes(word)) holders.add(parentOrHost(walker.currentNode));
    }
    return other => holders.has(other);
  };
  yield { selector: `text=${quote(text)}`, among: '*', test, prefilter };
  yield* holdingText(kindOf(element), text);
}

/** The first text nodes in `container` that are short, are no time or secret, and are not in `excluded`. */
function steadyTexts(container: Element, excluded?: Element): Text[] {
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  while (nodes.length < MAX_TEXTS && walker.nextNode()) {
    const node = walker.currentNode as Text;
    if (!/[\p{L}\p{N}]/u.test(node.data) || !fits(squeeze(node.data)) || excluded?.contains(node)) continue;
    if (!node.parentElement?.closest(UNSTEADY) && reportableText(node) === node.data) nodes.push(node);
  }
  return nodes;
}

/** CSS for the elements that are like this one. */
function kindOf(element: Element): string {
  const [tag, role] = [CSS.escape(element.localName), element.getAttribute('role')];
  if (element.matches('tr, li, article, fieldset')) return tag;
  const [name] = lastingClasses(element);
  return fits(role) ? `[role=${quote(role)}]` : name ? `${tag}.${CSS.escape(name)}` : tag;
}

function holdingText(among: string, text: string): Candidate[] {
  const [contains, isExact] = [holdsText(text), equalsText(text)];
  // "Ann" is also in the row of "Anna".
  const holdsExactly: Test = other => contains(other) && descendants(other).some(isExact);
  return [
    { selector: `${among}:has-text(${quote(text)})`, among, test: contains },
    { selector: `${among}:has(:text-is(${quote(text)}))`, among, test: holdsExactly },
  ];
}

/** A row by the pieces of its text, outside `element`, that its neighbours lack. Those with numbers come last. */
function* rowCandidates(row: Element, neighbours: Element[], element: Element): Generator<Candidate> {
  const among = kindOf(row);
  const pieces = steadyTexts(row, element).map(node => squeeze(node.data));
  const isCommon = (text: string): boolean => neighbours.length > 0 && neighbours.every(holdsText(text));
  const own = pieces.filter(text => !isCommon(text) && !TIME.test(text));
  for (const text of own.filter(piece => !isVolatile(piece))) yield* holdingText(among, text);
  if (among !== row.localName) yield css(among);
  for (const text of [...own.filter(isVolatile), ...pieces.filter(isCommon)]) yield* holdingText(among, text);
}

/** Selectors for what is around an element, innermost first, and those by class last. */
export function* scopeCandidates(element: Element): Generator<Candidate> {
  const ancestors: Element[] = [];
  for (let at = parentOrHost(element); at && at !== document.body; at = parentOrHost(at)) ancestors.push(at);
  for (const [level, ancestor] of ancestors.entries()) {
    const role = roleOf(ancestor) ?? '';
    const name = role && ancestor.matches('[aria-label], [aria-labelledby], fieldset') ? nameOf(ancestor) : '';
    if (CONTAINERS.test(role) && !role.endsWith('dialog')) yield byRole(ancestor, role);
    if (fits(name) && !isVolatile(name)) yield byRole(ancestor, role, name);
    if (role.endsWith('dialog')) yield byRole(ancestor, role);
    yield* byIds(ancestor);
    const beside = [ancestor.previousElementSibling ?? [], ancestor.nextElementSibling ?? []].flat();
    const neighbours = beside.filter(
      other => other.localName === ancestor.localName && kindOf(other) === kindOf(ancestor),
    );
    const isRow = ancestor.matches(ROWS) || (ancestor.localName !== 'td' && neighbours.length > 0);
    if (isRow && level < MAX_SCOPE_LEVELS) yield* rowCandidates(ancestor, neighbours, element);
    const fields = ancestor.localName === 'form' ? [...ancestor.querySelectorAll('[name]:not([type=hidden])')] : [];
    for (const field of fields.slice(0, 3).map(one => one.getAttribute('name'))) {
      if (fits(field) && !looksGenerated(field)) yield css(`form:has([name=${quote(field)}])`);
    }
  }
  for (const ancestor of ancestors.slice(0, MAX_SCOPE_LEVELS)) yield* byClasses(ancestor);
}
