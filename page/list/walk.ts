// One bounded pass over the page, which finds its controls, lines of text and frames.

import { labelsOf } from '../aim.js';
import { builtIn } from '../forms.js';
import { type Box, hasArea, isVisible, overlap, textBoxes, viewport } from '../geometry.js';
import { page } from '../scroll.js';
import { PROXIED_INPUTS, visualProxyOf } from '../visual-proxy.js';
import { reportableText } from '../secrets/finder.js';
import { drawnChildren, elementAt, isFrame, lineage } from '../tree.js';
import { declaredRole, impliedRole, isPane, NATIVE } from './kinds.js';
import { textsIn } from './rows.js';
import { isClippedAway, isCollapsed, isLegible, isPaintedOver, showsIn } from './visibility.js';

export interface Found {
  element: Element;
  role: string;
  declared: boolean;
  /** The part of the viewport in which it can show. */
  clip: Box;
  floats?: boolean;
}

/** A run of text, and the control that it is the label of. */
export interface Run {
  text: string;
  control?: Element;
  parent?: Element;
  /** In a layer over the page, such as a dialog or a toast. */
  floats?: boolean;
}

export interface WalkResult {
  controls: Found[];
  lines: Run[][];
  frames: { owner: Element; clip: Box }[];
  /** Whether a limit truncated the result. */
  cut: boolean;
}

interface Place {
  /** What clips the elements in flow here, and those that are positioned absolutely. */
  clip: Box;
  absoluteClip: Box;
  cursor: string;
  line: Run[];
  control?: Element;
  /** Inside an element that HTML or ARIA declares to be a control. */
  inDeclared: boolean;
  inCell: boolean;
  floats: boolean;
}

export interface Limits {
  controls: number;
  characters: number;
}

export const EVERYWHERE: Box = { x: -1e8, y: -1e8, width: 2e8, height: 2e8 };

