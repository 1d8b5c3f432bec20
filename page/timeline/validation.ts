// Reports the message that the browser shows beside a field which fails validation. It is in no document.

import { ask } from '../hooks-client.js';
import { now } from '../time.js';
import { focusedElement } from '../tree.js';
import { report } from './report.js';

function onInvalid(event: Event): void {
  const field = event.target as HTMLInputElement;
  // `checkValidity()` fires the same event, but shows nothing. Without hooks, detect it by the focus not moving.
  if (!event.isTrusted || (ask('checkingValidity') ?? focusedElement() === field)) return;
  let text = field.validationMessage;
  // The page's own listeners come first, and may set another message.
  const reread = (): unknown => (text = field.validationMessage);
  field.addEventListener('invalid', reread, { once: true });
  setTimeout(() => {
    field.removeEventListener('invalid', reread);
    // Of several invalid fields, the browser focuses the one whose message it shows.
    if (text && !event.defaultPrevented && focusedElement() === field) report(now(), { kind: 'seen', text });
  }, 0);
}

export function watchValidation(root: Document | ShadowRoot): void {
  root.addEventListener('invalid', onInvalid, true);
}
