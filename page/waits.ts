// Sorts a step's work into what is still worth waiting for, what is given up on and named, and what is ignored.

import { pressedControl, type Signs } from './busy.js';
import { judgeChannel } from './channel-waits.js';
import { fromRealTime, now } from './time.js';
import { isHousekeeping } from './timer-effects.js';
import { type Beginning, type OpenRequest, POLL_PROTOCOL_URL, type Task, type Timer } from './wire.js';
import { type Traffic, UNRELATED_AFTER_MS, type Work } from './wire.js';

// The timeout for each kind of work, in milliseconds.
const TIMER_AFTER_INPUT = 1250;
const TIMER_AFTER_LOAD = 500;
/** Once a server has said that it is done. */
const TIMER_AFTER_RESULT = 300;
const TIMER_WHILE_BUSY = 3000;
/** The longest that is named as pending once the page has shown a line or two. */
const TIMER_AFTER_MESSAGE = 5000;
const FIRST_HAND_REQUEST = 3000;
const OTHER_REQUEST = 1500;
const LIKELY_POLL = 400;
const OVERTAKEN_POLL = 200;
const SURE_POLL = 100;
const OPERATION = 4000;
const IDLE_AFTER_RESULT = 60;
const IDLE_AFTER_MESSAGE = 400;
/** A load that has fetched nothing new from its own origin for this long is no longer booting. */
const BOOT_STALL = 2500;
/** For a busy indicator behind which no work can be seen. */
const UNEXPLAINED_BUSY = 1500;
/** A repeating timer this fast is taken for an animation. */
export const ANIMATION_BEAT = 120;
/** One this fast may turn the frames of a spinner. A caret blinks more slowly. */
const SPINNER_BEAT = 300;
/** A script is compiled off the main thread after it has arrived, and nothing tells when that ends. */
const COMPILED_BYTES_PER_MS = 10_000;
const MAX_COMPILE = 200;
/** How much longer to wait for it while the page shows that it is not ready. */
const COMPILE_WHILE_BUSY = 500;

const MAX_FETCHED = 2000;
const CODE_OR_DATA = new Set(['script', 'fetch', 'xmlhttprequest']);
const LIKELY_POLL_URL =
  /\b(poll|events|stream|updates|subscribe|notifications|changes|listen|watch|wait|hang|live|sync)\b/i;

export interface Waiting {
  awaited: string[];
  givenUp: string[];
}

export interface Step {
  origin: Beginning['origin'];
  /** The document has loaded during this step. */
  isNewDocument: boolean;
  /** Time since the step last changed the document. */
  changedMs: number;
  /** A list follows, and no screenshot. */
  listOnly: boolean;
  /** The server held these open the last time, perhaps in an earlier document. */
  heldUrls: string[];
}

type Add = (name: string, isAwaited: boolean, isNamed: boolean) => void;

/** URLs whose requests timed out, and so are probably long polls. */
const unanswered = new Set<string>();
const fetched = new Set<string>();
let fetchedNewAt = 0;
let scriptLoadedAt: number | undefined;
let compilingUntil = -Infinity;

