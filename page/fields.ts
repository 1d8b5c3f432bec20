// Text fields, selects and file inputs.

import { describe, isDisabled } from './aria.js';
import { Refusal } from './refusal.js';
import { comparable, cut, squeeze } from './text.js';
import { descendants } from './tree.js';

/** The input types that have a picker, and so take a value and not keys, each with an example of its format. */
const PICKERS: Record<string, string> = {
  date: '2031-01-31',
  time: '13:45',
  'datetime-local': '2031-01-31T13:45',
  month: '2031-01',
  week: '2031-W05',
  range: '50',
  color: '#336699',
};
const NOT_TEXT = ['button', 'submit', 'reset', 'image', 'checkbox', 'radio', 'file', 'hidden'];
const OPTIONS_NAMED = 20;

export function isEditable(element: Element): boolean {
  if (element instanceof HTMLInputElement) return !NOT_TEXT.includes(element.type);
  if (!(element instanceof HTMLElement)) return false;
  return element instanceof HTMLTextAreaElement || element.isContentEditable || hasEditContext(element);
}

export const hasEditContext = (element: Element): boolean =>
  Boolean((element as { editContext?: unknown }).editContext);

export const isPicker = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && Object.hasOwn(PICKERS, element.type);

/** The element itself, the control that it labels, or the only such control inside it. */
export function controlFor(element: Element, wanted: (control: Element) => boolean): Element | undefined {
  const own = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (wanted(own)) return own;
  // Every part of a rich editor is editable, and they are one control.
  const inside = descendants(element).filter(
    part => wanted(part) && !(part.parentElement && wanted(part.parentElement)),
  );
  return inside.length === 1 ? inside[0] : undefined;
}

export function focus(element: Element): void {
  (element as HTMLElement).focus({ preventScroll: true });
}

function announce(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

export function setPicker(input: HTMLInputElement, text: string): void {
  const before = input.value;
  input.value = text.trim();
  const refused = input.type === 'range' ? Number.isNaN(parseFloat(text)) : text.trim() !== '' && input.value === '';
  if (refused || (input.type === 'color' && input.value === '#000000' && !/^(#0+|black)$/i.test(text.trim()))) {
    input.value = before;
    throw new Refusal('wrong_element', `a ${input.type} input takes a value such as ${PICKERS[input.type]}`);
  }
  announce(input);
}

/** What a field holds, or the text that any other element shows. */
export function contentOf(element: Element): string {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(option => option.label).join(', ');
  // WebKit also gives the margins of the first and last paragraphs as line breaks.
  return element instanceof HTMLElement ? element.innerText.replace(/^\n+|\n+$/g, '') : (element.textContent ?? '');
}

export function selectFor(element: Element): HTMLSelectElement {
  const select = controlFor(element, control => control instanceof HTMLSelectElement);
  if (!select)
    throw new Refusal('wrong_element', `${describe(element)} is not a <select>; click it, then click the option`);
  return select as HTMLSelectElement;
}

function optionFor(select: HTMLSelectElement, wanted: string): HTMLOptionElement {
  const options = [...select.options];
  const labelled = (fold: (text: string) => string): HTMLOptionElement | undefined =>
    options.find(option => fold(comparable(option.label)) === fold(comparable(wanted)));
  const option =
    options.find(({ value }) => value === wanted) ?? labelled(String) ?? labelled(text => text.toLowerCase());
  if (option && isDisabled(option)) throw new Refusal('no_option', `the option ${JSON.stringify(wanted)} is disabled`);
  if (option) return option;
  const names = options.slice(0, OPTIONS_NAMED).map(({ label }) => JSON.stringify(cut(squeeze(label), 40)));
  const more = options.length > OPTIONS_NAMED ? ` and ${options.length - OPTIONS_NAMED} more` : '';
  throw new Refusal(
    'no_option',
    `it has no option ${JSON.stringify(wanted)}; there are ${names.join(', ') || 'none'}${more}`,
  );
}

export function optionsFor(select: HTMLSelectElement, wanted: string[]): HTMLOptionElement[] {
  if (wanted.length > 1 && !select.multiple) throw new Refusal('wrong_element', `${describe(select)} takes one option`);
  return wanted.map(value => optionFor(select, value));
}

export function choose(select: HTMLSelectElement, wanted: string[]): void {
  const chosen = optionsFor(select, wanted);
  focus(select);
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announce(select);
}

/** The file input behind an element, or undefined if the element has to be clicked to open a picker. */
export function fileInputFor(element: Element, files: number): Element | undefined {
  const input = controlFor(element, control => control.matches('input[type=file]'));
  if (input && isDisabled(input)) throw new Refusal('disabled');
  if (input && files > 1 && !input.hasAttribute('multiple'))
    throw new Refusal('wrong_element', `${describe(input)} takes one file`);
  return input;
}
