// Finds the row that a control belongs to, which distinguishes one "Delete" from another.

import { ROWS } from '../selectors/suggest.js';
import { reportableText } from '../secrets/finder.js';
import { squeeze } from '../text.js';
import { closest, drawnChildren, drawnParent, focusedElement, lineage } from '../tree.js';

export interface Row {
  element?: Element | undefined;
  /** Its texts, other than the control's own. */
  pieces: string[];
  /** The pieces that its neighbours lack, and that name it. */
  key: string[];
  /** The pieces that are the values of its fields. */
  values?: string[];
  /** One of its fields has the focus. */
  isEdited?: boolean;
  /** Its neighbours have a control like this one. */
  repeated: boolean;
}

interface Contents {
  texts: { text: string; node: Node }[];
  marks: Set<string>;
}

export const SEPARATOR = /^[\s|·•/]*$/;

const LEVELS = 9;
const MAX_ROW_HEIGHT = 320;
const HEADINGS = 'h1, h2, h3, h4, h5, h6, legend, caption, summary, [role=heading]';
const NEIGHBOURS = 3;
const NODES_READ = 200;

let cache = new WeakMap<Element, Contents>();

/** Clears the cache of contents, which is valid only while the page cannot change. */
export function forgetRows(): void {
  cache = new WeakMap();
}

export const markOf = (element: Element): string =>
  [element.localName, element.getAttribute('type'), element.getAttribute('role'), element.classList[0]].join();

function contentsOf(container: Element): Contents {
  const known = cache.get(container);
  if (known) return known;
  const contents: Contents = { texts: [], marks: new Set() };
  const values: Contents['texts'] = [];
  let left = NODES_READ;
  const visit = (node: Node): void => {
    if (node instanceof Text && node.data.trim()) contents.texts.push({ text: squeeze(reportableText(node)), node });
    if (!(node instanceof Element) || node.matches('script, style, noscript, option, textarea, [hidden]')) return;
    contents.marks.add(markOf(node));
    if (node instanceof HTMLInputElement && node.type === 'text' && node.value) values.push({ text: node.value, node });
    if (node !== container && !node.checkVisibility() && getComputedStyle(node).display === 'none') return;
    for (const child of drawnChildren(node)) {
      if (left-- <= 0) return;
      visit(child);
    }
  };
  visit(container);
  // In a table of inputs, their values are all that names a row.
  if (container.matches(ROWS)) contents.texts.push(...values);
  cache.set(container, contents);
  return contents;
}

export function textsIn(element: Element, wanted: (holder: Element) => boolean = () => true): string[] {
  return contentsOf(element)
    .texts.filter(({ node }) => node instanceof Text && wanted(node.parentElement ?? element))
    .map(({ text }) => text);
}

function neighboursOf(element: Element): Element[] {
  const near: Element[] = [];
  for (const side of ['previousElementSibling', 'nextElementSibling'] as const) {
    let other = element[side];
    for (let count = 0; other && count < NEIGHBOURS; count++, other = other[side]) {
      if (other.localName === element.localName && getComputedStyle(other).display !== 'none') near.push(other);
    }
  }
  return near;
}

/** A dialog's text as the row of its controls, since one dialog's "OK" is not another's. Digits may be a countdown. */
function questionOf(control: Element): Row {
  const dialog = closest(control, 'dialog, [role=dialog], [role=alertdialog]');
  const isPlain = dialog && !dialog.querySelector('input, select, textarea, table, [contenteditable]');
  const texts = dialog ? textsIn(dialog, holder => !holder.closest('button, a, label, [role=button]')) : [];
  const pieces = texts.map(text => text.replace(/\d+/g, '#'));
  return { pieces, key: pieces.slice(0, isPlain && pieces.length <= 3 ? 3 : 1), repeated: false };
}

