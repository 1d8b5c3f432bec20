// Reads the text that CSS `content` draws, which is in no text node.

import { contentText } from '../accessible-name.js';
import { type Box, hasArea, overlap, viewport } from '../geometry.js';
import { hasInk } from '../shown.js';
import { squeeze } from '../text.js';
import type { Line } from './lines.js';

const SCALED_TO_NOTHING = /^matrix\((0,|[^,]+, [^,]+, [^,]+, 0,)/;

function pseudoText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === 'none' || content === 'normal' || content === '""') return '';
  const isHidden = style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0';
  const isTiny = style.fontSize === '0px' || style.scale === '0' || SCALED_TO_NOTHING.test(style.transform);
  if (isHidden || isTiny || !hasInk(element, style)) return '';
  const text = contentText(element, content).drawn;
  return style.display === 'inline' || !text ? text : ` ${text} `;
}

/** The generated text of each of `elements` that is in the viewport, with the element's own text between. */
export function generatedText(elements: Element[], lines: Map<Element, Line>): [Element, string, Box][] {
  const screen = viewport();
  return elements.flatMap(element => {
    // An element that is empty has no area of its own, though it may have a positioned pseudo-element.
    const { x, y, width, height } = element.getBoundingClientRect();
    const area = overlap({ x, y, width: width || 1, height: height || 1 }, screen);
    if (!hasArea(area)) return [];
    const [before, after] = [pseudoText(element, '::before'), pseudoText(element, '::after')];
    if (!before && !after) return [];
    const isInline = element.childElementCount === 0 && getComputedStyle(element).visibility === 'visible';
    const own = lines.get(element)?.text ?? (isInline ? element.textContent : ' ');
    return [[element, squeeze(`${before}${own}${after}`), area]];
  });
}
