// What a step led to, as selectors that a saved scenario can expect, and fingerprints that show whether it did anything.

import { isHiddenFromAria, nameOf, roleOf } from './aria.js';
import type { Aspect, NewText, Outcome, TextKind } from './generated/api.js';
import { hold } from './handles.js';
import { reportableText } from './secrets/finder.js';
import { isVolatile, lastingPattern, looksGenerated } from './selectors/generated-names.js';
import { quote } from './selectors/scanner.js';
import { forgetTexts, parseText } from './selectors/text.js';
import { isActing } from './settle.js';
import { isShown } from './shown.js';
import { squeeze } from './text.js';
import { now } from './time.js';
import { blocksShownSince } from './timeline/text.js';
import { closest, everywhere, focusedElement, liveRoots } from './tree.js';
import type { Beginning } from './wire.js';

const STATUS = 'output, [role=status], [role=alert], [aria-live=polite], [aria-live=assertive]';
const HEADING = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const CONTROLS = `a[href], button, summary, label, input, select, textarea, [role=button], [role=link], [role=tab],
  [role=option], [role^=menu], [role=listbox], [role=combobox], [role=treeitem]`;
/** Text that is not the page's own, or will not stay as it is. */
const UNSTEADY = `script, style, noscript, textarea, select, svg title, [contenteditable]:not([contenteditable=false]),
  time, [datetime], [role=timer], [role=marquee], [role=progressbar], [aria-busy=true]`;
const UNFINISHED = /(…|\.\.\.)$/;
const TEXT_LIMIT = 100;
const MIN_ECHO = 4;
/** A live region with more text than this is a part of the page, and not a message. */
const STATUS_LIMIT = 400;
const MAX_NODES = 30;
/** How many texts of each kind are given. Most of those of a page that has just loaded will have been seen before. */
const MAX_TEXTS = 3;
const MAX_TEXTS_ON_LOAD = 50;

let since = 0;
let lastAddress: string | undefined;

export function beginOutcome({ origin }: Beginning): void {
  if (origin) since = now();
}

const isSteady = (node: Text): boolean => !node.parentElement?.closest(UNSTEADY) && reportableText(node) === node.data;

function textNodes(element: Element, limit: number, wanted: (node: Text) => boolean): Text[] {
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (nodes.length < limit && walker.nextNode()) {
    const node = walker.currentNode as Text;
    if (wanted(node)) nodes.push(node);
  }
  return nodes;
}

/** `"text"`, or a `/pattern/` if the text has numbers or is long. `isWhole` says that no text is around it. */
function textOrPattern(text: string, isWhole: boolean): string | undefined {
  if (UNFINISHED.test(text)) return undefined;
  if (text.length <= TEXT_LIMIT && !isVolatile(text)) return /\p{L}/u.test(text) ? quote(text) : undefined;
  const start = text.length <= TEXT_LIMIT ? text : text.slice(0, TEXT_LIMIT / 2).replace(/ \S*$|[\ud800-\udbff]$/, '');
  const pattern = lastingPattern(start);
  return pattern && `/${isWhole ? '^' : ''}${pattern}${isWhole && start === text ? '$' : ''}/`;
}

/** The first piece of a block's text that can be expected. A control's is left out: the step that uses it checks it. */
function blockText(block: Element, kind: TextKind): NewText | undefined {
  const nodes = textNodes(block, MAX_NODES, node => /\p{L}/u.test(node.data) && isSteady(node));
  for (const node of nodes) {
    const holder = node.parentElement;
    if (!holder || closest(holder, CONTROLS)) continue;
    const isWhole = holder.childElementCount === 0;
    const text = squeeze(isWhole ? holder.textContent : node.data);
    const body = textOrPattern(text, isWhole);
    if (body && parseText(body)(holder) && isShown(holder)) return { kind, text, selector: `text=${body}` };
  }
  return undefined;
}

function headingText(heading: Element): NewText | undefined {
  if (roleOf(heading) !== 'heading' || isHiddenFromAria(heading) || !isShown(heading)) return undefined;
  const text = nameOf(heading);
  const isPlain = textNodes(heading, 1, node => !isSteady(node)).length === 0;
  const name = isPlain && textOrPattern(text, true);
  return name ? { kind: 'heading', text, selector: `role=heading[name=${name}]` } : blockText(heading, 'heading');
}

function echoIn(blocks: Element[], typed: string): NewText | undefined {
  const text = squeeze(typed.trim().split('\n')[0] ?? '');
  if (text.length < MIN_ECHO || text.length > TEXT_LIMIT) return undefined;
  const holders = blocks.flatMap(block =>
    textNodes(block, MAX_NODES, node => node.data.includes(text) && isSteady(node)),
  );
  const holder = holders.map(node => node.parentElement).find(parent => parent && isShown(parent));
  // With its tag, the selector does not match the field, which still holds the text after an error.
  return holder ? { kind: 'echo', text, selector: `${CSS.escape(holder.localName)}:text(${quote(text)})` } : undefined;
}

