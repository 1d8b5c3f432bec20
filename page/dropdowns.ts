// Dropdowns that are not a `<select>`: what opens them, and finding an option in what they open.

import { stateOf } from './aria.js';
import { controlFor, isEditable } from './fields.js';
import type { Dropdown, OptionSearch } from './generated/api.js';
import { isVisible, viewport } from './geometry.js';
import { expectAtPress } from './guard.js';
import { hold } from './handles.js';
import { declaredRole } from './list/kinds.js';
import { isTicked } from './list/marks.js';
import { bestName } from './list/names.js';
import { forgetRows, textsIn } from './list/rows.js';
import { walk } from './list/walk.js';
import { scrollsOrHides } from './scroll.js';
import { comparable } from './text.js';
import { paintedFrame, now } from './time.js';
import { closest, focusedElement, isInside, lineage } from './tree.js';
import { isShown } from './shown.js';

const OPENS = '[role=combobox]:not(select), [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], summary';
const LISTS = '[role=listbox], [role=menu], [role=tree]';
const OPTIONS = '[role=option], [role^=menuitem]';
const LIMITS = { controls: 2000, characters: 0 };
const OPTIONS_NAMED = 12;
const SEARCH_SLICE_MS = 500;

const order = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });
/** The controls that were in view before the dropdown was opened. */
let earlier: WeakSet<Element> | undefined;
let focusedBefore: Element | null = null;
/** How far the search of a long list has come: the range left to bisect, and then the next offset to look at. */
let progress: { range?: [number, number]; next: number } | undefined;

const controlsInView = (): Element[] =>
  walk([document.documentElement], viewport(), LIMITS).controls.map(({ element }) => element);

/** The lists that a dropdown holds, or names as its own. */
function listsOf(dropdown: Element): Element[] {
  const parts = [dropdown, ...dropdown.querySelectorAll(OPENS)];
  const ids = parts.flatMap(part => ['aria-controls', 'aria-owns'].flatMap(key => part.getAttribute(key)?.split(' ')));
  const named = ids.flatMap(id => (id && (dropdown.getRootNode() as Document).getElementById(id)) || []);
  return [...named, ...[dropdown, ...dropdown.querySelectorAll(LISTS)].filter(part => part.matches(LISTS))];
}

/** The custom dropdown that `element` stands for. Null for a `<select>` that shows, and for what opens nothing. */
export function dropdownFor(element: Element): Dropdown | null {
  const select = controlFor(element, control => control instanceof HTMLSelectElement);
  const isOwn = element.matches(`:is(${OPENS}, ${LISTS}):not(select)`);
  if (select && !isOwn && (select === element || (isShown(select) && !select.matches('[aria-hidden=true]'))))
    return null;
  const marked = isOwn ? element : (controlFor(element, part => part.matches(OPENS)) ?? closest(element, OPENS));
  // Pressing a plain button or link to see whether it opens something could do anything.
  const mayOpen = element.matches('input[type=text], input[type=search], input:not([type])') || !declaredRole(element);
  if (!marked && !mayOpen) return null;
  const dropdown = marked && !isInside(element, marked) ? marked : element;
  const open = (marked && stateOf(marked, 'expanded')) ?? listsOf(dropdown).some(isVisible);
  earlier = progress = undefined;
  return { handle: hold(dropdown), open: open === true, expanded: marked?.matches('[aria-expanded=true]') ?? false };
}

export function beforeOpening(): void {
  earlier = new WeakSet(controlsInView());
  focusedBefore = focusedElement();
}

/** Whether the focus is in the dropdown's own field, or in one that opening it brought up. */
function hasFilter(dropdown: Element): boolean {
  const field = focusedElement();
  if (!field?.matches('input:not([readonly], [aria-readonly=true], [inputmode=none])') || !isEditable(field))
    return false;
  return isInside(field, dropdown) || (earlier !== undefined && field !== focusedBefore);
}

/** The options that can be seen, or scrolled to without more being drawn. */
function optionsOf(dropdown: Element): Element[] {
  const lists = listsOf(dropdown).filter(isVisible);
  const isOption = (control: Element): boolean =>
    control !== dropdown &&
    !isEditable(control) &&
    (earlier ? !earlier.has(control) : control.matches(OPTIONS) || lists.some(list => isInside(control, list)));
  let shown = controlsInView().filter(isOption);
  // A dropdown that does not say whether it is open may have been, and has its options beside it.
  if (shown.length === 0 && !earlier)
    shown = controlsInView().filter(
      control => isInside(control, dropdown.parentElement ?? dropdown) && control !== dropdown,
    );
  const pane = paneOf(shown);
  const all = walk([...lists, ...(pane ? [pane] : [])], null, LIMITS).controls.map(({ element }) => element);
  return [...new Set([...shown, ...all.filter(isOption)])].filter(option => option !== pane && !scrollsOrHides(option));
}

