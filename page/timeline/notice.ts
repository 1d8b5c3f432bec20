// Decides whether a person would have noticed a brief text or a shift, by its cause and its look and never its words.
// The timeline keeps them all. An agent's reply leaves out those that are routine.

import { type Box, hasArea, overlap, type Point } from '../geometry.js';
import { closest, lineage } from '../tree.js';
import type { ChangeCause } from '../wire.js';

/** What is known of a line from when it appeared, since a removed element has no style or ancestors. */
export interface Appearance {
  kind: 'alert' | 'floating' | 'tooltip' | 'control' | 'inline';
  area: Box;
  url: string;
  action: number;
  /** The text whose place it took. */
  replaced: string[];
}

/** Text that goes this soon after a response was waiting for that response. */
const AFTER_ANSWER_MS = 150;
/** A shift this close to a change of text makes room for that text. */
const SAME_CHANGE_MS = 250;
export const ELLIPSIS = /(…|\.{3})$/;
const MAX_PLACEHOLDER_LENGTH = 60;
/** An absolute box stacked this high lies over the page. */
const MIN_OVERLAY_Z = 100;
const MIN_JUMP_PX = 20;
/** The score of a shift that is noticed wherever one looks. */
const MIN_SCORE = 0.01;
/** A fixed box larger than this share of the viewport is the app's frame or a dialog, and no toast. */
const MAX_TOAST_SHARE = 0.25;
/** A timer this long is the page's own choice to come late, on any machine. */
const MIN_DELAY_MS = 500;

let textChangedAt = -Infinity;
/** The last action that changed some text, and whether its last text was a late addition to its result. */
let textChangedBy = -1;
let isLateAddition = false;
/** Since when the page has been left alone, with its last step finished. */
let restingSince = Infinity;
/** The element that had the last press or key, and where in the document it was. */
let aim: { element: Element; at: Point } | undefined;

export function isFloating(owner: Element): boolean {
  for (const at of lineage(owner)) {
    const { position, zIndex, pointerEvents } = getComputedStyle(at);
    if (position !== 'fixed' && !(position === 'absolute' && Number(zIndex) >= MIN_OVERLAY_Z)) continue;
    const { width, height } = at.getBoundingClientRect();
    // Toasts often sit in a transparent layer over the whole page.
    return width * height < MAX_TOAST_SHARE * innerWidth * innerHeight || pointerEvents === 'none';
  }
  return false;
}

function isRed(colour: string): boolean {
  const [red = 0, green = 0, blue = 0, alpha = 1] = /^rgba?\((.*)\)/.exec(colour)?.[1]?.split(',').map(Number) ?? [];
  return alpha > 0.5 && red > 110 && red > 1.8 * Math.max(green, blue);
}

/** Whether a line is marked or coloured as an error. */
export function isAlert(owner: Element, firstNode: Text | undefined): boolean {
  if (closest(owner, '[role=alert], [role=alertdialog], [aria-live=assertive]')) return true;
  const { color, backgroundColor } = getComputedStyle(firstNode?.parentElement ?? owner);
  return isRed(color) || isRed(backgroundColor);
}

export function kindOf(owner: Element, firstNode: Text | undefined, cause: ChangeCause): Appearance['kind'] {
  if (isAlert(owner, firstNode)) return 'alert';
  if (cause.hover || closest(owner, '[role=tooltip]')) return 'tooltip';
  if (closest(owner, 'button, [role=button], [role=tab]')) return 'control';
  return isFloating(owner) ? 'floating' : 'inline';
}

export const overlaps = (a: Box, b: Box): boolean => hasArea(overlap(a, b));

/** Whether a line that has gone was no message. `successors` are the lines that came with the same change. */
export function isRoutineText(
  text: string,
  stayedMs: number,
  { kind, area, url, action, replaced }: Appearance,
  successors: { text: string; area: Box }[],
  cause: ChangeCause,
): boolean {
  if (kind === 'tooltip' || cause.hover) return true;
  // A timer was set to take it away again, as for a toast.
  const hasExpired = cause.timerMs > stayedMs / 2;
  const wasAwaiting = !hasExpired && cause.answeredMs < Math.min(AFTER_ANSWER_MS, stayedMs);
  const trailsOff = ELLIPSIS.test(text) && text.length < MAX_PLACEHOLDER_LENGTH;
  if (kind === 'alert') return trailsOff && wasAwaiting;
  const isDismissed = cause.origin === 'input' && !cause.background && cause.action !== action && !hasExpired;
  if (trailsOff || isDismissed) return true;
  // Text that gives way to what was there before was a message, and not a placeholder.
  const inPlace = successors.filter(successor => overlaps(successor.area, area));
  // A phrase that a timer takes away may be a message, whatever follows it. One word is a status.
  const mayBeMessage = hasExpired && kind !== 'control' && cause.origin === 'input' && /\s/.test(text);
  const isReplaced =
    !mayBeMessage && inPlace.length > 0 && !inPlace.some(successor => replaced.includes(successor.text));
  const isOfLoad = cause.origin === 'load' && restingSince === Infinity && !hasExpired;
  if (kind === 'control' && (inPlace.length === 0 || isReplaced)) return true;
  if (kind === 'floating') return isOfLoad || (wasAwaiting && isReplaced);
  return wasAwaiting || isReplaced || isOfLoad || url !== location.href;
}

export function noteTextChanged(at: number, cause: ChangeCause, hasOnlyCome: boolean): void {
  const followsResult = cause.origin === 'load' || cause.action === textChangedBy;
  if (at > textChangedAt + SAME_CHANGE_MS) isLateAddition = followsResult && cause.timerMs >= MIN_DELAY_MS;
  isLateAddition &&= hasOnlyCome;
  [textChangedAt, textChangedBy] = [at, cause.action];
}

/** `since` is when the step finished, or `Infinity` while one is under way or has left work pending. */
export function noteResting(since: number): void {
  restingSince = since;
}

function placeOf(element: Element): Point {
  const { x, y } = element.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY };
}

export function watchAim(): void {
  const note = (event: Event): void => {
    const [element] = event.composedPath();
    if (event.isTrusted && element instanceof Element) aim = { element, at: placeOf(element) };
  };
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, note, { capture: true, passive: true });
}

/** Whether the element in use has moved since this was last asked. A shift lists only its five largest elements. */
function hasAimJumped(): boolean {
  if (!aim?.element.checkVisibility()) return false;
  const [from, to] = [aim.at, placeOf(aim.element)];
  aim.at = to;
  return Math.hypot(to.x - from.x, to.y - from.y) >= MIN_JUMP_PX;
}

/** Whether a shift was part of a load, made room for an action's result, or was too small to notice. */
export function isRoutineShift(at: number, score: number, distance: number): boolean {
  const hitsAim = hasAimJumped();
  if (distance < MIN_JUMP_PX) return true;
  const makesRoom = textChangedAt > at - SAME_CHANGE_MS;
  if (at > restingSince + SAME_CHANGE_MS || (makesRoom && isLateAddition)) return !hitsAim && score < MIN_SCORE;
  return !hitsAim || makesRoom;
}
