// The click guard. The page can change between aiming and pressing, so it hit-tests again as the press arrives, and
// swallows the whole click if that would land on something else.

import { coverOf, reaches } from './aim.js';
import { watchDelivery } from './delivery.js';
import type { Point } from './geometry.js';
import { Refusal } from './refusal.js';
import { callbacksRun } from './time.js';
import { elementAt } from './tree.js';

const CLICK_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

let guarded: { element: Element; pressed: boolean; miss?: Refusal } | undefined;
let isStillMeant: (() => boolean) | undefined;
let pointer: Point | undefined;

function check(event: Event): void {
  if (!guarded || !event.isTrusted) return;
  if (!guarded.pressed) {
    guarded.pressed = true;
    const hit = elementAt((event as MouseEvent).clientX, (event as MouseEvent).clientY);
    if (!guarded.element.isConnected || isStillMeant?.() === false) guarded.miss = new Refusal('detached');
    else if (!reaches(hit, guarded.element)) guarded.miss = coverOf(hit, guarded.element);
  }
  if (guarded.miss) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function follow(event: PointerEvent): void {
  if (event.isTrusted) pointer = { x: event.clientX, y: event.clientY };
}

/** Adds the guard's listeners. Safe to call again, as is needed after `document.open()` drops every listener. */
export function listenForInput(): void {
  guarded = isStillMeant = undefined;
  watchDelivery();
  for (const type of CLICK_EVENTS) addEventListener(type, check, true);
  addEventListener('pointermove', follow, true);
}

/** Sets a check to run at the press, for a listed control whose node may be reused for another row at any moment. */
export function expectAtPress(isMeant: () => boolean): void {
  isStillMeant = isMeant;
}

/** Arms the guard. The pointer must already be at `at`, since hovering can itself bring up a cover. */
export function guard(element: Element, at: Point): void {
  const hit = elementAt(at.x, at.y);
  if (!reaches(hit, element)) throw coverOf(hit, element);
  // Just after a scroll the browser may still route input to where a frame used to be.
  const arrived = pointer && Math.abs(pointer.x - at.x) < 2 && Math.abs(pointer.y - at.y) < 2;
  // In quirks mode, `:hover` by itself matches only links.
  const isHovered = (): boolean => element.matches(':hover:nth-child(n)');
  if (window !== top && callbacksRun && !arrived && !isHovered()) throw new Refusal('moving');
  guarded = { element, pressed: false };
}

export function release(): void {
  const miss = guarded?.miss;
  guarded = undefined;
  if (miss) throw miss;
}
