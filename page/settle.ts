// Waits for what the latest action set off, and for nothing that was running before it.

import { animations, readSigns, resetSigns } from './busy.js';
import { isEditable } from './fields.js';
import type { SettleStatus } from './generated/api.js';
import { ask } from './hooks-client.js';
import { now, paintedFrame, realNow, sleep, callbacksRun } from './time.js';
import { noteResting } from './timeline/notice.js';
import { closest } from './tree.js';
import { ANIMATION_BEAT, isBooting, noteUnanswered, sortWork, type Waiting } from './waits.js';
import { type Beginning, type ChangeCause, GRACE_MS, SMOOTH_SCROLL, type Work } from './wire.js';

// Timeouts in milliseconds.
const ANIMATION = 1500;
/** The longest delay of a `<meta>` redirect, and how long it may take to begin after that. */
const REFRESH = 2000;
const REFRESH_START = 1000;
/** A smooth scroll takes a few frames to start, and a busy machine leaves gaps in it. */
const SCROLL_START = 120;
const SCROLL_GAP = 200;
/** The timeout for changes that never stop, counted from the end of the last other work. */
const RESTLESS = 600;

const SCROLL_KEYS = /^(Home|End|Page|Arrow| $)/;
const TINTS = /^(.*color|box-shadow|outline.*|fill|stroke)$/;
const SIZES = /width|height|grid|clip/i;
const READABLE_OPACITY = 0.3;
const CONTROLS = 'a, button, input, select, textarea, [role], [tabindex]';
export const UNKNOWN_CAUSE: ChangeCause = {
  background: false,
  action: 0,
  origin: 'other',
  timerMs: 0,
  timerKinds: [],
  hover: false,
  answeredMs: Infinity,
  initiators: null,
};

const NO_WORK: Work = {
  timers: [],
  requests: [],
  exchanges: [],
  operations: [],
  channels: [],
  idleMs: Infinity,
  sentMs: null,
  hasSent: false,
  accepted: false,
};

let afterInput = false;
let origin: Beginning['origin'] = 'load';
/** Until then, a scroll is under way or about to be. */
let scrollingUntil = 0;
/** A whole frame has passed since anything at all changed, whatever its cause. */
let rested = false;
let stirredAt = 0;
let allChanges = 0;
let changes = 0;
let changedAt = -Infinity;
let refreshSeenAt: number | undefined;
let earlierAnimations = new WeakSet<Animation>();
/** The animations of inputs that outlasted their steps. */
const outlasting = new Set<Animation>();

export const isAtRest = (): boolean => rested && animations().length === 0;

export const changeCount = (): number => allChanges;

/** Notes that the document has changed, and gives the cause. */
export function noteChange(): ChangeCause {
  [rested, stirredAt, allChanges] = [false, now(), allChanges + 1];
  const cause = ask('cause') ?? UNKNOWN_CAUSE;
  if (!cause.background) [changes, changedAt] = [changes + 1, now()];
  return cause;
}

/** Whether the latest action has changed the document. */
export const isActing = (): boolean => afterInput && changes > 0;

function noteScrolling(event: Event): void {
  const { type, target } = event;
  if (type === 'scrollend') scrollingUntil = 0;
  else if (type === 'scroll')
    scrollingUntil = (ask('idleMs') ?? 0) < 2 * ANIMATION && scrollingUntil > 0 ? now() + SCROLL_GAP : 0;
  else if (
    type === 'wheel' ||
    type === SMOOTH_SCROLL ||
    (type === 'keydown'
      ? SCROLL_KEYS.test((event as KeyboardEvent).key) && !isEditable(target as Element)
      : scrollsSmoothly())
  ) {
    scrollingUntil = now() + SCROLL_START;
  }
}

const scrollsSmoothly = (): boolean => getComputedStyle(document.documentElement).scrollBehavior === 'smooth';

export function begin(beginning: Beginning): void {
  ({ origin } = beginning);
  scrollingUntil = 0;
  for (const type of ['scroll', 'scrollend', 'wheel', 'keydown', 'click', SMOOTH_SCROLL]) {
    addEventListener(type, noteScrolling, { capture: true, passive: true });
  }
  noteUnanswered(ask('work')?.requests ?? []);
  ask('begin', beginning);
  for (const type of ['scroll', 'input', 'toggle']) addEventListener(type, noteChange, true);
  afterInput = true;
  changes = 0;
  changedAt = -Infinity;
  const running = animations();
  earlierAnimations = new WeakSet(running);
  resetSigns(running);
  if (origin) noteResting(Infinity);
  lateAnimations();
}

const onlyTints = (animation: Animation): boolean => {
  if (!(animation instanceof CSSTransition)) return false;
  // Text may fade in from no colour at all.
  const from = String((animation.effect as KeyframeEffect).getKeyframes()[0]?.['color']);
  return TINTS.test(animation.transitionProperty) && !from.endsWith(', 0)');
};

/** Whether an animation only decorates a control, as a ripple or a switch's knob does. */
function isRipple({ effect }: Animation): boolean {
  const { target, pseudoElement } = effect as KeyframeEffect;
  if (!target || !closest(target, 'a, button, label, [role=button], [role=tab], [role=switch]')) return false;
  return (
    Boolean(pseudoElement) || !(target.textContent.trim() || target.matches(CONTROLS) || target.querySelector(CONTROLS))
  );
}

/** Whether an animation can neither show nor cover any text or control, as a caret's or an empty bar's. */
function isOrnament({ effect }: Animation): boolean {
  const { target } = effect as KeyframeEffect;
  if (!target || target.textContent.trim() || target.matches(CONTROLS) || target.querySelector(CONTROLS)) return false;
  const { width, height } = target.getBoundingClientRect();
  return width * height < (innerWidth * innerHeight) / 4 && !target.matches('canvas, iframe') && !target.shadowRoot;
}

