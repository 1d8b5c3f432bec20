import { editorSurfaceOf } from './editors.js';
import { boxOf, overlap, type Point, viewport } from './geometry.js';
import { frameToDraw, isStepped, nextFrame, now, callbacksRun } from './time.js';
import { elementAt, isInside, lineage } from './tree.js';

/** How long a smooth scroll takes, in a recording. On a stepped clock, nobody has to wait for a calmer one. */
const GLIDE_MS = 280;
const STEPPED_GLIDE_MS = 450;
const MAX_SCROLL = 600;
const HIDDEN_ROW = 24;
/** The distance between the points at which the viewport is probed for bars. */
const PROBE_STEP = 6;

const position = (pane: Element): ScrollToOptions & { left: number; top: number } => ({
  left: pane.scrollLeft,
  top: pane.scrollTop,
  behavior: 'instant',
});

export const page = (): Element => document.scrollingElement ?? document.documentElement;

/** Scrolls the panes with `jump`. With `glide`, it then replays the move from the start, frame by frame. */
async function travel(panes: Element[], jump: () => void, glide: boolean, again?: () => void): Promise<void> {
  const starts = panes.map(pane => ({ pane, from: position(pane) }));
  jump();
  const moves = starts
    .map(start => ({ ...start, to: position(start.pane) }))
    .filter(({ from, to }) => from.left !== to.left || from.top !== to.top);
  if (moves.length === 0) return;
  const began = now();
  for (let done = glide && callbacksRun ? 0 : 1; done < 1;) {
    done = Math.min(1, (now() - began) / (isStepped() ? STEPPED_GLIDE_MS : GLIDE_MS));
    const eased = done * done * (3 - 2 * done);
    for (const { pane, from, to } of moves) {
      const between = (side: 'left' | 'top'): number => from[side] + (to[side] - from[side]) * eased;
      pane.scrollTo({ left: between('left'), top: between('top'), behavior: 'instant' });
    }
    if (done < 1) await frameToDraw();
    // On a phone the visual viewport also moves within the layout viewport, which gliding undoes.
    else if (viewport().height < innerHeight - 1) again?.();
  }
  await nextFrame();
}

export function scrollIntoView(element: Element, align: ScrollLogicalPosition, glide: boolean): Promise<void> {
  const panes = [...new Set([...lineage(element), page()])];
  const inline = align === 'center' ? 'nearest' : align;
  const jump = (): void => element.scrollIntoView({ block: align, inline, behavior: 'instant' });
  return travel(panes, jump, glide, jump);
}

export function scrolls(element: Element, axis: 'x' | 'y'): boolean {
  const excess = axis === 'y' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (excess <= 1 || element === page()) return excess > 1;
  // The body's overflow belongs to the window, unless the root has its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return /auto|scroll/.test(getComputedStyle(element)[axis === 'y' ? 'overflowY' : 'overflowX']);
}

/** Whether an element has more rows than it shows. A dropdown's list may hide them and draw a scrollbar of its own. */
export function scrollsOrHides(element: Element): boolean {
  const hidesRows = element.scrollHeight - element.clientHeight > HIDDEN_ROW;
  return scrolls(element, 'y') || (hidesRows && getComputedStyle(element).overflowY === 'hidden');
}

/** Scrolls a point of an element out from under fixed or sticky bars, to the middle of the widest gap between them. */
export async function scrollClearOfBars(element: Element, point: () => Point): Promise<void> {
  const isPinned = (layer: Element): boolean =>
    !isInside(element, layer) && /fixed|sticky/.test(getComputedStyle(layer).position);
  const isUnderBar = ({ x, y }: Point): boolean => [...lineage(elementAt(x, y))].some(isPinned);
  for (const [axis, size] of [
    ['y', 'height'],
    ['x', 'width'],
  ] as const) {
    const pane = [...lineage(element), page()].find(around => around !== element && scrolls(around, axis));
    const at = point();
    if (!pane || !isUnderBar(at)) continue;
    const window = pane === page() ? viewport() : overlap(viewport(), pane.getBoundingClientRect());
    let [widest, middle, start] = [0, at[axis], window[axis]];
    for (let probe = start; probe < window[axis] + window[size]; probe += PROBE_STEP) {
      if (isUnderBar({ ...at, [axis]: probe })) start = probe + PROBE_STEP;
      else if (probe - start > widest) [widest, middle] = [probe - start, (probe + start) / 2];
    }
    const jump = (): void => pane.scrollBy({ [axis === 'y' ? 'top' : 'left']: at[axis] - middle, behavior: 'instant' });
    await travel([pane], jump, false);
  }
}

/** Whether as much of the element is shown as could be: neither a pane around it nor the window cuts it off. */
export function isInView(element: Element): boolean {
  const box = boxOf(element);
  let window = viewport();
  for (const ancestor of lineage(element)) {
    const style = getComputedStyle(ancestor);
    const isPane = ancestor !== element && ancestor !== page() && ancestor !== document.body;
    if (isPane && style.overflow !== 'visible') window = overlap(window, ancestor.getBoundingClientRect());
    if (style.position === 'fixed') break;
  }
  const shown = overlap(box, window);
  const fits = (side: 'width' | 'height'): boolean =>
    shown[side] > 0 && shown[side] >= Math.min(box[side], window[side]) - 1;
  return fits('width') && fits('height');
}

/** The pane that `inside` is, or is in; without one, the window or else the pane that stands in for it. */
function paneFor(inside: Element | undefined, axis: 'x' | 'y'): Element {
  const start = inside ?? (scrolls(page(), axis) ? page() : elementAt(innerWidth / 2, innerHeight / 2));
  const around = [...lineage(start)];
  const popup =
    inside && axis === 'y'
      ? around.findLastIndex(element => /absolute|fixed/.test(getComputedStyle(element).position))
      : -1;
  const isPane = (element: Element, level: number): boolean =>
    level < popup ? scrollsOrHides(element) : scrolls(element, axis);
  return around.find(isPane) ?? inside ?? page();
}

/** How far to scroll for the next screen of a pane, skipping nothing. */
export function screenful(inside: Element | undefined): Point {
  const drawn = inside && takesOnlyWheel(inside) ? (editorSurfaceOf(inside) ?? inside) : undefined;
  const sideways = inside && scrolls(inside, 'x') && !scrolls(inside, 'y');
  const most = (size: number): number => Math.min(MAX_SCROLL, Math.round(size * 0.85));
  return sideways
    ? { x: most(inside.clientWidth), y: 0 }
    : { x: 0, y: most((drawn ?? paneFor(inside, 'y')).clientHeight) };
}

/** Whether a thing scrolls by script, and so only by the wheel: a canvas, or an editor with a hidden input. */
export function takesOnlyWheel(element: Element): boolean {
  return element.matches('canvas') || editorSurfaceOf(element) !== undefined;
}

export async function scrollBy(inside: Element | undefined, dx: number, dy: number, glide: boolean): Promise<void> {
  const pane = paneFor(inside, dy === 0 ? 'x' : 'y');
  await travel([pane], () => pane.scrollBy({ left: dx, top: dy, behavior: 'instant' }), glide);
}
