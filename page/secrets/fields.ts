// Decides which fields hold a credential or other secret: a password, a one-time code or a card.

import { contentOf, isEditable } from '../fields.js';
import { parentOrHost } from '../tree.js';
import { labelsOf } from './labels.js';
import { AUTOCOMPLETE, isSecretName, ORDINARY_AUTOCOMPLETE, ORDINARY_KINDS, words } from './rules.js';

const NAMING = ['id', 'name', 'placeholder', 'aria-label', 'title', 'data-testid', 'data-test', 'formcontrolname'];
/** A change to one of these can make a field secret, or show what it holds. */
export const FIELD_ATTRIBUTES = [...NAMING, 'type', 'autocomplete', 'maxlength', 'aria-labelledby', 'value'];
const MAX_LABEL_LENGTH = 120;
const MAX_CAPTION_LENGTH = 30;
const MIN_BOXES = 4;
const MAX_BOXES = 12;
/** How far above a field its wrapper, or the row of a code's boxes, may be. */
const MAX_WRAPPERS = 4;

const wereSecret = new WeakSet<Element>();

function wrappersOf(field: Element): Element[] {
  const wrappers: Element[] = [];
  for (let at = parentOrHost(field); at && wrappers.length < MAX_WRAPPERS; at = parentOrHost(at)) wrappers.push(at);
  return wrappers;
}

/** The short text that stands for a label just before a field, or in the cell before it. */
function captionBefore(field: Element): Node | undefined {
  if (!(field instanceof HTMLInputElement)) return undefined;
  const before = (node: Node | null): Node | null => {
    const sibling = node?.previousSibling ?? null;
    return sibling && !(sibling instanceof Element) && !sibling.textContent?.trim() ? before(sibling) : sibling;
  };
  const caption = before(field) ?? before(field.parentNode);
  const isOwn = !(caption instanceof Element && (caption.matches('a, button') || caption.querySelector('a, input')));
  const text = caption?.textContent?.trim() ?? '';
  return caption && isOwn && text.length <= MAX_CAPTION_LENGTH && /\p{L}/u.test(text) ? caption : undefined;
}

/** An element's names, from markup alone: this runs between mutations, where reading a style would force a layout. */
function namesOf(element: Element): string[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const captions: (Node | null | undefined)[] = [...labelsOf(element), ...ids.map(id => root.getElementById?.(id))];
  if (!captions.some(Boolean)) captions.push(captionBefore(element));
  const texts = captions.map(caption => caption?.textContent?.trim().slice(0, MAX_LABEL_LENGTH));
  return [...NAMING.map(name => element.getAttribute(name)), ...texts].filter((name): name is string => Boolean(name));
}

function wrapperNames(wrapper: Element): string[] {
  const legend = wrapper.localName === 'fieldset' ? wrapper.querySelector('legend')?.textContent : '';
  return [...namesOf(wrapper), wrapper.getAttribute('class') ?? '', legend ?? ''];
}

function isSecretAlone(field: Element): boolean {
  const kind = field instanceof HTMLInputElement ? field.type : '';
  const autocomplete = field.getAttribute('autocomplete') ?? '';
  // A dropdown says `new-password` only to keep the browser's own suggestions away.
  if (kind === 'password' || (AUTOCOMPLETE.test(autocomplete) && !field.matches('[role=combobox]'))) return true;
  if (ORDINARY_KINDS.includes(kind) || ORDINARY_AUTOCOMPLETE.test(autocomplete)) return false;
  const names = namesOf(field);
  if (names.length > 0) return names.some(isSecretName);
  // A nameless field goes by a wrapper that holds no other field, as a component's host does.
  const own = wrappersOf(field).filter(wrapper => wrapper.getElementsByTagName('input').length <= 1);
  return own.slice(0, 2).flatMap(wrapperNames).some(isSecretName);
}

/** A key that is equal for the boxes of one code, which differ only in the numbers in their names. */
const likeness = (box: Element): string =>
  ['type', 'name', 'placeholder'].map(name => box.getAttribute(name)?.replace(/\d+/g, '') ?? '').join('|');

/** The boxes among which a code or a card number is split, if `field` is one of them. */
export function codeBoxes(field: Element): HTMLInputElement[] | undefined {
  if (!(field instanceof HTMLInputElement) || field.maxLength > MIN_BOXES) return undefined;
  const isBox = (box: HTMLInputElement): boolean =>
    isEditable(box) && box.maxLength === field.maxLength && (box.maxLength === 1 || likeness(box) === likeness(field));
  let row: { wrapper: Element; boxes: HTMLInputElement[] } | undefined;
  for (const wrapper of wrappersOf(field)) {
    const inputs = wrapper.getElementsByTagName('input');
    const boxes = inputs.length > 4 * MAX_BOXES ? undefined : [...inputs].filter(isBox);
    // More boxes around the row make it a grid, such as a crossword or a timesheet.
    if (boxes && boxes.length > MAX_BOXES) return undefined;
    if (!boxes) return row && [...inputs].filter(isBox).length <= MAX_BOXES ? ofCode(row) : undefined;
    if (boxes.length >= MIN_BOXES && boxes.length > (row?.boxes.length ?? 0)) row = { wrapper, boxes };
  }
  return row && ofCode(row);
}

function ofCode({ wrapper, boxes }: { wrapper: Element; boxes: HTMLInputElement[] }): HTMLInputElement[] | undefined {
  const length = boxes[0]?.maxLength;
  if (length === 1) return boxes;
  // Similar fields with labels between them are a form, and not one code.
  const between = document.createRange();
  between.setStartAfter(boxes[0] as Element);
  between.setEndBefore(boxes.at(-1) as Element);
  if (/\p{L}/u.test(between.toString())) return undefined;
  if (length === 4 && boxes.length === 4) return boxes;
  const names = [...wrapperNames(wrapper), ...namesOf(boxes[0] as Element)];
  const isNamed = names.some(name => isSecretName(name) || / (code|digit) /.test(words(name)));
  const areAlike = new Set(boxes.map(box => namesOf(box).join().replace(/\d+/g, ''))).size <= 2;
  return areAlike && (isNamed || boxes.some(isSecretAlone)) ? boxes : undefined;
}

/** Whether markup makes a field secret. It stays so after a "show password" button changes its type. */
export function isSecretByMarkup(element: Element): boolean {
  if (wereSecret.has(element)) return true;
  const secret = isEditable(element) && (isSecretAlone(element) || codeBoxes(element) !== undefined);
  if (secret) wereSecret.add(element);
  return secret;
}

export function isSecret(element: Element): boolean {
  const drawsDots = (): boolean =>
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (!isSecretByMarkup(element) && isEditable(element) && drawsDots()) wereSecret.add(element);
  return wereSecret.has(element);
}

/** What a field holds, or for a box of a code, what all the boxes hold. */
export function wholeValueOf(field: Element): string {
  return (codeBoxes(field) ?? [field]).map(contentOf).join('');
}
