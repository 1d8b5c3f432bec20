// Finds the visible wrapper of a hidden input: component libraries hide the real one inside the box that is clicked.

import { editorSurfaceOf } from './editors.js';
import { isVisible } from './geometry.js';
import { isClippedAway } from './list/visibility.js';
import { drawnParent, lineage } from './tree.js';

export const PROXIED_INPUTS = 'input:is([role=combobox], [type=checkbox], [type=radio], [type=range])';

const FIELDS = 'input:not([type=hidden], [aria-hidden=true]), select, textarea';
const LEVELS = 4;
const MAX_HEIGHT = 120;

function drawsBox(element: Element): boolean {
  const style = getComputedStyle(element);
  return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== 'none';
}

function isTiny(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 || height <= 2;
}

/** The visible wrapper that stands for an input, if it has one. */
export function visualProxyOf(input: Element): Element | undefined {
  if (input.localName !== 'input') return editorSurfaceOf(input);
  if (!input.matches(PROXIED_INPUTS) || !input.checkVisibility()) return undefined;
  const around = [...lineage(drawnParent(input))].slice(0, LEVELS);
  if (input.matches('[type=range]')) {
    const isHidden =
      isTiny(input) || [input, ...around.slice(0, 2)].some(part => isClippedAway(getComputedStyle(part)));
    return isHidden ? around.find(part => !isTiny(part) && isVisible(part)) : undefined;
  }
  const isCombobox = input.matches('[role=combobox]');
  if (isCombobox ? drawsBox(input) && !isTiny(input) : !isTiny(input)) return undefined;
  const looksClickable = getComputedStyle(input.nextElementSibling ?? input).cursor === 'pointer';
  const shell = isCombobox ? around.find(drawsBox) : looksClickable ? around[0] : undefined;
  const isOwn =
    shell && shell.querySelectorAll(FIELDS).length === 1 && shell.getBoundingClientRect().height <= MAX_HEIGHT;
  return isOwn && isVisible(shell) ? shell : undefined;
}
