// The whole page as lines of text and controls, for a baseline. Lines follow the document's structure and never its
// geometry, so they are the same with any fonts.

import { describe, isDisabled, nameOf, stateOf } from './aria.js';
import { textInField } from './editors.js';
import { contentOf, isEditable } from './fields.js';
import type { LineCover, Outline } from './generated/api.js';
import { type Box, boxesOf, hasArea, overlap, pictured, type Point, textBoxes, union, viewport } from './geometry.js';
import { declaredRole } from './list/kinds.js';
import { isClippedAway, isCollapsed, isLegible } from './list/visibility.js';
import { CELLS, UNREAD } from './list/walk.js';
import { isLocalTime } from './local-times.js';
import { Refusal } from './refusal.js';
import { COVERED } from './secrets/cover.js';
import { isSecret } from './secrets/fields.js';
import { reportableText } from './secrets/finder.js';
import { query } from './selectors/query.js';
import { hasStandIns, putStandIn, removeStandIns } from './stand-ins.js';
import { squeeze } from './text.js';
import { drawnChildren, drawnParent, elementAt } from './tree.js';

const MAX_LINES = 10_000;
const MAX_ELEMENTS = 100_000;
/** A positioned box of at most this share of the viewport may be a toast. */
const MAX_POPUP_SHARE = 0.25;
/** Text this far to the left is for screen readers. */
const FAR_LEFT = -2000;
/** What stands for varying text in a picture. */
const STAND_IN = '···';
const DOCUMENT = String(Math.random());

/** A piece of a line. One without a node is our own wording, or a field's value. */
interface Run {
  text: string;
  node?: Text;
  /** The element or the node that the page says, or that its language shows, is a date. */
  date?: Node | undefined;
}

interface Line {
  runs: Run[];
  /** The control that it describes. */
  element?: Element;
  popup: number | null;
  depth: number;
}

interface Place {
  popup: number | null;
  date?: Element | undefined;
  /** Inside a cell or a control, blocks share a line. */
  isOneLine?: boolean;
  isIgnored?: boolean;
}

/** What the last outline was made of. */
let lines: Line[] = [];
let ignoredNodes: Text[] = [];

const textOf = (runs: Run[]): string => runs.map(run => run.text).join('');

