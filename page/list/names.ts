// The best name to be had for a control.

import { nameOf } from '../aria.js';
import { squeeze } from '../text.js';
import { descendants } from '../tree.js';
import { visualProxyOf } from '../visual-proxy.js';
import { textsIn } from './rows.js';

const ICON_CLASS =
  /^(?:fa|bi|mdi|ti|ri|ph|pi|la|bx|lucide|feather|octicon|anticon|glyphicon|(?:\w+-)?icons?)-{1,2}(.+)|^(.{3,})-icon$|__(clear|close|remove)$/;
const NOT_A_PICTURE =
  /^(solid|regular|light|brands|fw|xs|sm|md|lg|xl|\dx|only|btn|button|left|right-side|small|large|wrapper|svg|outlined?)$/;
const READABLE = /^[a-z]{2}[a-z _.[\]-]{0,38}\d?$/i;
/** Icon fonts put their glyphs at private-use code points. */
const GLYPHS = /[\p{Co}]/gu;

const words = (text: string): string =>
  squeeze(text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[-_]+/g, ' ')).toLowerCase();
const fileStem = (url: string | null): string | undefined =>
  url?.startsWith('data:') ? undefined : /([^/#]+?)(\.\w+)?\/?(\?.*)?$/.exec(url ?? '')?.[1];

function iconName(part: Element): string | undefined {
  const classes = [...part.classList].map(name => ICON_CLASS.exec(name)).map(found => found?.slice(1).find(Boolean));
  const attributes = ['data-icon', 'data-lucide', 'icon', ...(part.localName.includes('icon') ? ['name'] : [])];
  const name =
    attributes.map(attribute => part.getAttribute(attribute)).find(Boolean) ??
    classes.find(found => found && !NOT_A_PICTURE.test(found)) ??
    (part.matches('use') ? fileStem(part.getAttribute('href') ?? part.getAttribute('xlink:href')) : undefined) ??
    (part.matches('img') ? fileStem(part.getAttribute('src')) : undefined) ??
    (part.matches('svg') ? part.getAttribute('data-testid') : undefined);
  return name ? `${words(name).replace(/^icon | icon$/, '')} icon` : undefined;
}

/** The text that stands beside a field in place of a label. */
function textBeside(field: Element): string | undefined {
  const sides = field.matches('[type=checkbox], [type=radio]')
    ? (['nextSibling', 'previousSibling'] as const)
    : (['previousSibling'] as const);
  for (let at: Element | null = field, level = 0; at && level < 3; at = at.parentElement, level++) {
    for (const side of sides) {
      let node = at[side];
      const isSilent = (sibling: Node): boolean => sibling instanceof Comment || !sibling.textContent?.trim();
      while (node && isSilent(node) && !(node instanceof Element && node.matches('input, select, textarea')))
        node = node[side];
      if (
        node instanceof Element &&
        (node.matches('input, select, textarea, button, a, script, style') ||
          node.querySelector('input, select, textarea'))
      )
        return undefined;
      // A paragraph in the page's own flow is about the page, unless it reads as a prompt.
      if (
        node instanceof Element &&
        node.matches('p, h1, h2, ul, table') &&
        at.parentElement?.matches('body, main') &&
        !/[:?]\s*$/.test(node.textContent)
      )
        return undefined;
      const text = node instanceof Element ? textsIn(node).join(' ') : squeeze(node?.textContent ?? '');
      if (text) return text.length <= 60 && /\p{L}/u.test(text) ? text : undefined;
    }
  }
  return undefined;
}

/** The name of the section or group that a field has to itself. */
function sectionName(field: Element): string | undefined {
  const section = field.closest('section, fieldset, [role=group]');
  const isAlone = section?.querySelectorAll('input:not([type=hidden]), select, [contenteditable=true]').length === 1;
  return (section && isAlone && nameOf(section)) || undefined;
}

export function bestName(element: Element, declared: boolean): string {
  const shown = (): string => textsIn(element).join(' ');
  const isField = element.matches(
    'input, select, textarea, [contenteditable], [role=combobox], [role=textbox], [role=slider]',
  );
  const given = element.matches('canvas')
    ? (element.getAttribute('aria-label') ?? '')
    : declared
      ? nameOf(element) || (isField ? '' : shown())
      : (element.getAttribute('aria-label') ?? shown());
  // A picture's text and its caption are often the same.
  const name = squeeze(given.replace(GLYPHS, ''))
    .replace(/ :$/, ':')
    .replace(/^(.{3,}) \1$/, '$1');
  if (name) return name;
  const parts = [element, ...(element.childElementCount < 20 ? descendants(element).slice(0, 20) : [])].filter(
    part => part === element || part.matches('title, use') || part.checkVisibility(),
  );
  const attribute = (among: Element[], ...names: string[]): string | undefined =>
    among.flatMap(part => names.map(key => part.getAttribute(key))).find(Boolean) ?? undefined;
  // A class name or a generated id is the markup's own business, and would tell an agent nothing.
  const marks = ['data-testid', 'name', 'id'].map(key => element.getAttribute(key));
  const attributeIcon = parts.filter(part => part.hasAttribute('data-icon')).map(iconName)[0];
  const isOffered = declared || getComputedStyle(element).cursor === 'pointer';
  const own = marks.find(mark => isOffered && mark && READABLE.test(mark)) ?? fileStem(element.getAttribute('href'));
  return squeeze(
    attribute(
      parts,
      'aria-label',
      'title',
      'alt',
      'aria-placeholder',
      'data-placeholder',
      'data-tooltip',
      'data-bs-title',
    ) ??
      parts.find(part => part.matches('svg title'))?.textContent ??
      (isField
        ? (textBeside(visualProxyOf(element) ?? element) ?? sectionName(element))
        : (attributeIcon ?? parts.map(iconName).findLast(Boolean))) ??
      words(own ?? ''),
  );
}
