// This bundle shares the page's world, where the hooks wrap timers and a page may reuse a global's name.
// The bundler puts these exports in the place of the globals that they are named after.

import { stringify } from '../json.js';

const own = globalThis;

export const { Array, Element, Event, HTMLElement, HTMLInputElement, Map, Math, MutationObserver, Node, NodeFilter } =
  own;
export const { Object, Promise, Range, Reflect, Set, ShadowRoot, String, Text, URL, WeakMap, WeakRef, WeakSet } = own;
export const { Date, MessageChannel, TextDecoder, TextEncoder, Uint8Array, crypto, parent } = own;
export const JSON = { stringify, parse: own.JSON.parse };
export const performance = { now: own.performance.now.bind(own.performance) };

export const addEventListener = own.addEventListener.bind(own);
export const atob = own.atob.bind(own);
export const btoa = own.btoa.bind(own);
export const focus = own.focus.bind(own);
export const fetch = own.fetch.bind(own);
export const getComputedStyle = own.getComputedStyle.bind(own);
export const getSelection = own.getSelection.bind(own);
export const requestAnimationFrame = own.requestAnimationFrame.bind(own);
export const scrollBy = own.scrollBy.bind(own);
export const scrollTo = own.scrollTo.bind(own);
export const setTimeout = own.setTimeout.bind(own);

/** Reports wait here until the driver acknowledges them. */
export const outbox: { id: string; json: string }[] = [];
/** The page's `Math.random` may be seeded later. */
export const { random } = Math;
export const documentId = random().toString(36).slice(2);
let sent = 0;

export function __clickcastReport(json: string): void {
  outbox.push({ id: `${documentId}.${sent++}`, json });
}