function matchesOf(selector: string): Element[] {
  try {
    return query(selector).elements;
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

function statesOf(element: Element): string {
  const toggles = (['checked', 'selected', 'expanded', 'pressed'] as const).map(state => {
    const value = stateOf(element, state);
    return value === 'mixed' ? value : value && state;
  });
  const states = [...toggles, element.matches('[aria-invalid=true]') && 'invalid', isDisabled(element) && 'disabled'];
  return states.flatMap(state => (state ? ` ${state}` : [])).join('');
}

function valueOf(field: Element): string {
  if (field.matches('[type=checkbox], [type=radio], [type=submit], [type=button], [type=reset]')) return '';
  if (isSecret(field) || getComputedStyle(field).getPropertyValue(COVERED)) return contentOf(field) ? ' filled' : '';
  const isFile = field instanceof HTMLInputElement && field.type === 'file';
  const value = squeeze(
    isFile ? [...(field.files ?? [])].map(file => file.name).join(', ') : (textInField(field) ?? ''),
  );
  return value ? ` = "${value}"` : '';
}

class Writer {
  readonly lines: Line[] = [];
  #open: Line | undefined;
  /** What comes before the next text, if the line goes on. */
  #gap = '';
  /** The depth of the element being read, and the least since the last text. */
  #depth = 0;
  #leastDepth = 0;

  inside(read: () => void): void {
    this.#depth++;
    read();
    this.#leastDepth = Math.min(this.#leastDepth, --this.#depth);
  }

  write(run: Run, { popup }: Place): void {
    const text = run.text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ');
    if (text.startsWith(' ')) this.separate(' ');
    if (!text.trim()) return;
    if (!this.#open) this.lines.push((this.#open = { runs: [], popup, depth: this.#leastDepth }));
    this.#leastDepth = this.#depth;
    const { runs, element } = this.#open;
    if (this.#gap && runs.length > (element ? 1 : 0)) runs.push({ text: this.#gap });
    runs.push({ ...run, text: text.trim() });
    this.#gap = text.endsWith(' ') ? ' ' : '';
  }

  separate(gap: string): void {
    if (gap.length > this.#gap.length) this.#gap = gap;
  }

  endLine(): void {
    this.#open = undefined;
  }

  /** A control has a line of its own, which holds the text that `fill` writes, up to the first control inside it. */
  control(element: Element, role: string, place: Place, fill: () => void, value = ''): void {
    const line: Line = { runs: [{ text: `${role} "` }], element, popup: place.popup, depth: this.#leastDepth };
    this.#leastDepth = this.#depth;
    this.lines.push((this.#open = line));
    const count = this.lines.length;
    fill();
    // A name that is computed from the controls inside would repeat their lines.
    const isNamed = this.lines.length === count || element.hasAttribute('aria-label');
    const isCovered =
      getComputedStyle(element).getPropertyValue(COVERED) && !element.matches('input, textarea, select');
    if (line.runs.length === 1 && isNamed && !isCovered) line.runs.push({ text: nameOf(element) });
    line.runs.push({ text: `"${value}${statesOf(element)}` });
    this.endLine();
  }
}

/** `ignore` holds the selectors of what is left out. */
export function outline(ignore: string[]): Outline {
  const [writer, popups, fonts] = [new Writer(), [] as Box[], new Set<string>()];
  const ignored = new Set(ignore.flatMap(matchesOf));
  let [visited, cut] = [0, false];
  ignoredNodes = [];

  function read(node: Text, parent: Element, style: CSSStyleDeclaration, place: Place): void {
    if (!node.data.trim()) return writer.separate(' ');
    const [box] = textBoxes(node);
    if (!box || box.x + box.width + scrollX < FAR_LEFT || !isLegible(parent, style, box)) return;
    if (place.isIgnored) return void ignoredNodes.push(node);
    fonts.add(style.fontFamily);
    if (style.getPropertyValue(COVERED)) return writer.write({ text: '«redacted»' }, place);
    const date = place.date ?? (isLocalTime(squeeze(node.data), place.isOneLine === true) ? node : undefined);
    const keepsLines = /^(pre|break)/.test(style.whiteSpace) && !place.isOneLine;
    const pieces = keepsLines ? reportableText(node).split('\n') : [reportableText(node)];
    for (const [position, text] of pieces.entries()) {
      if (position > 0) writer.endLine();
      writer.write({ text, date, ...(pieces.length === 1 && { node }) }, place);
    }
  }

  function popupAt(element: Element, style: CSSStyleDeclaration): number | null {
    if (style.position !== 'fixed' && style.position !== 'absolute') return null;
    const box = element.getBoundingClientRect();
    const isSmall = hasArea(box) && box.width * box.height < MAX_POPUP_SHARE * innerWidth * innerHeight;
    return isSmall && window === top ? popups.push(pictured(overlap(box, viewport()))) - 1 : null;
  }

  function visit(element: Element, outer: Place): void {
    if (UNREAD.has(element.localName)) return;
    if (++visited > MAX_ELEMENTS || writer.lines.length >= MAX_LINES) return void (cut = true);
    const style = getComputedStyle(element);
    const hasBox = style.display !== 'contents';
    if (hasBox && !element.checkVisibility()) return;
    const isInline = style.display.startsWith('inline') || !hasBox;
    const clips = !isInline && style.overflow !== 'visible' && !element.matches('html, body');
    const isHidden =
      Number(style.opacity) < 0.02 ||
      (style.display !== 'inline' && isClippedAway(style)) ||
      (clips && isCollapsed(style, element.getBoundingClientRect()));
    // A page that draws its own checkbox hides the real one, which still has the state.
    if (hasBox && isHidden && !element.matches('input[type=checkbox], input[type=radio]')) return;

    const isShown = style.visibility === 'visible';
    const isIgnored = outer.isIgnored === true || ignored.has(element);
    const role = isShown && !isIgnored ? declaredRole(element) : undefined;
    const isCell = style.display === 'table-cell' || element.matches(CELLS);
    const place: Place = {
      popup: outer.popup ?? popupAt(element, style),
      date: outer.date ?? (element.matches('time, [datetime]') ? element : undefined),
      isOneLine: outer.isOneLine === true || role !== undefined || (isCell && !element.querySelector('table')),
      isIgnored,
    };
    const isClosed = element instanceof HTMLDetailsElement && !element.open;
    const visitChildren = (): void => {
      if (style.contentVisibility === 'hidden') return;
      for (const child of drawnChildren(element)) {
        if (child instanceof Element) writer.inside(() => visit(child, place));
        else if (child instanceof Text && isShown && !isClosed) read(child, element, style, place);
      }
    };
    const separate = (): void => {
      if (isCell) writer.separate(' | ');
      else if (isInline && element.localName !== 'br')
        writer.separate(style.display === 'inline' || !hasBox ? '' : ' ');
      else if (outer.isOneLine) writer.separate(' ');
      else writer.endLine();
    };

    if (element.matches('input, select, textarea')) {
      if (role) writer.control(element, role, place, () => {}, valueOf(element));
    } else if (role) writer.control(element, role, place, visitChildren);
    else if (element instanceof HTMLImageElement) {
      // A lazy image loads by its distance from the viewport, which fonts change.
      const isBroken =
        element.complete && element.naturalWidth === 0 && element.currentSrc && element.loading !== 'lazy';
      if (isShown && !isIgnored && (element.alt || isBroken)) {
        writer.write({ text: ` [${isBroken ? 'broken image' : 'image'}${element.alt && `: ${element.alt}`}] ` }, place);
      }
    } else {
      separate();
      visitChildren();
      separate();
    }
  }

  // A frame that is not shown has no size.
  if (document.documentElement && innerWidth > 0 && innerHeight > 0) visit(document.documentElement, { popup: null });
  lines = writer.lines;
  const withoutDates = (runs: Run[]): string => {
    const isInside = (run: Run, at: number): boolean => {
      const [before, after] = [
        runs.slice(0, at).findLast(other => other.date),
        runs.slice(at).find(other => other.date),
      ];
      return before !== undefined && before.date === after?.date && (run.date !== undefined || !run.node);
    };
    return runs.map((run, at) => (isInside(run, at) ? '' : run.date ? '{date}' : run.text)).join('');
  };
  return {
    document: DOCUMENT,
    url: location.href,
    title: document.title,
    lines: lines.map(({ runs, popup, depth }) => ({
      text: textOf(runs),
      withoutDates: runs.some(run => run.date) ? withoutDates(runs) : null,
      popup,
      depth,
    })),
    popups,
    fonts: [...fonts],
    cut,
  };
}

function boxesOfLine({ runs, element }: Line): Box[] {
  const boxes = element ? boxesOf(element) : runs.flatMap(({ node }) => (node ? textBoxes(node) : []));
  return boxes.length > 0 ? [union(boxes)] : [];
}

/** An editor would take a change of its text for typing. */
function mayRewrite(node: Text | undefined): node is Text {
  const parent = node && drawnParent(node);
  return !!parent && !isEditable(parent);
}

/** Puts a stand-in between the `fixed` parts of a line. False if the page cannot be made to show that. */
function standIn({ runs }: Line, fixed: string[]): boolean {
  const source = fixed.map(part => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('(.*?)');
  const spans = new RegExp(`^${source}$`, 'ds').exec(textOf(runs))?.indices?.slice(1);
  if (!spans) return false;
  let [end, isWhole] = [0, true];
  for (const { text, node } of runs) {
    const start = end;
    end += text.length;
    const own = spans.filter(([from, to]) => from < end && to > start);
    if (own.length === 0 || !text.trim()) continue;
    if (!mayRewrite(node)) {
      isWhole = false;
      continue;
    }
    const replace = (rest: string, [from, to]: [number, number]): string =>
      rest.slice(0, Math.max(0, from - start)) + (from >= start ? STAND_IN : '') + rest.slice(to - start);
    const [, before, after] = /^(\s*)[^]*?(\s*)$/.exec(node.data) ?? [];
    putStandIn(node, `${before}${own.reduceRight(replace, text)}${after}`);
  }
  return isWhole;
}

/**
 * Makes the varying parts of the last outline look the same in every run, so that they move no neighbour, until
 * `uncoverLines`. Gives the boxes of those that cannot be made to, and whether anything was changed.
 */
export function coverLines(covers: LineCover[]): { boxes: Box[]; changed: boolean } {
  for (const node of ignoredNodes.filter(mayRewrite)) putStandIn(node, STAND_IN);
  const left = covers.flatMap(({ line, fixed }) => {
    const own = lines[line];
    return own && !(fixed && standIn(own, fixed)) ? [own] : [];
  });
  const boxes = left.flatMap(boxesOfLine).map(box => overlap(box, viewport()));
  return { boxes: boxes.filter(hasArea).map(pictured), changed: hasStandIns() };
}

export const uncoverLines = (): void => removeStandIns();

/** What is drawn at each of these points of the viewport. */
export function describeAt(points: Point[]): string[] {
  return points.map(({ x, y }) => {
    const element = elementAt(x, y);
    return element && !element.matches('html, body') ? describe(element) : '';
  });
}

/** The width of a sample in each of these font families, which tells whether two machines have the same fonts. */
export function fontWidths(families: string[]): number[] {
  const context = new OffscreenCanvas(1, 1).getContext('2d');
  return families.map(family => {
    if (!context) return 0;
    context.font = `100px ${family}`;
    return Math.round(context.measureText('Sphinx of black quartz, judge my vow: 0123456789').width);
  });
}
