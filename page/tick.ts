// One tick of the stepped clock in this document: its animations, then its scripts, then our own waits.

import { animations } from './busy.js';
import type { Motion, TickResult } from './generated/api.js';
import { hasArea, overlap, viewport } from './geometry.js';
import { advanceScripts, ask } from './hooks-client.js';
import { changeCount } from './settle.js';
import { advanceOwnTime, callbacksRun, nextWaitMs, realPaintedFrame, wakeSleepers, wakeWaiters } from './time.js';
import { checkText } from './timeline/text.js';
import { everywhere } from './tree.js';

const SVG_ANIMATIONS = 'animate, animateTransform, animateMotion, set';
const MOTIONS: Motion[] = ['none', 'endless', 'changes'];

let changesSeen = 0;
let lastPosition = '';

const most = (a: Motion, b: Motion): Motion => (MOTIONS.indexOf(a) > MOTIONS.indexOf(b) ? a : b);

function isOnScreen(element: Element | null): boolean {
  if (!element?.checkVisibility({ visibilityProperty: true })) return false;
  // The box of a pseudo-element is unknown, and its owner may have none.
  const box = element.getBoundingClientRect();
  return !hasArea(box) || hasArea(overlap(box, viewport()));
}

/** An animation that follows scrolling has no time. */
const runsOnTime = (animation: Animation): boolean =>
  animation.playState === 'running' && animation.timeline instanceof DocumentTimeline;

const endOf = ({ effect }: Animation): number => Number(effect?.getComputedTiming().endTime ?? 0);

/** The document's timeline is stopped, so each animation is moved on by hand. */
function advanceAnimations(ms: number): Motion {
  let motion: Motion = 'none';
  for (const animation of animations().filter(runsOnTime)) {
    const [effect, end] = [animation.effect as KeyframeEffect | null, endOf(animation)];
    const before = effect?.getComputedTiming().progress;
    const time = Number(animation.currentTime) + ms * animation.playbackRate;
    animation.currentTime = animation.playbackRate > 0 ? Math.min(time, end) : Math.max(time, 0);
    if (motion === 'changes' || !effect || effect.getComputedTiming().progress === before) continue;
    // What slides off the screen, or changes its size, may move the rest of the page.
    if (end < Infinity) motion = 'changes';
    else if (motion === 'none' && isOnScreen(effect.target)) motion = 'endless';
  }
  return motion;
}

function advanceDrawings(ms: number): Motion {
  const drawings = new Set(everywhere(SVG_ANIMATIONS).flatMap(part => (part as SVGElement).ownerSVGElement ?? []));
  for (const drawing of drawings) {
    drawing.pauseAnimations();
    drawing.setCurrentTime(drawing.getCurrentTime() + ms / 1000);
  }
  return [...drawings].some(isOnScreen) ? 'endless' : 'none';
}

function hasChanged(): boolean {
  const position = `${scrollX},${scrollY}`;
  const changed = changeCount() !== changesSeen || position !== lastPosition;
  [changesSeen, lastPosition] = [changeCount(), position];
  return changed;
}

/** Whether something that runs on real time is at work for the page, so that its clock must not run ahead. */
function isWaiting(): boolean {
  const { exchanges = [], operations = [], channels = [] } = ask('work') ?? {};
  const isLive = channels.some(({ kind }) => kind !== 'worker');
  return isLive || exchanges.length > 0 || operations.some(({ isIdleCallback }) => !isIdleCallback);
}

async function wake(hasMoved: boolean): Promise<void> {
  // Events of animations, scrolling and observers come with a real frame.
  if (hasMoved) await realPaintedFrame();
  wakeSleepers();
}

export async function tick(ms: number): Promise<TickResult> {
  const animated = most(advanceAnimations(ms), advanceDrawings(ms));
  if (!callbacksRun) return { motion: animated, called: false, nextMs: null, waiting: false };
  // Text is read on real frames, and several ticks may pass between two.
  checkText();
  advanceOwnTime(ms);
  const { called, drew, nextMs } = await advanceScripts(ms);
  const isScrolling = await wakeWaiters();
  checkText();
  const motion = hasChanged() || drew || isScrolling ? 'changes' : animated;
  const waking = wake(motion !== 'none');
  // A frame of another site is painted apart from the page, whose screenshot does not wait for it.
  if (window !== top && motion !== 'none') await waking.then(realPaintedFrame);
  const isAnimating = animations().some(animation => runsOnTime(animation) && endOf(animation) < Infinity);
  const soonest = isAnimating ? 0 : Math.min(nextMs ?? Infinity, nextWaitMs());
  return { motion, called, nextMs: soonest < Infinity ? soonest : null, waiting: isWaiting() };
}
