// Writes a selector that names one element, and will find it again in another run.

import { isHiddenFromAria, roleOf } from '../aria.js';
import { builtIn } from '../forms.js';
import { isVisible } from '../geometry.js';
import { everywhere, parentOrHost, shadowOf } from '../tree.js';
import { byClasses, byIds, byRole, type Candidate, css, ownCandidates, passes, scopeCandidates } from './candidates.js';
import { query } from './query.js';
import { forgetTexts, type Test } from './text.js';

/** For so few elements, making a prefilter costs more than it saves. */
const MAX_UNFILTERED = 30;

/** A test for being inside a match of `scope`. Twins share most of their ancestors, so each is tried once. */
function insideOf(scope: Candidate): Test {
  const answers = new Map<Element, boolean>();
  const isInside: Test = element => {
    const parent = parentOrHost(element);
    if (parent && !answers.has(parent)) answers.set(parent, passes(scope, parent) || isInside(parent));
    return parent !== null && answers.get(parent) === true;
  };
  return isInside;
}

function path(element: Element): string {
  const [anchor] = byIds(element);
  if (anchor) return anchor.selector;
  const parent = parentOrHost(element);
  const holder = builtIn(element, 'parentNode');
  const alike = [...(holder ? builtIn(holder, 'children') : [])].filter(
    sibling => sibling.localName === element.localName,
  );
  const own = CSS.escape(element.localName) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : '');
  return parent && element !== document.body ? `${path(parent)} > ${own}` : own;
}

/** The other elements that may match a candidate. Its test is slow, so each is given it only when that matters. */
class Twins {
  private readonly element: Element;
  private readonly candidate: Candidate;
  private readonly possible: Element[];
  private readonly answers = new Map<Element, boolean>();

  constructor(element: Element, candidate: Candidate) {
    const others = everywhere(candidate.among).filter(other => other !== element);
    const prefilter = others.length > MAX_UNFILTERED && candidate.prefilter?.();
    this.element = element;
    this.candidate = candidate;
    this.possible = prefilter ? others.filter(prefilter) : others;
  }

  private matches(other: Element): boolean {
    if (!this.answers.has(other)) this.answers.set(other, this.candidate.test?.(other) ?? true);
    return this.answers.get(other) === true;
  }

  /** The candidate's selector, unless a visible twin is where `isSearched` says that it will look. */
  unique(isSearched: Test = () => true): string | undefined {
    let { selector } = this.candidate;
    for (const other of this.possible) {
      if (!isSearched(other) || !this.matches(other)) continue;
      if (isVisible(other) || !isVisible(this.element)) return undefined;
      selector = `${this.candidate.selector} >> visible=true`;
    }
    return selector;
  }

  /** The selector inside the nearest row, dialog or the like that has no twin. */
  uniqueInScope(): string | undefined {
    for (const scope of scopeCandidates(this.element)) {
      const isInside = insideOf(scope);
      const selector = isInside(this.element) && this.unique(isInside);
      if (selector) return `${scope.selector} >> ${selector}`;
    }
    return undefined;
  }
}

function firstUnique(element: Element, candidates: Iterable<Candidate>): string | undefined {
  const shared: Twins[] = [];
  for (const candidate of candidates) {
    if (!passes(candidate, element)) continue;
    const twins = new Twins(element, candidate);
    // The best candidate in its row outlasts an id or a URL that differs from row to row.
    const unique = twins.unique() ?? (shared.length === 0 && twins.uniqueInScope());
    if (unique) return unique;
    shared.push(twins);
  }
  return shared.slice(1).reduce<string | undefined>((found, twins) => found ?? twins.uniqueInScope(), undefined);
}

function counted(element: Element, selector: string): string | undefined {
  const { elements } = query(selector);
  const position = elements.indexOf(element);
  return position < 0 ? undefined : elements.length === 1 ? selector : `${selector} >> nth=${position}`;
}

export function lastingSelector(element: Element): string {
  // An ancestor's shadow root that was declared in HTML may not have been met yet.
  for (let at: Element | null = element; at; at = parentOrHost(at)) shadowOf(at);
  try {
    const role = roleOf(element) ?? '';
    const isField = /box$|slider|spinbutton|switch|radio/.test(role) && !isHiddenFromAria(element);
    const unique =
      firstUnique(element, ownCandidates(element)) ??
      firstUnique(element, [
        ...(isField ? [byRole(element, role)] : []),
        ...byClasses(element),
        css(CSS.escape(element.localName)),
      ]);
    if (unique) return unique;
    const [best] = ownCandidates(element);
    return (best && counted(element, best.selector)) ?? counted(element, path(element)) ?? path(element);
  } finally {
    forgetTexts();
  }
}

/** For a person to read or type: an id where the element has a good one. */
export function shortSelector(element: Element): string {
  const unique = [...byIds(element)].find(candidate => everywhere(candidate.among).length === 1);
  return unique?.selector ?? lastingSelector(element);
}
