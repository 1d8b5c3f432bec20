// Reports where secrets are on screen, so that the core can cover them in its own copies of the frames. Painting over
// them here would also change the screenshots that the test compares.

import { contentOf } from '../fields.js';
import type { CoverList } from '../generated/api.js';
import { type Box, boxOf, hasArea, pictured, union, zoom } from '../geometry.js';
import { wholeValueOf } from '../secrets/fields.js';
import { addSelectors, findAgain, found, watchSecrets } from '../secrets/finder.js';
import { addFingerprints } from '../secrets/matching.js';
import { now } from '../time.js';
import { report } from '../timeline/report.js';
import { isInside, liveRoots, parentOrHost } from '../tree.js';

interface Placed {
  id: number;
  area: Box;
  animated: boolean;
  upright?: boolean;
}

interface State {
  secrets: Placed[];
  /** The elements that hold child frames. */
  owners: Placed[];
  text: string;
}

export type PositionsReport =
  | ({ kind: 'positions'; first: boolean; lost: boolean; unseenMs: number } & State)
  | { kind: 'bad_mask'; message: string };

/** The compositor animates these by itself, and so may paint an element where this script never saw it. */
const MOVING_PROPERTY = /^(transform|translate|rotate|scale)$/;
/** How far an animated element may get between two looks that are at most `MAX_GAP_MS` apart. */
const ANIMATION_MARGIN = 48;
const MAX_GAP_MS = 50;

const ids = new WeakMap<Node, number>();
/** Another document in this frame must not use the same ids. */
let nextId = Math.floor(Math.random() * 2 ** 30);
/** The last state that was reported, as JSON. None before the document is first painted. */
let reported: string | undefined;
let measuredAt: number | undefined;
let isScheduled = false;
/** The elements that are being moved by an animation. */
let moving: Element[] = [];
let wasAnimated = false;

export function idOf(node: Node): number {
  if (!ids.has(node)) ids.set(node, nextId++);
  return ids.get(node) as number;
}

function movingElements(): Element[] {
  const running = liveRoots().flatMap(root => root.getAnimations().filter(({ playState }) => playState === 'running'));
  const moves = (keyframe: Keyframe): boolean => Object.keys(keyframe).some(name => MOVING_PROPERTY.test(name));
  const effects = running.map(({ effect }) => effect as KeyframeEffect).filter(effect => !effect.pseudoElement);
  return effects.flatMap(effect => (effect.getKeyframes().some(moves) && effect.target) || []);
}

function place(node: Node, boxes: Box[]): Placed[] {
  const drawn = boxes.filter(hasArea);
  if (drawn.length === 0) return [];
  const animated = moving.some(element => isInside(node instanceof Element ? node : parentOrHost(node), element));
  const [{ x, y, width, height }, margin] = [pictured(union(drawn)), animated ? ANIMATION_MARGIN : 0];
  const area = { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
  return [{ id: idOf(node), area, animated }];
}

function rangeBox(select: (range: Range) => void): Box {
  const range = document.createRange();
  select(range);
  return range.getBoundingClientRect();
}

/** With any content that overflows it. */
function elementBoxes(element: Element): Box[] {
  return [boxOf(element), rangeBox(range => range.selectNodeContents(element))];
}

function placeOwner(owner: HTMLElement): Placed[] {
  const { x, y, width, height } = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const isPadded = parseFloat(paddingLeft) + parseFloat(paddingTop) > 0;
  const isScaled = Math.abs(width - owner.offsetWidth) + Math.abs(height - owner.offsetHeight) >= 2;
  const upright = zoom() === 1 && !isPadded && !isScaled;
  const [left, top] = upright ? [owner.clientLeft, owner.clientTop] : [0, 0];
  const content = { x: x + left, y: y + top, width: width - left, height: height - top };
  return place(owner, [content]).map(placed => ({ ...placed, upright: upright && !placed.animated }));
}

function measure(): State {
  const owners = liveRoots().flatMap(root => [...root.querySelectorAll<HTMLElement>('iframe, frame, object, embed')]);
  moving = hasFound() || owners.length > 0 ? movingElements() : [];
  const secrets = [...found.masked].flatMap(element => place(element, elementBoxes(element)));
  let text = '';
  for (const field of found.fields) {
    // The browser's own dots will do.
    if (!contentOf(field) || field.matches('input[type=password]')) continue;
    secrets.push(...place(field, [boxOf(field)]));
    text += wholeValueOf(field);
  }
  for (const [node, pieces] of found.pieces) {
    const boxes = pieces.map(({ span: [start, end] }) =>
      rangeBox(range => {
        range.setStart(node, Math.min(start, node.length));
        range.setEnd(node, Math.min(end, node.length));
      }),
    );
    // The text of an option has no box.
    const select = parentOrHost(node)?.closest('select');
    secrets.push(...place(node, select ? [boxOf(select)] : boxes));
    text += pieces.map(({ span }) => node.data.slice(...span)).join('');
  }
  return { secrets, owners: owners.flatMap(placeOwner), text };
}

const hasFound = (): boolean => found.fields.size + found.masked.size + found.pieces.size > 0;

/** Reports the state if it has changed. True if it can change without a mutation, as by a scroll or an animation. */
export function reportPositions(): boolean {
  const [state, at] = [measure(), now()];
  const json = JSON.stringify(state);
  const unseenMs = at - (measuredAt ?? at);
  const isAnimated = state.secrets.some(({ animated }) => animated);
  const lost = (wasAnimated || isAnimated) && unseenMs > MAX_GAP_MS;
  const first = reported === undefined;
  if (json !== reported || lost) report(at, { kind: 'positions', first, lost, unseenMs, ...state });
  wasAnimated = isAnimated;
  const canMove = state.text !== '' || found.masked.size + state.owners.length > 0;
  [reported, measuredAt] = [json, canMove ? at : undefined];
  return canMove;
}

function beforeNextPaint(): void {
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    if (reportPositions()) beforeNextPaint();
  });
}

function changed(): void {
  // The page's own animation callback may run after ours, and show a secret for one frame.
  if (reported !== undefined && hasFound()) reportPositions();
  beforeNextPaint();
}

/** For each new document. */
export function watchPositions(): void {
  [reported, isScheduled] = [undefined, false];
  watchSecrets(changed);
}

export function addCovers({ multipliers, fingerprints, selectors }: CoverList): void {
  addFingerprints(multipliers, fingerprints);
  try {
    addSelectors(selectors);
  } catch (error) {
    report(now(), { kind: 'bad_mask', message: (error as Error).message });
  }
  findAgain();
}
