// One bounded pass over the page, which finds its controls, lines of text and frames.

import { labelsOf } from '../aim.js';
import { editorSurfaceOf, isGutter } from '../editors.js';
import { hasEditContext } from '../fields.js';
import { type Box, hasArea, isVisible, lineBoxes, overlap, textBoxes, viewport } from '../geometry.js';
import { listensFor } from '../hooks-client.js';
import { page } from '../scroll.js';
import { PROXIED_INPUTS, visualProxyOf } from '../visual-proxy.js';
import { reportableText } from '../secrets/finder.js';
import { areDeferredUnmoved, isDeferred } from '../timeline/deferred.js';
import { elementAt, isFrame, isInside, lineage, liveRoots } from '../tree.js';
import { fallbackLines, isPicture } from './canvas.js';
import { sliceOfWords, spanIn } from './excerpts.js';
import { levelOf } from './marks.js';
import { type Found, FoundControls } from './found.js';
import { declaredRole, impliedRole, isPane, isPickable } from './kinds.js';
import { type Line, LineWriter, type Setting } from './lines.js';
import { childrenInReadingOrder } from './order.js';
import { isClippedAway, isCollapsed, isLegible, isPaintedOver, showsIn } from './visibility.js';

export interface WalkResult {
  controls: Found[];
  lines: Line[];
  frames: { owner: Element; clip: Box }[];
  /** Whether a limit truncated the result. */
  cut: boolean;
}

interface Place extends Setting {
  /** What clips the elements in flow here, and those that are positioned absolutely. */
  clip: Box;
  absoluteClip: Box;
  cursor: string;
  control?: Element | undefined;
  /** Inside an element that HTML or ARIA declares to be a control. */
  inDeclared: boolean;
  /** An editor's text is its value. Only its declared controls, such as completions, are listed apart. */
  inEditor?: boolean;
  /** An ancestor listens for clicks. */
  listens?: boolean;
  /** The parent, if it is a flex or grid container. */
  layout?: Element | undefined;
}

export interface Limits {
  controls: number;
  characters: number;
}

export const EVERYWHERE: Box = { x: -1e8, y: -1e8, width: 2e8, height: 2e8 };

export const UNREAD = new Set(
  'head script style noscript template option optgroup datalist defs title desc'.split(' '),
);
/** Past this many elements outside the window, only those that have something on screen are entered. */
const OUTSIDE_LIMIT = 3000;
const ELEMENT_LIMIT = 40_000;
const SAMPLES = 9;
export const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';
const TOP_LAYER = ':modal, :popover-open';
/** The maximum height of a data cell. A taller one lays out a page, and does not hold a value. */
const MAX_CELL_HEIGHT = 150;
/** The maximum height of an item that shares a line with its neighbours. A taller one is a column or a popup. */
const MAX_ITEM_HEIGHT = 44;
/** Of a longer text node, only the part in view is read. */
const MAX_WHOLE_TEXT = 300;

/** The ancestors of the elements at a grid of points on screen, wherever their own boxes are. */
function sampleScreen(): Set<Element> {
  const holders = new Set<Element>();
  for (let sample = 0; sample < SAMPLES ** 2; sample++) {
    const [across, down] = [sample % SAMPLES, Math.floor(sample / SAMPLES)].map(
      step => (step + 0.25 + step / 16) / SAMPLES,
    );
    for (const holder of lineage(elementAt(innerWidth * (across ?? 0), innerHeight * (down ?? 0)))) holders.add(holder);
  }
  return holders;
}

