// Which elements are controls.

import { roleOf } from '../aria.js';
import { isEditable } from '../fields.js';
import { listensFor } from '../hooks-client.js';
import { page, scrolls } from '../scroll.js';

export const NATIVE =
  'a[href], area[href], button, summary, select, textarea, input:not([type=hidden]), audio[controls], video[controls]';
const ROLES = new Set(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox spinbutton slider'.split(
    ' ',
  ),
);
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
  return isEditingHost(element) ? 'textbox' : undefined;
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

export function isPane(element: Element): boolean {
  return (
    element !== page() &&
    !element.matches('textarea, select, input') &&
    ((scrolls(element, 'y') && element.scrollHeight - element.clientHeight > MIN_HIDDEN) ||
      (scrolls(element, 'x') && element.scrollWidth - element.clientWidth > MIN_HIDDEN))
  );
}