const bareUrl = ({ url }: OpenRequest): string =>
  (URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI).href : url).replace(/[?#].*/s, '');
const address = (request: OpenRequest): string => `${request.method} ${bareUrl(request)}`;
const latest = <Kind extends Task>(tasks: Kind[]): Kind[] => tasks.filter(task => task.latest);

const hasResult = ({ full, answered, terse, busy }: Signs): boolean => full || (answered && !terse && !busy);

export const isBooting = (): boolean => now() - fetchedNewAt < BOOT_STALL;

function noteFetched({ name, initiatorType, responseEnd }: PerformanceResourceTiming): void {
  if (!CODE_OR_DATA.has(initiatorType) || !name.startsWith(`${location.origin}/`) || fetched.size >= MAX_FETCHED)
    return;
  // The rounds of a poll differ in their query or their digits.
  const path = initiatorType === 'script' ? name : name.replace(/[?#].*|\d+/gs, '');
  if (!fetched.has(path)) fetchedNewAt = fromRealTime(responseEnd);
  fetched.add(path);
}

/** Watches what the document fetches, such as the scripts of `import()`, which the hooks cannot see. */
export function watchResources(): void {
  const observer = new PerformanceObserver(list => {
    for (const entry of list.getEntries() as PerformanceResourceTiming[]) {
      const { initiatorType, decodedBodySize } = entry;
      const responseEnd = fromRealTime(entry.responseEnd);
      noteFetched(entry);
      if (initiatorType === 'script') scriptLoadedAt = responseEnd;
      if (initiatorType !== 'script' || document.readyState !== 'complete') continue;
      const compiledAt = responseEnd + Math.min(MAX_COMPILE, decodedBodySize / COMPILED_BYTES_PER_MS);
      compilingUntil = Math.max(compilingUntil, compiledAt);
    }
  });
  observer.observe({ type: 'resource' });
}

/** Remembers the requests that the step before has given up on. */
export function noteUnanswered(requests: OpenRequest[]): void {
  for (const request of latest(requests)) if (request.ageMs > OTHER_REQUEST) unanswered.add(address(request));
}

export function timerName({ delay, looping }: Timer): string {
  const seconds = Number((delay / 1000).toFixed(2));
  return looping ? `a timer that repeats every ${seconds} s` : `a timer of ${seconds} s`;
}

/**
 * A request's timeout. Its cause comes first: the URL is a hint only for a request that no input caused, or once an
 * agent has a full result to read (`isFull`). What is given up on is named either way.
 */
function requestLimit(request: OpenRequest, busy: boolean, isFull: boolean, wasHeld: boolean): number {
  if (!request.owed && POLL_PROTOCOL_URL.test(request.url)) return request.repeatingMs === null ? SURE_POLL : 0;
  // A load's spinner may be there for good, beside a poll that is too.
  if (busy && request.origin !== 'load') return Infinity;
  if (busy && request.repeatingMs === null) return FIRST_HAND_REQUEST;
  if (request.firstHand && !request.looping) return FIRST_HAND_REQUEST;
  if (request.looping || unanswered.has(address(request))) return 0;
  if ((request.owed && !isFull) || request.method !== 'GET') return OTHER_REQUEST;
  if (!wasHeld && !LIKELY_POLL_URL.test(request.url)) return OTHER_REQUEST;
  return request.overtaken || wasHeld ? OVERTAKEN_POLL : LIKELY_POLL;
}

function askedSockets({ channels }: Work): Traffic[] {
  return channels.flatMap(({ kind, traffic }) =>
    kind === 'socket' && traffic && traffic.sentMs !== null ? [traffic] : [],
  );
}

/** The longest delay that is waited for, for a timer of housekeeping and for any other. */
function longestTimers(work: Work, signs: Signs, step: Step): { housekeeping: number; other: number } {
  const both = (ms: number): { housekeeping: number; other: number } => ({ housekeeping: ms, other: ms });
  if (signs.blank || (signs.busy && !(step.isNewDocument && signs.much))) return both(TIMER_WHILE_BUSY);
  // Timers that follow one another on a full page, with no change to it, are its upkeep.
  const hasRested = step.listOnly && signs.much && step.changedMs > TIMER_AFTER_LOAD + 50;
  if (step.isNewDocument) return both(hasRested ? 0 : TIMER_AFTER_LOAD);
  // Behind a socket, more may be on its way, and a timer may be about to show a spinner for it.
  const asked = askedSockets(work);
  if (!step.listOnly || asked.some(({ state }) => state !== 'done')) return both(TIMER_AFTER_INPUT);
  if (asked.length > 0) return { housekeeping: 0, other: TIMER_AFTER_RESULT };
  return { housekeeping: hasResult(signs) && !signs.edited ? 0 : TIMER_AFTER_INPUT, other: TIMER_AFTER_INPUT };
}

function sortTimers(work: Work, signs: Signs, step: Step, add: Add): void {
  const { busy, terse, answered } = signs;
  const { housekeeping, other } = longestTimers(work, signs, step);
  // A repeating timer may be polling for the result, or may be a clock beside a spinner that never ends.
  const polling = busy && !step.isNewDocument && work.idleMs < TIMER_WHILE_BUSY;
  const isResultOpen = busy || terse || !answered;
  // Once the page has shown its result, a later timer only tidies up: it hides a toast, or blinks a caret.
  const isNamed = (timer: Timer): boolean =>
    busy || !answered || (terse && (timer.polls || !timer.hasTicked) && timer.delay <= TIMER_AFTER_MESSAGE);
  for (const timer of latest(work.timers)) {
    if (timer.incidental && answered) continue;
    // What a server pushes is no result of a step that asked it for nothing.
    if (timer.origin === 'other' && step.origin === 'input' && !work.hasSent) continue;
    const couldBeResult = timer.origin === 'input' && timer.delay > ANIMATION_BEAT && timer.delay < UNRELATED_AFTER_MS;
    // Its first round shows whether a timer that repeats is a poll for the result.
    const mayPoll = terse && !signs.edited && couldBeResult && !timer.hasTicked && step.listOnly;
    const longest = isHousekeeping(timer, !signs.full) ? housekeeping : other;
    add(
      timerName(timer),
      timer.delay <= longest && (polling || mayPoll || !timer.looping),
      couldBeResult && isNamed(timer),
    );
  }
  if (step.origin !== 'input' || !isResultOpen || !pressedControl()) return;
  for (const timer of work.timers) add(timerName(timer), timer.mayFlush && timer.delay <= other, false);
}

function sortChannels(work: Work, signs: Signs, step: Step, add: Add): void {
  const { hasSent, accepted } = work;
  const spins = (timer: Timer): boolean =>
    timer.looping && timer.delay <= SPINNER_BEAT && step.changedMs < 2 * SPINNER_BEAT;
  const busy = signs.busy || (step.origin === 'input' && latest(work.timers).some(spins));
  const page = { ...signs, busy, hasSent, accepted, isLoad: step.origin === 'load', changedMs: step.changedMs };
  for (const channel of work.channels) {
    const { awaited, named } = judgeChannel(channel, page, work.sentMs ?? Infinity);
    add(channel.name, awaited, named);
  }
}

export function sortWork(work: Work, shown: Signs, step: Step): Waiting {
  const waiting: Waiting = { awaited: [], givenUp: [] };
  const add: Add = (name, isAwaited, isNamed) => {
    if (isAwaited) waiting.awaited.push(name);
    else if (isNamed) waiting.givenUp.push(name);
  };
  // A frame may stay empty for good.
  const blank = shown.blank && step.isNewDocument && window === top;
  const signs = { ...shown, blank, terse: shown.terse && !askedSockets(work).some(({ state }) => state === 'done') };
  for (const request of latest(work.requests)) {
    const wasHeld = step.listOnly && step.heldUrls.includes(bareUrl(request));
    const limit = requestLimit(request, signs.busy || signs.blank, step.listOnly && signs.full, wasHeld);
    add(request.name, request.ageMs < limit, limit > 0 || request.owed);
  }
  for (const { name, ageMs, isIdleCallback } of latest(work.operations)) {
    // A busy machine is never idle. A load waits all the same, since that is when some pages attach their handlers.
    const isOptional = isIdleCallback && !step.isNewDocument && signs.answered && !signs.busy;
    const optionalMs = hasResult(signs) ? IDLE_AFTER_RESULT : IDLE_AFTER_MESSAGE;
    add(name, ageMs < (isOptional ? optionalMs : OPERATION), !isOptional);
  }
  const isUnready = signs.busy || signs.blank;
  add('a script that has just loaded', now() < compilingUntil + (isUnready ? COMPILE_WHILE_BUSY : 0), false);
  sortTimers(work, signs, step, add);
  if (step.origin === null) {
    // A step that only waits or checks also reports an earlier input's requests that are still open.
    for (const request of work.requests) add(request.name, false, request.owed && !request.latest);
    return waiting;
  }
  sortChannels(work, signs, step, add);
  // Between fetching its code and running it, an app has no work that can be seen.
  if (step.isNewDocument && window === top && (blank || (signs.busy && !signs.much)) && scriptLoadedAt !== undefined) {
    const isStarting = now() - Math.max(scriptLoadedAt, fetchedNewAt) < BOOT_STALL;
    add(blank ? 'the content of a blank page' : 'a busy indicator', isStarting, true);
  }
  if (signs.busy && step.origin === 'input' && waiting.awaited.length + waiting.givenUp.length === 0) {
    add('a busy indicator', work.idleMs < UNEXPLAINED_BUSY, true);
  }
  return waiting;
}
