// The accessible name, by W3C's AccName and HTML-AAM, through closed shadow roots and slots too.

import { ariaRoleOf, isPresentational } from './roles.js';
import { closest, descendants, drawnChildren } from './tree.js';

interface Traversal {
  /** The element that is being named. */
  root: Element;
  visited: Set<Element>;
  includeHidden: boolean;
  /** `aria-labelledby` is followed only once. */
  inReference: boolean;
}

const NAMED_BY_CONTENT = new Set(
  `button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row
  rowheader switch tab tooltip treeitem`.split(/\s+/),
);
const RANGES = new Set(['meter', 'progressbar', 'scrollbar', 'slider', 'spinbutton']);
const UNREAD = new Set(['script', 'style', 'noscript', 'template']);
const CAPTIONS = new Map([
  ['fieldset', 'legend'],
  ['figure', 'figcaption'],
  ['table', 'caption'],
]);
const TEXT_TYPES = /^(text|textarea|email|number|password|search|tel|url)$/;
const DEFAULT_LABELS: Record<string, string> = { submit: 'Submit', image: 'Submit', reset: 'Reset' };

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** In CSS `content`: a string, an `attr()`, any other function, or the slash before the text for screen readers. */
const CONTENT = new RegExp(String.raw`(${STRING})|attr\(\s*([^\s,)]+)[^)]*\)|[\w-]+\((?:${STRING}|[^)"])*\)|(/)`, 'gs');

const filled = (text: string | null | undefined): string | undefined => (text?.trim() ? text : undefined);

export function isHiddenFromAria(element: Element): boolean {
  const drawn = element instanceof HTMLOptionElement ? (element.closest('select') ?? element) : element;
  const style = getComputedStyle(drawn);
  const laidOut = style.display === 'contents' || drawn.checkVisibility();
  return !laidOut || style.visibility !== 'visible' || closest(element, '[aria-hidden=true i]') !== undefined;
}

/** The elements that an attribute such as `aria-labelledby` names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const tree = element.getRootNode() as Partial<Document>;
  return [...new Set(ids.split(/\s+/))].flatMap(id => tree.getElementById?.(id) ?? []);
}

export function labelsOf(element: Element): Element[] {
  // `labels` searches the whole document, and only an id or a label around the element can give it any.
  if (!('labels' in element) || element instanceof HTMLFormElement) return [];
  return element.id || element.closest('label') ? [...((element as HTMLInputElement).labels ?? [])] : [];
}

/** The text of a CSS `content` value: what it draws, and what it gives screen readers instead, if anything. */
export function contentText(element: Element, content: string): { drawn: string; alternative?: string } {
  const texts = [''];
  const unescape = (_: string, hex?: string, other = ''): string =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : other;
  for (const [, quoted, attribute, slash] of content.matchAll(CONTENT)) {
    if (slash) texts.unshift('');
    else if (quoted) texts[0] += quoted.slice(1, -1).replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, unescape);
    else if (attribute) texts[0] += element.getAttribute(attribute) ?? '';
  }
  return { drawn: texts.at(-1) ?? '', alternative: texts.length > 1 ? texts[0] : undefined };
}

function pseudoText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === 'none' || content === 'normal' || style.display === 'none' || style.visibility === 'hidden')
    return '';
  const { drawn, alternative = drawn } = contentText(element, content);
  return style.display === 'inline' ? alternative : ` ${alternative} `;
}

function childText(child: Element, traversal: Traversal): string {
  if (UNREAD.has(child.localName)) return '';
  const { display, visibility } = getComputedStyle(child);
  let text = '';
  if (traversal.includeHidden) text = textOf(child, traversal);
  else if (display !== 'none' && child.getAttribute('aria-hidden')?.toLowerCase() !== 'true') {
    // What is inside an invisible element can be made visible again.
    text = visibility === 'visible' ? textOf(child, traversal) : contents(child, traversal, false);
  }
  return display === 'inline' && child.localName !== 'br' ? text : ` ${text} `;
}

function contents(element: Element, traversal: Traversal, withOwnText = true): string {
  let text = withOwnText ? pseudoText(element, '::before') : '';
  const isFolded = element instanceof HTMLDetailsElement && !element.open && !traversal.includeHidden;
  for (const child of isFolded ? element.querySelectorAll(':scope > summary') : drawnChildren(element)) {
    if (child instanceof Element) text += childText(child, traversal);
    else if (withOwnText && child instanceof Text) text += child.data;
  }
  if (!withOwnText) return text;
  for (const owned of referencedBy(element, 'aria-owns')) text += childText(owned, traversal);
  return text + pseudoText(element, '::after');
}

