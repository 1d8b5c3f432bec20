// The role selector engine, as in `role=button[name="Save"][pressed]`.

import { isDisabled, isHiddenFromAria, nameOf, roleOf, stateOf } from '../aria.js';
import { comparable } from '../text.js';
import { invalid, regexLiteral, skip, unquote } from './scanner.js';
import type { Test } from './text.js';

const COMPARISONS: Record<string, (name: string, wanted: string) => boolean> = {
  '=': (name, wanted) => name === wanted,
  '*=': (name, wanted) => name.includes(wanted),
  '^=': (name, wanted) => name.startsWith(wanted),
  '$=': (name, wanted) => name.endsWith(wanted),
};

function nameTest(operator: string, value: string): Test {
  const pattern = regexLiteral(value);
  if (pattern) return element => pattern.test(nameOf(element));
  const compare = COMPARISONS[operator];
  if (!compare) throw invalid('name needs a value, as in [name="Save"]');
  const [, quoted = value, flag] = /^(.*["'])\s*([is])$/is.exec(value) ?? [];
  const fold = (text: string): string => (flag?.toLowerCase() === 'i' ? text.toLowerCase() : text);
  const wanted = fold(comparable(unquote(quoted) ?? quoted));
  // A plain link's name holds its text, which rules most links out at a fraction of the cost.
  const cannotBe = (element: Element): boolean =>
    operator === '=' &&
    element.matches('a:not([aria-label], [aria-labelledby]), button:not([aria-label], [aria-labelledby], [id])') &&
    element.childElementCount === 0 &&
    !wanted.includes(fold(comparable(element.textContent)));
  return element => !cannotBe(element) && compare(fold(comparable(nameOf(element))), wanted);
}

export const STATES = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'level'] as const;

export function stateTest(state: (typeof STATES)[number], wanted: string): Test {
  switch (state) {
    case 'expanded':
      return element => String(stateOf(element, state)) === wanted;
    case 'disabled':
      return element => String(isDisabled(element)) === wanted;
    case 'level':
      return element => (element.getAttribute('aria-level') ?? /^h(\d)$/.exec(element.localName)?.[1]) === wanted;
    default:
      return element => String(stateOf(element, state) ?? false) === wanted;
  }
}

function attributeTest(key: string, operator: string, value: string): Test {
  if (key === 'name') return nameTest(operator, value);
  const state = STATES.find(known => known === key);
  if (!state) throw invalid(`role= knows name, ${STATES.join(', ')} and include-hidden, not ${key}`);
  return stateTest(state, unquote(value) ?? (value || 'true'));
}

export function parseRole(body: string): Test {
  const role = /^[\w-]+/.exec(body)?.[0].toLowerCase();
  if (!role) throw invalid('role= needs a role, as in role=button');
  const tests: Test[] = [];
  let includeHidden = false;
  for (let rest = body.slice(role.length).trim(); rest; rest = rest.slice(skip(rest, 0)).trim()) {
    const [, key, operator = '', value = ''] =
      /^\[\s*([\w-]+)\s*([*^$]?=)?(.*)\]$/s.exec(rest.slice(0, skip(rest, 0))) ?? [];
    if (!key) throw invalid(`expected [name=…] or the like at ${rest}`);
    if (key === 'include-hidden') includeHidden = value.trim() !== 'false';
    else tests.push(attributeTest(key, operator, value.trim()));
  }
  return element =>
    roleOf(element) === role && (includeHidden || !isHiddenFromAria(element)) && tests.every(test => test(element));
}
