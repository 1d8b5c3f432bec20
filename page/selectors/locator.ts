// What the calls of a Playwright locator mean: `getByRole('row', { name: 'Bob' }).getByLabel('Edit').first()`.

import { accessibleName, isHiddenFromAria, labelsOf, referencedBy } from '../accessible-name.js';
import { builtIn } from '../forms.js';
import { isVisible } from '../geometry.js';
import { ariaRoleOf } from '../roles.js';
import { comparable, squeeze } from '../text.js';
import { shadowOf } from '../tree.js';
import type { Scope } from './css.js';
import type { Call, Value } from './locator-syntax.js';
import { follow, nth, type Part } from './parts.js';
import { STATES, stateTest } from './role.js';
import { invalid } from './scanner.js';
import { innermost, type Test, textOf } from './text.js';

type ParseSelector = (selector: string) => Part[];
type Kind = 'text' | 'pattern' | 'flag' | 'number' | 'locator';
type Wanted = string | RegExp;

const KINDS: Record<Kind, [description: string, holds: (value: Value) => boolean]> = {
  text: ['text in quotes', value => typeof value === 'string'],
  pattern: ['text in quotes, or a /pattern/', value => typeof value === 'string' || value instanceof RegExp],
  flag: ['true or false', value => typeof value === 'boolean'],
  number: ['a whole number', value => typeof value === 'number'],
  locator: ['a locator', Array.isArray],
};
const FILTERS = {
  hasText: 'pattern',
  hasNotText: 'pattern',
  has: 'locator',
  hasNot: 'locator',
  visible: 'flag',
} as const;
const EXACT = { exact: 'flag' } as const;
const ROLE_OPTIONS = {
  name: 'pattern',
  description: 'pattern',
  ...EXACT,
  ...Object.fromEntries(STATES.map(state => [state, state === 'level' ? 'number' : 'flag'] as const)),
  includeHidden: 'flag',
} as const;

/** Each method's one argument, if it has one, and its options. */
const SIGNATURES: Record<string, [argument?: Kind, options?: Record<string, Kind>]> = {
  getByRole: ['text', ROLE_OPTIONS],
  getByLabel: ['pattern', EXACT],
  getByText: ['pattern', EXACT],
  getByPlaceholder: ['pattern', EXACT],
  getByAltText: ['pattern', EXACT],
  getByTitle: ['pattern', EXACT],
  getByTestId: ['pattern'],
  locator: ['text', FILTERS],
  frameLocator: ['text'],
  contentFrame: [],
  owner: [],
  filter: [undefined, FILTERS],
  visible: [],
  first: [],
  last: [],
  nth: ['number'],
  and: ['locator'],
  or: ['locator'],
  describe: ['text'],
};
const ATTRIBUTES: Record<string, string> = {
  getByPlaceholder: 'placeholder',
  getByAltText: 'alt',
  getByTitle: 'title',
  getByTestId: 'data-testid',
};

function check({ method, args, options }: Call): void {
  const signature = Object.hasOwn(SIGNATURES, method) && SIGNATURES[method];
  if (!signature) {
    const known = Object.keys(SIGNATURES).join(', ');
    throw invalid(`${method}() does not find elements. Leave out an action such as .click(), and use ${known}`);
  }
  const [declared, allowed = {}] = signature;
  const kind = method === 'locator' && Array.isArray(args[0]) ? 'locator' : declared;
  if (args.length !== (kind ? 1 : 0) || (kind && !args.every(KINDS[kind][1]))) {
    throw invalid(`${method}() takes ${kind ? `one argument: ${KINDS[kind][0]}` : 'no argument'}`);
  }
  for (const [key, value] of options) {
    const wanted = Object.hasOwn(allowed, key) && allowed[key];
    if (!wanted) throw invalid(`${method}() has no option ${key}; it has ${Object.keys(allowed).join(', ') || 'none'}`);
    if (!KINDS[wanted][1](value)) throw invalid(`${key} must be ${KINDS[wanted][0]}`);
  }
}

/** A text matches as a part in any letter case, or if `exact`, as the whole. A pattern sees the text as it is. */
function matcher(wanted: Wanted, exact: boolean, normalise = comparable): (text: string) => boolean {
  if (wanted instanceof RegExp) return text => wanted.test(text);
  const needle = exact ? normalise(wanted) : normalise(wanted).toLowerCase();
  return text => (exact ? normalise(text) === needle : normalise(text).toLowerCase().includes(needle));
}

/** The elements under `scope` in the order by which Playwright counts: a tree's own before those of its shadow roots. */
function inCountingOrder(scope: ParentNode): Element[] {
  const own = [...scope.querySelectorAll('*')];
  const shadows = [...(scope instanceof Element ? [scope] : []), ...own].flatMap(host => shadowOf(host) ?? []);
  return own.concat(shadows.flatMap(inCountingOrder));
}

function descriptionOf(element: Element): string {
  const references = referencedBy(element, 'aria-describedby');
  if (references.length > 0)
    return references.map(other => other.getAttribute('aria-label') ?? textOf(other)).join(' ');
  return element.getAttribute('aria-description') ?? element.getAttribute('title') ?? '';
}