/** Walks `scopes`. `window` is the part of the viewport to cover, or null for the whole page and its panes' content. */
export function walk(scopes: Element[], window: Box | null, limits: Limits): WalkResult {
  const [controls, writer, frames] = [new FoundControls(limits.controls), new LineWriter(), [] as WalkResult['frames']];
  // A document that has only just begun has no root.
  if (!document.documentElement) return { controls: [], lines: [], frames, cut: false };
  const rightToLeft = getComputedStyle(document.documentElement).direction === 'rtl';
  // Nobody can scroll to what lies before the page's beginning.
  const whole = window ?? { x: rightToLeft ? EVERYWHERE.x : -scrollX, y: -scrollY, width: 2e8, height: 2e8 };
  const topLayer = new Set(liveRoots().flatMap(root => [...root.querySelectorAll(TOP_LAYER)]));
  const editors = editorsBySurface();
  let [outside, visited, characters, floating, cut] = [0, 0, 0, 0, false];
  let holders: Set<Element> | undefined;
  const holdsSomeOnScreen = (element: Element): boolean => (holders ??= sampleScreen()).has(element);
  const skipsDeferred = window !== null && areDeferredUnmoved();

  const addProxied = (input: Element, { clip, floats }: Place): void => {
    const shell = visualProxyOf(input);
    if (!shell || !showsIn(shell.getBoundingClientRect(), clip) || !shell.checkVisibility({ opacityProperty: true }))
      return;
    controls.addProxied(
      { element: input, role: declaredRole(input) ?? 'combobox', declared: true, clip, floats },
      shell,
    );
  };

  const read = (node: Text, parent: Element, style: CSSStyleDeclaration, place: Place): void => {
    const [keepsLines, preformatted] = [
      /^(pre|break)/.test(style.whiteSpace),
      /^(pre(?!-line)|break)/.test(style.whiteSpace),
    ];
    const isBlank = !node.data.trim();
    if (isBlank && !keepsLines) return writer.space();
    // Dialogs and toasts come last in a document and matter most, so they have an allowance of their own.
    const room = limits.characters - (place.floats ? floating : characters);
    if (room < 0) return void (cut = true);
    const boxes = isBlank ? lineBoxes(node) : textBoxes(node);
    const shown = boxes.filter(box =>
      showsIn(isBlank ? { x: box.x, y: box.y, width: 1, height: box.height } : box, place.clip),
    );
    const [first] = shown;
    if (!first || !(isBlank || isLegible(parent, style, first))) return;
    let text = reportableText(node);
    if (text.length > MAX_WHOLE_TEXT) {
      const [start, end] = shown.length < boxes.length ? spanIn(node, place.clip) : [0, text.length];
      cut ||= end - start > room + MAX_WHOLE_TEXT;
      text = sliceOfWords(text, start, Math.min(end, start + room + MAX_WHOLE_TEXT));
    }
    const isUnder = (box: Box | undefined): boolean =>
      box !== undefined && isPaintedOver(parent, overlap(box, place.clip));
    const covered = isBlank || (window !== null && isUnder(first) && (shown.length === 1 || isUnder(shown.at(-1))));
    const pieces = keepsLines && !place.inCell ? text.split('\n') : [keepsLines ? text.replaceAll('\n', ' ') : text];
    for (const [position, piece] of pieces.entries()) {
      if (position > 0) writer.newLine(preformatted, place.floats);
      if (piece)
        writer.write(
          { text: piece, parent, control: place.control, preformatted, covered },
          place,
          first,
          shown.at(-1),
        );
    }
    if (place.inDeclared && text.length < MAX_WHOLE_TEXT) return;
    if (place.floats) floating += text.length;
    else characters += text.length;
  };

  const readCanvas = (canvas: Element, box: Box, place: Place): void => {
    if (!isPicture(box)) return;
    controls.addCanvas({ element: canvas, role: 'canvas', declared: false, clip: place.clip, floats: place.floats });
    for (const cells of fallbackLines(canvas)) {
      const parts = cells.map(text => ({ runs: [{ text, parent: canvas }] }));
      writer.lines.push({ parts, table: canvas, floats: place.floats });
    }
  };

  const visit = (element: Element, outer: Place): void => {
    if (skipsDeferred && outside >= OUTSIDE_LIMIT && isDeferred(element) && !holdsSomeOnScreen(element)) return;
    if (UNREAD.has(element.localName)) return;
    const box = element.getBoundingClientRect();
    const placed = hasArea(box)
      ? box
      : element.localName === 'br' && { x: box.x, y: box.y, width: 1, height: box.height };
    if (window && placed && !hasArea(overlap(placed, window))) {
      const mayHoldSome =
        ++outside < OUTSIDE_LIMIT
          ? element.childElementCount > 0 || element.localName.includes('-') || element.matches(PROXIED_INPUTS)
          : holdsSomeOnScreen(element);
      if (!mayHoldSome) return;
    }
    if (isGutter(element)) return;
    if (++visited > ELEMENT_LIMIT || (!window && cut && controls.cut)) return void (cut = true);
    const style = getComputedStyle(element);
    const boxless = style.display === 'contents';
    if (!boxless && !element.checkVisibility()) return;
    const inTopLayer = topLayer.delete(element) || style.position === 'fixed';
    const clip = inTopLayer ? (window ?? viewport()) : style.position === 'absolute' ? outer.absoluteClip : outer.clip;
    const unseen = !boxless && (Number(style.opacity) < 0.02 || (style.display !== 'inline' && isClippedAway(style)));
    const isRoot = element === document.body || element === document.documentElement;
    const collapsed = !boxless && !isRoot && style.display !== 'inline' && isCollapsed(style, box);
    const shows = style.visibility === 'visible' && !collapsed && showsIn(box, clip);

    const floats = outer.floats || inTopLayer;
    const role = declaredRole(element);
    const inputs = element.matches(PROXIED_INPUTS)
      ? [element]
      : unseen && element.childElementCount < 4
        ? element.querySelectorAll(PROXIED_INPUTS)
        : [];
    for (const input of inputs) addProxied(input, outer);
    // A transparent input lies over its styled stand-in, and takes the click.
    const standsIn =
      element.matches('input, select') &&
      box.width > 2 &&
      box.height > 2 &&
      !element.matches('[aria-hidden=true][tabindex="-1"]');
    const isSpare = element.matches('textarea[aria-hidden=true]');
    if (role && shows && !isSpare && (!unseen || standsIn))
      controls.add({ element, role, declared: true, clip, floats });
    if (unseen) return;
    const editor = editors.get(element);
    if (editor && shows)
      controls.addProxied({ element: editor, role: 'textbox', declared: true, clip, floats }, element);
    const labelled = element instanceof HTMLLabelElement ? element.control : null;
    if (
      labelled &&
      shows &&
      labelled.matches('[type=checkbox], [type=radio], [type=file]') &&
      labelsOf(labelled).find(isVisible) === element
    ) {
      controls.add({ element: labelled, role: declaredRole(labelled) ?? 'checkbox', declared: true, clip, floats });
    }
    if (isFrame(element)) return void (shows && frames.push({ owner: element, clip }));
    if (element.localName === 'canvas' && !role)
      return void (shows && readCanvas(element, box, { ...outer, clip, floats }));
    // A tick or a cross may be all that a cell has to say.
    const picture = outer.inCell && shows && element.localName === 'img' && element.getAttribute('alt');
    if (picture) writer.write({ text: ` ${picture} `, parent: element, control: outer.control }, outer, box);
    const level = shows ? levelOf(element) : undefined;
    if (level) writer.writeLine({ text: level, parent: element }, { ...outer, floats }, box);
    if (element.localName === 'br') return outer.inCell ? writer.space() : writer.newLine(false, floats);
    if (
      style.contentVisibility === 'hidden' ||
      element.matches('select, textarea') ||
      (role === 'textbox' && (element.matches('[contenteditable]') || hasEditContext(element)))
    )
      return;

    const pane = style.overflow !== 'visible' && !collapsed && isPane(element);
    const inEditor = editor !== undefined || outer.inEditor === true;
    if (pane && shows && !role && !inEditor) controls.add({ element, role: 'pane', declared: false, clip });
    const implied =
      shows && !role && !labelled && !pane && !inEditor && !outer.inDeclared
        ? (impliedRole(element, style.cursor, outer.cursor) ??
          (outer.listens && isPickable(element, style, box.height) ? { role: 'clickable', shown: false } : undefined))
        : undefined;
    const clips = style.overflow !== 'visible' && !boxless && style.display !== 'inline' && !isRoot;
    const inner = !clips ? clip : pane && !window ? EVERYWHERE : overlap(clip, reach(style, box));
    const isPopup = (inTopLayer || style.position === 'absolute') && outer.inCell && box.height > MAX_ITEM_HEIGHT;
    const isCell =
      (style.display === 'table-cell' || element.matches(CELLS)) &&
      !(outer.inCell && !isPopup) &&
      box.height < MAX_CELL_HEIGHT &&
      !element.querySelector('table');
    const isInline = style.display.startsWith('inline') || boxless;
    const isShort = box.height <= MAX_ITEM_HEIGHT;
    const place: Place = {
      clip: inner,
      absoluteClip: style.position !== 'static' || style.transform !== 'none' ? inner : outer.absoluteClip,
      cursor: style.cursor,
      inCell: isCell || (outer.inCell && !isPopup),
      strip: isShort
        ? (outer.strip ?? outer.layout ?? (/flex|grid/.test(style.display) ? element : undefined))
        : undefined,
      layout: /flex|grid/.test(style.display) ? element : boxless ? outer.layout : undefined,
      floats,
      inEditor,
      listens: outer.listens === true || implied !== undefined || (pane && listensFor(element) !== undefined),
      inDeclared: outer.inDeclared || labelled !== null || (role !== undefined && !/treeitem|combobox/.test(role)),
      control: role || implied ? element : (labelled ?? outer.control),
    };
    const closed = element instanceof HTMLDetailsElement && !element.open;
    const visitChildren = (): void => {
      for (const child of childrenInReadingOrder(element, style)) {
        if (child instanceof Element) visit(child, place);
        else if (child instanceof Text && style.visibility === 'visible' && !closed && !inEditor)
          read(child, element, style, place);
      }
    };
    const separate = (): void => {
      if (!isInline) writer.breakBlock(outer.inCell);
      else if (style.display !== 'inline' && !boxless) writer.space();
    };
    const position = controls.all.length;
    if (isCell) {
      const row = element.closest('tr, [role=row]') ?? element.parentElement;
      const table = element.closest(TABLES) ?? row?.parentElement ?? element;
      writer.beginCell(
        row,
        table,
        element.matches('th, [role=columnheader]') || element.closest('thead') !== null,
        floats,
      );
      visitChildren();
      writer.endCell();
    } else if (isPopup) writer.aside(visitChildren);
    else {
      separate();
      visitChildren();
      separate();
    }
    if (implied)
      controls.addImplied({ element, role: implied.role, declared: false, clip, floats }, implied.shown, position);
  };

  const visitScope = (scope: Element): void => {
    const inScrolledPane = [...lineage(scope)].some(
      pane => pane !== page() && (pane.scrollTop !== 0 || pane.scrollLeft !== 0),
    );
    const clip = inScrolledPane ? EVERYWHERE : whole;
    const cursor = scope.parentElement ? getComputedStyle(scope.parentElement).cursor : 'auto';
    writer.newLine(false, false);
    visit(scope, {
      clip,
      absoluteClip: clip,
      cursor,
      inDeclared: false,
      inCell: false,
      floats: false,
      strip: undefined,
    });
  };
  scopes.forEach(visitScope);
  // The top layer is drawn apart from its ancestors, which may be transparent or far away.
  for (const layer of topLayer) if (scopes.some(scope => isInside(layer, scope))) visitScope(layer);
  return { controls: controls.finish(), lines: writer.lines, frames, cut: cut || controls.cut };
}

function editorsBySurface(): Map<Element, Element> {
  const inputs = liveRoots().flatMap(root => [...root.querySelectorAll('textarea, [role=textbox]')]);
  const pairs = inputs.map(input => [editorSurfaceOf(input), input] as const);
  return new Map(pairs.filter((pair): pair is [Element, Element] => pair[0] !== undefined));
}

/** What an element's overflow leaves visible. It may clip one way only. */
function reach(style: CSSStyleDeclaration, box: Box): Box {
  const [across, down] = [style.overflowX, style.overflowY].map(overflow =>
    overflow === 'visible' ? EVERYWHERE : box,
  ) as [Box, Box];
  return { x: across.x, width: across.width, y: down.y, height: down.height };
}
