// Keeps track of the fields, elements and text that show a secret. It works in the microtask after each mutation,
// which is the only time that is sure to come before the browser paints.

import { contentOf, isEditable } from '../fields.js';
import { builtIn } from '../forms.js';
import { withoutNested } from '../mutations.js';
import { query } from '../selectors/query.js';
import { callbacksRun, now } from '../time.js';
import { report } from '../timeline/report.js';
import { liveRoots, onNewRoot, shadowOf } from '../tree.js';
import { SCRIPT_WROTE } from '../wire.js';
import { FIELD_ATTRIBUTES, isSecretByMarkup, wholeValueOf } from './fields.js';
import { withLabelIndex } from './labels.js';
import {
  findEchoes,
  findIssued,
  findSecrets,
  hasFingerprints,
  mayHoldKnown,
  mayHoldToken,
  NODE_BREAK,
  type Span,
} from './matching.js';

export interface Piece {
  span: Span;
  /** The rest of the secret is in other nodes, so this piece cannot be recognised by itself. */
  split: boolean;
}

/** What shows a secret now. */
export const found = {
  /** Secret fields, and ordinary ones that hold a secret. */
  fields: new Set<Element>(),
  /** What the user's selectors match. */
  masked: new Set<Element>(),
  pieces: new Map<Text, Piece[]>(),
};

const REDACTED = '«redacted»';
const NOT_DRAWN = new Set(['script', 'style', 'title', 'noscript', 'textarea']);
/** A secret may be split among the nodes of a component of up to this size, such as a preview of a card. */
const MAX_COMPONENT_NODES = 150;
const MAX_COMPONENT_DEPTH = 4;

const selectors = new Set<string>();
export const matchedSelectors = new Set<string>();
/** Ordinary fields into which a secret is being typed. Its first keys match no fingerprint. */
const receiving = new WeakSet<Element>();
let typingInto: Element | undefined;
/** Returns the secret that is being entered, as typed so far. */
let typed: (() => string) | undefined;
let onChange = (): void => {};

function checkField(field: Element): void {
  const isInput = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const holdsOne = isInput && field.type !== 'hidden' && findSecrets(field.value).length > 0;
  if (holdsOne || receiving.has(field) || isSecretByMarkup(field)) found.fields.add(field);
  else found.fields.delete(field);
}

function isSmall(root: Node): boolean {
  const walker = document.createTreeWalker(root);
  for (let count = 0; count < MAX_COMPONENT_NODES; count++) if (!walker.nextNode()) return true;
  return false;
}

/** `sizes` remembers `isSmall` within one batch of mutations, in which many nodes share a parent. */
function componentOf(node: Node, sizes: Map<Node, boolean>): Node {
  let component = node;
  for (let depth = 0; depth < MAX_COMPONENT_DEPTH; depth++) {
    const parent = builtIn(component, 'parentNode');
    if (parent && !sizes.has(parent)) sizes.set(parent, isSmall(parent));
    if (!parent || !sizes.get(parent)) break;
    component = parent;
  }
  return component;
}

function textsUnder(root: Node): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = root instanceof Text ? [root] : [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  return texts.filter(text => !NOT_DRAWN.has(text.parentElement?.localName ?? ''));
}

/** Whether an element is worth reading node by node. The browser joins its text far faster than we can. */
function mayHoldSecret(root: Node): boolean {
  if (typed || !(root instanceof Element) || root instanceof HTMLFormElement) return true;
  const text = root.textContent;
  // Cells that are run together can look like a token. In the markup they are apart.
  if (mayHoldToken(text) && mayHoldToken(root.innerHTML)) return true;
  // Text that is not drawn may stand between the parts of a secret.
  return hasFingerprints() && (mayHoldKnown(text) || root.querySelector([...NOT_DRAWN].join()) !== null);
}

/** Adds the secrets under `root`. Only text that `isNew` accepts can be an echo of the typing. */
function checkText(root: Node, isNew: (text: Text) => boolean): void {
  if (!mayHoldSecret(root)) return;
  const texts = textsUnder(root);
  const whole = texts.map(text => text.data).join(NODE_BREAK);
  const [known, issued] = [findSecrets(whole), findIssued(whole)];
  const echoes = typed ? findEchoes(whole, typed()) : [];
  if (known.length + issued.length + echoes.length === 0) return;
  let next = 0;
  const placed = texts.map(text => ({ text, at: (next += text.length + 1) - text.length - 1 }));
  for (const span of [...known, ...issued, ...echoes]) {
    const [start, end] = span;
    const parts = placed.filter(({ text, at }) => at < end && at + text.length > start && text.data.trim());
    if (echoes.includes(span) && !parts.some(({ text }) => isNew(text))) continue;
    if (issued.includes(span)) {
      // In a link it is a commit's hash or a record's id.
      if (parts[0]?.text.parentElement?.closest('a[href]')) continue;
      report(now(), { kind: 'secret', text: whole.slice(start, end) });
    }
    for (const { text, at } of parts) {
      const own: Span = [Math.max(0, start - at), Math.min(text.length, end - at)];
      const others = found.pieces.get(text)?.filter(piece => `${piece.span}` !== `${own}`) ?? [];
      found.pieces.set(text, [...others, { span: own, split: parts.length > 1 }]);
    }
  }
}

