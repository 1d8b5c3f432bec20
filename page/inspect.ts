// One element's markup, box, computed styles and contrast.

import { describe } from './aria.js';
import { contrastOf } from './contrast.js';
import type { Inspection } from './generated/api.js';
import { boxOf, centreOf, hasArea, isVisible, overlap, pictured, viewport } from './geometry.js';
import { COVERED } from './secrets/cover.js';
import { isSecret } from './secrets/fields.js';
import { reportableText } from './secrets/finder.js';
import { cut, squeeze } from './text.js';
import { elementAt, isInside, lineage } from './tree.js';

const MAX_DEPTH = 2;
const MAX_CHILDREN = 6;
const MAX_TEXT = 200;
const VOID = /^(area|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
/** What decides an element's place and look, each with the value that is not worth saying. */
const USUAL: Record<string, string> = {
  display: '',
  position: 'static',
  'z-index': 'auto',
  margin: '0px',
  padding: '0px',
  'border-width': '0px',
  overflow: 'visible',
  color: '',
  'background-color': 'rgba(0, 0, 0, 0)',
  'font-size': '',
  'font-weight': '400',
  opacity: '1',
  visibility: 'visible',
  'pointer-events': 'auto',
  transform: 'none',
};

function markupOf(node: Node, depth: number): string {
  if (node instanceof Text) return cut(squeeze(reportableText(node)), MAX_TEXT);
  if (!(node instanceof Element)) return '';
  const isCovered = Boolean(getComputedStyle(node).getPropertyValue(COVERED));
  const attributes = [...node.attributes].map(({ name, value }) => {
    const isHidden =
      value && !/^(id|class|type|name)$/.test(name) && (isCovered || (name === 'value' && isSecret(node)));
    return value
      ? ` ${name}="${isHidden ? '«redacted»' : cut(value, MAX_TEXT).replaceAll('"', '&quot;')}"`
      : ` ${name}`;
  });
  const tag = `<${node.localName}${attributes.join('')}>`;
  if (VOID.test(node.localName)) return tag;
  const children = [...node.childNodes].filter(child => child instanceof Element || child.textContent?.trim());
  const isClosed = node.matches('svg, script, style') || (depth >= MAX_DEPTH && node.childElementCount > 0);
  const shown = isClosed ? [] : children.slice(0, MAX_CHILDREN);
  const inner = shown.map(child => markupOf(child, depth + 1)).join('') + (shown.length < children.length ? '…' : '');
  return `${tag}${(isCovered || isSecret(node)) && inner ? '«redacted»' : inner}</${node.localName}>`;
}

function remarksOn(element: Element): string[] {
  if (!isVisible(element)) {
    const hider = [...lineage(element)].findLast(at => getComputedStyle(at).display === 'none');
    return [hider && hider !== element ? `not drawn: ${describe(hider).split(' ')[0]} has display: none` : 'not drawn'];
  }
  const inView = overlap(boxOf(element), viewport());
  if (!hasArea(inView)) return ['outside the viewport'];
  const top = elementAt(centreOf(inView).x, centreOf(inView).y);
  const isCovered = top && !isInside(top, element) && !isInside(element, top);
  const isClipped = getComputedStyle(element).overflowX !== 'visible' && element.scrollWidth > element.clientWidth + 1;
  return [
    ...(isCovered ? [`covered by ${describe(top)}`] : []),
    ...(isClipped ? [`its content is ${element.scrollWidth} wide`] : []),
  ];
}

function textHolder(element: Element): Element | null {
  if (element.matches('input, textarea, select')) return element;
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { textContent, parentElement } = texts.currentNode;
    if (textContent?.trim() && parentElement?.checkVisibility()) return parentElement;
  }
  return null;
}

export function inspect(element: Element): Inspection {
  const [style, holder] = [getComputedStyle(element), textHolder(element)];
  const values = Object.entries(USUAL).map(([name, usual]) => ({ name, usual, value: style.getPropertyValue(name) }));
  return {
    markup: markupOf(element, 0),
    area: pictured(boxOf(element)),
    remarks: remarksOn(element),
    computed: values
      .filter(({ value, usual }) => value && value !== usual)
      .map(({ name, value }) => `${name}: ${value}`),
    contrast: holder && contrastOf(holder),
  };
}
