// Playwright's selector dialect: parts joined by `>>`, each searching inside the matches of the one before.
// A locator, such as `getByRole('button').first()`, stands for one or more parts.

import { isVisible } from '../geometry.js';
import { descendants } from '../tree.js';
import { parseCss, type Scope } from './css.js';
import { readLocator, startsWithLocator } from './locator-syntax.js';
import { locatorParts } from './locator.js';
import { follow, type Matches, nth, type Part } from './parts.js';
import { parseRole } from './role.js';
import { invalid, isQuote, skip, unquote } from './scanner.js';
import { forgetTexts, parseText, type Test } from './text.js';

const ATTRIBUTE_ENGINES = ['id', 'data-testid', 'data-test-id', 'data-test'];
const LENGTH_LIMIT = 4000;

function parseChain(selector: string): Part[] {
  const parts: Part[] = [];
  for (let rest = selector.trim(); ;) {
    let at = 0;
    if (startsWithLocator(rest)) {
      const { calls, length } = readLocator(rest);
      parts.push(...calls.flatMap(call => locatorParts(call, parseChain)));
      at = length;
    } else {
      // Unquoted text may hold an apostrophe or a lone bracket.
      if (/^text\s*=(?!\s*["'])/.test(rest)) at = rest.concat('>>').indexOf('>>');
      while (at < rest.length && !rest.startsWith('>>', at)) at = skip(rest, at);
      const source = rest.slice(0, at).trim();
      if (source !== 'internal:control=enter-frame') parts.push(parsePart(source));
    }
    if (at >= rest.length) return parts;
    rest = rest.slice(at + 2).trim();
  }
}

function parseXPath(body: string): (scope: Scope) => Element[] {
  const evaluate = (scope: Scope): XPathResult => {
    const path = scope !== document && body.startsWith('/') ? `.${body}` : body;
    try {
      return document.evaluate(path, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    } catch {
      throw invalid(`${body} is not an XPath that selects elements`);
    }
  };
  evaluate(document.createElement('div'));
  return scope => {
    const result = evaluate(scope);
    const nodes = Array.from({ length: result.snapshotLength }, (_, position) => result.snapshotItem(position));
    return nodes.filter(node => node instanceof Element);
  };
}

function parsePart(source: string): Part {
  const implied = isQuote(source[0]) ? 'text' : /^(\(*\/|\.\.)/.test(source) ? 'xpath' : 'css';
  const [, engine = implied, body = source] = /^([a-z][\w:-]*)\s*=\s*(.*)$/is.exec(source) ?? [];
  if (!body) throw invalid('a part of it is empty');
  const within = (test: Test): Part => ({ source, find: scope => descendants(scope).filter(test) });
  if (ATTRIBUTE_ENGINES.includes(engine))
    return within(element => element.getAttribute(engine) === (unquote(body) ?? body));
  switch (engine) {
    case 'css':
      return { source, find: parseCss(body) };
    case 'xpath':
      return { source, find: parseXPath(body) };
    case 'role':
      return within(parseRole(body));
    case 'text': {
      const test = parseText(body);
      return { source, find: scope => descendants(scope, scope instanceof Element ? [scope] : []).filter(test) };
    }
    case 'nth':
      if (!/^-?\d+$/.test(body)) throw invalid('nth= needs a whole number, counted from 0');
      return nth(source, Number(body));
    case 'visible':
      return { source, refine: found => found.filter(element => isVisible(element) === (body !== 'false')) };
    default:
      throw invalid(
        `${engine}= is not a kind of selector; use CSS, text=, role=, xpath=, id=, data-testid=, nth= or visible=`,
      );
  }
}

export function query(selector: string): Matches {
  if (selector.length > LENGTH_LIMIT) throw invalid(`it is longer than ${LENGTH_LIMIT} characters`);
  const parts = parseChain(selector);
  if (!parts[0] || 'refine' in parts[0]) {
    throw invalid('nth=, visible=, filter() and the like come after another selector');
  }
  try {
    return follow(parts, document);
  } finally {
    forgetTexts();
  }
}