/** The pane that holds the options and has more than it shows. */
function paneOf(options: Element[]): Element | undefined {
  const middle = options[options.length >> 1] ?? null;
  const around = [...lineage(middle)];
  const popup = around.findLastIndex(
    part => /absolute|fixed/.test(getComputedStyle(part).position) || part.matches(LISTS),
  );
  return around.slice(0, popup + 2).find(part => part !== document.body && scrollsOrHides(part));
}

const labelOf = (option: Element): string => comparable(bestName(option, declaredRole(option) !== undefined));

/** The option with this label. An option may also have a description, or a value, that goes with its label. */
function match(options: Element[], label: string): Element | undefined {
  const wanted = comparable(label);
  const isWanted = (text: string | null | undefined): boolean =>
    comparable(text ?? '').toLowerCase() === wanted.toLowerCase();
  const tests: ((option: Element) => boolean)[] = [
    option => labelOf(option) === wanted,
    option => isWanted(labelOf(option)),
    option => isWanted(textsIn(option).join('')) || isWanted(textsIn(option).find(text => /[\p{L}\p{N}]/u.test(text))),
    option => isWanted(option.getAttribute('data-value')),
  ];
  const ranked = options.toSorted((one, other) => Number(other.matches(OPTIONS)) - Number(one.matches(OPTIONS)));
  for (const test of tests) {
    const found = ranked.find(test);
    if (found) return found;
  }
  return undefined;
}

/** Where to scroll a list that draws only what is in view. It is bisected if it looks sorted, and then read through. */
function nextOffset(pane: Element, labels: string[], wanted: string): number | undefined {
  const [first, last] = [labels[0] ?? '', labels.at(-1) ?? ''];
  const end = pane.scrollHeight - pane.clientHeight;
  const isSorted = labels.every((label, at) => at === 0 || order.compare(labels[at - 1] ?? '', label) <= 0);
  progress ??= { next: 0, ...(isSorted && { range: [0, end] }) };
  if (progress.range) {
    const [isBefore, isAfter] = [order.compare(wanted, first) < 0, order.compare(wanted, last) > 0];
    const [low, high] = (progress.range = isBefore
      ? [progress.range[0], pane.scrollTop]
      : [pane.scrollTop, progress.range[1]]);
    if (isSorted && (isBefore || isAfter) && high - low > pane.clientHeight / 2) return (low + high) / 2;
    delete progress.range;
  }
  const offset = progress.next;
  if (offset > end + pane.clientHeight * 0.9) return undefined;
  progress.next += Math.max(1, pane.clientHeight * 0.9);
  return offset;
}

/** Looks for an option in an open dropdown. With `scroll`, it goes through a long list, a slice of time per call. */
export async function findOption(dropdown: Element, label: string, scroll: boolean): Promise<OptionSearch> {
  // The next press is for an option, and no longer for the listed dropdown.
  expectAtPress(() => true);
  for (const end = now() + SEARCH_SLICE_MS; ;) {
    forgetRows();
    const options = optionsOf(dropdown);
    const [found, pane] = [match(options, label), paneOf(options)];
    const inOrder = options.toSorted((one, other) => one.getBoundingClientRect().y - other.getBoundingClientRect().y);
    const labels = inOrder.map(labelOf).filter(Boolean);
    const drawn = options.reduce((sum, option) => sum + option.getBoundingClientRect().height, 0);
    const isVirtual = pane !== undefined && drawn < pane.scrollHeight * 0.8;
    const offset = !found && scroll && isVirtual ? nextOffset(pane, labels, label) : undefined;
    if (offset !== undefined) {
      pane?.scrollTo({ top: offset, behavior: 'instant' });
      await paintedFrame();
      if (now() < end) continue;
    }
    return {
      option: found ? hold(found) : null,
      isKept: found !== undefined && isKept(found),
      labels: labels.slice(0, OPTIONS_NAMED),
      hasFilter: hasFilter(dropdown),
      hasMore: scroll ? offset !== undefined : isVirtual,
    };
  }
}

/** Whether an option is one of several that are chosen, so that a click would undo it. */
function isKept(option: Element): boolean {
  const isMultiple = closest(option, '[aria-multiselectable=true]') !== undefined;
  if (option.matches('[role=menuitemradio], [type=radio]')) return false;
  return (
    stateOf(option, 'checked') === true ||
    (isMultiple && stateOf(option, 'selected') === true) ||
    (!option.hasAttribute('aria-selected') && isTicked(option))
  );
}
