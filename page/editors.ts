// Editors that are more than an `<input>` or a `<textarea>`: which kind each is, where it shows, and what it holds.

import { contentOf, hasEditContext } from './fields.js';
import type { Receiver } from './generated/api.js';
import { isVisible, textBoxes } from './geometry.js';
import { descendants, drawnChildren, drawnParent, lineage } from './tree.js';

const LEVELS = 4;
const MIN_SURFACE = { width: 40, height: 14 };
/** An input that follows the caret is about one letter wide. */
const MAX_HIDDEN_WIDTH = 12;
const PARTS_SAMPLED = 80;
const VISIBLE_FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';
const CODE_FONT = /mono|consol|courier|menlo|monaco/i;
const TERMINAL_HINT = /terminal/i;
const NO_WIDTH = /[\u200b\ufeff]/g;

/** An editor may open a field of its own later, such as a search box, and is still the same editor. */
const surfaces = new WeakMap<Element, Element>();

/** Whether an input takes keys out of sight, so that something else must show its text. */
function isOutOfSight(input: Element): boolean {
  if (!input.checkVisibility({ visibilityProperty: true }) || input.matches('[aria-hidden=true], canvas')) return false;
  const { width, height, right, bottom } = input.getBoundingClientRect();
  const style = getComputedStyle(input);
  const holder = drawnParent(input);
  const isClipped = holder?.clientHeight === 0 && getComputedStyle(holder).overflow !== 'visible';
  const isOffPage = right + scrollX < 0 || (bottom + scrollY < 0 && /absolute|fixed/.test(style.position));
  const isTiny = width <= MAX_HIDDEN_WIDTH || height <= 2;
  return isTiny || isClipped || isOffPage || Number(style.opacity) < 0.02 || Number(style.zIndex) < 0;
}

function findSurface(input: Element): Element | undefined {
  const surface = [...lineage(drawnParent(input))].slice(0, LEVELS).find(around => {
    const { width, height } = around.getBoundingClientRect();
    return width >= MIN_SURFACE.width && height >= MIN_SURFACE.height;
  });
  if (!surface || surface.matches('body, html, form')) return undefined;
  // A hidden input beside a field that shows is a form's copy of its value, or a trap for robots.
  const isOtherField = (field: Element): boolean =>
    field !== input && isVisible(field) && !field.matches('[aria-hidden=true]') && !isOutOfSight(field);
  const takesCaret = (part: Element): boolean =>
    part !== input && !part.matches('textarea') && (part.matches('canvas') || getComputedStyle(part).cursor === 'text');
  const isEditor =
    hasEditContext(input) || [surface, ...[...surface.querySelectorAll('*')].slice(0, PARTS_SAMPLED)].some(takesCaret);
  return isEditor && ![...surface.querySelectorAll(VISIBLE_FIELDS)].some(isOtherField) ? surface : undefined;
}

/** The box in which an editor shows the text of its hidden input. */
export function editorSurfaceOf(input: Element): Element | undefined {
  const takesText = input.localName === 'textarea' || hasEditContext(input);
  if (!takesText || !isOutOfSight(input)) return undefined;
  const known = surfaces.get(input);
  const surface = known?.contains(input) ? known : findSurface(input);
  if (surface) surfaces.set(input, surface);
  return surface && isVisible(surface) ? surface : undefined;
}

/** The hidden input of the editor that `part` is a part of. */
export function editorInputAround(part: Element): Element | undefined {
  for (const around of [...lineage(part)].slice(0, 2 * LEVELS)) {
    const input = descendants(around).find(candidate => editorSurfaceOf(candidate) === around);
    if (input || around.matches('body, main, form')) return input;
  }
  return undefined;
}

/** Whether an element holds the line numbers of the editor after it. */
export const isGutter = (element: Element): boolean =>
  element.hasAttribute('aria-hidden') &&
  element.nextElementSibling?.matches('[contenteditable][role=textbox]') === true;

/** Whether a code editor has more lines than it shows, and so may not have drawn them. */
export function hasLinesOutOfView(field: Element): boolean {
  const surface = editorSurfaceOf(field);
  if (!surface) return receiverKindOf(field) === 'code' && field.getBoundingClientRect().height > innerHeight * 1.5;
  const own = surface.getBoundingClientRect();
  const lines = [...textBlocksOf(surface, field).keys()];
  const beginsAbove = (part: Element): boolean =>
    surface.contains(part) && part.getBoundingClientRect().top < own.top - 2;
  const endsBelow = (line: Element): boolean => line.getBoundingClientRect().bottom > own.bottom + 2;
  return [...lineage(lines[0] ?? null)].some(beginsAbove) || lines.some(endsBelow);
}

