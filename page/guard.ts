// The click guard. The page can change between aiming and pressing, so it hit-tests again as the press arrives, and
// swallows the whole click if that would land on something else. It can change between press and release too.

import { coverOf, reaches, surfaceOf } from './aim.js';
import { watchDelivery } from './delivery.js';
import { boxesOf, hasArea, overlap, type Point } from './geometry.js';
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

interface Guarded {
  element: Element;
  pressed: boolean;
  /** The button is down, and the press's own handlers have left the element under the pointer. */
  awaitsRelease?: boolean;
  miss?: Refusal;
}

let guarded: Guarded | undefined;
let isStillMeant: (() => boolean) | undefined;
let pointer: Point | undefined;

/** Whether an element is still drawn, but no longer where the pointer is. */
function hasMovedAway(element: Element, { clientX: x, clientY: y }: MouseEvent): boolean {
  const boxes = boxesOf(surfaceOf(element));
  const isUnder = boxes.some(box => hasArea(overlap(box, { x, y, width: 1, height: 1 })));
  return boxes.length > 0 && !isUnder && !reaches(elementAt(x, y), element);
}

/** A control that acts on the press, and moves by doing so, must not be pressed again. */
function afterPress(event: MouseEvent): void {
  if (guarded && event.isTrusted)
    guarded.awaitsRelease = event.button === 0 && event.detail === 1 && !hasMovedAway(guarded.element, event);
}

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
  } else if (event.type === 'mouseup' && guarded.awaitsRelease) {
    // The browser would give the click to a common ancestor. The release goes through, so that no drag is left open.
    if (hasMovedAway(guarded.element, event as MouseEvent)) guarded.miss = new Refusal('moving');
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
  addEventListener('mousedown', afterPress);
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
