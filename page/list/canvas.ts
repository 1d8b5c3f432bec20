// What a canvas says of its content to those who cannot see it.

import type { Box } from '../geometry.js';
import { squeeze } from '../text.js';

/** A smaller canvas is an icon or an ornament. */
const MIN_SIZE = 48;
const MAX_LINES = 60;
const BLOCKS = 'tr, [role=row], li, p, h1, h2, h3, h4, h5, h6, caption, figcaption';

export const isPicture = (canvas: Box): boolean => canvas.width >= MIN_SIZE && canvas.height >= MIN_SIZE;

/** The rows and paragraphs of a canvas's fallback content, each as its cells. They have no layout to go by. */
export function fallbackLines(canvas: Element): string[][] {
  const blocks = [...canvas.querySelectorAll(BLOCKS)].filter(block => !block.querySelector(BLOCKS));
  const cellsOf = (block: Element): string[] =>
    (block.matches('tr, [role=row]') ? [...block.children] : [block]).map(cell => squeeze(cell.textContent));
  return (blocks.length > 0 ? blocks : [canvas])
    .slice(0, MAX_LINES)
    .map(cellsOf)
    .filter(cells => cells.some(Boolean));
}
