// Reports what the page copies, and the permissions that it needs and lacks.

import { nameOf } from '../aria.js';
import { isSecret } from '../secrets/fields.js';
import { ISSUED_NAMES, isSecretName, words } from '../secrets/rules.js';
import { now, sleep } from '../time.js';
import { closest, focusedElement } from '../tree.js';
import { COPIED, COPYING, PERMISSION_NEEDED } from '../wire.js';
import { report } from './report.js';

/** The timeout for a clipboard write or a permission query, which take a few milliseconds. */
const TIMEOUT_MS = 1000;
const MAX_TYPES = 8;
/** More than an event keeps, so that the core decides where text is cut. */
const MAX_CHARACTERS = 20_000;

let unreported: Promise<unknown>[] = [];
const copiesUnderWay: (() => void)[] = [];
let clicked: Element | undefined;

/** Resolves when what has begun so far has been reported. */
export async function flushAccess(): Promise<void> {
  const waiting = unreported;
  unreported = [];
  if (waiting.length > 0) await Promise.race([Promise.allSettled(waiting), sleep(TIMEOUT_MS)]);
}

/** Whether the copy comes from a secret field, or from a button such as "Copy password". */
function isSecretCopy(): boolean {
  const button = closest(clicked ?? null, 'button, a, [role=button], [role=menuitem], [aria-label], [title]');
  const [name, field] = [button ? nameOf(button) : '', focusedElement()];
  return isSecretName(name) || ISSUED_NAMES.test(words(name)) || (field !== null && isSecret(field));
}

function reportCopy(whole: string, allTypes: readonly string[]): void {
  const types = allTypes.filter(type => type && !type.startsWith('text/')).slice(0, MAX_TYPES);
  const text = whole.slice(0, MAX_CHARACTERS);
  if (text && isSecretCopy()) report(now(), { kind: 'secret', text });
  if (text || allTypes.some(Boolean))
    report(now(), { kind: 'copied', text, types: text ? types : allTypes.slice(0, MAX_TYPES) });
}

function selectedText(): string {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return String(getSelection());
  // The browser copies nothing from a password field.
  if (field.type === 'password') return '';
  return field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) || String(getSelection());
}

function onCopy(copy: Event): void {
  if (!copy.isTrusted) return;
  // Runs after the page's own listeners, which may replace the data, wherever they stop the event.
  const atEnd = (event: Event): void => {
    if (event !== copy || !(event.cancelBubble || event.currentTarget === window)) return;
    const data = event.defaultPrevented ? (event as ClipboardEvent).clipboardData : null;
    reportCopy(data ? data.getData('text/plain') : selectedText(), data?.types ?? []);
  };
  for (const node of copy.composedPath()) node.addEventListener(copy.type, atEnd, { once: true });
}

function onWritten(event: Event): void {
  const [types = '', ...text] = String((event as CustomEvent).detail).split('\0');
  reportCopy(text.join('\0'), types ? types.split(',') : []);
  copiesUnderWay.shift()?.();
}

async function reportUnlessGranted(permission: string): Promise<void> {
  const name = (permission === 'clipboard' ? 'clipboard-read' : permission) as PermissionName;
  // An engine that does not know the name has no such permission to grant.
  const status = await navigator.permissions?.query({ name }).catch(() => undefined);
  if (status && status.state !== 'granted') report(now(), { kind: 'permission_asked', permission });
}

export function watchAccess(): void {
  const pressed = (event: Event): void => {
    const isElsewhere = event instanceof KeyboardEvent;
    if (event.isTrusted) clicked = isElsewhere ? undefined : event.composedPath().find(node => node instanceof Element);
  };
  for (const type of ['click', 'keydown']) addEventListener(type, pressed, true);
  for (const type of ['copy', 'cut']) addEventListener(type, onCopy, true);
  addEventListener(COPYING, () => unreported.push(new Promise<void>(resolve => copiesUnderWay.push(resolve))));
  addEventListener(COPIED, onWritten);
  addEventListener(PERMISSION_NEEDED, event =>
    unreported.push(reportUnlessGranted(String((event as CustomEvent).detail))),
  );
}