/** A page's headings, with those of the highest level in its main part first. */
function mainHeadings(): Element[] {
  const rank = (heading: Element): number =>
    (heading.closest('nav, aside, footer') ? 20 : heading.closest('main, [role=main]') ? 0 : 10) +
    Number(heading.getAttribute('aria-level') ?? /\d/.exec(heading.localName) ?? 2);
  const ranked = everywhere(HEADING)
    .slice(0, 200)
    .map(heading => ({ heading, rank: rank(heading) }));
  return ranked.toSorted((a, b) => a.rank - b.rank).map(({ heading }) => heading);
}

function newTexts(typed: string[], loaded: boolean, moved: boolean): NewText[] {
  const blocks = blocksShownSince(since);
  const isMessage = (region: Element | undefined): boolean => !!region && region.textContent.length <= STATUS_LIMIT;
  const kindOf = (block: Element): TextKind =>
    isMessage(closest(block, STATUS) ?? block.querySelector(STATUS) ?? undefined)
      ? 'status'
      : closest(block, HEADING)
        ? 'heading'
        : closest(block, '[role=tooltip]')
          ? 'tooltip'
          : 'plain';
  const kinds = blocks.map(kindOf);
  const blocksOf = (kind: TextKind): Element[] => blocks.filter((_, position) => kinds[position] === kind);
  const first = (elements: Element[], read: (element: Element) => NewText | undefined, limit: number): NewText[] => {
    const found: NewText[] = [];
    for (const element of elements) if (found.length < limit) found.push(...[read(element) ?? []].flat());
    return found;
  };
  const ofKind = (kind: TextKind, limit = MAX_TEXTS, more: Element[] = []): NewText[] =>
    first([...blocksOf(kind), ...more], block => blockText(block, kind), limit);
  const headings = [
    ...(loaded ? [] : blocksOf('heading').flatMap(block => closest(block, HEADING) ?? [])),
    ...(loaded || (moved && blocks.length > 0) ? mainHeadings() : []),
  ];
  return [
    ...ofKind('status', MAX_TEXTS, loaded ? everywhere(STATUS).filter(isMessage) : []),
    ...first(headings, headingText, MAX_TEXTS),
    ...typed.flatMap(text => echoIn(moved && document.body ? [document.body] : blocks, text) ?? []),
    ...ofKind('plain', loaded ? MAX_TEXTS_ON_LOAD : MAX_TEXTS),
    ...ofKind('tooltip'),
  ];
}

/** The path, and the fragment if that is a route. */
const address = (): string => location.pathname + (/^#!?\/[^?]*/.exec(location.hash)?.[0] ?? '');

function urlPattern(): string | null {
  if (!/^(https?|file):$/.test(location.protocol)) return null;
  // Letters of other scripts are percent-encoded, and their digits are no sign of an id.
  return address().replace(/[^/#!]+/g, part => (looksGenerated(part.replace(/%[\da-f]{2}|[@~+]/gi, '')) ? '*' : part));
}

export function outcome(typed: string[]): Outcome {
  const [loaded, moved] = [lastAddress === undefined, lastAddress !== address()];
  try {
    // A frame that was not used may be an advertisement.
    const texts = window === top || document.hasFocus() ? newTexts(typed, loaded, moved) : [];
    return { urlPattern: urlPattern(), loaded, reacted: isActing(), texts };
  } finally {
    [since, lastAddress] = [now(), address()];
    forgetTexts();
  }
}

function stored(): unknown {
  try {
    return [Object.entries(localStorage).toSorted(), Object.entries(sessionStorage).toSorted(), document.cookie];
  } catch {
    // A sandboxed frame has no storage.
    return null;
  }
}

function state(): unknown {
  const fields = everywhere('input, textarea, select') as HTMLInputElement[];
  const focused = focusedElement();
  return [
    stored(),
    location.href,
    scrollX,
    scrollY,
    focused && hold(focused),
    fields.map(one => [one.value, one.checked]),
  ];
}

function content(): unknown {
  const isUsable = (control: Element): boolean =>
    control.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !control.matches(':disabled');
  const texts = liveRoots().map(root => (root instanceof Document ? root.body : root)?.textContent);
  // Without its digits, a clock is no change.
  return [texts.join().replace(/\d+/g, ''), everywhere(`${CONTROLS}, svg, img`).filter(isUsable).length];
}

/** A 32-bit FNV-1a hash, so that no secret leaves the page. */
export function fingerprint(aspect: Aspect): number {
  const text = JSON.stringify(aspect === 'state' ? state() : content());
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
