// Which elements are controls.

import { roleOf } from '../aria.js';
import { isEditable } from '../fields.js';
import { textBoxes } from '../geometry.js';
import { listensFor } from '../hooks-client.js';
import { page, scrolls } from '../scroll.js';

export const NATIVE =
  'a[href], area[href], button, summary, select, textarea, input:not([type=hidden]), audio[controls], video[controls]';
const ROLES = new Set(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox spinbutton slider'.split(
    ' ',
  ),
);
const OPENS_POPUP = '[aria-haspopup]:not([aria-haspopup=false], [role=row], [role=gridcell], [role=menu])';
/** A listener on one of these is for the controls inside it. */
const CONTAINERS = /^(toolbar|tablist|tabpanel|menubar|region|navigation|main|group|dialog|application|banner|search)$/;
const ITEMS = 'li, tr, [role=row], [role=listitem]';
const MAX_ITEM_HEIGHT = 60;
const MAX_TEXTS_MEASURED = 600;
/** In screens of the pane. */
const MIN_GAP = 0.75;
const MIN_ROWS = 6;
const DRAG_CURSORS = /grab|move|all-scroll|resize/;
/** A pane with no more than this out of sight has only padding there. */
const MIN_HIDDEN = 12;

const isEditingHost = (element: Element): boolean =>
  isEditable(element) && !(element.parentElement as HTMLElement | null)?.isContentEditable;

/** The role of an element that says it is a control, in HTML or ARIA. */
export function declaredRole(element: Element): string | undefined {
  if (element.matches(NATIVE)) {
    const role = roleOf(element);
    return role && role !== 'presentation' && role !== 'none'
      ? role
      : element.matches('a')
        ? 'link'
        : element.localName;
  }
  const role = element.getAttribute('role')?.trim().split(/\s+/)[0] ?? '';
  if (ROLES.has(role) || (role === 'gridcell' && element.hasAttribute('tabindex') && !element.querySelector(NATIVE)))
    return role;
  if (isEditingHost(element)) return 'textbox';
  return element.matches(OPENS_POPUP) && !element.querySelector(NATIVE) ? 'button' : undefined;
}

/** The role of an element that only behaves as a control, and whether its CSS cursor shows that. */
export function impliedRole(
  element: Element,
  cursor: string,
  outerCursor: string,
): { role: string; shown: boolean } | undefined {
  if (element === document.body || element === document.documentElement || element.localName === 'slot')
    return undefined;
  // A drawn scrollbar is used by scrolling its pane.
  if (element.childElementCount < 2 && /scrollbar[-_]*(thumb|bar|track)/i.test(element.getAttribute('class') ?? ''))
    return undefined;
  // A sash only changes how the page is divided.
  if (cursor.endsWith('resize') && !element.matches('[aria-label], [title]')) return undefined;
  const ownCursor = cursor !== outerCursor;
  if (element.getAttribute('draggable') === 'true' || (ownCursor && DRAG_CURSORS.test(cursor)))
    return { role: 'draggable', shown: true };
  if (ownCursor && cursor === 'pointer') return { role: 'clickable', shown: true };
  const listens = listensFor(element);
  return listens && { role: listens === 'drop' ? 'dropzone' : 'clickable', shown: listens === 'drop' };
}

export const isContainer = (element: Element): boolean => CONTAINERS.test(element.getAttribute('role') ?? '');

/** Whether an item is made to be picked and not read, for a list that listens on behalf of its items. */
export function isPickable(element: Element, style: CSSStyleDeclaration, height: number): boolean {
  if (height > MAX_ITEM_HEIGHT || !element.matches(ITEMS) || element.querySelector('th, [role=columnheader]'))
    return false;
  const selects = style.getPropertyValue('user-select') || style.getPropertyValue('-webkit-user-select');
  return (
    selects === 'none' || element.matches('[tabindex], [aria-selected]') || element.querySelector('[tabindex]') !== null
  );
}

export function isPane(element: Element): boolean {
  return (
    element !== page() &&
    !element.matches('textarea, select, input') &&
    ((scrolls(element, 'y') && element.scrollHeight - element.clientHeight > MIN_HIDDEN) ||
      (scrolls(element, 'x') && element.scrollWidth - element.clientWidth > MIN_HIDDEN))
  );
}

/** Whether a pane has screens of empty room, which a virtual list fills only when it is scrolled there. */
export function isPartlyDrawn(pane: Element): boolean {
  if (pane.scrollHeight < 2 * pane.clientHeight || pane.clientHeight === 0 || !isPane(pane)) return false;
  const walker = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
  const tops: number[] = [];
  for (let left = MAX_TEXTS_MEASURED; walker.nextNode(); left--) {
    if (left === 0) return false;
    tops.push(...textBoxes(walker.currentNode).map(({ y }) => y));
  }
  const start = pane.getBoundingClientRect().y - pane.scrollTop;
  const edges = [start, ...tops.toSorted((one, other) => one - other), start + pane.scrollHeight];
  const hasGap = edges.some((edge, at) => edge - (edges[at - 1] ?? edge) > pane.clientHeight * MIN_GAP);
  return hasGap && tops.length >= MIN_ROWS && !pane.querySelector('svg text, canvas, iframe, video');
}
