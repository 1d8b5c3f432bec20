// What `expect` means by visible: a person could see it, once it is scrolled to.

import { textInField } from './editors.js';
import { contentOf } from './fields.js';
import { hasArea, isVisible, textBoxes } from './geometry.js';
import { isCollapsed } from './list/visibility.js';
import { COVERED } from './secrets/cover.js';
import { visualProxyOf } from './visual-proxy.js';
import { squeeze } from './text.js';
import { drawnParent, lineage } from './tree.js';

const MIN_OPACITY = 0.02;
/** How far ahead in an element's text each text node is sought first, in characters. */
const MAX_GAP = 200;
/** Controls that pages often hide behind one that they draw themselves. */
const RESTYLED = 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color])';
const CLIPPED_AWAY = /^(inset\((50|100)%\)|circle\(0(px|%)?[ )]|rect\(([01]px,? ?){4}\))/;
const NO_COLOUR = /^rgba\(.*, 0\)$|\/ 0\)$|^transparent$/;

function opacityOf(style: CSSStyleDeclaration): number {
  if (style.display === 'contents') return 1;
  return Number(style.opacity) * Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1);
}

/** Whether the element leaves no room for what is inside it, as a folded panel or text for screen readers does. */
function isShut(element: Element, style: CSSStyleDeclaration): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (style.display === 'inline' || style.display === 'contents') return false;
  return isCollapsed(style, element.getBoundingClientRect());
}

/** Whether opacity or clipping, its own or an ancestor's, hides all of an element. */
function isConcealed(element: Element | null): boolean {
  let opacity = 1;
  /** A positioned box escapes the overflow of ancestors that are not its containing block. */
  let position = 'static';
  for (const at of lineage(element)) {
    const style = getComputedStyle(at);
    opacity *= opacityOf(style);
    const clip = style.position === 'absolute' || style.position === 'fixed' ? style.getPropertyValue('clip') : '';
    if (opacity < MIN_OPACITY || CLIPPED_AWAY.test(style.clipPath) || CLIPPED_AWAY.test(clip)) return true;
    const contains = position !== 'fixed' && (position !== 'absolute' || style.position !== 'static');
    if (contains && isShut(at, style)) return true;
    if (contains) position = style.position;
    // The top layer is drawn apart from its ancestors.
    if (at.matches(':modal, :popover-open')) break;
  }
  return false;
}

/** Whether text in this style leaves any mark. `element` has the style, or its pseudo-element has. */
export function hasInk(element: Element, style: CSSStyleDeclaration): boolean {
  if (element instanceof SVGElement || !NO_COLOUR.test(style.webkitTextFillColor || style.color)) return true;
  // The text is transparent only because our own cover made it so.
  if (style.getPropertyValue(COVERED)) return true;
  if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  // Gradient text is a background that is cut to its letters.
  return [...lineage(element)].some(at => getComputedStyle(at).backgroundClip.includes('text'));
}

function isTextShown(text: Text, parent: Element): boolean {
  const isInked = hasInk(parent, getComputedStyle(parent));
  return isInked && textBoxes(text).some(box => box.height > 1 && hasArea(box)) && !isConcealed(parent);
}

/** The element's text or value, without the parts that cannot be seen. */
export function shownText(element: Element): string {
  let rest = squeeze((element.localName === 'textarea' ? textInField(element) : undefined) ?? contentOf(element));
  if (element.matches('input, textarea, select')) return rest;
  let shown = '';
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    const [part, parent] = [squeeze(node.data), drawnParent(node)];
    if (!part || !parent || parent.closest('select, textarea') || !isRendered(parent)) continue;
    // `text-transform` may have changed its letter case.
    const start = rest
      .slice(0, part.length + MAX_GAP)
      .toLowerCase()
      .indexOf(part.toLowerCase());
    const found = start < 0 ? rest.indexOf(part) : start;
    if (found < 0) continue;
    shown += rest.slice(0, isTextShown(node, parent) ? found + part.length : found);
    rest = rest.slice(found + part.length);
  }
  return shown + rest;
}

function isRendered(element: Element): boolean {
  const style = getComputedStyle(element);
  return style.visibility === 'visible' && (style.display === 'contents' || element.checkVisibility());
}

/** An element that holds nothing but text, with no icon or spinner in the text's place. */
function isPlainText(element: Element): boolean {
  if (element.childElementCount > 0 || element.matches('button, textarea')) return false;
  if (!element.textContent?.trim()) return false;
  const hasPseudo = ['::before', '::after'].some(pseudo => getComputedStyle(element, pseudo).content !== 'none');
  return !hasPseudo && getComputedStyle(element).backgroundImage === 'none';
}

export function isShown(element: Element): boolean {
  if (!isVisible(element)) return false;
  if (element.matches(RESTYLED) || visualProxyOf(element)) return !isConcealed(drawnParent(element));
  return !isConcealed(element) && !(isPlainText(element) && !shownText(element).trim());
}

/** Whether an element is shown or fading in. A check that it is hidden must not pass on a fade-in's first frame. */
export function isShownOrFading(element: Element): boolean {
  const isFading = (at: Element): boolean => at.getAnimations().some(({ playState }) => playState === 'running');
  return isShown(element) || (isVisible(element) && [...lineage(element)].some(isFading));
}
