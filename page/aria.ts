// ARIA roles, accessible names and states.

import { accessibleName } from './accessible-name.js';
import { builtIn } from './forms.js';
import { ariaRoleOf } from './roles.js';
import { cut, squeeze } from './text.js';
import { closest } from './tree.js';

export { isHiddenFromAria } from './accessible-name.js';

export function roleOf(element: Element): string | null {
  // ARIA has no role for a summary, which is used as a button is.
  return ariaRoleOf(element) ?? (element.localName === 'summary' ? 'button' : null);
}

export function nameOf(element: Element): string {
  return squeeze(accessibleName(element, false)) || squeeze(element.getAttribute('placeholder') ?? '');
}

export function isDisabled(element: Element): boolean {
  const control = closest(element, 'button, input, select, textarea, option') ?? element;
  return control.matches(':disabled') || closest(element, '[aria-disabled]')?.getAttribute('aria-disabled') === 'true';
}

export type StateName = 'checked' | 'pressed' | 'selected' | 'expanded';

/** An element's ARIA state, or undefined if it has no such state. */
export function stateOf(element: Element, state: StateName): boolean | 'mixed' | undefined {
  if (state === 'checked' && element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type)) {
    // A switch that cancels its input's click leaves `checked` stale, but keeps `aria-checked` correct.
    return element.indeterminate ? 'mixed' : element.checked || element.matches('[role=switch][aria-checked=true]');
  }
  if (state === 'selected' && element instanceof HTMLOptionElement) return element.selected;
  if (state === 'expanded' && element.matches('details > summary')) return element.parentElement?.hasAttribute('open');
  if (state === 'expanded' && element instanceof HTMLDetailsElement) return element.open;
  const value = element.getAttribute(`aria-${state}`);
  return value === null ? undefined : value === 'mixed' ? value : value === 'true';
}

/** Names an element for a person, as in `div#consent "We use cookies"`. */
export function describe(element: Element): string {
  const mark = builtIn(element, 'id')
    ? `#${builtIn(element, 'id')}`
    : element.classList[0]
      ? `.${element.classList[0]}`
      : '';
  const shown = element instanceof HTMLElement ? element.innerText : element.textContent;
  const label = element.matches('input, select, textarea, img, [aria-label]') ? nameOf(element) : squeeze(shown ?? '');
  return `${element.localName}${cut(mark, 40)}${label ? ` ${JSON.stringify(cut(label, 60))}` : ''}`;
}
