// Waits for what the latest action set off, and for nothing that was running before it.

import { isEditable } from './fields.js';
import type { SettleStatus } from './generated/api.js';
import { isVisible } from './geometry.js';
import { ask } from './hooks-client.js';
import { now, paintedFrame, sleep, callbacksRun } from './time.js';
import { liveRoots } from './tree.js';
import { type Beginning, GRACE_MS, type OpenRequest, POLL_PROTOCOL_URL, SMOOTH_SCROLL } from './wire.js';
import { type Task, type Timer, UNRELATED_AFTER_MS, type Work } from './wire.js';

// The timeout for each kind of work, in milliseconds.
const TIMER_AFTER_INPUT = 1250;
const TIMER_AFTER_LOAD = 500;
const TIMER_WHILE_BUSY = 3000;
const FIRST_HAND_REQUEST = 3000;
const OTHER_REQUEST = 1500;
const LIKELY_POLL = 400;
const OVERTAKEN_POLL = 200;
const SURE_POLL = 100;
const EXCHANGE = 400;
/** A body that is read as a stream is often short. */
const NEW_STREAM = 100;
const ANIMATION = 1500;
/** The longest delay of a `<meta>` redirect, and how long it may take to begin after that. */
const REFRESH = 2000;
const REFRESH_START = 1000;
/** A smooth scroll takes a few frames to start, and a busy machine leaves gaps in it. */
const SCROLL_START = 120;
const SCROLL_GAP = 200;
/** The timeout for changes that never stop, counted from the end of the last other work. */
const RESTLESS = 600;
/** A repeating timer this fast is taken for an animation. */
const ANIMATION_BEAT = 120;

const LIKELY_POLL_URL =
  /\b(poll|events|stream|updates|subscribe|notifications|changes|listen|watch|wait|hang|live|sync)\b/i;
const SCROLL_KEYS = /^(Home|End|Page|Arrow| $)/;
const TINTS = /^(.*color|box-shadow|outline.*|fill|stroke)$/;
const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])';
const BUSY_TEXT =
  /^(loading|saving|searching|sending|submitting|processing|working|uploading|fetching|signing in|please wait)\b.{0,30}$/i;

const NO_WORK: Work = {
  timers: [],
  requests: [],
  exchanges: [],
  channels: [],
  idleMs: Infinity,
  sentMs: null,
  accepted: false,
};

let afterInput = false;
let origin: Beginning['origin'] = 'load';
/** Until then, a scroll is under way or about to be. */
let scrollingUntil = 0;
/** A whole frame has passed since anything at all changed, whatever its cause. */
let rested = false;
let stirredAt = 0;
let changes = 0;
let changedAt = 0;
let refreshSeenAt: number | undefined;
let earlierAnimations = new WeakSet<Animation>();
/** The animations of inputs that outlasted their steps. */
const outlasting = new Set<Animation>();
let earlierBusySigns = new WeakSet<Element>();
let busyTexts = new Set<Element>();
/** URLs whose requests timed out, and so are probably long polls. */
const unanswered = new Set<string>();

const animations = (): Animation[] => liveRoots().flatMap(root => root.getAnimations());
export const busySigns = (): Element[] =>
  liveRoots()
    .flatMap(root => [...root.querySelectorAll(BUSY)])
    .filter(isVisible);
const address = (request: OpenRequest): string => `${request.method} ${request.url.replace(/[?#].*/s, '')}`;

export const isAtRest = (): boolean => rested && animations().length === 0;

export function noteChange(): void {
  [rested, stirredAt] = [false, now()];
  if (ask('background')) return;
  changes++;
  changedAt = now();
}

/** Whether the latest action has changed the document. */
export const isActing = (): boolean => afterInput && changes > 0;

export function noteText(element: Element, text: string): void {
  if (BUSY_TEXT.test(text)) busyTexts.add(element);
  else busyTexts.delete(element);
}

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
  for (const request of ask('work')?.requests ?? []) {
    if (request.latest && request.ageMs > OTHER_REQUEST) unanswered.add(address(request));
  }
  ask('begin', beginning);
  for (const type of ['scroll', 'input', 'toggle']) addEventListener(type, noteChange, true);
  afterInput = true;
  changes = 0;
  earlierAnimations = new WeakSet(animations());
  earlierBusySigns = new WeakSet(busySigns());
  busyTexts = new Set();
  lateAnimations();
}

/** Whether the page has begun to show a busy indicator, which lengthens the timeouts. */
function saysBusy(): boolean {
  return busyTexts.size > 0 || busySigns().some(sign => !earlierBusySigns.has(sign));
}

