// What the list says about one control.

import { coverOf, labelsOf, reaches, spotsOn, surfaceOf } from '../aim.js';
import { isDisabled, stateOf } from '../aria.js';
import { hasLinesOutOfView, textInField } from '../editors.js';
import { contentOf, isEditable } from '../fields.js';
import type { Below, Control, Usage } from '../generated/api.js';
import { isSecret } from '../secrets/fields.js';
import { hasArea, overlap, viewport } from '../geometry.js';
import { hold } from '../handles.js';
import { scrolls } from '../scroll.js';
import { ROWS } from '../selectors/suggest.js';
import { isCustomSlider, rangeOf } from '../sliders.js';
import { visualProxyOf } from '../visual-proxy.js';
import { cut, squeeze } from '../text.js';
import { closest, elementAt, isInside, lineage } from '../tree.js';
import type { Named } from './identity.js';
import { isPartlyDrawn } from './kinds.js';
import { isTicked } from './marks.js';
import { surroundings, textsIn } from './rows.js';

const NAME_LIMIT = 100;
export const VALUE_LIMIT = 80;
/** An editor's value may take this share of the list's characters. */
const EDITOR_SHARE = 0.5;
const MAX_EDITOR_VALUE = 5000;
const FIELDS = 'input:not([type=hidden]), select, textarea, [contenteditable]';
/** What lies under the page's own header is as good as scrolled away. */
const UNDER_TOP_BAR = 'the header';
/** A placeholder may be a page of instructions. */
const FIELD_NAME_LIMIT = 60;
const MIN_PIXELS_BELOW = 100;
const BARS =
  'nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=menubar], [role=toolbar]';
const MAX_BAR_HEIGHT = 100;
const MIN_TOOLS = 4;
const CONTEXT_LIMIT = 48;
const OPTION_LIMIT = 500;
const NOTED_TYPES = ['password', 'date', 'time', 'datetime-local', 'month', 'week', 'color', 'file'];

/** The choices shown in a combobox's wrapper: not its placeholder, floating label or hidden measuring copy. */
function shownTexts(shell: Element): string[] {
  const aside =
    'label, legend, [role=listbox], [role=menu], [aria-hidden=true], [aria-live], [class*=placeholder i]:not([class*=selected]), [class*=transparent]';
  return textsIn(
    shell,
    holder => !shell.contains(holder.closest(aside)) && holder.checkVisibility({ visibilityProperty: true }),
  );
}

/** What a button shows, if its name comes from elsewhere and does not say so, as a dropdown's choice does not. */
export function ownTextOf({ element, role, name }: Named): string {
  const isNamedApart = element.matches('[aria-label], [aria-labelledby]') || labelsOf(element).length > 0;
  const text = role === 'button' && isNamedApart ? shownTexts(element).join(' ') : '';
  const words = (phrase: string): string =>
    ` ${phrase
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()} `;
  return words(text).trim() && !words(name).includes(words(text)) ? text : '';
}

function valueOf(control: Named): string {
  const { element, role } = control;
  if (role === 'button' && !(element instanceof HTMLInputElement)) return ownTextOf(control);
  if (element instanceof HTMLInputElement && element.type === 'file')
    return [...(element.files ?? [])].map(file => file.name).join(', ');
  if (isSecret(element)) return '';
  const shell = role === 'combobox' ? visualProxyOf(element) : undefined;
  if (shell) return [...shownTexts(shell), contentOf(element)].filter(Boolean).join(', ');
  if (isEditable(element) || element instanceof HTMLSelectElement) return textInField(element) ?? '';
  const announced = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return announced ?? (role === 'combobox' || role === 'textbox' ? shownTexts(element).join(' ') : '');
}

