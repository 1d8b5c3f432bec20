// Announces script writes that cause no mutation or event, so that a secret can be covered before it is painted.

import { PROMPT_ANSWERED, SCRIPT_WROTE } from '../wire.js';
import { dispatch, wrap, wrapSetter } from './wrap.js';

const NativeEvent = CustomEvent;
const { ELEMENT_NODE } = Node;

function announceWrites(owner: object, property: string): void {
  wrapSetter<Node>(owner, property, self => {
    // Nothing hears an event outside the document, and a field is checked as it is added.
    if (self.isConnected || self.nodeType !== ELEMENT_NODE) dispatch(self, new NativeEvent(SCRIPT_WROTE));
  });
}

export function hookWrites(): void {
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) announceWrites(prototype, 'value');
  // Replacing `adoptedStyleSheets` would drop the sheet that holds the covers.
  for (const { prototype } of [Document, ShadowRoot]) announceWrites(prototype, 'adoptedStyleSheets');
  wrap<unknown, [string?], string | null>(window, 'prompt', (prompt, args) => {
    const answer = prompt(...args);
    if (answer) dispatch(window, new NativeEvent(PROMPT_ANSWERED, { detail: `${answer}\0${args[0]}` }));
    return answer;
  });
}