const UNREAD = new Set([
  'head',
  'script',
  'style',
  'noscript',
  'template',
  'option',
  'optgroup',
  'datalist',
  'defs',
  'title',
  'desc',
]);
/** Past this many elements outside the window, only those that have something on screen are entered. */
const OUTSIDE_LIMIT = 3000;
const ELEMENT_LIMIT = 40_000;
const SAMPLES = 9;
/** Dialogs and toasts come last in a document and matter most, so they may go this many times past a limit. */
const FLOATING_ALLOWANCE = 1.3;
const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
/** The maximum height of a data cell. A taller one lays out a page, and does not hold a value. */
const MAX_CELL_HEIGHT = 150;
export const CELL_BREAK = ' | ';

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
  const seen: WalkResult = { controls: [], lines: [], frames: [], cut: false };
  // A document that has only just begun has no root.
  if (!document.documentElement) return seen;
  const listed = new Set<Element>();
  const shells = new Set<Element>();
  const rightToLeft = getComputedStyle(document.documentElement).direction === 'rtl';
  // Nobody can scroll to what lies before the page's beginning.
  const whole = window ?? { x: rightToLeft ? EVERYWHERE.x : -scrollX, y: -scrollY, width: 2e8, height: 2e8 };
  let [outside, visited, characters, floating] = [0, 0, 0, 0];
  let holders: Set<Element> | undefined;

  const add = (found: Found, position = seen.controls.length): void => {
    if (listed.has(found.element)) return;
    if (seen.controls.length >= limits.controls * (found.floats ? FLOATING_ALLOWANCE : 1)) seen.cut = true;
    else seen.controls.splice(position, 0, found);
    listed.add(found.element);
  };

  const addProxied = (input: Element, place: Place): void => {
    const shell = visualProxyOf(input);
    if (
      !shell ||
      !showsIn(shell.getBoundingClientRect(), place.clip) ||
      !shell.checkVisibility({ opacityProperty: true })
    )
      return;
    shells.add(shell);
    add({
      element: input,
      role: declaredRole(input) ?? 'combobox',
      declared: true,
      clip: place.clip,
      floats: place.floats,
    });
  };

  const write = (text: string, parent: Element, place: Place): void => {
    if (place.line.length === 0) seen.lines.push(place.line);
    place.line.push({ text, parent, floats: place.floats, ...(place.control && { control: place.control }) });
    if (!place.control) characters += text.length;
  };

  const read = (node: Text, parent: Element, style: CSSStyleDeclaration, place: Place): void => {
    if (!node.data.trim()) return void (place.line.length > 0 && place.line.push({ text: ' ' }));
    if (characters > limits.characters && !(place.floats && (floating += node.length) < limits.characters))
      return void (seen.cut = true);
    const box = textBoxes(node).find(part => showsIn(part, place.clip));
    if (!box || !isLegible(parent, style, box) || (window && isPaintedOver(parent, overlap(box, place.clip)))) return;
    write(reportableText(node), parent, place);
  };

  /** A listener on something that holds other controls, or fills the screen, is there for what is inside. */
  const addImplied = (found: Found, shown: boolean, position: number): void => {
    const { element } = found;
    const { width, height } = element.getBoundingClientRect();
    const inner = seen.controls.length - position;
    const only = inner === 1 ? seen.controls[position]?.element : undefined;
    const wraps = (control: Element): boolean =>
      textsIn(visualProxyOf(control) ?? control).join() === textsIn(element).join();
    const first = seen.controls[position]?.element;
    const addsNothing =
      first && wraps(first) && (textsIn(first).length > 0 || (only && !element.matches('[title], [aria-label]')));
    if (found.role === 'clickable' && addsNothing) return;
    const isRow = element.matches('tr, li, [role=row]');
    if (element.matches('canvas') || isRow || (shown && (inner !== 1 || found.role !== 'clickable' || height > 60)))
      return add(found, position);
    if (inner > 0 || shown || [...element.querySelectorAll(NATIVE)].some(isVisible)) return;
    const items = [...element.querySelectorAll(':scope > :is(li, tr), :scope > tbody > tr')];
    const children = [...builtIn(element, 'children')];
    const alike =
      children.length > 2 &&
      children.every(child => child.className === children[0]?.className && child.localName === children[0]?.localName);
    const delegates = items.length > 0 ? items : alike ? children : [];
    for (const item of delegates)
      if (showsIn(item.getBoundingClientRect(), found.clip)) add({ ...found, element: item });
    if (delegates.length === 0 && width * height < (innerWidth * innerHeight) / 3) add(found, position);
  };

  const visit = (element: Element, outer: Place): void => {
    if (UNREAD.has(element.localName)) return;
    const box = element.getBoundingClientRect();
    const placed = hasArea(box)
      ? box
      : element.localName === 'br' && { x: box.x, y: box.y, width: 1, height: box.height };
    if (window && placed && !hasArea(overlap(placed, window))) {
      const mayHoldSome =
        ++outside < OUTSIDE_LIMIT
          ? element.childElementCount > 0 || element.localName.includes('-')
          : (holders ??= sampleScreen()).has(element);
      if (!mayHoldSome) return;
    }
    if (++visited > ELEMENT_LIMIT || (!window && seen.cut && seen.controls.length >= limits.controls))
      return void (seen.cut = true);
    const style = getComputedStyle(element);
    const boxless = style.display === 'contents';
    if (!boxless && !element.checkVisibility()) return;
    const inTopLayer = style.position === 'fixed' || element.matches(':modal, :popover-open');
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
    if (role && shows && (!unseen || standsIn)) add({ element, role, declared: true, clip, floats });
    if (unseen) return;
    const labelled = element instanceof HTMLLabelElement ? element.control : null;
    if (
      labelled &&
      shows &&
      labelled.matches('[type=checkbox], [type=radio], [type=file]') &&
      labelsOf(labelled).find(isVisible) === element
    ) {
      add({ element: labelled, role: declaredRole(labelled) ?? 'checkbox', declared: true, clip, floats });
    }
    if (isFrame(element)) return void (shows && seen.frames.push({ owner: element, clip }));
    // A tick or a cross may be all that a cell has to say.
    const picture = outer.inCell && shows && element.localName === 'img' && element.getAttribute('alt');
    if (picture) write(` ${picture} `, element, outer);
    if (
      style.contentVisibility === 'hidden' ||
      element.matches('select, textarea') ||
      (role === 'textbox' && element.matches('[contenteditable]'))
    )
      return;

    const pane = style.overflow !== 'visible' && !collapsed && isPane(element);
    if (pane && shows && !role) add({ element, role: 'pane', declared: false, clip });
    const implied =
      shows && !role && !labelled && !pane && !outer.inDeclared
        ? impliedRole(element, style.cursor, outer.cursor)
        : undefined;
    const clips = style.overflow !== 'visible' && !boxless && style.display !== 'inline' && !isRoot;
    const inner = !clips ? clip : pane && !window ? EVERYWHERE : overlap(clip, reach(style, box));
    const isCell = style.display === 'table-cell' || element.matches(CELLS);
    const inRow = style.display.startsWith('inline') || boxless || isCell;
    const apart = element.localName === 'br' || (style.display !== 'inline' && !boxless);
    if (apart && outer.line.length > 0) outer.line.push({ text: isCell ? CELL_BREAK : ' ' });
    const control = role || implied ? element : (labelled ?? outer.control);
    const place: Place = {
      clip: inner,
      absoluteClip: style.position !== 'static' || style.transform !== 'none' ? inner : outer.absoluteClip,
      cursor: style.cursor,
      line: inRow || (outer.inCell && !inTopLayer) ? outer.line : [],
      inCell: isCell ? box.height < MAX_CELL_HEIGHT && !element.querySelector('table') : outer.inCell,
      floats,
      inDeclared: outer.inDeclared || labelled !== null || (role !== undefined && role !== 'treeitem'),
      ...(control && { control }),
    };
    const position = seen.controls.length;
    const closed = element instanceof HTMLDetailsElement && !element.open;
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) visit(child, place);
      else if (child instanceof Text && style.visibility === 'visible' && !closed) read(child, element, style, place);
    }
    if (apart && inRow && place.line.length > 0) place.line.push({ text: ' ' });
    if (implied) addImplied({ element, role: implied.role, declared: false, clip, floats }, implied.shown, position);
  };

  for (const scope of scopes) {
    const inScrolledPane = [...lineage(scope)].some(
      pane => pane !== page() && (pane.scrollTop !== 0 || pane.scrollLeft !== 0),
    );
    const start = inScrolledPane ? EVERYWHERE : whole;
    const cursor = scope.parentElement ? getComputedStyle(scope.parentElement).cursor : 'auto';
    visit(scope, {
      clip: start,
      absoluteClip: start,
      cursor,
      line: [],
      inDeclared: false,
      inCell: false,
      floats: false,
    });
  }
  // The arrow, track or placeholder in a hidden input's wrapper does what the input does.
  const isTrim = ({ element, declared }: Found): boolean =>
    !declared &&
    [...lineage(element)].slice(0, 4).some(part => shells.has(part)) &&
    !/clear|close|remove/i.test(element.getAttribute('class') ?? '');
  if (shells.size > 0) seen.controls = seen.controls.filter(found => !isTrim(found));
  return seen;
}

/** What an element's overflow leaves visible. It may clip one way only. */
function reach(style: CSSStyleDeclaration, box: Box): Box {
  const [across, down] = [style.overflowX, style.overflowY].map(overflow =>
    overflow === 'visible' ? EVERYWHERE : box,
  ) as [Box, Box];
  return { x: across.x, width: across.width, y: down.y, height: down.height };
}