/** The blocks of text in a surface. Line numbers and buttons are left out, since they have another cursor. */
function textBlocksOf(surface: Element, input: Element): Map<Element, Text[]> {
  const blocks = new Map<Element, Text[]>();
  const visit = (element: Element, outer: Element): void => {
    const style = getComputedStyle(element);
    if (element === input || style.display === 'none' || element.matches('textarea, style')) return;
    if (style.visibility !== 'visible' || style.opacity === '0' || element.matches('[aria-live]')) return;
    const block = style.display.startsWith('inline') ? outer : element;
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) visit(child, block);
      else if (child instanceof Text && /^(text|auto)$/.test(style.cursor) && textBoxes(child).length > 0)
        blocks.set(block, [...(blocks.get(block) ?? []), child]);
    }
  };
  visit(surface, surface);
  return blocks;
}

/** The lines that a surface shows, from the top down, since an editor reuses their nodes in any order. */
function drawnText(surface: Element, input: Element): string {
  const blocks = [...textBlocksOf(surface, input)].map(([block, nodes]) => ({
    box: block.getBoundingClientRect(),
    text: nodes.map(node => node.data).join(''),
  }));
  // A caret or a selection is often a block with a space in it.
  const lines = blocks.filter(({ text }) => text.replace(NO_WIDTH, '').trim());
  const lineHeight = Math.min(...lines.map(({ box }) => box.height || Infinity));
  return lines
    .toSorted((one, other) => one.box.top - other.box.top)
    .map(({ box, text }, position, all) => {
      const above = all[position - 1]?.box;
      const breaks = above ? Math.max(1, Math.round((box.top - above.bottom) / lineHeight) + 1) : 0;
      return '\n'.repeat(breaks) + text;
    })
    .join('')
    .replace(/[ \u00a0]+$/, '');
}

/** One line for each block and `<br>`. `innerText` would double the breaks between paragraphs and at blank lines. */
function editedText(host: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = (): void => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const visit = (element: Element): void => {
    const style = getComputedStyle(element);
    // A placeholder lets the pointer through, and cannot be edited.
    const isPlaceholder = style.pointerEvents === 'none' && element.matches('[contenteditable=false]');
    if (element !== host && (style.display === 'none' || isPlaceholder || element.matches('[aria-hidden=true]')))
      return;
    if (element.localName === 'br') return void ((line ??= ''), endLine());
    const isBlock = !style.display.startsWith('inline') && style.display !== 'contents';
    const keepsSpaces = /^(pre|break)/.test(style.whiteSpace);
    if (isBlock) endLine();
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) visit(child);
      else if (!(child instanceof Text)) continue;
      else if (!keepsSpaces) {
        const words = child.data.replace(/[ \t\r\n]+/g, ' ');
        if (line || words !== ' ') line = (line ?? '') + (line ? words : words.replace(/^ /, ''));
      } else {
        for (const [position, part] of child.data.split('\n').entries()) {
          if (position > 0) void ((line ??= ''), endLine());
          if (part) line = (line ?? '') + part;
        }
      }
    }
    if (isBlock) endLine();
  };
  visit(host);
  endLine();
  return lines.join('\n');
}

/** What a field or an editor holds. A code editor draws only the lines in view. Undefined if it draws on a canvas. */
export function textInField(field: Element): string | undefined {
  const surface = editorSurfaceOf(field);
  if (!surface && field.matches('input, textarea, select')) return contentOf(field);
  const text = (surface ? drawnText(surface, field) : editedText(field))
    .replace(NO_WIDTH, '')
    .replaceAll('\u00a0', ' ');
  const isPainted = field.matches('canvas') || (!text && surface?.querySelector('canvas') && !hasTextLayer(surface));
  return isPainted ? undefined : text;
}

/** Whether a surface's canvases are only its trim, such as a map beside the text. */
function hasTextLayer(surface: Element): boolean {
  const { width } = surface.getBoundingClientRect();
  return [...surface.querySelectorAll('canvas')].every(canvas => canvas.getBoundingClientRect().width < width / 3);
}

/** How `field`, which has the focus, takes text. */
export function receiverKindOf(field: Element): Receiver {
  const surface = editorSurfaceOf(field);
  if (surface || hasEditContext(field)) {
    const names = [field.getAttribute('aria-label'), surface?.className, surface?.parentElement?.className];
    if (field.matches('[aria-multiline=false]') || TERMINAL_HINT.test(names.join())) return 'terminal';
    return textInField(field) === undefined ? 'canvas' : 'code';
  }
  if (field instanceof HTMLInputElement) return 'input';
  if (field instanceof HTMLTextAreaElement) return 'textarea';
  if (!(field instanceof HTMLElement && field.isContentEditable)) return 'widget';
  const { fontFamily, whiteSpace } = getComputedStyle(field);
  return CODE_FONT.test(fontFamily) && /^(pre|break)/.test(whiteSpace) ? 'code' : 'rich';
}
