// Keeps the far parts of a long list or table unread until they come into view. Reading is what costs a page most.

import { type Box, hasArea, overlap, viewport } from '../geometry.js';
import { realNow } from '../time.js';

/** The time between two checks, as a multiple of what one takes. */
const REST_PER_MS = 50;
const REST_PER_MS_WHILE_SCROLLING = 3;

const deferred = new Set<Element>();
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
  if (!deferred.has(element) && isFar(element, screen)) deferred.add(element);
  return deferred.has(element);
}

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
  [checkedAt, checkMs] = [realNow(), realNow() - began];
  return arrived;
}

/** How long to leave the page alone before calling `takeArrived` with no scroll to prompt it. */
export const restMs = (): number => Math.max(0, checkedAt + checkMs * REST_PER_MS - realNow());

/** Whether a scroll can afford another call. On a very long page, one in every frame would make it stutter. */
export const isRested = (): boolean => realNow() - checkedAt >= checkMs * REST_PER_MS_WHILE_SCROLLING;