/** The text of labels. One that is itself hidden is read whole. */
function labelText(labels: Element[], traversal: Traversal): string | undefined {
  const read = (label: Element): string =>
    textOf(label, { ...traversal, includeHidden: traversal.includeHidden || isHiddenFromAria(label) }, true);
  return filled(labels.map(read).join(' '));
}

/** The value of a control that stands inside another's label. Undefined for any other element. */
function embeddedValue(element: Element, role: string | null, traversal: Traversal): string | undefined {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const value = isField ? (element.type === 'password' ? '' : element.value) : undefined;
  if (role === 'textbox' || role === 'searchbox') return value ?? element.textContent;
  if (role === 'menu') return '';
  if (role && RANGES.has(role)) {
    const given = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
    return given ?? value ?? element.getAttribute('value') ?? '';
  }
  if (role !== 'combobox' && role !== 'listbox') return undefined;
  const owned = referencedBy(element, 'aria-owns').flatMap(other => descendants(other));
  const chosen =
    element instanceof HTMLSelectElement
      ? [...element.selectedOptions]
      : [...descendants(element), ...owned].filter(part => part.matches('[role=option][aria-selected=true]'));
  if (chosen.length > 0) return chosen.map(option => textOf(option, traversal)).join(' ');
  return value ?? (role === 'combobox' && !(element instanceof HTMLSelectElement) ? contents(element, traversal) : '');
}

/** The name that HTML or SVG gives an element. */
function nativeText(element: Element, traversal: Traversal): string | undefined {
  const attribute = (name: string): string | undefined => filled(element.getAttribute(name));
  const labelled = labelText(labelsOf(element), traversal);
  if (labelled) return labelled;
  if (element instanceof HTMLInputElement && ['button', 'image', 'reset', 'submit'].includes(element.type)) {
    const own = element.type === 'image' ? (attribute('alt') ?? attribute('title')) : attribute('value');
    return own ?? DEFAULT_LABELS[element.type];
  }
  const tag = element.localName;
  if (tag === 'input' || tag === 'textarea' || tag === 'select') {
    const showsPlaceholder = TEXT_TYPES.test((element as HTMLInputElement).type);
    return attribute('title') ?? (showsPlaceholder ? attribute('placeholder') : undefined) ?? '';
  }
  if (tag === 'img' || tag === 'area') return attribute('alt');
  if (tag === 'optgroup' || tag === 'option') return attribute('label');
  if (element instanceof SVGElement) {
    return filled(element.querySelector(':scope > title')?.textContent) ?? attribute('xlink:title');
  }
  const captionTag = CAPTIONS.get(tag);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? labelText([caption], traversal) : tag === 'table' ? attribute('summary') : undefined;
}

function textOf(element: Element, traversal: Traversal, isLabel = false): string {
  if (traversal.visited.has(element)) return '';
  const references = traversal.inReference ? [] : referencedBy(element, 'aria-labelledby');
  const referenced = references.length > 0 && labelText(references, { ...traversal, inReference: true });
  if (referenced) return referenced;
  traversal.visited.add(element);
  if (element instanceof HTMLSlotElement) return contents(element, traversal);

  const [role, isRoot] = [ariaRoleOf(element), element === traversal.root];
  const given =
    (isRoot ? undefined : embeddedValue(element, role, traversal)) ??
    filled(element.getAttribute('aria-label')) ??
    (isPresentational(role) ? undefined : nativeText(element, traversal));
  if (given !== undefined) return given;
  const readsContents = !isRoot || isLabel || NAMED_BY_CONTENT.has(role ?? '') || element.localName === 'summary';
  const text = readsContents ? contents(element, traversal) : '';
  // White space inside a name still parts the words around it.
  return filled(text) ?? (isPresentational(role) ? undefined : filled(element.getAttribute('title'))) ?? text;
}

/** With its white space as it is in the document. An element is named even if it is hidden itself. */
export function accessibleName(element: Element, includeHidden: boolean): string {
  return textOf(element, { root: element, visited: new Set(), includeHidden, inReference: false });
}
