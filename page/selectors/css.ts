// CSS whose combinators cross shadow roots, with Playwright's pseudo-classes.
// The browser matches each compound selector; only what joins them is ours.

import { isVisible } from '../geometry.js';
import { descendants, parentOrHost } from '../tree.js';
import { invalid, regex, skip, split, unquote } from './scanner.js';
import { containsText, equalsText, innermost, matchesText } from './text.js';

export type Scope = Element | Document;
type Test = (element: Element, scope: Scope) => boolean;
type Combinator = ' ' | '>' | '+' | '~';

interface Compound {
  /** How it relates to the compound before it. */
  combinator: Combinator;
  test: Test;
}

const isScope: Test = (element, scope) => element === (scope instanceof Document ? scope.documentElement : scope);
const text = (argument: string): string => unquote(argument) ?? argument;

const PSEUDO_CLASSES: Record<string, (argument: string) => Test> = {
  scope: () => isScope,
  visible: () => isVisible,
  'has-text': argument => containsText(text(argument)),
  text: argument => innermost(containsText(text(argument))),
  'text-is': argument => innermost(equalsText(text(argument))),
  'text-matches': argument => {
    const [pattern = '', flags] = split(argument, ',').map(text);
    return innermost(matchesText(regex(pattern, flags)));
  },
  is: parseList,
  where: parseList,
  not: argument => {
    const test = parseList(argument);
    return (element, scope) => !test(element, scope);
  },
  has: argument => {
    const find = parseCss(argument);
    const holds = remembering(element => find(element).length > 0);
    return element => holds(element, document);
  },
  'nth-match': argument => {
    const parts = split(argument, ',');
    const position = Number(parts.pop());
    if (!Number.isInteger(position) || position < 1) throw invalid(':nth-match() ends with a position, counted from 1');
    const find = parseCss(parts.join(','));
    const chosen = new WeakMap<Scope, Element | undefined>();
    return (element, scope) => {
      if (!chosen.has(scope)) chosen.set(scope, find(scope)[position - 1]);
      return chosen.get(scope) === element;
    };
  },
};

function parseCompound(source: string): Test {
  const tests: Test[] = [];
  let native = '';
  for (let at = 0; at < source.length;) {
    const [spelling, name = ''] = /^:([a-z-]+)/i.exec(source.slice(at)) ?? [];
    const build = Object.hasOwn(PSEUDO_CLASSES, name.toLowerCase()) ? PSEUDO_CLASSES[name.toLowerCase()] : undefined;
    const start = at;
    if (source.startsWith('/*', at)) throw invalid('it holds a comment');
    if (spelling && build) {
      const open = at + spelling.length;
      at = source[open] === '(' ? skip(source, open) : open;
      tests.push(build(at > open ? source.slice(open + 1, at - 1).trim() : ''));
    } else {
      at = skip(source, at);
      native += source.slice(start, at);
    }
  }
  if (native) {
    try {
      document.createDocumentFragment().querySelector(native);
    } catch {
      throw invalid(`${native} is not valid CSS`);
    }
    tests.unshift(element => element.matches(native));
  }
  return (element, scope) => tests.every(test => test(element, scope));
}

/** Parses a complex selector. With `staysInside`, only `:scope` matches the scope: `li:has(li a)` needs two `li`. */
function parseComplex(source: string, staysInside: boolean): [Compound, ...Compound[]] {
  const compounds: Compound[] = [];
  let combinator: Combinator = ' ';
  for (let at = 0; at < source.length;) {
    const character = source.charAt(at);
    if (/\s/.test(character)) at++;
    else if ('>+~'.includes(character)) {
      if (combinator !== ' ') throw invalid(`${character} follows ${combinator}`);
      if (compounds.length === 0) compounds.push({ combinator, test: isScope });
      combinator = character as Combinator;
      at++;
    } else {
      const start = at;
      while (at < source.length && !/[\s>+~]/.test(source.charAt(at))) at = skip(source, at);
      const own = source.slice(start, at);
      const test = parseCompound(own);
      const sparesScope = staysInside && !/:scope/i.test(own);
      compounds.push({
        combinator,
        test: sparesScope ? (element, scope) => element !== scope && test(element, scope) : test,
      });
      combinator = ' ';
    }
  }
  const [first, ...rest] = compounds;
  if (!first || combinator !== ' ') throw invalid('a part of it is empty');
  return [first, ...rest];
}

/** Memoises a test, or a long selector would take exponential time in a deep page. Each query parses afresh. */
function remembering(test: Test): Test {
  const answers = new Map<Element, boolean>();
  let answeredFor: Scope | undefined;
  return (element, scope) => {
    if (scope !== answeredFor) answers.clear();
    answeredFor = scope;
    const answer = answers.get(element) ?? test(element, scope);
    answers.set(element, answer);
    return answer;
  };
}

/** A test for elements that match the compound, and that its combinator relates to one that passes `before`. */
function joined(before: Test, { combinator, test }: Compound): Test {
  const sideways = combinator === '+' || combinator === '~';
  const adjacent = combinator === '+' || combinator === '>';
  const passes = remembering(before);
  return (element, scope) => {
    if (!test(element, scope)) return false;
    const step = (from: Element): Element | null =>
      sideways ? from.previousElementSibling : from === scope ? null : parentOrHost(from);
    for (let other = step(element); other; other = adjacent ? null : step(other)) {
      if (passes(other, scope)) return true;
    }
    return false;
  };
}

function parseList(source: string, staysInside = false): Test {
  const complexes = split(source, ',').map(complex => parseComplex(complex, staysInside));
  const list = complexes.map(([first, ...rest]) => rest.reduce(joined, first.test));
  return (element, scope) => list.some(test => test(element, scope));
}

export function parseCss(source: string): (scope: Scope) => Element[] {
  const test = parseList(source, true);
  // A selector that starts from the scope can match the scope itself, or its siblings.
  const looksOutside = split(source, ',').some(complex => /^(:scope|[+~])/.test(complex));
  return scope => descendants((looksOutside && scope.parentNode) || scope).filter(element => test(element, scope));
}
