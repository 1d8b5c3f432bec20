// Prepares a page for a screenshot that is the same on every run. The document itself is not touched.

import { maskFinished } from './animation-masks.js';
import { animations } from './busy.js';
import { loadingFonts } from './fonts.js';
import { frameMatrix, mapBox } from './frames.js';
import type { Matching, Unsteady } from './generated/api.js';
import { type Box, boxesOf, hasArea, overlap, pictured, viewport } from './geometry.js';
import { hold } from './handles.js';
import { ask } from './hooks-client.js';
import { Refusal } from './refusal.js';
import { query } from './selectors/query.js';
import { realPaintedFrame } from './time.js';
import { everywhere, focusedElement } from './tree.js';

/** An animation that lasts longer than this counts as endless. */
const ENDLESS_MS = 60_000;
const MAX_BOXES = 500;
/** Elements that the browser animates itself, with no way to pause them. */
const SELF_MOVING = 'video, marquee, progress:indeterminate';
/** What `contrast(0) sepia(1)` makes of any colour. Text of almost any colour shows on it. */
const FLAT_COLOUR = 'rgb(172, 153, 119)';
/** In square pixels. A smaller GIF has nothing on top of it, and its motion is found in the recording. */
const LARGE_GIF = 20_000;
const GIF_URL = /\.gif($|[?#])|^data:image\/gif/i;

let undo: (() => void)[] = [];
/** What `beginStill` found, for `flatten`. */
let media: Element[] = [];
let suspects: Element[] = [];

function onScreen(elements: Element[]): Box[] {
  const drawn = elements.filter(
    element => element.checkVisibility() || getComputedStyle(element).display === 'contents',
  );
  return drawn
    .flatMap(boxesOf)
    .map(box => overlap(box, viewport()))
    .filter(hasArea)
    .slice(0, MAX_BOXES)
    .map(pictured);
}

interface Animated {
  endless: KeyframeEffect[];
  /** Animations and transitions that are on their way to an end. */
  finite: Animation[];
}

function findAnimated(): Animated {
  const found: Animated = { endless: [], finite: [] };
  for (const animation of animations()) {
    const { effect, playState, playbackRate } = animation;
    if (!(effect instanceof KeyframeEffect) || !effect.target) continue;
    // An animation that follows scrolling has a percentage here.
    const { activeDuration } = effect.getComputedTiming();
    if (typeof activeDuration !== 'number') continue;
    if (activeDuration > ENDLESS_MS) found.endless.push(effect);
    else if (playState === 'running' && playbackRate !== 0) found.finite.push(animation);
  }
  return found;
}

function endlessDrawings(): SVGSVGElement[] {
  const owners = everywhere('svg [repeatCount=indefinite], svg [repeatDur=indefinite]').map(
    part => (part as SVGElement).ownerSVGElement,
  );
  return [...new Set(owners)].filter(svg => svg !== null);
}

/** Detaches endless animations from their elements. Their clocks run on, so the page does not notice. */
function detach(effects: KeyframeEffect[]): () => void {
  const targets = effects.map(effect => effect.target);
  for (const effect of effects) effect.target = null;
  return () => effects.forEach((effect, position) => (effect.target = targets[position] ?? null));
}

let lift = detach;

/** Replaces `detach`, for an engine that needs another way, and whose screenshots then lag behind the page. */
export function liftWith(other: typeof detach): void {
  lift = other;
}

/** Shows endless animations at rest, and the others finished. Gives the function that undoes it. */
function bringToRest({ endless, finite }: Animated): () => void {
  const restores = [lift(endless), maskFinished(finite)];
  return () => restores.forEach(restore => restore());
}

/** Where animations are, now or at rest. */
function animatedBoxes(): Box[] {
  const animated = findAnimated();
  const effects = [...animated.endless, ...animated.finite.map(({ effect }) => effect as KeyframeEffect)];
  const targets = effects.map(effect => effect.target as Element);
  const boxes = onScreen([...targets, ...endlessDrawings()]);
  if (boxes.length > 0 || effects.length === 0) return boxes;
  const restore = bringToRest(animated);
  const atRest = onScreen(targets);
  restore();
  return atRest;
}

function hideCaret(): boolean {
  const field = focusedElement();
  if (!field?.matches('input, textarea, :read-write')) return false;
  const hidden = field.animate({ caretColor: ['transparent', 'transparent'] }, { fill: 'forwards' });
  undo.push(() => hidden.cancel());
  return true;
}

/** Waits for this frame to paint. A cross-site frame is painted apart from the page, which does not wait for it. */
async function drawn(): Promise<void> {
  // The first frame is only committed. On a busy machine it reaches the screen up to two frames later.
  if (window !== top) await realPaintedFrame().then(realPaintedFrame).then(realPaintedFrame);
}

async function pictureCaughtUp(): Promise<void> {
  await drawn();
  if (lift !== detach) await realPaintedFrame().then(realPaintedFrame);
}

function isMoving(element: Element): boolean {
  if (!(element instanceof HTMLVideoElement) || !element.paused) return true;
  // The video is about to play, and will have begun by this step in another run.
  return element.autoplay && element.networkState === element.NETWORK_LOADING && element.played.length === 0;
}

/** Canvases, and GIFs whose motion the recording cannot separate from what is over or around them. */
function findSuspects(animated: Box[]): Element[] {
  const matters = (box: Box): boolean =>
    box.width * box.height >= LARGE_GIF || animated.some(other => hasArea(overlap(box, other)));
  const isGif = (image: Element): boolean => GIF_URL.test((image as HTMLImageElement).currentSrc);
  const gifs = everywhere('img').filter(image => isGif(image) && onScreen([image]).some(matters));
  const canvases = ask('mayRedraw') === false ? [] : everywhere('canvas');
  return [...canvases, ...gifs].filter(element => onScreen([element]).length > 0).slice(0, MAX_BOXES);
}

export async function beginStill(): Promise<Unsteady> {
  const [animated, caret] = [animatedBoxes(), hideCaret()];
  [media, suspects] = [everywhere(SELF_MOVING).filter(isMoving), findSuspects(animated)];
  const described = suspects.map(element => ({
    area: onScreen([element])[0] as Box,
    gif: element.localName === 'img',
  }));
  const moving = onScreen(media);
  if (caret) await drawn();
  return { caret, font: loadingFonts(false).length > 0, animated, moving, suspects: described };
}

/** The style that draws an element flat. A filter lifts it over its neighbours, so it is used only where needed. */
function flatStyle(element: Element): Keyframe {
  const style = { backgroundColor: FLAT_COLOUR, objectPosition: '99999px 99999px' };
  const isBareVideo = element instanceof HTMLVideoElement && !element.controls && element.textTracks.length === 0;
  const needsFilter = element.matches(SELF_MOVING) && !isBareVideo;
  return needsFilter ? { ...style, filter: 'contrast(0) sepia(1)' } : style;
}

/** Draws the suspect at this position, or else the media, in one flat colour. What is on top of it still shows. */
export async function flatten(suspect: number | null): Promise<void> {
  for (const element of suspect === null ? media : suspects.slice(suspect, suspect + 1)) {
    const style = flatStyle(element);
    const flat = element.animate([style, style], { fill: 'forwards' });
    undo.push(() => flat.cancel());
  }
  await pictureCaughtUp();
}

export async function holdAnimations(): Promise<void> {
  undo.push(bringToRest(findAnimated()));
  for (const svg of endlessDrawings()) {
    const [time, paused] = [svg.getCurrentTime(), svg.animationsPaused()];
    svg.pauseAnimations();
    svg.setCurrentTime(0);
    undo.push(() => {
      svg.setCurrentTime(time);
      if (!paused) svg.unpauseAnimations();
    });
  }
  await pictureCaughtUp();
}

export function endStill(): void {
  for (const restore of undo.toReversed()) restore();
  [undo, media, suspects] = [[], [], []];
}

/** A selector's matches on screen, and the frames that it continues into. An invalid selector has none. */
export function boxesMatching(selector: string): Matching {
  try {
    const { elements, frames } = query(selector);
    return {
      matched: elements.length > 0,
      boxes: onScreen(elements),
      frames: frames.map(frame => ({ ...frame, owner: hold(frame.owner) })),
    };
  } catch (error) {
    if (error instanceof Refusal) return { matched: false, boxes: [], frames: [] };
    throw error;
  }
}

/** Where boxes of the frame that `owner` shows are on this frame's screen. */
export function boxesThrough(owner: HTMLElement, boxes: Box[]): Box[] {
  if (!owner.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return [];
  const matrix = frameMatrix(owner);
  return boxes
    .map(box => mapBox(matrix, box))
    .map(box => overlap(box, viewport()))
    .filter(hasArea)
    .map(pictured);
}
