// Follows why pixels may change during actions, so that a hover or focus style is not taken for their result.

import type { Repaint } from './generated/api.js';
import { type Box, boxOf, hasArea, overlap, pictured, viewport } from './geometry.js';
import { focusedElement, lineage, liveRoots, parentOrHost } from './tree.js';

/** After this many mutations the observer stops, since it would slow a large render. */
const MAX_RECORDS = 300;
/** A larger share of the viewport is a container, which neither a hover style nor a tick fills. */
const MAX_SHARE = 0.25;
/** How far a focus ring or a shadow reaches outside its element. */
const RING = 12;
const SELF_MOVING = 'video, marquee, progress:indeterminate, img[src*=".gif" i], svg:has([repeatCount=indefinite])';

interface Baseline {
  /** What had the pointer or the focus, with all around it. */
  active: Set<Element>;
  animated: Element[];
  canvases: Map<Element, string>;
  records: MutationRecord[];
  /** Elements that an event says have changed, with no mutation. */
  changed: Set<Element>;
  hasInput: boolean;
}

let baseline: Baseline | undefined;
let isPressed = false;
let isMovingFocus = false;

const all = (selector: string): Element[] => liveRoots().flatMap(root => [...root.querySelectorAll(selector)]);
const active = (): Set<Element> => new Set([...all(':hover:nth-child(n)'), ...lineage(focusedElement())]);
const placeOf = (element: Element): string => JSON.stringify(boxOf(element));

function running(): { animation: Animation; target: Element }[] {
  const animations = liveRoots().flatMap(root => root.getAnimations());
  return animations.flatMap(animation => {
    const target = (animation.effect as KeyframeEffect | null)?.target;
    return target && animation.playState === 'running' ? [{ animation, target }] : [];
  });
}

const observer = new MutationObserver(records => {
  if (!baseline || isMovingFocus) return;
  baseline.records.push(...records.slice(0, MAX_RECORDS));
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

/** Called as each action begins. The first since `takeRepaint` sets the baseline. */
export function beginRepaint(): void {
  if (baseline) return;
  const canvases = new Map(all('canvas').map(canvas => [canvas, placeOf(canvas)]));
  const animated = running().map(({ target }) => target);
  baseline = { active: active(), animated, canvases, records: [], changed: new Set(), hasInput: false };
  isPressed = isMovingFocus = false;
  for (const type of ['pointerdown', 'pointerup', 'keydown', 'focus', 'blur']) addEventListener(type, onInput, true);
  addEventListener('change', onChange, true);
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

function boxes(elements: Iterable<Element>, margin: number, maxShare = Infinity): Box[] {
  const grown = ({ x, y, width, height }: Box): Box => ({
    x: x - margin,
    y: y - margin,
    width: width + 2 * margin,
    height: height + 2 * margin,
  });
  const { width, height } = window === top ? viewport() : screen;
  return [...new Set(elements)]
    .filter(element => element.isConnected)
    .map(boxOf)
    .filter(box => hasArea(box) && box.width * box.height <= maxShare * width * height)
    .map(box => overlap(grown(box), viewport()))
    .filter(hasArea)
    .map(pictured);
}

/** Ends the run of actions. Null if none began in this document. */
export function takeRepaint(): Repaint | null {
  if (!baseline) return null;
  const { active: before, animated, canvases, records, changed, hasInput } = baseline;
  baseline = undefined;
  observer.disconnect();
  const now = active();
  const cameOrWent = [...before, ...now].filter(element => before.has(element) !== now.has(element));
  // A key can bring out the focus ring of what had the focus already, and a second click can start a ripple.
  const pointedAt = all(':is(button, a, [role=button]):hover');
  const hovered = [
    ...cameOrWent,
    ...pointedAt,
    ...(focusedElement()?.matches('body') ? [] : [focusedElement() ?? []].flat()),
  ];
  const mutated = hasInput ? [...mutatedBy(records), ...changed] : [];
  const stillAnimated = new Set(running().map(({ target }) => target));
  const selfMoving = all(SELF_MOVING).filter(element => !(element instanceof HTMLVideoElement && element.paused));
  const moving = [...animated.filter(element => stillAnimated.has(element)), ...selfMoving];
  return {
    // What was fading when the action began has ended by itself.
    hovered: boxes([...hovered, ...animated], RING, MAX_SHARE),
    mutated: boxes(mutated, 2, MAX_SHARE),
    moving: boxes(moving, RING),
    canvases: boxes(
      [...canvases].filter(([canvas, place]) => placeOf(canvas) === place).map(([canvas]) => canvas),
      0,
    ),
  };
}
