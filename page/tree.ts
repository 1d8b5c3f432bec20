// The document as it is drawn: through open and closed shadow roots, and through slots.

import { builtIn } from './forms.js';

const roots = new WeakMap<Element, ShadowRoot>();
const allRoots = new Set<WeakRef<ShadowRoot>>();
const rootListeners: ((root: Document | ShadowRoot) => void)[] = [];
let knownDocument = document;

/** Tells of each shadow root, and of a document that takes the first one's place. */
export function onNewRoot(listener: (root: Document | ShadowRoot) => void): void {
  rootListeners.push(listener);
}

/** A popup of its opener's origin keeps its window, and our scripts, from its first, empty document. True if it has. */
export function noteNewDocument(): boolean {
  if (document === knownDocument) return false;
  knownDocument = document;
  for (const listener of rootListeners) listener(document);
  return true;
}

export function addShadowRoot(root: ShadowRoot): void {
  if (roots.has(root.host)) return;
  roots.set(root.host, root);
  allRoots.add(new WeakRef(root));
  for (const listener of rootListeners) listener(root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  // Roots declared in HTML never pass through the hooks.
  const open = builtIn(element, 'shadowRoot');
  if (open) addShadowRoot(open);
  return roots.get(element);
}

/** The document and the shadow roots met so far that are still in it. */
export function liveRoots(): (Document | ShadowRoot)[] {
  const live: (Document | ShadowRoot)[] = [document];
  for (const reference of allRoots) {
    const root = reference.deref();
    if (!root) allRoots.delete(reference);
    else if (root.isConnected) live.push(root);
  }
  return live;
}

/** A root's adopted style sheets. Firefox's sandbox can reach them only through `wrappedJSObject`. */
export const adoptedBy = (root: Document | ShadowRoot): CSSStyleSheet[] =>
  ((Reflect.get(root, 'wrappedJSObject') as typeof root | undefined) ?? root).adoptedStyleSheets;

/** The matches of plain CSS in each of those. */
export function everywhere(selector: string): Element[] {
  return liveRoots().flatMap(root => [...root.querySelectorAll(selector)]);
}

export function parentOrHost(node: Node): Element | null {
  const parent = builtIn(node, 'parentNode');
  return parent instanceof ShadowRoot ? parent.host : builtIn(node, 'parentElement');
}

/** The element that `node` is drawn inside. */
export function drawnParent(node: Node): Element | null {
  const parent = builtIn(node, 'parentElement');
  const shadow = parent && shadowOf(parent);
  const slots = shadow ? [...shadow.querySelectorAll('slot')] : [];
  return slots.find(slot => slot.assignedNodes().includes(node)) ?? parentOrHost(node);
}

export function drawnChildren(element: Element): Iterable<Node> {
  // What is inside is a fallback, which some engines lay out although they never draw it.
  if (element instanceof HTMLCanvasElement) return [];
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : builtIn(shadowOf(element) ?? element, 'childNodes');
}

/** `element` and what it is drawn inside, innermost first. */
export function* lineage(element: Element | null): Generator<Element> {
  for (let at = element; at; at = drawnParent(at)) yield at;
}

export function closest(element: Element | null, selector: string): Element | undefined {
  for (const ancestor of lineage(element)) if (ancestor.matches(selector)) return ancestor;
  return undefined;
}

export function isInside(element: Element | null, container: Element): boolean {
  for (const ancestor of lineage(element)) if (ancestor === container) return true;
  return false;
}

/** Every element under `scope` in document order, a shadow root's straight after its host. */
export function descendants(scope: ParentNode, found: Element[] = []): Element[] {
  const own = scope instanceof Element && shadowOf(scope);
  if (own) descendants(own, found);
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const element = walker.currentNode as Element;
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) descendants(shadow, found);
  }
  return found;
}

/** The innermost element that a click at this point would reach. */
export function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let shadow; hit && (shadow = shadowOf(hit));) {
    // Over slotted text, `elementFromPoint` returns the host.
    const single = shadow.elementFromPoint(x, y);
    const inner = single === hit ? shadow.elementsFromPoint(x, y)[0] : single;
    if (!inner || inner === hit || !isInside(inner, hit)) break;
    hit = inner;
  }
  return hit;
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused;
}

export function isFrame(element: Element): boolean {
  return element.localName === 'iframe' || element.localName === 'frame';
}