function statesOf({ element, role }: Named): string[] {
  if (role === 'pane') {
    const down = scrolls(element, 'y');
    const [at, end] = down
      ? [element.scrollTop, element.scrollHeight - element.clientHeight]
      : [element.scrollLeft, element.scrollWidth - element.clientWidth];
    return [
      `${Math.round(at)}/${end}px`,
      ...(down ? [] : ['sideways']),
      ...(isPartlyDrawn(element) ? ['partly drawn'] : []),
    ];
  }
  const input = element instanceof HTMLInputElement ? element : undefined;
  const toggles = (['checked', 'selected', 'expanded', 'pressed'] as const).map(state => {
    const value = stateOf(element, state);
    return value === 'mixed' ? value : value && state;
  });
  const sort = closest(element, '[aria-sort]')?.getAttribute('aria-sort');
  return [
    input && NOTED_TYPES.includes(input.type) && input.type,
    role === 'slider' && rangeOf(element).join('..'),
    role === 'canvas' && `${element.clientWidth}x${element.clientHeight}`,
    role === 'textbox' && hasLinesOutOfView(element) && 'partly shown',
    isSecret(element) && contentOf(element) !== '' && 'filled',
    ...toggles,
    !toggles.some(Boolean) && isTicked(element) && 'checked',
    element.matches('[aria-current=page], [aria-current=step]') && 'current',
    (sort === 'ascending' || sort === 'descending') && sort,
    role !== 'combobox' && element.matches('input[readonly], textarea[readonly]') && 'readonly',
    element.matches(':user-invalid, [aria-invalid=true]') && 'invalid',
    isDisabled(element) && 'disabled',
  ].filter(state => typeof state === 'string');
}

function isTopBar(layer: Element): boolean {
  const { top, height, width } = layer.getBoundingClientRect();
  const isStrip = top <= 0 && height < innerHeight / 4 && width > innerWidth / 2;
  return (
    isStrip &&
    layer.matches('header, nav, [role=banner], :has(> header, > nav)') &&
    /fixed|sticky/.test(getComputedStyle(layer).position)
  );
}

/** What lies over all of the control that is in view, if anything does. */
function coverOver({ element, clip, role }: Named): string | null {
  const surface = surfaceOf(element);
  const shown = overlap(clip, viewport());
  const spots = role === 'pane' ? [] : [...spotsOn(surface, shown)];
  if (spots.length === 0 || !hasArea(shown) || spots.some(({ x, y }) => reaches(elementAt(x, y), element))) return null;
  const hit = elementAt(spots[0]?.x ?? 0, spots[0]?.y ?? 0);
  if ([...lineage(hit)].some(layer => isTopBar(layer) && !isInside(element, layer))) return UNDER_TOP_BAR;
  const refusal = coverOf(hit, element);
  return refusal.reason === 'covered'
    ? refusal.message
    : closest(element, '[inert]')
      ? 'an inert part of the page'
      : null;
}