/** Whether an animation only dims or brightens what can be read all along. */
function onlyDims({ effect }: Animation): boolean {
  const frames = (effect as KeyframeEffect).getKeyframes();
  const isTiming = (name: string): boolean => /^(opacity|offset|computedOffset|easing|composite)$/.test(name);
  return frames.every(frame => Number(frame['opacity']) >= READABLE_OPACITY && Object.keys(frame).every(isTiming));
}

/** Whether an animation's element is fading in, and can already be read in full. */
function hasFadedIn({ effect }: Animation): boolean {
  const { target, pseudoElement } = effect as KeyframeEffect;
  if (!target || pseudoElement) return false;
  const frames = target.getAnimations().map(each => (each.effect as KeyframeEffect).getKeyframes());
  const rises = frames.some(each => Number(each.at(-1)?.['opacity']) > Number(each[0]?.['opacity']));
  const grows = frames.some(each => Object.keys(each[0] ?? {}).some(name => SIZES.test(name)));
  const { left, top, right, bottom } = target.getBoundingClientRect();
  const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  return rises && !grows && isInside && Number(getComputedStyle(target).opacity) >= READABLE_OPACITY;
}

function endsWithin(animation: Animation, limit: number): boolean {
  if (earlierAnimations.has(animation) || animation.playState !== 'running') return false;
  const end = animation.effect?.getComputedTiming().endTime;
  return typeof end === 'number' && end <= limit;
}

export function lateAnimations(): Animation[] {
  for (const animation of outlasting) if (animation.playState !== 'running') outlasting.delete(animation);
  return [...outlasting];
}

/** The delay of a `<meta>` redirect that is still to come. One that leads to a download does not unload the page. */
function refreshDelay(): number | undefined {
  if (afterInput || window !== top) return undefined;
  const content = document.querySelector('meta[http-equiv=refresh i]')?.getAttribute('content') ?? '';
  const [, seconds, address] = /^\s*(\d+)[\d.]*[\s;,]*(.*)/.exec(content) ?? [];
  const delay = Number(seconds) * 1000;
  // With no URL, the page only refreshes itself.
  if (!(address || delay === 0)) return undefined;
  return now() - (refreshSeenAt ??= now()) < delay + REFRESH_START ? delay : undefined;
}

interface Look extends Waiting {
  restless: (frameBegan: number) => boolean;
}

function look(listOnly: boolean, heldUrls: string[]): Look {
  // Taken first, or a change would seem older than the message that made it.
  const changedMs = now() - changedAt;
  const answer = ask('work');
  const work = answer ?? NO_WORK;
  const running = animations();
  const signs = readSigns(running);
  const { awaited, givenUp } = sortWork(work, signs, {
    origin,
    isNewDocument: !afterInput,
    changedMs,
    listOnly,
    heldUrls,
  });
  if (answer === null) {
    givenUp.push('any timers and requests, which cannot be followed since the page has replaced built-ins');
  }
  const refresh = refreshDelay();
  if (refresh !== undefined)
    (refresh <= REFRESH ? awaited : givenUp).push(`another redirect, after ${refresh / 1000} s`);
  if (now() < scrollingUntil) awaited.push('scrolling');
  for (const animation of running) {
    if (!endsWithin(animation, GRACE_MS)) continue;
    if (listOnly && [onlyTints, isRipple, hasFadedIn].some(isHarmless => isHarmless(animation))) continue;
    // Until the page has answered, the end of such an animation may be what it is waiting for.
    const hasResult = signs.answered && !signs.busy && !signs.unsure;
    if (listOnly && hasResult && (isOrnament(animation) || onlyDims(animation))) continue;
    if (endsWithin(animation, ANIMATION)) awaited.push('an animation');
    else if (origin === 'input') {
      outlasting.add(animation);
      givenUp.push('an animation');
    }
  }
  const beats = work.timers.filter(timer => timer.latest && timer.looping && timer.delay <= ANIMATION_BEAT);
  const beat = Math.max(0, ...beats.map(timer => timer.delay));
  const restless = (frameBegan: number): boolean =>
    work.idleMs < RESTLESS && Math.max(changedAt, now() - work.idleMs) > frameBegan - beat;
  return { awaited, givenUp, restless };
}

/** Waits until the page has settled, or for `sliceMs`, so that the caller can check what the page cannot see. */
export async function settle(
  sliceMs: number,
  listOnly: boolean,
  unseen: boolean,
  heldUrls: string[],
): Promise<SettleStatus> {
  const until = realNow() + sliceMs;
  if (origin && sliceMs > 0) noteResting(Infinity);
  for (let waited = false; ; waited = true) {
    const frameBegan = now();
    // With no script, no input and no recording, the next frame can bring nothing new.
    if (waited || afterInput || !unseen || document.scripts.length > 0) await paintedFrame();
    rested = stirredAt < frameBegan;
    const { awaited, givenUp, restless } = look(listOnly, heldUrls);
    const settled = !callbacksRun || (awaited.length === 0 && !restless(frameBegan));
    if (settled || realNow() >= until) {
      const pending = [...awaited, ...givenUp];
      if (settled && origin && sliceMs > 0 && pending.length === 0) noteResting(now());
      if (!settled && awaited.length === 0 && sliceMs > 0) pending.push('changes to the page');
      return { settled, waited, pending, reacted: changes > 0, booting: !afterInput && isBooting() };
    }
    if (awaited.length > 0) await sleep(10);
  }
}
