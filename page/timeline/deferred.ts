// Keeps the far parts of a long list or table unread until they come into view. Reading is what costs a page most.

import { type Box, hasArea, overlap, viewport } from '../geometry.js';
import { realNow } from '../time.js';
import { isInside, parentOrHost } from '../tree.js';

/** The time between two checks, as a multiple of what one takes. */
const REST_PER_MS = 50;
const REST_PER_MS_WHILE_SCROLLING = 3;
/** Up to this many elements are quick to measure each time. */
const MANY_DEFERRED = 2000;
const MAX_LISTS = 20;

const deferred = new Set<Element>();
/** The layout of each deferred element's parent at the last check. Undefined once one of those has been changed. */
let layouts: Map<Element, string> | undefined;
let checkedAt = 0;
let checkMs = 0;

/** An element with no area, such as a portal's root, may hold a fixed box that is on screen. */
function isFar(element: Element, screen: Box): boolean {
  const box = element.getBoundingClientRect();
  return hasArea(box) && !hasArea(overlap(box, screen));
}

export const isDeferred = (element: Element): boolean => deferred.has(element);
export const hasDeferred = (): boolean => deferred.size > 0;

/** Defers an element if it is off screen, and gives whether it is deferred. */
export function deferIfFar(element: Element, screen: Box): boolean {
  if (deferred.has(element)) return true;
  if (!isFar(element, screen)) return false;
  deferred.add(element);
  layouts = undefined;
  return true;
}

function layoutOf(list: Element): string {
  const ends = [list, list.firstElementChild, list.lastElementChild];
  return JSON.stringify([viewport(), ...ends.map(element => element?.getBoundingClientRect())]);
}

function currentLayouts(): typeof layouts {
  if (deferred.size < MANY_DEFERRED) return undefined;
  const lists = new Map<Element, string>();
  for (const element of deferred) {
    const list = parentOrHost(element);
    if (!list || lists.size > MAX_LISTS) return undefined;
    if (!lists.has(list)) lists.set(list, layoutOf(list));
  }
  return lists;
}

/** A change in or around a list may move any one of its rows. */
export function noteChangeTo(element: Element): void {
  if (layouts && [...layouts.keys()].some(list => isInside(element, list) || isInside(list, element)))
    layouts = undefined;
}

/** Whether the deferred elements are where the last check found them, so that none needs measuring. */
export const areDeferredUnmoved = (): boolean =>
  layouts !== undefined && [...layouts].every(([list, layout]) => layoutOf(list) === layout);

/** The deferred elements that have come into view. */
export function takeArrived(): Set<Element> {
  const arrived = new Set<Element>();
  if (deferred.size === 0) return arrived;
  // This forces any layout that is due, whose time is the page's own.
  const screen = viewport();
  const began = realNow();
  for (const element of deferred) {
    if (element.isConnected && isFar(element, screen)) continue;
    deferred.delete(element);
    if (element.isConnected) arrived.add(element);
  }
  if (!areDeferredUnmoved()) layouts = currentLayouts();
  [checkedAt, checkMs] = [realNow(), realNow() - began];
  return arrived;
}

/** How long to leave the page alone before calling `takeArrived` with no scroll to prompt it. */
export const restMs = (): number => Math.max(0, checkedAt + checkMs * REST_PER_MS - realNow());

/** Whether a scroll can afford another call. On a very long page, one in every frame would make it stutter. */
export const isRested = (): boolean => realNow() - checkedAt >= checkMs * REST_PER_MS_WHILE_SCROLLING;
