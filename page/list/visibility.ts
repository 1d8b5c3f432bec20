// Visibility checks beyond layout: clipping, legibility and covering.

import { type Box, hasArea, overlap } from '../geometry.js';
import { COVERED } from '../secrets/cover.js';
import { elementAt, isInside, lineage } from '../tree.js';

type Colour = [red: number, green: number, blue: number, alpha: number];

const MIN_FONT_SIZE = 3;
/** Text whose every channel is this close to its background's cannot be read. */
const SAME_COLOUR = 12;
const PICTURES = 'img, video, canvas, svg, picture, iframe';

/** Parses a computed colour. Undefined for a colour space that is not plain RGB. */
function parseColour(css: string): Colour | undefined {
  const [red, green = 0, blue = 0, alpha = 1] = css.startsWith('rgb') ? (css.match(/[\d.]+/g) ?? []).map(Number) : [];
  return red === undefined ? undefined : [red, green, blue, alpha];
}

/** Whether a box is collapsed and clips its content, though a positioned descendant may escape from it. */
export function isCollapsed(style: CSSStyleDeclaration, box: Box): boolean {
  return (box.width <= 1 && style.overflowX !== 'visible') || (box.height <= 1 && style.overflowY !== 'visible');
}

/** Whether a style hides its element in one of the usual ways of keeping it for screen readers alone. */
export function isClippedAway(style: CSSStyleDeclaration): boolean {
  const [top, right = 0, bottom = 0, left = 0] = /absolute|fixed/.test(style.position)
    ? (style.clip.match(/-?[\d.]+/g) ?? []).map(Number)
    : [];
  if (top !== undefined && !style.clip.includes('auto') && (right - left <= 1 || bottom - top <= 1)) return true;
  return (
    /^(inset\((5\d|[6-9]\d|100)%\)|circle\(0(px|%)?[ )])/.test(style.clipPath) || /opacity\(0\)/.test(style.filter)
  );
}

/** The background colour behind these layers. Undefined if it is an image, or unknown. */
function backdropOf(layers: Iterable<Element>): Colour | undefined {
  for (const layer of layers) {
    const style = getComputedStyle(layer);
    const colour = parseColour(style.backgroundColor);
    if (style.backgroundImage !== 'none' || layer.matches(PICTURES) || !colour || (colour[3] > 0 && colour[3] < 0.9))
      return undefined;
    if (/absolute|fixed/.test(getComputedStyle(layer, '::before').position)) return undefined;
    if (colour[3] > 0) return colour;
  }
  const dark = getComputedStyle(document.documentElement).colorScheme.includes('dark');
  return dark || window !== top ? undefined : [255, 255, 255, 1];
}

/** Whether the text of `element`, at `box`, stands out from what is behind it. */
export function isLegible(element: Element, style: CSSStyleDeclaration, box: Box): boolean {
  if (parseFloat(style.fontSize) < MIN_FONT_SIZE || box.height < MIN_FONT_SIZE) return false;
  const ink = parseColour(style.getPropertyValue('-webkit-text-fill-color') || style.color);
  if (!ink || element instanceof SVGElement || style.textShadow !== 'none') return true;
  if (style.getPropertyValue(COVERED)) return true;
  if (ink[3] < 0.05) return [...lineage(element)].some(layer => getComputedStyle(layer).backgroundClip === 'text');
  const blends = (backdrop: Colour | undefined): boolean =>
    backdrop !== undefined &&
    [0, 1, 2].every(channel => Math.abs((ink[channel] ?? 0) - (backdrop[channel] ?? 0)) < SAME_COLOUR);
  if (!blends(backdropOf(lineage(element)))) return true;
  // White text often lies over a picture that is its sibling, not its parent's background.
  const stack = (element.getRootNode() as Document).elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  if (stack.length > 0) return !blends(backdropOf(stack.slice(Math.max(0, stack.indexOf(element)))));
  return [...lineage(element)].some(layer => getComputedStyle(layer).position === 'absolute');
}

/** Whether something opaque lies over the start, middle and end of some text. */
export function isPaintedOver(element: Element, box: Box): boolean {
  const hides = (across: number): boolean => {
    const hit = elementAt(box.x + box.width * across, box.y + box.height / 2);
    if (!hit || isInside(element, hit) || isInside(hit, element)) return false;
    const layers = [...lineage(hit)].filter(layer => !isInside(element, layer));
    if (layers.some(layer => getComputedStyle(layer).opacity !== '1')) return false;
    // Text that ignores the pointer may still be on top.
    if (getComputedStyle(element).pointerEvents === 'none') return false;
    return layers.some(layer => parseColour(getComputedStyle(layer).backgroundColor)?.[3] === 1);
  };
  return [0.5, 0.05, 0.95].every(hides);
}

export function showsIn(box: Box, clip: Box): boolean {
  const part = overlap(box, clip);
  return hasArea(part) && part.height >= Math.min(4, box.height) && part.width >= Math.min(4, box.width);
}