/** A request's timeout. Its cause comes first: the URL is a hint only for a request that no input caused. */
function requestLimit(request: OpenRequest, busy: boolean): number {
  if (!request.owed && POLL_PROTOCOL_URL.test(request.url)) return request.repeatingMs === null ? SURE_POLL : 0;
  if (busy) return Infinity;
  if (request.firstHand && !request.looping) return FIRST_HAND_REQUEST;
  if (request.looping || unanswered.has(address(request))) return 0;
  if (request.owed || request.method !== 'GET' || !LIKELY_POLL_URL.test(request.url)) return OTHER_REQUEST;
  return request.overtaken ? OVERTAKEN_POLL : LIKELY_POLL;
}

const onlyTints = (animation: Animation): boolean => {
  if (!(animation instanceof CSSTransition)) return false;
  // Text may fade in from no colour at all.
  const from = String((animation.effect as KeyframeEffect).getKeyframes()[0]?.['color']);
  return TINTS.test(animation.transitionProperty) && !from.endsWith(', 0)');
};

function endsWithin(animation: Animation, limit: number): boolean {
  if (earlierAnimations.has(animation) || animation.playState !== 'running') return false;
  const end = animation.effect?.getComputedTiming().endTime;
  return typeof end === 'number' && end <= limit;
}

export function lateAnimations(): Animation[] {
  for (const animation of outlasting) if (animation.playState !== 'running') outlasting.delete(animation);
  return [...outlasting];
}

export function timerName({ delay, looping }: Timer): string {
  const seconds = Number((delay / 1000).toFixed(2));
  return looping ? `a timer that repeats every ${seconds} s` : `a timer of ${seconds} s`;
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

interface Waiting {
  awaited: string[];
  givenUp: string[];
}

/** Sorts the latest action's timers, requests and channels by whether they are still worth waiting for. */
function sortWork(work: Work): Waiting {
  const latest = <Kind extends Task>(tasks: Kind[]): Kind[] => tasks.filter(task => task.latest);
  const [timers, requests] = [latest(work.timers), latest(work.requests)];
  const busy = timers.length + requests.length > 0 && saysBusy();
  const waiting: Waiting = { awaited: [], givenUp: [] };
  const add = (name: string, isAwaited: boolean, isNamed: boolean): void => {
    if (isAwaited) waiting.awaited.push(name);
    else if (isNamed) waiting.givenUp.push(name);
  };
  for (const request of requests) {
    const limit = requestLimit(request, busy);
    add(request.name, request.ageMs < limit, limit > 0 || request.owed);
  }
  // A step that only waits or checks also reports an earlier input's requests that are still open.
  for (const request of work.requests) add(request.name, false, origin === null && request.owed && !request.latest);
  const longestTimer = busy ? TIMER_WHILE_BUSY : afterInput ? TIMER_AFTER_INPUT : TIMER_AFTER_LOAD;
  // A repeating timer may be polling for the result, or may be a clock beside a spinner that never ends.
  const polling = busy && afterInput && work.idleMs < TIMER_WHILE_BUSY;
  for (const timer of timers) {
    const isNamed = timer.origin === 'input' && timer.delay > ANIMATION_BEAT && timer.delay < UNRELATED_AFTER_MS;
    add(timerName(timer), timer.delay <= longestTimer && (polling || !timer.looping), isNamed);
  }
  for (const each of latest(work.exchanges)) add(each.name, each.ageMs < EXCHANGE, each.origin === 'input');
  for (const channel of work.channels) {
    const isOwn = channel.latest && channel.origin === 'input';
    const isAwaited = isOwn && channel.kind === 'stream' && channel.ageMs < NEW_STREAM;
    add(channel.name, isAwaited, channel.kind !== 'worker' && (isOwn || (origin === 'input' && work.accepted)));
  }
  return waiting;
}

function look(listOnly: boolean): Waiting & { restless: (frameBegan: number) => boolean } {
  const answer = ask('work');
  const work = answer ?? NO_WORK;
  const { awaited, givenUp } = sortWork(work);
  if (answer === null) {
    givenUp.push('any timers and requests, which cannot be followed since the page has replaced built-ins');
  }
  const refresh = refreshDelay();
  if (refresh !== undefined)
    (refresh <= REFRESH ? awaited : givenUp).push(`another redirect, after ${refresh / 1000} s`);
  if (now() < scrollingUntil) awaited.push('scrolling');
  for (const animation of animations()) {
    if (!endsWithin(animation, GRACE_MS) || (listOnly && onlyTints(animation))) continue;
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
export async function settle(sliceMs: number, listOnly: boolean, unseen: boolean): Promise<SettleStatus> {
  const until = now() + sliceMs;
  for (let waited = false; ; waited = true) {
    const frameBegan = now();
    // With no script, no input and no recording, the next frame can bring nothing new.
    if (waited || afterInput || !unseen || document.scripts.length > 0) await paintedFrame();
    rested = stirredAt < frameBegan;
    const { awaited, givenUp, restless } = look(listOnly);
    const settled = !callbacksRun || (awaited.length === 0 && !restless(frameBegan));
    if (settled || now() >= until) return { settled, waited, pending: [...awaited, ...givenUp], reacted: changes > 0 };
    if (awaited.length > 0) await sleep(10);
  }
}
