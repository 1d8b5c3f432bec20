// Element handles: numbers by which the core refers to elements.

import { Refusal } from './refusal.js';

const elements = new Map<number, WeakRef<Element>>();
const handles = new WeakMap<Element, number>();
const collected = new FinalizationRegistry<number>(handle => elements.delete(handle));
// Starts at random, so that a handle from an earlier document does not name an element of this one.
let next = Math.floor(Math.random() * 2 ** 48);

export function hold(element: Element): number {
  let handle = handles.get(element);
  if (handle === undefined) {
    handle = next++;
    handles.set(element, handle);
    elements.set(handle, new WeakRef(element));
    collected.register(element, handle);
  }
  return handle;
}

export function held(handle: number): Element {
  const element = elements.get(handle)?.deref();
  if (!element?.isConnected) throw new Refusal('detached');
  return element;
}
