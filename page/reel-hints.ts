// What a reel needs to know of the page: the control in use, and where the others are.

import { labelsOf, referencedBy } from './accessible-name.js';
import type { ControlHints, OptionList } from './generated/api.js';
import { type Box, boxOf, hasArea, isVisible, overlap, pictured, union, viewport } from './geometry.js';
import { NATIVE } from './list/kinds.js';
import { bestName } from './list/names.js';
import { found } from './secrets/finder.js';
import { squeeze } from './text.js';
import { everywhere, isInside } from './tree.js';

const CONTROLS = `${NATIVE}, [role=button], [role=tab], [role=link], [role=menuitem], [role=textbox], [contenteditable]`;
const MAX_CONTROLS = 200;
/** On a very long page, finding the controls in view would cost more than a well-placed caption is worth. */
const MAX_SEARCHED = 3000;
const MAX_NAME = 50;
const MAX_OPTIONS = 10;
/** A label further from its field than this, in CSS pixels, is not worth a wider view. */
const LABEL_REACH = 250;

/** Whether pictures hide any of an element, so that its words must not be drawn either. */
function isCovered(element: Element): boolean {
  const covered = [...found.masked, ...[...found.pieces.keys()].flatMap(text => text.parentElement ?? [])];
  return covered.some(other => isInside(element, other) || isInside(other, element));
}

function labelBox(labels: Element[], control: Box): Box | null {
  const { x, y, width, height } = control;
  const around = {
    x: x - LABEL_REACH,
    y: y - LABEL_REACH,
    width: width + 2 * LABEL_REACH,
    height: height + 2 * LABEL_REACH,
  };
  // A label's element is often far wider than its words.
  const boxes = labels.filter(isVisible).map(label => {
    const words = document.createRange();
    words.selectNodeContents(label);
    return overlap(words.getBoundingClientRect(), around);
  });
  return boxes.some(hasArea) ? union(boxes.filter(hasArea)) : null;
}

/** The options around the one that is selected now, or `chosen` if that is given. */
export function optionList(select: Element, chosen?: HTMLOptionElement): OptionList | null {
  if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return null;
  if (found.fields.has(select) || isCovered(select)) return null;
  const all = [...select.options].filter(option => !option.hidden);
  const selected = select.selectedOptions[0];
  const middle = all.findIndex(option => option === (chosen ?? selected));
  const first = Math.max(0, Math.min(middle - MAX_OPTIONS / 2, all.length - MAX_OPTIONS));
  const shown = all.slice(first, first + MAX_OPTIONS);
  const position = (option?: HTMLOptionElement): number | null =>
    option && shown.includes(option) ? shown.indexOf(option) : null;
  return { options: shown.map(({ label }) => squeeze(label)), selected: position(selected), chosen: position(chosen) };
}

export function controlHints(control: Element): ControlHints {
  const labels = [...labelsOf(control), ...referencedBy(control, 'aria-labelledby')];
  const own = bestName(control, true);
  const repeatsMasked = [...found.masked].some(
    ({ textContent }) => textContent.trim() && own.includes(squeeze(textContent)),
  );
  const name = repeatsMasked || [control, ...labels].some(isCovered) ? '' : own;
  // A name that is cut could keep half of a secret, and a long one is no caption anyway.
  const short = name.length <= MAX_NAME && /[\p{L}\p{N}]/u.test(name) ? name : '';
  return { name: short, label: labelBox(labels, boxOf(control)), list: optionList(control) };
}

export function controlBoxes(): Box[] {
  const screen = viewport();
  const boxes = everywhere(CONTROLS)
    .slice(0, MAX_SEARCHED)
    .map(control => overlap(control.getBoundingClientRect(), screen));
  return boxes.filter(hasArea).slice(0, MAX_CONTROLS).map(pictured);
}