/** The shortest end of a link's path that its namesakes' lack. Null if that only says its name again. */
function placeOf({ pathname }: HTMLAnchorElement, name: string, twins: Named[]): string | null {
  const parts = pathname.split('/').filter(Boolean);
  const ends = parts.map((_, at) => `/${parts.slice(-1 - at).join('/')}`);
  const own = ends.find(end => !twins.some(({ element }) => (element as HTMLAnchorElement).pathname?.endsWith(end)));
  return own && twins.length > 0 && own.toLowerCase() !== `/${name.toLowerCase()}` ? cut(own, CONTEXT_LIMIT) : null;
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
  // The icons of a table's header differ by their column.
  const column = closest(element, 'th, [role=columnheader]');
  const heading = column && textsIn(column).find(text => text !== name);
  if (heading) return cut(heading, CONTEXT_LIMIT);
  // Outside a row, where a link leads says more than whatever text is near it.
  if (element instanceof HTMLAnchorElement && /^[^#]/.test(destination ?? '') && !(row.repeated && /\p{L}/u.test(name)))
    return placeOf(element, name, all.filter(isTwin));
  const whole = row.pieces
    .filter(piece => row.key.includes(piece) || !all.some(other => other.name === piece && other.row.repeated))
    .filter((piece, at) => at === 0 || !all.some(other => other.name === piece && other.role === 'button'))
    .join(' ');
  const text = whole.length <= CONTEXT_LIMIT ? whole : row.key.join(' ');
  return cut(text || (surroundings(element) ?? ''), CONTEXT_LIMIT) || null;
}

function useOf({ element, role }: Named): Usage {
  if (role === 'pane') return 'scroll';
  if (element instanceof HTMLSelectElement) return 'select';
  if (element.matches('input[type=file]')) return 'upload';
  const isFixed = element.matches('[readonly], [aria-readonly=true], [inputmode=none][role=combobox]');
  return (isEditable(element) || isCustomSlider(element)) && !isFixed ? 'type' : 'click';
}

/** What a large pane has below its edge. Its line alone is easy to overlook, and a form may go on there. */
function belowIn({ element, role }: Named): Below | null {
  if (role !== 'pane') return null;
  const { bottom, width, height } = element.getBoundingClientRect();
  const pixels = Math.round(element.scrollHeight - element.clientHeight - element.scrollTop);
  const isBelow = (field: Element): boolean => field.getBoundingClientRect().top >= bottom;
  const fields = [...element.querySelectorAll(FIELDS)].filter(isBelow).length;
  const isLarge = width * height > (innerWidth * innerHeight) / 4;
  return (isLarge && pixels > MIN_PIXELS_BELOW) || fields > 0 ? { pixels, fields } : null;
}

/**
 * What makes a control the same one on another page: where a link leads, or that it is part of a menu or a toolbar.
 * A lone "Delete" deletes something else there, and is the same only at the same URL.
 */
function anchorOf({ element }: Named, all: Named[]): string {
  if (element instanceof HTMLAnchorElement && /^[^#]/.test(element.getAttribute('href') ?? '')) return element.href;
  const bar = closest(element, BARS);
  if (bar && (!closest(bar, 'main, article, form, [role=main]') || bar.matches('nav, [role=toolbar]'))) return '';
  const group = [...lineage(element)]
    .slice(1, 4)
    .findLast(around => around.getBoundingClientRect().height <= MAX_BAR_HEIGHT);
  const isTool =
    group && !element.textContent.trim() && all.filter(other => group.contains(other.element)).length >= MIN_TOOLS;
  return isTool && !closest(element, ROWS) ? '' : location.href;
}

/** A control's name as the list has it. A card or a row goes by its first text, and the rest is read as text. */
export function shownName({ element, role, name, declared }: Named): string {
  if (role === 'pane')
    return cut(element.getAttribute('aria-label') ?? textsIn(element).find(text => /\p{L}/u.test(text)) ?? '', 30);
  const first = !declared && (name.length > NAME_LIMIT || role === 'dropzone') ? textsIn(element)[0] : undefined;
  return first && name.startsWith(first)
    ? cut(first, CONTEXT_LIMIT)
    : cut(name, element.matches('[placeholder]') ? FIELD_NAME_LIMIT : NAME_LIMIT);
}

/** Describes the controls. `characters` is the list's limit for text. */
export function describeControls(controls: Named[], ids: number[], characters: number): Control[] {
  const described = controls.map((control, at) => describeControl(control, ids[at] ?? 0, controls, characters));
  // A context is only for telling namesakes apart.
  const isNeeded = ({ role, name, value, context, cover }: Control, at: number): boolean => {
    const twins = described.filter(other => other.role === role && other.name === name && !other.cover === !cover);
    const tellsApart = twins.length > 1 ? twins.some(twin => twin.context !== context) : controls[at]?.row.repeated;
    const goesByValue = name === '' && role === 'combobox' && twins.filter(twin => twin.value === value).length === 1;
    return context !== name && tellsApart === true && !goesByValue;
  };
  return described
    .map((control, at) => (control.context && !isNeeded(control, at) ? { ...control, context: null } : control))
    .filter(({ cover }) => cover !== UNDER_TOP_BAR);
}

function describeControl(control: Named, id: number, all: Named[], characters: number): Control {
  const { element, role } = control;
  const name = shownName(control);
  // A row's title is like no other row's, so its neighbours tell which row it is in.
  const row =
    all.find(other => other.row.repeated && other.row.element?.contains(element))?.row.element ?? control.row.element;
  const isEditor = isEditable(element) && !element.matches('input');
  const value = cut(valueOf(control), isEditor ? Math.min(MAX_EDITOR_VALUE, characters * EDITOR_SHARE) : VALUE_LIMIT);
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
    below: belowIn(control),
    anchor: anchorOf(control, all),
    row: row ? hold(row) : null,
  };
}
