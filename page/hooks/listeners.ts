// Tracks which elements have a click or drop listener, which makes them controls.

import { LISTENS, type Listening } from '../wire.js';
import { listen, wrapAfter } from './wrap.js';

const CLICKS = new Set(['click', 'dblclick', 'contextmenu', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
const DROPS = new Set(['drop', 'dragover']);

const listening = new WeakMap<object, Listening>();

function listeningOf(element: HTMLElement): Listening | undefined {
  // React listens for everything on the element that it renders into, and sets `onclick` where it has a handler.
  if (Object.keys(element).some(key => key.startsWith('_reactListening'))) return undefined;
  // Reading a handler that is written as an attribute would compile it, and could report its errors.
  const has = (type: string): boolean =>
    element.hasAttribute(`on${type}`) || Boolean(element[`on${type}` as 'onclick']);
  return listening.get(element) ?? ([...CLICKS].some(has) ? 'click' : [...DROPS].some(has) ? 'drop' : undefined);
}

export function hookListeners(): void {
  wrapAfter<object | undefined>(EventTarget.prototype, 'addEventListener', (target, type) => {
    if (target && CLICKS.has(type as string)) listening.set(target, 'click');
    else if (target && DROPS.has(type as string) && !listening.has(target)) listening.set(target, 'drop');
  });
}

/** Answers `LISTENS` events under a root. They are fired at an element, and do not leave its shadow root. */
export function answerListens(root: EventTarget, answer: (listens: Listening | undefined) => void): void {
  listen(root, LISTENS, event => answer(listeningOf(event.target as HTMLElement)), { capture: true });
}
