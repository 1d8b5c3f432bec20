// Finds a point at which real input reaches an element, or says why there is none.

import { describe, isDisabled } from './aria.js';
import { frameMatrix, mapBox, mapPoint } from './frames.js';
import type { AimOptions, FrameAim, ScreenAim } from './generated/api.js';
import {
  boxesOf,
  boxOf,
  centreOf,
  hasArea,
  isVisible,
  overlap,
  pictured,
  type Point,
  viewport,
  zoom,
} from './geometry.js';
import { Refusal } from './refusal.js';
import { isInView, scrollClearOfBars, scrollIntoView } from './scroll.js';
import { visualProxyOf } from './visual-proxy.js';
import { isAtRest } from './settle.js';
import { nextFrame } from './time.js';
import { closest, elementAt, isFrame, isInside, lineage } from './tree.js';

const ALIGNMENTS = ['center', 'end', 'start'] as const;
/** The points to try in each box, as fractions of its size. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.25],
  [0.5, 0.75],
  [0.1, 0.15],
  [0.9, 0.15],
  [0.1, 0.85],
  [0.9, 0.85],
] as const;
const MAX_LAYER_LEVELS = 6;
const CLICKABLE = 'a[href], button, summary, label, input, select, textarea, [role=button], [role=link]';

export function labelsOf(element: Element): HTMLLabelElement[] {
  return [...((element as HTMLInputElement).labels ?? [])];
}

/** The element that a person would aim at: this one, or the visible wrapper or label of a hidden input. */
export function surfaceOf(element: Element): Element {
  const shell = visualProxyOf(element);
  if (shell) return shell;
  const box = element.getBoundingClientRect();
  const usable = isVisible(element) && box.width > 2 && box.height > 2 && box.right > -innerWidth;
  return usable ? element : (labelsOf(element).find(isVisible) ?? element);
}

/** Whether `hit` is a layer of the same drawing or widget as `element`, which lies over it to take its input. */
function takesInputFor(hit: Element, element: Element): boolean {
  if (element instanceof SVGTextContentElement)
    return hit instanceof SVGElement && element.closest('g')?.contains(hit) === true;
  if (hit.matches('input[type=file]'))
    return getComputedStyle(hit).opacity === '0' && hit.parentElement?.contains(element) === true;
  if (!element.matches('canvas') || hit.closest(CLICKABLE)) return false;
  const own = element.getBoundingClientRect();
  const widget = [...lineage(element)].slice(0, MAX_LAYER_LEVELS).find(around => isInside(hit, around));
  const { width = Infinity, height = Infinity } = widget?.getBoundingClientRect() ?? {};
  return !widget?.matches('body, html') && width * height < 1.2 * own.width * own.height && !hit.textContent.trim();
}

/** Whether input that lands on `hit` goes to `element`. */
export function reaches(hit: Element | null, element: Element): boolean {
  if (isInside(hit, element) || labelsOf(element).some(label => isInside(hit, label))) return true;
  // A button's icon or text often lets the pointer through to the button.
  if (hit !== null && hit === closest(element, CLICKABLE)) return true;
  if (hit !== null && takesInputFor(hit, element)) return true;
  const shell = visualProxyOf(element);
  return shell !== undefined && isInside(hit, shell) && !isInside(closest(hit, CLICKABLE) ?? null, shell);
}

/** The refusal for input that would land on `hit`. It names the whole banner or dialog that `hit` is part of. */
export function coverOf(hit: Element | null, element: Element): Refusal {
  if (!hit) return new Refusal('out_of_view');
  const modal = document.querySelector('dialog:modal');
  if (modal && !isInside(element, modal)) return new Refusal('covered', describe(modal));
  if (closest(element, '[inert]')) return new Refusal('disabled', 'it is inert');
  if (isInside(element, hit)) {
    const ignoresPointer = getComputedStyle(element).pointerEvents === 'none';
    return ignoresPointer ? new Refusal('disabled', 'it has pointer-events: none') : new Refusal('out_of_view');
  }
  const apart = [...lineage(hit)].filter(ancestor => !isInside(element, ancestor));
  const layer = apart.findLast(ancestor => /fixed|absolute|sticky/.test(getComputedStyle(ancestor).position));
  return new Refusal('covered', describe(layer ?? hit));
}

export function* spotsOn(surface: Element, window = viewport()): Generator<Point> {
  const boxes = boxesOf(surface)
    .map(box => overlap(box, window))
    .filter(hasArea)
    .slice(0, 4);
  for (const [across, down] of SPOTS) {
    for (const box of boxes) yield { x: box.x + box.width * across, y: box.y + box.height * down };
  }
}

