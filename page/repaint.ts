// Follows why pixels may change during actions, so that a hover or focus style is not taken for their result.

import { animations } from './busy.js';
import type { Repaint } from './generated/api.js';
import { type Box, boxOf, hasArea, overlap, pictured, viewport, zoom } from './geometry.js';
import { ask } from './hooks-client.js';
import { lastInvalid } from './timeline/validation.js';
import { everywhere, focusedElement, lineage, liveRoots, parentOrHost } from './tree.js';

/** After this many mutations the observer stops, since it would slow a large render. */
const MAX_RECORDS = 300;
/** Each of these boxes costs a comparison of its own. */
const MAX_BOXES = 20;
/** A larger share of the viewport is a container, which neither a hover style nor a tick fills. */
const MAX_SHARE = 0.25;
/** How far a focus ring or a shadow reaches outside its element. */
const RING = 12;
/** How far the browser's validation message reaches from its field. */
const BUBBLE = 150;
const SELF_MOVING = 'video, marquee, progress:indeterminate, img[src*=".gif" i], svg:has([repeatCount=indefinite])';

interface Baseline {
  /** What had the pointer or the focus, with all around it. */
  active: Set<Element>;
  focused: Element | null;
  animated: Element[];
  canvases: Map<Element, string>;
  records: MutationRecord[];
  /** How often work that no action caused has mutated each element. */
  redrawn: Map<Node, number>;
  /** Elements that an event says have changed, with no mutation. */
  changed: Set<Element>;
  hasInput: boolean;
  /** The animations that scripts had made, which change how things look with no mutation. */
  scripted: Set<Animation>;
  /** Something has scrolled, played or been toggled, with no mutation either. */
  hasMoved: boolean;
}

let baseline: Baseline | undefined;
let isPressed = false;
let isMovingFocus = false;

const active = (): Set<Element> => new Set([...everywhere(':hover:nth-child(n)'), ...lineage(focusedElement())]);
const placeOf = (element: Element): string => JSON.stringify(boxOf(element));

function running(): { animation: Animation; target: Element }[] {
  return animations().flatMap(animation => {
    const target = (animation.effect as KeyframeEffect | null)?.target;
    return target && animation.playState === 'running' ? [{ animation, target }] : [];
  });
}

const observer = new MutationObserver(records => {
  if (!baseline || isMovingFocus) return;
  const { redrawn } = baseline;
  const kept = records.slice(0, MAX_RECORDS);
  baseline.records.push(...kept);
  if (ask('cause')?.background)
    for (const target of new Set(kept.map(record => record.target)))
      redrawn.set(target, (redrawn.get(target) ?? 0) + 1);
  if (baseline.records.length > MAX_RECORDS) observer.disconnect();
});

/** Scripts set hover classes before the press, and focus classes during it. Neither is a result. */
function onInput({ type, isTrusted }: Event): void {
  if (!baseline || !isTrusted) return;
  if (type === 'pointerdown' && !baseline.hasInput) baseline.records = [];
  if (type === 'pointerdown' || type === 'keydown') baseline.hasInput = true;
  if (type === 'pointerdown' || type === 'pointerup') isPressed = type === 'pointerdown';
  isMovingFocus = isPressed && (type === 'focus' || type === 'blur');
}

function onChange(event: Event): void {
  const [target] = event.composedPath();
  // A styled checkbox is drawn by its label or its neighbour.
  if (target instanceof Element) baseline?.changed.add(parentOrHost(target) ?? target);
}

function onMove(): void {
  if (baseline) baseline.hasMoved = true;
}

function scriptedAnimations(): Animation[] {
  return animations().filter(each => !(each instanceof CSSTransition || each instanceof CSSAnimation));
}

/** Called as each action begins. The first since `takeRepaint` sets the baseline. */
export function beginRepaint(): void {
  if (baseline) return;
  const canvases = new Map(everywhere('canvas').map(canvas => [canvas, placeOf(canvas)]));
  const animated = running().map(({ target }) => target);
  baseline = {
    active: active(),
    focused: focusedElement(),
    redrawn: new Map(),
    animated,
    canvases,
    records: [],
    changed: new Set(),
    hasInput: false,
    scripted: new Set(scriptedAnimations()),
    hasMoved: false,
  };
  isPressed = isMovingFocus = false;
  for (const type of ['pointerdown', 'pointerup', 'keydown', 'focus', 'blur']) addEventListener(type, onInput, true);
  addEventListener('change', onChange, true);
  for (const type of ['scroll', 'play', 'seeked', 'toggle']) addEventListener(type, onMove, true);
  const changes = { subtree: true, childList: true, attributes: true, attributeOldValue: true };
  for (const root of liveRoots()) observer.observe(root, changes);
}

