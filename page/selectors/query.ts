// Playwright's selector dialect: parts joined by `>>`, each searching inside the matches of the one before.

import { isVisible } from '../geometry.js';
import { descendants, isFrame } from '../tree.js';
import { parseCss, type Scope } from './css.js';
import { parseRole } from './role.js';
import { invalid, isQuote, skip, unquote } from './scanner.js';
import { forgetTexts, parseText, type Test } from './text.js';

type Part = { source: string } & ({ find: (scope: Scope) => Element[] } | { narrow: (found: Element[]) => Element[] });

export interface Matches {
  elements: Element[];
  /** Frames that the selector leads into, with the rest of it. */
  frames: { owner: Element; selector: string }[];
}

const ATTRIBUTE_ENGINES = ['id', 'data-testid', 'data-test-id', 'data-test'];
const LENGTH_LIMIT = 4000;

function splitChain(selector: string): string[] {
  const parts: string[] = [];
  for (let rest = selector.trim(); ;) {
    // Unquoted text may hold an apostrophe or a lone bracket.
    let at = /^text\s*=(?!\s*["'])/.test(rest) ? rest.concat('>>').indexOf('>>') : 0;
    while (at < rest.length && !rest.startsWith('>>', at)) at = skip(rest, at);
    parts.push(rest.slice(0, at).trim());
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
      return { source, narrow: found => [found.at(Number(body)) ?? []].flat() };
    case 'visible':
      return { source, narrow: found => found.filter(element => isVisible(element) === (body !== 'false')) };
    default:
      throw invalid(
        `${engine}= is not a kind of selector; use CSS, text=, role=, xpath=, id=, data-testid=, nth= or visible=`,
      );
  }
}

export function query(selector: string): Matches {
  if (selector.length > LENGTH_LIMIT) throw invalid(`it is longer than ${LENGTH_LIMIT} characters`);
  const parts = splitChain(selector)
    .filter(part => part !== 'internal:control=enter-frame')
    .map(parsePart);
  if (!parts[0] || 'narrow' in parts[0]) throw invalid('nth= and visible= come after another selector and >>');
  const matches: Matches = { elements: [], frames: [] };
  try {
    for (const [position, part] of parts.entries()) {
      if ('narrow' in part) {
        matches.elements = part.narrow(matches.elements);
        continue;
      }
      const rest = parts
        .slice(position)
        .map(({ source }) => source)
        .join(' >> ');
      matches.frames.push(...matches.elements.filter(isFrame).map(owner => ({ owner, selector: rest })));
      const scopes = position === 0 ? [document] : matches.elements.filter(element => !isFrame(element));
      matches.elements = [...new Set(scopes.flatMap(scope => part.find(scope)))];
    }
  } finally {
    forgetTexts();
  }
  return matches;
}