function freeSpot(surface: Element, element: Element): Point {
  const spots = [...spotsOn(surface)];
  const free = spots.map(spot => ({ spot, hit: elementAt(spot.x, spot.y) })).filter(({ hit }) => reaches(hit, element));
  // A card's centre may hold a button of its own, and a label's a link.
  const isOwn = (hit: Element | null): boolean => {
    const control = closest(hit, CLICKABLE);
    return !control || control === surface || control === element || !isInside(control, surface);
  };
  // The middle of a combobox's wrapper may hold a chosen tag, with a cross that removes it.
  const takesCaret = (hit: Element | null): boolean =>
    hit !== null && (hit.matches('canvas') || getComputedStyle(hit).cursor === 'text');
  const own =
    surface === visualProxyOf(element)
      ? (free.find(({ hit }) => hit === element) ?? free.find(({ hit }) => takesCaret(hit)))
      : undefined;
  // An option or a tab may leave its work to a link that is narrower than it is.
  const link =
    surface.matches('[role=option], [role^=menuitem], [role=tab]') && surface.querySelector('a[href], button');
  if (link && link.textContent.trim() === surface.textContent.trim() && isVisible(link)) return freeSpot(link, element);
  const best = own ?? ((surface.matches(CLICKABLE) && free.find(({ hit }) => isOwn(hit))) || free[0]);
  if (best) return best.spot;
  throw coverOf(spots[0] ? elementAt(spots[0].x, spots[0].y) : null, element);
}

function animatesForEver(element: Element): boolean {
  const endless = (animation: Animation): boolean => animation.effect?.getComputedTiming().endTime === Infinity;
  return [...lineage(element)].some(ancestor => ancestor.getAnimations().some(endless));
}

export async function aim(element: Element, options: AimOptions): Promise<FrameAim> {
  const surface = surfaceOf(element);
  if (!isVisible(surface)) throw new Refusal('hidden');
  if (options.needsEnabled && isDisabled(element)) throw new Refusal('disabled');
  const realign = options.attempt > 0 && options.attempt <= ALIGNMENTS.length;
  if (realign || !isInView(surface)) {
    const align = (realign && ALIGNMENTS[options.attempt % ALIGNMENTS.length]) || 'center';
    await scrollIntoView(surface, align, options.glide && !realign);
  }
  const spots = [...spotsOn(surface)];
  if (!spots.some(({ x, y }) => reaches(elementAt(x, y), element)))
    await scrollClearOfBars(surface, () => centreOf(boxOf(surface)));
  const before = JSON.stringify(boxOf(surface));
  if (!isAtRest()) await nextFrame();
  if (!surface.isConnected) throw new Refusal('detached');
  const target = boxOf(surface);
  if (JSON.stringify(target) !== before && !options.acceptMoving && !animatesForEver(surface))
    throw new Refusal('moving');
  return { at: freeSpot(surface, element), target };
}

/** The element at a point, and that point in the element's own coordinates, in case it is a frame. */
export function hitAt(at: Point): { element: Element; inside: Point } {
  const [x, y] = [viewport().x + at.x / zoom(), viewport().y + at.y / zoom()];
  const element = elementAt(x, y);
  if (!element) throw new Refusal('wrong_element', `it is outside the ${innerWidth}x${innerHeight} viewport`);
  return { element, inside: isFrame(element) ? mapPoint(frameMatrix(element).inverse(), { x, y }) : { x, y } };
}

/** Brings a point of a frame into view, since WebKit does not let a cross-origin frame scroll its parent. */
export async function revealThrough(owner: Element, inner: Point): Promise<Point> {
  const place = (): Point => mapPoint(frameMatrix(owner), inner);
  const isShown = ({ x, y }: Point): boolean =>
    (owner.getRootNode() as Document | ShadowRoot).elementsFromPoint(x, y).includes(owner);
  if (!isShown(place())) await scrollIntoView(owner, 'center', false);
  // The frame may be larger than the window.
  const { x, y } = place();
  const excess = (at: number, room: number): number => (at < 0 || at > room ? at - room / 2 : 0);
  scrollBy({ left: excess(x, innerWidth), top: excess(y, innerHeight), behavior: 'instant' });
  return place();
}

/** Converts an aim inside a frame to the parent document's coordinates, and checks that nothing covers it. */
export async function aimThrough(owner: Element, inner: FrameAim, acceptMoving: boolean): Promise<FrameAim> {
  if (!isVisible(owner)) throw new Refusal('hidden');
  await revealThrough(owner, inner.at);
  const before = String(frameMatrix(owner));
  await nextFrame();
  if (String(frameMatrix(owner)) !== before && !acceptMoving) throw new Refusal('moving');
  const place = (): Point => mapPoint(frameMatrix(owner), inner.at);
  if (elementAt(place().x, place().y) !== owner) await scrollClearOfBars(owner, place);
  const at = place();
  const hit = elementAt(at.x, at.y);
  if (hit !== owner) throw coverOf(hit, owner);
  return { at, target: mapBox(frameMatrix(owner), inner.target) };
}

/** Converts an aim in the top document to screenshot coordinates. */
export function aimOnScreen({ at, target }: FrameAim): ScreenAim {
  return { at: pictured({ ...at, width: 0, height: 0 }), target: pictured(target), zoom: zoom() };
}
