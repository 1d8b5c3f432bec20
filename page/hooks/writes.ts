// Announces script writes that cause no mutation or event, so that a secret can be covered before it is painted.

import { PROMPT_ANSWERED, SCRIPT_WROTE } from '../wire.js';
import { dispatch, quietly, wrap } from './wrap.js';

const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
const NativeEvent = CustomEvent;
const NativeProxy = Proxy;

function announceWrites(owner: object, property: string): void {
  const descriptor = getOwnPropertyDescriptor(owner, property);
  if (!descriptor?.set) return;
  const set = new NativeProxy(descriptor.set, {
    apply(target, self: EventTarget, args: unknown[]) {
      apply(target, self, args);
      quietly(() => dispatch(self, new NativeEvent(SCRIPT_WROTE)));
    },
  });
  defineProperty(owner, property, { ...descriptor, set });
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
