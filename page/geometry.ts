import type { Point, Rect as Box } from './generated/api.js';
import { drawnChildren } from './tree.js';

export type { Box, Point };

const plain = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });
export const hasArea = (box: Box): boolean => box.width > 0 && box.height > 0;

export const centreOf = (box: Box): Point => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

/** The visual viewport. On a phone it can be only a part of the layout viewport. */
export function viewport(): Box {
  if (window !== top || !visualViewport) return { x: 0, y: 0, width: innerWidth, height: innerHeight };
  return {
    x: visualViewport.offsetLeft,
    y: visualViewport.offsetTop,
    width: visualViewport.width,
    height: visualViewport.height,
  };
}

/** The page's scale. A phone shrinks a page that was not made for it. */
export const zoom = (): number => (window === top ? (visualViewport?.scale ?? 1) : 1);

/** Converts a box of the top document to screenshot coordinates. */
export function pictured({ x, y, width, height }: Box): Box {
  const [screen, scale] = [viewport(), zoom()];
  return { x: (x - screen.x) * scale, y: (y - screen.y) * scale, width: width * scale, height: height * scale };
}

export function overlap(a: Box, b: Box): Box {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  const height = Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y);
  return { x, y, width, height };
}

export function union(boxes: Box[]): Box {
  const x = Math.min(...boxes.map(box => box.x));
  const y = Math.min(...boxes.map(box => box.y));
  const width = Math.max(...boxes.map(box => box.x + box.width)) - x;
  const height = Math.max(...boxes.map(box => box.y + box.height)) - y;
  return { x, y, width, height };
}

/** One for all uses: until a range is collected, the browser updates it at every change to the document. */
let range: Range | undefined;

/** The boxes of a text's lines, with those of line breaks, which have no width. */
export function lineBoxes(text: Node): Box[] {
  range ??= document.createRange();
  range.selectNodeContents(text);
  return [...range.getClientRects()];
}

export const textBoxes = (text: Node): Box[] => lineBoxes(text).filter(hasArea);

/** The boxes that an element draws: one for each line of a link that wraps. */
export function boxesOf(element: Element): Box[] {
  if (getComputedStyle(element).display !== 'contents') return [...element.getClientRects()].filter(hasArea);
  return [...drawnChildren(element)].flatMap(child => (child instanceof Element ? boxesOf(child) : textBoxes(child)));
}

export function boxOf(element: Element): Box {
  const boxes = boxesOf(element);
  return boxes.length > 0 ? union(boxes) : plain(element.getBoundingClientRect());
}

/** Visible as Playwright's selectors mean it: laid out with an area. It may be transparent or scrolled away. */
export function isVisible(element: Element): boolean {
  const style = getComputedStyle(element);
  if (style.visibility !== 'visible') return false;
  return (style.display === 'contents' || element.checkVisibility()) && boxesOf(element).length > 0;
}