export function rowOf(control: Element): Row {
  const own = contentsOf(control).texts;
  const label = own.filter(({ node }) => node instanceof Text).map(({ text }) => text);
  const piecesOf = (row: Element): string[] =>
    contentsOf(row)
      .texts.filter(({ node, text }) => !SEPARATOR.test(text) && !own.some(mine => mine.node === node))
      .map(({ text }) => text);
  const isRepeated = (row: Element): boolean =>
    neighboursOf(row).some(other => {
      // The columns and panels of a layout are no rows, though each may have a button of one kind.
      const isTwin = row.classList.length > 0 && markOf(other) === markOf(row);
      if (!isTwin && !row.matches(ROWS) && row.getBoundingClientRect().height > MAX_ROW_HEIGHT) return false;
      const { texts, marks } = contentsOf(other);
      const hasSameKind = marks.has(markOf(control));
      // The same words in another kind of element, such as a chosen tag beside its option, are no repeat.
      return label.length > 0
        ? label.every((piece, at) => (at > 0 && /\d/.test(piece)) || texts.some(({ text }) => text === piece)) &&
            (hasSameKind || (!control.matches('[role=option]') && markOf(other) === markOf(row)))
        : hasSameKind;
    });
  const ancestors = [...lineage(drawnParent(control))]
    .slice(0, LEVELS)
    .filter(ancestor => !ancestor.matches('td, th, body, html'));
  const row = ancestors.find(
    ancestor => (ancestor.matches(ROWS) || isRepeated(ancestor)) && piecesOf(ancestor).length > 0,
  );
  if (!row) return questionOf(control);
  const neighbours = neighboursOf(row);
  const common = new Set(neighbours.flatMap(other => contentsOf(other).texts.map(({ text }) => text)));
  const pieces = piecesOf(row);
  const unique = pieces.filter(piece => !common.has(piece));
  // Take the first unique piece and the first without digits: one may be only a position, or a quantity.
  const key = [unique[0], unique.find(piece => /\p{L}/u.test(piece) && !/\d/.test(piece))].filter(
    piece => piece !== undefined,
  );
  const focused = focusedElement();
  const isEdited = focused instanceof HTMLInputElement && row.contains(focused);
  return {
    element: row,
    pieces,
    key: key.length > 0 ? [...new Set(key)] : pieces,
    repeated: isRepeated(row),
    values: contentsOf(row)
      .texts.filter(({ node }) => node instanceof Element)
      .map(({ text }) => text),
    isEdited,
  };
}

/** The nearest text around a control that has no row, such as its section's heading. */
export function surroundings(control: Element): string | undefined {
  const own = textsIn(control);
  for (const ancestor of [...lineage(drawnParent(control))].slice(0, LEVELS)) {
    if (ancestor === document.body) break;
    const isSmall = ancestor.getBoundingClientRect().height <= MAX_ROW_HEIGHT;
    const isAbout = (holder: Element): boolean =>
      !holder.closest('a, button') && (isSmall || holder.closest(HEADINGS) !== null);
    const label = ancestor.getAttribute('aria-label');
    const text =
      (label === control.getAttribute('aria-label') ? null : label) ??
      textsIn(ancestor, isAbout).find(piece => !own.includes(piece) && /[\p{L}\p{N}]/u.test(piece));
    if (text) return text;
  }
  return undefined;
}

/** The item of a list, of any markup, that a link stands in: a block with lookalikes beside it, and more than the link. */
export function itemAround(link: Element): Element | undefined {
  const own = textsIn(link).length;
  const isItem = (around: Element): boolean =>
    (around.matches('li, article') || around.classList.length > 0) &&
    textsIn(around, holder => !holder.closest('a, button')).length > 0 &&
    neighboursOf(around).some(other => markOf(other) === markOf(around) && contentsOf(other).marks.has(markOf(link)));
  const item = [...lineage(drawnParent(link))]
    .slice(0, LEVELS)
    .find(around => textsIn(around).length > own && isItem(around));
  return item && item.getBoundingClientRect().height <= MAX_ROW_HEIGHT ? item : undefined;
}
