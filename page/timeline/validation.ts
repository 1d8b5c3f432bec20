// Reports the message that the browser shows beside a field which fails validation. It is in no document.

import { nameOf } from '../aria.js';
import { ask } from '../hooks-client.js';
import { now } from '../time.js';
import { descendants, focusedElement, isInside } from '../tree.js';
import { report } from './report.js';

/** The field that the browser last showed a message beside. */
export let lastInvalid: WeakRef<Element> | undefined;

/** A custom element keeps its message to itself, but usually has it from a field inside. */
function messageOf(field: HTMLInputElement): string {
  if (field.validationMessage !== undefined) return field.validationMessage;
  const inner = descendants(field).map(part => (part as HTMLInputElement).validationMessage);
  return inner.find(Boolean) ?? 'It is not valid.';
}

function onInvalid(event: Event): void {
  const field = event.target as HTMLInputElement;
  // `checkValidity()` fires the same event, but shows nothing. Without hooks, detect it by the focus not moving.
  if (!event.isTrusted || (ask('checkingValidity') ?? focusedElement() === field)) return;
  let text = messageOf(field);
  // The page's own listeners come first, and may set another message.
  const reread = (): unknown => (text = messageOf(field));
  field.addEventListener('invalid', reread, { once: true });
  setTimeout(() => {
    field.removeEventListener('invalid', reread);
    // Of several invalid fields, the browser focuses the one whose message it shows.
    if (!text || event.defaultPrevented || !isInside(focusedElement(), field)) return;
    lastInvalid = new WeakRef(field);
    report(now(), { kind: 'seen', text });
    report(now(), {
      kind: 'invalid',
      field: nameOf(field) || field.getAttribute('name') || field.localName,
      message: text,
    });
  }, 0);
}

export function watchValidation(root: Document | ShadowRoot): void {
  root.addEventListener('invalid', onInvalid, true);
}
