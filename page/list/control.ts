// What the list says about one control.

import { coverOf, reaches, spotsOn, surfaceOf } from '../aim.js';
import { isDisabled, stateOf } from '../aria.js';
import { contentOf, isEditable } from '../fields.js';
import type { Control, Usage } from '../generated/api.js';
import { isSecret } from '../secrets/fields.js';
import { hasArea, overlap, viewport } from '../geometry.js';
import { scrolls } from '../scroll.js';
import { visualProxyOf } from '../visual-proxy.js';
import { cut, squeeze } from '../text.js';
import { closest, elementAt } from '../tree.js';
import type { Named } from './identity.js';
import { surroundings, textsIn } from './rows.js';

export const NAME_LIMIT = 100;
const VALUE_LIMIT = 80;
const CONTEXT_LIMIT = 48;
const OPTION_LIMIT = 500;
const NOTED_TYPES = ['password', 'date', 'time', 'datetime-local', 'month', 'week', 'color', 'file'];

/** The choices shown in a combobox's wrapper: not its placeholder, floating label or hidden measuring copy. */
function shownTexts(shell: Element): string[] {
  const aside =
    'label, legend, [aria-hidden=true], [aria-live], [class*=placeholder i]:not([class*=selected]), [class*=transparent]';
  return textsIn(
    shell,
    holder => !shell.contains(holder.closest(aside)) && holder.checkVisibility({ visibilityProperty: true }),
  );
}

function valueOf({ element, role }: Named): string {
  if (element instanceof HTMLInputElement && element.type === 'file')
    return [...(element.files ?? [])].map(file => file.name).join(', ');
  if (isSecret(element)) return '';
  const shell = role === 'combobox' ? visualProxyOf(element) : undefined;
  if (shell) return [...shownTexts(shell), contentOf(element)].filter(Boolean).join(', ');
  if (isEditable(element) || element instanceof HTMLSelectElement) return contentOf(element);
  const announced = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return announced ?? (role === 'combobox' || role === 'textbox' ? textsIn(element).join(' ') : '');
}

function statesOf({ element, role }: Named): string[] {
  if (role === 'pane') {
    const down = scrolls(element, 'y');
    const [at, end] = down
      ? [element.scrollTop, element.scrollHeight - element.clientHeight]
      : [element.scrollLeft, element.scrollWidth - element.clientWidth];
    return [`${Math.round(at)}/${end}px`, ...(down ? [] : ['sideways'])];
  }
  const input = element instanceof HTMLInputElement ? element : undefined;
  const toggles = (['checked', 'selected', 'expanded', 'pressed'] as const).map(state => {
    const value = stateOf(element, state);
    return value === 'mixed' ? value : value && state;
  });
  const sort = closest(element, '[aria-sort]')?.getAttribute('aria-sort');
  return [
    input && NOTED_TYPES.includes(input.type) && input.type,
    input?.type === 'range' && `${input.min || 0}..${input.max || 100}`,
    isSecret(element) && contentOf(element) !== '' && 'filled',
    ...toggles,
    (sort === 'ascending' || sort === 'descending') && sort,
    role !== 'combobox' && element.matches('input[readonly], textarea[readonly]') && 'readonly',
    element.matches(':user-invalid, [aria-invalid=true]') && 'invalid',
    isDisabled(element) && 'disabled',
  ].filter(state => typeof state === 'string');
}

/** What lies over all of the control that is in view, if anything does. */
function coverOver({ element, clip, role }: Named): string | null {
  const surface = surfaceOf(element);
  const shown = overlap(clip, viewport());
  const spots = role === 'pane' ? [] : [...spotsOn(surface, shown)];
  if (spots.length === 0 || !hasArea(shown) || spots.some(({ x, y }) => reaches(elementAt(x, y), element))) return null;
  const refusal = coverOf(elementAt(spots[0]?.x ?? 0, spots[0]?.y ?? 0), element);
  return refusal.reason === 'covered'
    ? refusal.message
    : closest(element, '[inert]')
      ? 'an inert part of the page'
      : null;
}

function contextOf(control: Named, all: Named[]): string | null {
  const { element, name, role, row } = control;
  const destination = element.getAttribute('href');
  const isTwin = (other: Named): boolean =>
    other !== control &&
    other.name === name &&
    other.role === role &&
    (!destination || destination === '#' || other.element.getAttribute('href') !== destination);
  const sameLabelNearby = row.repeated && textsIn(element).length > 0;
  if (role === 'pane' || !(sameLabelNearby || all.some(isTwin))) return null;
  // In a calendar, use the cell's title: the neighbouring days do not say which month it is in.
  const title = element.matches('td') && element.getAttribute('title');
  if (title && title !== name) return cut(title, CONTEXT_LIMIT);
  const whole = row.pieces
    .filter(piece => row.key.includes(piece) || !all.some(other => other.name === piece && other.row.repeated))
    .join(' ');
  const text = whole.length <= CONTEXT_LIMIT ? whole : row.key.join(' ');
  return cut(text || (surroundings(element) ?? ''), CONTEXT_LIMIT) || null;
}

function useOf({ element, role }: Named): Usage {
  if (role === 'pane') return 'scroll';
  if (element instanceof HTMLSelectElement) return 'select';
  if (element.matches('input[type=file]')) return 'upload';
  return isEditable(element) && !element.matches('[readonly]') ? 'type' : 'click';
}

export function describeControl(control: Named, id: number, all: Named[]): Control {
  const { element, role } = control;
  const name =
    role === 'pane'
      ? cut(element.getAttribute('aria-label') ?? textsIn(element)[0] ?? '', 30)
      : cut(control.name, NAME_LIMIT);
  const value = cut(valueOf(control), VALUE_LIMIT);
  const options = element instanceof HTMLSelectElement ? [...element.options].slice(0, OPTION_LIMIT) : [];
  return {
    id,
    role,
    name,
    value: value.trim() && (value !== name || isEditable(element)) ? value : null,
    context: contextOf(control, all),
    states: statesOf(control),
    use: useOf(control),
    options: options
      .filter(option => !option.matches(':disabled, [hidden]'))
      .map(option => ({ number: option.index + 1, label: squeeze(option.label), value: option.value })),
    cover: coverOver(control),
  };
}