/** The elements that mutations have left other than they were. */
function mutatedBy(records: MutationRecord[]): Element[] {
  const seen = new Map<Node, Set<string | null>>();
  const added = new Set(records.flatMap(record => [...record.addedNodes]));
  // A ripple is added by the press, and removed when its animation ends.
  const isRipple = (node: Node): boolean =>
    node instanceof Element &&
    !node.textContent &&
    node.localName !== 'svg' &&
    node.getAnimations({ subtree: true }).length > 0;
  const lasts = ({
    target,
    type,
    attributeName: name,
    oldValue,
    addedNodes,
    removedNodes,
  }: MutationRecord): boolean => {
    if (type === 'childList')
      return (
        [...addedNodes].some(node => node.isConnected && !isRipple(node)) ||
        [...removedNodes].some(node => !added.has(node))
      );
    const names = seen.get(target) ?? new Set();
    const isFirst = !names.has(name);
    seen.set(target, names.add(name));
    return isFirst && !added.has(target) && (target as Element).getAttribute(name ?? '') !== oldValue;
  };
  const targets = records.filter(lasts).map(({ target }) => (target instanceof ShadowRoot ? target.host : target));
  return targets.filter(target => target instanceof Element);
}

const grown = ({ x, y, width, height }: Box, margin: number): Box => ({
  x: x - margin,
  y: y - margin,
  width: width + 2 * margin,
  height: height + 2 * margin,
});

function boxesOf(elements: (Node | null | undefined)[]): Box[] {
  const present = [...new Set(elements)].filter(node => node instanceof Element).filter(node => node.isConnected);
  return present.map(boxOf).filter(hasArea);
}

function isSmall(box: Box): boolean {
  const { width, height } = window === top ? viewport() : screen;
  return box.width * box.height <= MAX_SHARE * width * height;
}

/** The four sides of a box, which is where a container's focus ring is. */
function edges({ x, y, width, height }: Box): Box[] {
  const rows = [y, y + height].map(top => ({ x, y: top, width, height: 0 }));
  return [...rows, ...[x, x + width].map(left => ({ x: left, y, width: 0, height }))];
}

const onScreen = (boxes: Box[], margin: number): Box[] =>
  boxes
    .map(box => overlap(grown(box, margin), viewport()))
    .filter(hasArea)
    .map(pictured);

/** Where the pointer, the focus or the browser may have changed how things look. */
function hoveredBoxes({ active: before, focused, animated }: Baseline): Box[] {
  const now = active();
  const cameOrWent = [...before, ...now].filter(element => before.has(element) !== now.has(element));
  // A key can bring out the ring of what had the focus already, and a second click can start a ripple.
  const rings = boxesOf([focused, focusedElement()].filter(element => element !== document.body));
  const pointedAt = everywhere(':is(button, a, [role=button]):hover');
  // What was fading when the actions began has ended by itself.
  const styled = boxesOf([...cameOrWent, ...pointedAt, ...animated]).filter(isSmall);
  const invalid = [focused, focusedElement()].filter(element => element === lastInvalid?.deref());
  return [
    ...onScreen([...styled, ...rings.flatMap(box => (isSmall(box) ? box : edges(box)))], RING),
    ...onScreen(boxesOf(invalid), BUBBLE),
  ];
}

function movingBoxes({ animated, redrawn }: Baseline): Box[] {
  const stillAnimated = new Set(running().map(({ target }) => target));
  const selfMoving = everywhere(SELF_MOVING).filter(
    element => !(element instanceof HTMLVideoElement && element.paused),
  );
  const scripted = [...redrawn].filter(([, times]) => times > 1).map(([node]) => node);
  const known = boxesOf([...animated.filter(element => stillAnimated.has(element)), ...selfMoving]);
  return onScreen([...known, ...boxesOf(scripted).filter(isSmall)], RING);
}

/** Ends the run of actions. Null if none began in this document. */
export function takeRepaint(onlyCanvases: boolean): Repaint | null {
  const ended = baseline;
  baseline = undefined;
  observer.disconnect();
  if (!ended) return null;
  if (onlyCanvases && ended.canvases.size === 0)
    return { hovered: [], mutated: [], has_mutations: false, moving: [], canvases: [], zoom: zoom() };
  const mutated = [...mutatedBy(ended.records), ...ended.changed];
  const stayed = [...ended.canvases].filter(([canvas, place]) => placeOf(canvas) === place).map(([canvas]) => canvas);
  return {
    hovered: hoveredBoxes(ended),
    has_mutations: mutated.length > 0 || ended.hasMoved || scriptedAnimations().some(each => !ended.scripted.has(each)),
    mutated: onScreen(
      boxesOf(ended.hasInput ? mutated : [])
        .filter(isSmall)
        .slice(0, MAX_BOXES),
      2,
    ),
    moving: movingBoxes(ended),
    canvases: onScreen(boxesOf(stayed), 0).slice(0, MAX_BOXES),
    zoom: zoom(),
  };
}
