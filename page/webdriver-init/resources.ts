// Tracks new scripts, styles and images, whose requests reach the relay only after a delay in WebKit's network process.

import { now } from '../time.js';

const FETCHED = 'script[src], link[rel~=stylesheet][href], img[src]:not([loading=lazy])';
/** By then the relay has the request, or there is none. */
const UNDER_WAY_MS = 500;

const added = new Map<Element, number>();

/** Whether an element that has just been added is still waiting for its file. */
export function isFetching(): boolean {
  for (const [element, since] of added) {
    if (now() - since > UNDER_WAY_MS || (element instanceof HTMLImageElement && element.complete))
      added.delete(element);
  }
  return added.size > 0;
}

export function watchResources(): void {
  const observer = new MutationObserver(records => {
    const nodes = records.flatMap(({ type, target, addedNodes }) =>
      type === 'attributes' ? [target] : [...addedNodes],
    );
    for (const node of nodes) if (node instanceof Element && node.matches(FETCHED)) added.set(node, now());
  });
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ['src'] });
  for (const type of ['load', 'error'])
    document.addEventListener(type, ({ target }) => added.delete(target as Element), true);
}
