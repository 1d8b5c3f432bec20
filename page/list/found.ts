// The controls that a walk has found, less those that no one would use: wrappers, trim and doubles.

import { builtIn } from '../forms.js';
import { type Box, isVisible } from '../geometry.js';
import { isInside, lineage } from '../tree.js';
import { visualProxyOf } from '../visual-proxy.js';
import { isContainer, NATIVE } from './kinds.js';
import { bestName } from './names.js';
import { markOf, textsIn } from './rows.js';
import { showsIn } from './visibility.js';

export interface Found {
  element: Element;
  role: string;
  declared: boolean;
  /** The part of the viewport in which it can show. */
  clip: Box;
  floats?: boolean;
}

/** Dialogs and toasts come last in a document and matter most, so they may go this many times past the limit. */
const FLOATING_ALLOWANCE = 1.3;
/** With more text than this, a thing that only listens is content, such as a log or a document. */
const MAX_IMPLIED_TEXT = 160;
const MAX_NAMELESS = 24;
const ITEM_ROLES = /^(option|menuitem|tab$|treeitem)/;

export class FoundControls {
  readonly all: Found[] = [];
  /** Whether the limit left any out. */
  cut = false;
  #nameless = 0;
  readonly #limit: number;
  readonly #listed = new Set<Element>();
  /** The visible wrappers of hidden inputs. */
  readonly #shells = new Set<Element>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(found: Found, position = this.all.length): void {
    if (this.#listed.has(found.element) || this.#repeatsItem(found)) return;
    if (this.all.length >= this.#limit * (found.floats ? FLOATING_ALLOWANCE : 1)) this.cut = true;
    else this.all.splice(position, 0, found);
    this.#listed.add(found.element);
  }

  /** Whether it is the link or button that makes up all of the option or tab before it. */
  #repeatsItem({ element, role }: Found): boolean {
    const item = this.all.at(-1);
    if (!item || !ITEM_ROLES.test(item.role) || !/^(link|button)$/.test(role) || !item.element.contains(element))
      return false;
    return textsIn(element).length > 0 && textsIn(element).join() === textsIn(item.element).join();
  }

  addProxied(found: Found, shell: Element): void {
    this.#shells.add(shell);
    this.add(found);
  }

  /** Canvases that are stacked as layers are one picture, for which the uppermost stands. */
  addCanvas(found: Found): void {
    if ([...lineage(found.element)].some(around => this.#shells.has(around))) return;
    const sameBox = (other: Found): boolean =>
      JSON.stringify(other.element.getBoundingClientRect()) === JSON.stringify(found.element.getBoundingClientRect());
    const layer = this.all.find(other => other.role === 'canvas' && sameBox(other));
    if (!layer) this.add(found);
    else if (getComputedStyle(found.element).pointerEvents !== 'none') layer.element = found.element;
  }

  /** A listener on something that holds other controls, or fills the screen, is there for what is inside. */
  addImplied(found: Found, shown: boolean, position: number): void {
    const { element } = found;
    const { width, height } = element.getBoundingClientRect();
    const inner = this.all.length - position;
    const first = this.all[position]?.element;
    const held = this.all.slice(position).map(control => visualProxyOf(control.element) ?? control.element);
    const hasOwnText = textsIn(element, holder => !held.some(control => isInside(holder, control))).length > 0;
    // A heading that only holds a field's label does what the label does.
    const isCaption =
      inner === 0 && hasOwnText && textsIn(element, holder => !holder.closest('label[for]')).length === 0;
    if (found.role === 'clickable' && (isCaption || (!shown && isContainer(element)))) return;
    const wraps = (control: Element): boolean =>
      textsIn(visualProxyOf(control) ?? control).join() === textsIn(element).join();
    const isRow = element.matches('tr, li, [role=row]');
    const isOnlyWrapper =
      inner > 0 && !hasOwnText && !element.matches('[title], [aria-label]') && (inner === 1 || !isRow);
    const addsNothing = isOnlyWrapper || (first !== undefined && wraps(first) && textsIn(first).length > 0);
    // Nothing tells an agent what these are for, and a chart may have hundreds.
    const isNameless = (): boolean => textsIn(element).length === 0 && bestName(element, false) === '';
    if (
      found.role === 'clickable' &&
      !isRow &&
      inner === 0 &&
      isNameless() &&
      !(shown && this.#nameless++ < MAX_NAMELESS)
    )
      return;
    const wrapsField = inner === 1 && this.all[position]?.role === 'textbox';
    // A thing can be dropped on a zone's controls as well, unless the zone is one of several, as a board's column is.
    const isOneOfSeveral = [element.previousElementSibling, element.nextElementSibling].some(
      other => other && markOf(other) === markOf(element),
    );
    if (found.role === 'dropzone' && inner > 0 && !(hasOwnText && isOneOfSeveral)) return;
    if (found.role === 'clickable' ? addsNothing : wrapsField) return;
    if (isRow && inner === 0 && isNameless()) return;
    if (isRow || (shown && (inner !== 1 || found.role !== 'clickable' || height > 60)))
      return this.add(found, position);
    if (inner > 0 || shown || [...element.querySelectorAll(NATIVE)].some(isVisible)) return;
    const items = [...element.querySelectorAll(':scope > :is(li, tr), :scope > tbody > tr')];
    const children = [...builtIn(element, 'children')];
    const alike =
      children.length > 2 &&
      children.every(child => child.className === children[0]?.className && child.localName === children[0]?.localName);
    const delegates = items.length > 0 ? items : alike ? children : [];
    for (const item of delegates)
      if (showsIn(item.getBoundingClientRect(), found.clip)) this.add({ ...found, element: item });
    const isContent = textsIn(element).join(' ').length > MAX_IMPLIED_TEXT;
    if (delegates.length === 0 && !isContent && width * height < (innerWidth * innerHeight) / 3)
      this.add(found, position);
  }

  finish(): Found[] {
    // The arrow, track or placeholder in a hidden input's wrapper does what the input does.
    const isTrim = ({ element, declared }: Found): boolean =>
      !declared &&
      [...lineage(element)].slice(0, 4).some(part => this.#shells.has(part)) &&
      !/clear|close|remove/i.test(element.getAttribute('class') ?? '');
    return this.#shells.size > 0 ? this.all.filter(found => !isTrim(found)) : this.all;
  }
}