function roleTest(role: string, options: Call['options']): Test {
  const [exact, includeHidden] = [options.get('exact') === true, options.get('includeHidden') === true];
  const tests = STATES.filter(state => options.has(state)).map(state => stateTest(state, String(options.get(state))));
  if (!includeHidden) tests.push(element => !isHiddenFromAria(element));
  // The browser draws these words on a file input, and Playwright names one after them.
  const nameOf = (element: Element): string =>
    accessibleName(element, includeHidden) || (element.matches('input[type=file]') ? 'Choose File' : '');
  for (const [key, read] of Object.entries({ name: nameOf, description: descriptionOf })) {
    const matches = options.has(key) && matcher(options.get(key) as Wanted, exact);
    if (matches) tests.push(element => matches(squeeze(read(element))));
  }
  return element => ariaRoleOf(element) === role && tests.every(test => test(element));
}

/** The texts that `getByLabel` knows an element by. */
export function labelTexts(element: Element): string[] {
  const references = referencedBy(element, 'aria-labelledby');
  const own = element.getAttribute('aria-label');
  return references.length > 0 ? references.map(textOf) : own?.trim() ? [own] : labelsOf(element).map(textOf);
}

function getBy({ method, args, options }: Call): (scope: Scope) => Element[] {
  const [wanted, exact] = [args[0] as Wanted, options.get('exact') === true || method === 'getByTestId'];
  const attribute = ATTRIBUTES[method];
  const matches = matcher(wanted, exact, attribute ? text => text.normalize() : comparable);
  if (method === 'getByText') {
    const test = innermost(element => !element.matches('head, head *, script, style') && matches(textOf(element)));
    return scope => [...(scope instanceof Element ? [scope] : []), ...inCountingOrder(scope)].filter(test);
  }
  const test: Test = attribute
    ? element => element.hasAttribute(attribute) && matches(element.getAttribute(attribute) ?? '')
    : method === 'getByLabel'
      ? element => labelTexts(element).some(matches)
      : roleTest(String(wanted).toLowerCase(), options);
  return scope => inCountingOrder(scope).filter(test);
}

/** A locator that is an argument. It is in the frame of the locator that takes it, so its way there is left out. */
function inner(calls: Value | undefined, parse: ParseSelector): (root: Scope) => Element[] {
  const all = calls as Call[];
  const own = all.slice(all.findLastIndex(({ method }) => method === 'frameLocator' || method === 'contentFrame') + 1);
  const parts = own.flatMap(call => locatorParts(call, parse));
  if (!parts[0] || !('find' in parts[0])) throw invalid('a locator starts with locator() or a getBy method');
  return root => follow(parts, root).elements;
}

function filter(source: string, options: Call['options'], parse: ParseSelector): Part {
  const tests = [...options].map(([key, value]): Test => {
    if (key === 'visible') return element => isVisible(element) === value;
    const wanted = !key.includes('Not');
    if (key.endsWith('Text')) {
      const matches = matcher(value as Wanted, false);
      return element => matches(textOf(element)) === wanted;
    }
    // Without a memory, nested filters would take exponential time in a deep page.
    const [find, answers] = [inner(value, parse), new Map<Element, boolean>()];
    return element => {
      if (!answers.has(element)) answers.set(element, find(element).length > 0);
      return answers.get(element) === wanted;
    };
  });
  return { source, refine: found => found.filter(element => tests.every(test => test(element))) };
}

/** Document order, in which a shadow root comes after its host's own children. */
function inDocumentOrder(scope: ParentNode): Element[] {
  const roots = [scope, ...(scope instanceof Element ? [shadowOf(scope) ?? []].flat() : [])];
  return roots.flatMap(root => [...builtIn(root, 'children')]).flatMap(child => [child, ...inDocumentOrder(child)]);
}

function sorted(elements: Element[], order: (scope: Scope) => Element[]): Element[] {
  const wanted = new Set(elements);
  const isAcrossRoots = elements.some(element => element.getRootNode() !== document);
  if (isAcrossRoots) return order(document).filter(element => wanted.has(element));
  return [...wanted].toSorted((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}

/** A selector in `locator()` counts its matches as the `getBy` methods do. */
function counting(part: Part): Part {
  return 'find' in part ? { ...part, find: scope => sorted(part.find(scope), inCountingOrder) } : part;
}

/** `parse` reads the selector that `locator()` is given. */
export function locatorParts(call: Call, parse: ParseSelector): Part[] {
  check(call);
  const { method, args, options, source } = call;
  const [argument] = args;
  if (method.startsWith('getBy')) return [{ source, find: getBy(call) }];
  switch (method) {
    case 'locator':
    case 'frameLocator': {
      const found =
        typeof argument === 'string' ? parse(argument).map(counting) : [{ source, find: inner(argument, parse) }];
      if (options.size === 0) return found;
      // The options have no spelling of their own, so the first part's source is the whole call.
      const parts = [...found, filter('', options, parse)];
      return parts.map((part, position) => ({ ...part, source: position === 0 ? source : '' }));
    }
    case 'filter':
      return [filter(source, options, parse)];
    case 'visible':
      return [filter(source, new Map([['visible', true]]), parse)];
    case 'first':
    case 'last':
    case 'nth':
      return [nth(source, method === 'nth' ? Number(argument) : method === 'first' ? 0 : -1)];
    case 'and':
    case 'or': {
      const find = inner(argument, parse);
      const both = (found: Element[], root: Scope): Element[] => find(root).filter(other => found.includes(other));
      const either = (found: Element[], root: Scope): Element[] => sorted([...found, ...find(root)], inDocumentOrder);
      return [{ source, refine: method === 'and' ? both : either }];
    }
    // A chain that goes on after a frame's element enters that frame anyway.
    default:
      return [];
  }
}
