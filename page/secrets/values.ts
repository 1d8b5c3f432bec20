// Reports to the core what has reached a secret field, whether by keys, a script, a paste or the page itself.

import { contentOf, isEditable } from '../fields.js';
import { now } from '../time.js';
import { report } from '../timeline/report.js';
import { onNewRoot } from '../tree.js';
import { PROMPT_ANSWERED, SCRIPT_WROTE } from '../wire.js';
import { codeBoxes, isSecret, isSecretByMarkup, wholeValueOf } from './fields.js';
import { expectEcho, found } from './finder.js';
import { isSecretName } from './rules.js';

/** With fewer letters and digits, a value is a placeholder such as `••••` or `__/__`. */
const MIN_CHARACTERS = 3;

const reported = new Set<string>();
/** Fields that have had keys since the last flush. A formatter rewrites their value at each key. */
const beingTyped = new Set<Element>();
const writtenByScript = new Set<Element>();

function reportValue(field: Element): void {
  if (!isSecretByMarkup(field) || codeBoxes(field)?.some(box => box.value === '')) return;
  const text = wholeValueOf(field);
  if (reported.has(text) || text.replace(/[^\p{L}\p{N}]/gu, '').length < MIN_CHARACTERS) return;
  reported.add(text);
  report(now(), { kind: 'secret', text });
}

export function flushSecretValues(): void {
  beingTyped.clear();
  found.fields.forEach(reportValue);
}

function written({ target }: Event): void {
  if (!(target instanceof Element) || beingTyped.has(target)) return;
  writtenByScript.add(target);
  // At once, since the script may go on to log the value or to leave the page.
  reportValue(target);
  if (isSecretByMarkup(target)) expectEcho(wholeValueOf(target));
}

function answered(event: Event): void {
  const [answer = '', ...question] = (event as CustomEvent<string>).detail.split('\0');
  if (isSecretName(question.join())) expectEcho(answer);
}

export function watchSecretValues(): void {
  const listen = (root: EventTarget): void => {
    root.addEventListener(SCRIPT_WROTE, written, true);
    root.addEventListener('keydown', ({ target }) => beingTyped.add(target as Element), true);
    root.addEventListener('change', ({ target }) => target instanceof Element && reportValue(target), true);
    for (const type of ['submit', 'formdata']) root.addEventListener(type, flushSecretValues, true);
  };
  listen(window);
  onNewRoot(listen);
  addEventListener(PROMPT_ANSWERED, answered);
}

export function forgetScriptedValues(): void {
  writtenByScript.clear();
}

/** The values of the ordinary fields that scripts have written to since the action began. */
export function ordinaryScriptedValues(): string[] {
  return [...writtenByScript].filter(field => isEditable(field) && !isSecret(field)).map(contentOf);
}
