// Reads the text that is drawn, as one line for each block that holds some.

import { type Box, hasArea, overlap, textBoxes, union, viewport } from '../geometry.js';
import { ownText } from '../stand-ins.js';
import { squeeze } from '../text.js';
import { drawnChildren, drawnParent } from '../tree.js';

export interface Line {
  text: string;
  nodes: Text[];
}

const LONG_LIST = 50;
const UNREAD = new Set([
  'head',
  'script',
  'style',
  'noscript',
  'template',
  'textarea',
  'select',
  'iframe',
  'title',
  'desc',
]);

const flowsInline = (style: CSSStyleDeclaration): boolean => style.display === 'inline' || style.display === 'contents';

/** The block whose line `element` is part of. */
export function blockOf(element: Element): Element {
  const parent = flowsInline(getComputedStyle(element)) && drawnParent(element);
  return parent ? blockOf(parent) : element;
}

/**
 * Reads a block's lines, but not typed text. Undefined if it has more than `limit` elements. The elements that are
 * drawn are added to `drawn`. Of an element with many children, those for which `skips` holds are left out.
 */
export function readLines(
  block: Element,
  limit: number,
  drawn: Element[],
  skips?: (child: Element) => boolean,
): Map<Element, Line> | undefined {
  const earlier = drawn.length;
  const lines = new Map<Element, Line>();
  let visited = 0;
  const visit = (element: Element, outerOwner: Element): void => {
    if (++visited > limit || UNREAD.has(element.localName) || (element as HTMLElement).isContentEditable) return;
    const style = getComputedStyle(element);
    if (style.display !== 'contents' && !element.checkVisibility({ opacityProperty: true })) return;
    drawn.push(element);
    const owner = flowsInline(style) ? outerOwner : element;
    const closed = element instanceof HTMLDetailsElement && !element.open;
    const isLong =
      skips &&
      element.childElementCount > LONG_LIST &&
      !flowsInline(getComputedStyle(element.firstElementChild as Element));
    for (const child of drawnChildren(element)) {
      if (visited > limit) return;
      const line = lines.get(owner);
      if (child instanceof Element) {
        if (isLong && skips(child)) continue;
        if (line && (child.localName === 'br' || !flowsInline(getComputedStyle(child)))) line.text += ' ';
        visit(child, owner);
      } else if (child instanceof Text && !closed && (line || child.data.trim()) && style.visibility === 'visible') {
        if (!line) lines.set(owner, { text: ownText(child), nodes: [child] });
        else {
          line.text += ownText(child);
          line.nodes.push(child);
        }
      }
    }
  };
  visit(block, block);
  if (visited > limit) drawn.length = earlier;
  for (const line of lines.values()) line.text = squeeze(line.text);
  return visited > limit ? undefined : lines;
}

/** Where a line is on screen, if it is. Text squeezed into a pixel is meant for screen readers. */
export function areaOnScreen(owner: Element, line: Line): Box | undefined {
  const box = owner.getBoundingClientRect();
  if ((box.width <= 1 || box.height <= 1) && getComputedStyle(owner).overflow !== 'visible') return undefined;
  const screen = viewport();
  const boxes = line.nodes
    .slice(0, 20)
    .flatMap(textBoxes)
    .map(part => overlap(part, screen))
    .filter(hasArea);
  return boxes.length > 0 ? union(boxes.slice(0, 100)) : undefined;
}

/** Whether scrolling the window would bring a block into view. */
export function isScrolledAway(owner: Element): boolean {
  const box = owner.getBoundingClientRect();
  return (
    box.width > 1 && box.height > 1 && box.right > 0 && box.bottom + scrollY > 0 && !hasArea(overlap(box, viewport()))
  );
}