function checkElements(root: Node): void {
  if (root instanceof Text) return;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node: Node | null = root; node; node = walker.nextNode()) {
    if (!(node instanceof Element)) continue;
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) checkField(node);
    // A label may arrive after its field.
    else if (node instanceof HTMLLabelElement && root === node && node.control) checkField(node.control);
    const shadow = shadowOf(node);
    if (shadow) checkTree(shadow);
  }
}

function checkTree(root: Node): void {
  withLabelIndex(() => checkElements(root));
  checkText(root, () => false);
}

function checkSelectors(): void {
  found.masked.clear();
  const add = (element: Element): void => {
    found.masked.add(element);
    // Such an element has no box of its own to paint over.
    if (getComputedStyle(element).display === 'contents') [...element.children].forEach(add);
  };
  for (const selector of selectors) {
    const { elements, frames } = query(selector);
    // A frame does not know which selectors lead into it, so it is covered whole.
    [...elements, ...frames.map(frame => frame.owner)].forEach(add);
    if (elements.length + frames.length > 0) matchedSelectors.add(selector);
  }
}

function finish(): void {
  for (const field of found.fields) if (!field.isConnected) found.fields.delete(field);
  for (const text of found.pieces.keys()) if (!text.isConnected) found.pieces.delete(text);
  checkSelectors();
  onChange();
}

function checkMutations(records: MutationRecord[]): void {
  const changed = new Set<Node>();
  const knowsSecrets = hasFingerprints() || typed !== undefined;
  for (const record of withoutNested(records)) {
    const { type, target } = record;
    if (type === 'characterData') changed.add(target);
    if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) checkField(target);
    // `document.open()` drops every listener.
    if (target === document) listen(document);
    if (type !== 'childList') continue;
    const added = record.addedNodes;
    for (let at = 0; at < added.length; at++) {
      const node = added[at] as Node;
      if (knowsSecrets || !(node instanceof Text) || mayHoldToken(node.data)) changed.add(node);
    }
  }
  const tops = [...changed].filter(node => node.isConnected && !changed.has(builtIn(node, 'parentNode') as Node));
  for (const text of found.pieces.keys()) if (changed.has(text)) found.pieces.delete(text);
  const isNew = (text: Text): boolean => tops.some(top => top.contains(text));
  withLabelIndex(() => tops.forEach(checkElements));
  const isSuspect = (top: Node): boolean => mayHoldToken(builtIn(top, 'textContent') ?? '');
  const sizes = new Map<Node, boolean>();
  const roots = new Set((knowsSecrets ? tops : tops.filter(isSuspect)).map(top => componentOf(top, sizes)));
  for (const root of roots) checkText(root, isNew);
  finish();
}

const observer = new MutationObserver(checkMutations);

function fieldTouched({ target, type }: Event): void {
  if (!(target instanceof Element)) return onChange();
  if (!target.matches('input, textarea, [contenteditable]')) return;
  checkField(target);
  if (type === 'keydown' || type === 'input') {
    typingInto = isSecretByMarkup(target) || receiving.has(target) ? target : undefined;
    typed = typingInto && ((): string => wholeValueOf(target));
  }
  onChange();
}

function listen(root: Document | ShadowRoot): void {
  const target = root === document ? window : root;
  for (const type of ['focusin', 'keydown', 'input', SCRIPT_WROTE]) target.addEventListener(type, fieldTouched, true);
}

function observe(root: Document | ShadowRoot): void {
  if (!callbacksRun) return;
  // Any attribute can change what a selector matches.
  const attributes = selectors.size > 0 ? {} : { attributeFilter: FIELD_ATTRIBUTES };
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, ...attributes });
  listen(root);
}

/** Looks through the whole document, as is needed when more has become secret. */
export function findAgain(): void {
  checkTree(document);
  finish();
}

/** Adds mask selectors, and returns whether any was new. Throws a `Refusal` for an invalid one. */
export function addSelectors(given: string[]): boolean {
  const fresh = given.filter(selector => !selectors.has(selector));
  for (const selector of fresh) {
    query(selector);
    selectors.add(selector);
  }
  if (fresh.length > 0) liveRoots().forEach(observe);
  return fresh.length > 0;
}

/** Called before the first key. `secret` says that the text is a secret, whatever kind of field this is. */
export function beginTyping(field: Element, secret: boolean): void {
  if (secret && isEditable(field)) receiving.add(field);
  else receiving.delete(field);
  checkField(field);
  onChange();
}

/** Called after the last key, when the text has a fingerprint. A field that has truncated it keeps its cover. */
export function endTyping(): void {
  const field = typingInto;
  [typingInto, typed] = [undefined, undefined];
  if (field && (!field.matches('input, textarea') || contentOf(field) === '')) beginTyping(field, false);
}

/** Watches for a secret that came through no field, which the page may echo before its fingerprint arrives. */
export function expectEcho(secret: string): void {
  typed = () => secret;
}

/** A node's text, safe to report. The core redacts whole secrets, but cannot know one digit in a box of its own. */
export function reportableText(text: Text): string {
  const split = found.pieces.get(text)?.filter(piece => piece.split) ?? [];
  if (split.length === 0) return text.data;
  const [start, end] = [Math.min(...split.map(({ span }) => span[0])), Math.max(...split.map(({ span }) => span[1]))];
  return `${text.data.slice(0, start)}${REDACTED}${text.data.slice(end)}`;
}

/** `listener` is called, before the next paint, whenever `found` or the place of anything in it may have changed. */
export function watchSecrets(listener: () => void): void {
  onChange = listener;
  observe(document);
  onNewRoot(root => {
    observe(root);
    checkTree(root);
  });
  findAgain();
}
