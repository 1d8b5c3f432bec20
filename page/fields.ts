// Text fields, selects and file inputs.

import { describe, isDisabled } from './aria.js';
import { Refusal } from './refusal.js';
import { comparable, cut, squeeze } from './text.js';
import { descendants, focusedElement, isInside } from './tree.js';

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
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/** The element itself, the control that it labels, or the only such control inside it. */
function controlFor(element: Element, wanted: (control: Element) => boolean): Element | undefined {
  const own = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (wanted(own)) return own;
  const inside = descendants(element).filter(wanted);
  return inside.length === 1 ? inside[0] : undefined;
}

/** Where keys meant for `element` go. A canvas or widget that takes the focus counts. */
export function fieldFor(element: Element): Element {
  if (element === document.body) return element;
  const field = controlFor(element, isEditable);
  if (field) return field;
  if (element.matches('[tabindex]:not(a, button, input, select, [role=button])')) return element;
  throw new Refusal('wrong_element', `${describe(element)} is not a text field`);
}

export function focus(element: Element): void {
  (element as HTMLElement).focus({ preventScroll: true });
}

function announce(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

function setPicker(input: HTMLInputElement, text: string): void {
  const before = input.value;
  input.value = text.trim();
  const refused = input.type === 'range' ? Number.isNaN(parseFloat(text)) : text.trim() !== '' && input.value === '';
  if (refused || (input.type === 'color' && input.value === '#000000' && !/^(#0+|black)$/i.test(text.trim()))) {
    input.value = before;
    throw new Refusal('wrong_element', `a ${input.type} input takes a value such as ${PICKERS[input.type]}`);
  }
  announce(input);
}

function putCaretAtEnd(field: HTMLInputElement | HTMLTextAreaElement): void {
  const { value } = field;
  if (field.selectionStart !== null) return field.setSelectionRange(value.length, value.length);
  // Email and number inputs have no `setSelectionRange`, but setting the value puts the caret after it.
  field.value = '';
  field.value = value;
}

/** Moves the caret to the end of an editor, whose content must be selected. */
function putCaretAfterContent(editor: Element): void {
  const selection = getSelection();
  selection?.modify('move', 'forward', 'documentboundary');
  if (!selection || selection.isCollapsed) return;
  // Not every engine supports `documentboundary`.
  const lastPart = (parent: Element): Node | undefined =>
    [...parent.childNodes].findLast(node => node instanceof Element || node.textContent?.trim());
  const takesText = (node?: Node): node is HTMLElement =>
    node instanceof HTMLElement && node.isContentEditable && node.hasChildNodes();
  let last = editor;
  for (let inner; takesText((inner = lastPart(last)));) last = inner;
  selection.collapse(last, last.childNodes.length - (lastPart(last) instanceof HTMLBRElement ? 1 : 0));
}

/** Focuses a field, with its content selected or the caret at its end. False if no keys need to follow. */
export function startTyping(field: Element, text: string, replace: boolean): boolean {
  if (field.matches('input[readonly], textarea[readonly]')) throw new Refusal('disabled', 'it is read-only');
  const host = field instanceof HTMLElement && field.isContentEditable ? field.closest('[contenteditable]') : null;
  focus(host ?? field);
  if (field instanceof HTMLInputElement && Object.hasOwn(PICKERS, field.type)) {
    setPicker(field, text);
    return false;
  }
  if (!isEditable(field)) return true;
  const focused = focusedElement();
  // A field may hand the focus on to another, as a search box that opens a palette does.
  if (!focused || !(isInside(field, focused) || isEditable(focused)) || (focused === document.body && !host)) {
    throw new Refusal('disabled', 'it does not keep the focus');
  }
  if (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement) {
    if (replace) focused.select();
    else putCaretAtEnd(focused);
  } else {
    getSelection()?.selectAllChildren(field);
    if (!replace) putCaretAfterContent(field);
  }
  return true;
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

/** Whether the custom combobox that `element` stands for is open. Undefined for a `<select>` or any other element. */
export function comboboxExpanded(element: Element): boolean | undefined {
  const isCustom = (control: Element) => control.matches('[role=combobox]:not(select)');
  if (!isCustom(element) && controlFor(element, control => control instanceof HTMLSelectElement)) return undefined;
  return controlFor(element, isCustom)?.matches('[aria-expanded=true]');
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
