// Has the browser paint over secrets, so that no frame or screenshot ever holds one. It uses an adopted style sheet and
// a custom highlight: an attribute or an element of ours would upset the page's observers and its hydration.

import { contentOf } from '../fields.js';
import { builtIn } from '../forms.js';
import type { CoverList } from '../generated/api.js';
import { callbacksRun, now } from '../time.js';
import { report } from '../timeline/report.js';
import { parentOrHost, adoptedBy } from '../tree.js';
import { addSelectors, findAgain, found, matchedSelectors, watchSecrets } from './finder.js';
import { addFingerprints } from './matching.js';

type Root = Document | ShadowRoot;

// In WebKit these are the page's own globals, which it may replace later.
const { CSSStyleSheet, Highlight, StaticRange } = globalThis;
const highlights = globalThis.CSS?.highlights as HighlightRegistry | undefined;

const NAME = 'clickcast-secret';
const GREY = '#a6a6a6';
/** A custom property that marks text as transparent only because we covered it, for our own visibility checks. */
export const COVERED = '--clickcast-covered';

/** A transition would outrank every rule here, and show the text while it fades out. */
const NO_SHADOW = 'text-shadow: none; transition: none';
const NO_TEXT = `${COVERED}: 1; -webkit-text-fill-color: transparent; -webkit-text-stroke-width: 0; ${NO_SHADOW}`;
const NO_SELECTION = 'color: transparent; -webkit-text-fill-color: transparent; background: transparent';
/** The grey bar over a field. Its size ignores the content, so it leaks nothing and two runs give the same pixels. */
const bar = (height: string): string => `caret-color: transparent; text-decoration: none;
  background-image: linear-gradient(${GREY}, ${GREY}); background-size: 100% ${height}; background-position: center;
  background-repeat: no-repeat; background-origin: content-box; background-clip: border-box`;
/** The filter turns every pixel of the element grey, and the background leaves none of them transparent. */
const BLOCK = `${NO_TEXT}; filter: contrast(0) brightness(1.3); background: #000; caret-color: transparent;
  fill: transparent; stroke: transparent`;
/** Gives all numbers of one length the same width. */
const EVEN_DIGITS = 'font-kerning: none; font-variant-numeric: tabular-nums';

const sheets = new Map<Root, { sheet: CSSStyleSheet; css: string }>();
const reportedSelectors = new Set<string>();
/** Elements whose text had a shadow, which a highlight does not hide. Others keep their transitions. */
const shadowed = new WeakSet<Element>();
let stopped = false;

const rule = (selector: string, declarations: string): string =>
  `${selector} { ${declarations.replaceAll(';', ' !important;')} !important }`;

/** A selector for this element alone, inside its root. */
function pathOf(element: Element): string {
  const parent = builtIn(element, 'parentNode');
  if (!(parent instanceof Element || parent instanceof ShadowRoot)) return ':root';
  let position = 1;
  for (let at = element; (at = builtIn(at, 'previousElementSibling') as Element);) position++;
  return `${parent instanceof Element ? pathOf(parent) : ':host'} > :nth-child(${position})`;
}

function fieldRules(field: Element, path: string): string[] {
  // The browser's own dots will do.
  if (field instanceof HTMLInputElement && field.type === 'password') return [];
  // An important inline colour outranks every style sheet, but not a filter.
  if ((field as HTMLElement).style.getPropertyPriority('-webkit-text-fill-color')) return [rule(path, BLOCK)];
  const isInput = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const isFilled = (isInput ? contentOf(field) : field.textContent) !== '';
  return [
    rule(`${path}, ${path} *`, NO_TEXT),
    rule(`${path}::selection, ${path} ::selection`, NO_SELECTION),
    rule(`${path}::placeholder`, '-webkit-text-fill-color: currentcolor'),
    ...(isFilled ? [rule(path, bar(field instanceof HTMLInputElement ? '1em' : '100%'))] : []),
  ];
}

function adopt(root: Root, css: string): void {
  const own = sheets.get(root) ?? { sheet: new CSSStyleSheet(), css: '' };
  // Important declarations in a layer outrank the page's important ones.
  if (own.css !== css) own.sheet.replaceSync(`@layer { ${css} }`);
  const [adopted, position] = [adoptedBy(root), adoptedBy(root).indexOf(own.sheet)];
  if (css && position < 0) adopted.push(own.sheet);
  if (!css && position >= 0) adopted.splice(position, 1);
  if (css) sheets.set(root, { sheet: own.sheet, css });
  else sheets.delete(root);
}

function paint(): void {
  const rules = new Map<Root, Set<string>>([...sheets.keys()].map(root => [root, new Set()]));
  const add = (element: Element, make: (path: string) => string[]): void => {
    const root = element.getRootNode() as Root;
    if (element.isConnected) rules.set(root, new Set([...(rules.get(root) ?? []), ...make(pathOf(element))]));
  };
  const block = (element: Element): void => add(element, path => [rule(path, BLOCK)]);
  const ranges: StaticRange[] = [];
  if (!stopped) {
    found.masked.forEach(block);
    for (const field of found.fields) add(field, path => fieldRules(field, path));
    for (const [text, pieces] of found.pieces) {
      const parent = parentOrHost(text);
      if (!parent) continue;
      // A highlight is not painted in a select, and has no background in SVG.
      if (!highlights || !(parent instanceof HTMLElement) || parent.closest('select')) {
        block(parent.closest('select') ?? parent);
        continue;
      }
      for (const { span } of pieces) {
        const [startOffset, endOffset] = span;
        ranges.push(new StaticRange({ startContainer: text, startOffset, endContainer: text, endOffset }));
      }
      if (getComputedStyle(parent).textShadow !== 'none') shadowed.add(parent);
      const isNumber = pieces.some(({ span }) => /^[\d\s-]+$/.test(text.data.slice(...span)));
      add(parent, path => [
        rule(`${path}::highlight(${NAME})`, `color: transparent; background-color: ${GREY}`),
        rule(`${path}::selection`, `color: transparent; background-color: ${GREY}`),
        ...(isNumber ? [rule(path, EVEN_DIGITS)] : []),
        ...(shadowed.has(parent) ? [rule(path, NO_SHADOW)] : []),
      ]);
    }
  }
  for (const [root, css] of rules) adopt(root, [...css].join('\n'));
  if (ranges.length > 0) highlights?.set(NAME, Object.assign(new Highlight(...ranges), { priority: 2 ** 31 - 1 }));
  else highlights?.delete(NAME);
  for (const selector of matchedSelectors) {
    if (!reportedSelectors.has(selector)) report(now(), { kind: 'masked', selector });
    reportedSelectors.add(selector);
  }
}

export function coverSecrets(): void {
  watchSecrets(paint);
  // Scripts are disabled here, so none of ours ran when this document began.
  if (!callbacksRun) report(now(), { kind: 'needs_covers' });
}

export function cover({ multipliers, fingerprints, selectors }: CoverList): void {
  const news = [addFingerprints(multipliers, fingerprints), addSelectors(selectors)];
  if (news.includes(true)) findAgain();
}

/** Removes all covers, so that a tab that was only watched goes back to its user. */
export function uncover(): void {
  stopped = true;
  paint();
}
