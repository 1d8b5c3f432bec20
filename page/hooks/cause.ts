// Tracks which action caused the running script.

import type { Beginning, ChangeCause, Origin } from '../wire.js';
import { deliveredInitiators, forgetEntered, idOf, type Initiators, noteDelivery } from './initiators.js';
import { noteEntered, soleSince } from './initiators.js';
import { listen, now } from './wrap.js';

/** What the timers that have the same delay and code share. */
export interface TimerKind {
  id: number;
  firstAction: number;
  firedIn: number;
}

export interface Cause {
  /** The action's number; the page load is 0. */
  readonly action: number;
  readonly origin: Origin;
  /** The timeout of the step that gave the input. */
  readonly timeoutMs: number;
  /** Whether it was traced to an input event. Otherwise it is only assumed to be the latest action's. */
  readonly traced: boolean;
  readonly firstHand: boolean;
  /** It descends from a move of the pointer. */
  readonly hover: boolean;
  /** The longest delay among the timers that led here since the last response. */
  readonly timerMs: number;
  /** How many animation frames and operations led here. */
  readonly depth: number;
  /** It descends from a timer that repeats. */
  readonly looping: boolean;
  /** It descends from a response to a timer that repeats. */
  readonly polls: boolean;
  /** When it was first seen to repeat, by a timer or by a request. */
  readonly repeatsSince: number | undefined;
  /** The timers that led here, oldest first. */
  readonly trail: readonly { callback: unknown; source: string; delay: number; kind?: TimerKind }[];
  /** The requests whose responses led here, oldest first. */
  readonly answers: readonly { address: string; signature: string; ok: boolean }[];
  readonly initiators?: Initiators | undefined;
}

/** How many microtasks a cause lasts, to cover promise continuations. Deeper ones count as the latest action's. */
const MICROTASK_HOPS = 24;
/** Script of unknown cause, such as an observer's, counts as an input's for this long after its work. */
const UNTRACED_MS = 3000;
const INPUT_EVENT = /click$|^(mouse|pointer|touch|key|drag)|^(drop|wheel|input|change|submit|contextmenu)$/;
const HOVER_EVENT = /^(mouse|pointer)(over|enter|move|out|leave)$/;
/** How long after an input a background timer may still be sending what that input queued. */
const OUTBOX_MS = 10_000;

const microtask = queueMicrotask.bind(globalThis);
const eventCauses = new WeakMap<EventTarget, Cause>();
/** The cause of the latest message to each port of a `MessageChannel`, and `inputRuns` when it was posted. */
const posted = new WeakMap<EventTarget, { cause: Cause; inputRuns: number; at: number }>();
const senders = new WeakSet<Cause>();
const pushers = new WeakSet<EventTarget>();
let latest: Cause = {
  action: 0,
  origin: 'load',
  timeoutMs: 0,
  traced: false,
  firstHand: false,
  hover: false,
  timerMs: 0,
  depth: 0,
  looping: false,
  polls: false,
  repeatsSince: undefined,
  trail: [],
  answers: [],
};
let running: Cause | undefined;
let hopsLeft = 0;
let workEndedAt = 0;
let inInputStep = false;
/** The current step sends input, which has yet to reach this document. */
let awaitsInput = false;
let inputActiveAt = 0;
/** How often an input's script has run, and the cause of the last run unless that was an input event. */
let inputRuns = 0;
let lastInputRun: Cause | undefined;
let inputSentAt: number | undefined;
/** The latest input's cause, and when its last press or key arrived. */
let lastPress: { cause: Cause; at: number } | undefined;
let inputBeganAt = 0;
let answeredAt = 0;
/** The latest message to a port, as a framework's scheduler posts to render. */
let scheduled: { event: Event; cause: Cause } | undefined;

export function endInputStep(): void {
  if (inInputStep) inputActiveAt = now();
  inInputStep = false;
}

/** Starts a new action. A step that only waits or checks has no origin, and keeps the previous one. */
export function beginAction({ origin, timeoutMs }: Beginning): void {
  endInputStep();
  latest = { ...latest, action: latest.action + 1, firstHand: true };
  if (origin) latest = { ...latest, origin, timeoutMs };
  inInputStep = awaitsInput = origin === 'input';
  workEndedAt = now();
  if (origin) inputBeganAt = now();
  if (origin === 'load') lastPress = undefined;
}

/** Listens for a step's input. A step may wait long for its element, so its input counts from the first event. */
export function watchInput(onArrival: () => void): void {
  const arrive = (event: Event): void => {
    inputRuns++;
    lastInputRun = undefined;
    forgetEntered();
    if (event.isTrusted && latest.origin === 'input') lastPress = { cause: latest, at: now() };
    if (!awaitsInput) return;
    inInputStep = true;
    // A page may fire these itself.
    if (!event.isTrusted) return;
    awaitsInput = false;
    onArrival();
  };
  for (const type of ['pointerdown', 'pointerup', 'keydown', 'keyup', 'wheel', 'input', 'change']) {
    listen(window, type, arrive, { capture: true, passive: true });
  }
}

/** The cause of a port's message. A scheduler posts one message for all its updates, so a later input outranks it. */
function postedCause(port: EventTarget): Cause | undefined {
  const message = posted.get(port);
  const cause = message && (message.inputRuns === inputRuns ? message.cause : lastInputRun);
  // Count it as first-hand, since it is a render that requests the next screen's data.
  return cause && isInputWork(cause) ? { ...cause, firstHand: true } : cause;
}

/** Call it before the page can listen, since a port calls its listeners in the order in which they came. */
export function watchMessages(port: EventTarget): void {
  listen(port, 'message', noteMessage, { capture: true });
}

export function creditMessage(port: EventTarget): void {
  posted.set(port, { cause: currentCause(), inputRuns, at: now() });
}

function noteMessage(event: Event): void {
  const message = event.target && posted.get(event.target);
  if (!message) return;
  noteDelivery(event, soleSince(postedCause(event.target)?.initiators, message.at));
  scheduled = { event, cause: message.cause };
}

export function currentCause(): Cause {
  if (running) return running;
  const { event } = window;
  const target = event?.target;
  const credited = target && (eventCauses.get(target) ?? postedCause(target));
  if (credited) return credited;
  if (target && pushers.has(target)) return { ...latest, origin: 'other' };
  if (latest.origin !== 'input') return latest;
  if (!inInputStep && now() - inputActiveAt > UNTRACED_MS) return { ...latest, origin: 'other' };
  if (!event?.isTrusted || !INPUT_EVENT.test(event.type)) return latest;
  return { ...latest, traced: true, hover: HOVER_EVENT.test(event.type) && (event as MouseEvent).buttons === 0 };
}

export const deeper = (cause: Cause, by: number): Cause => ({ ...cause, depth: cause.depth + by });

export function describeCause(): ChangeCause {
  const cause = currentCause();
  const { origin, hover } = cause;
  // A question to the hooks replaces `window.event`, so a render would lose the timers that asked for it.
  const { timerMs, trail } = !running && scheduled?.event.eventPhase ? scheduled.cause : cause;
  // What a server pushes is no result of an input that asked it for nothing.
  const background = !isLatest(cause) || (origin === 'other' && latest.origin === 'input' && !hasInputSent());
  const timerKinds = trail.flatMap(({ kind }) => kind?.id ?? []);
  const [answeredMs, initiators] = [now() - answeredAt, idOf(cause.initiators ?? deliveredInitiators())];
  return { background, timerKinds, action: latest.action, origin, hover, timerMs, answeredMs, initiators };
}

export function isIncidental(cause: Cause): boolean {
  return cause.hover && lastPress?.cause.action === cause.action;
}

/** The latest input, if it is recent and has sent nothing, so that it may have left its request in an outbox. */
export function unsentInput(): { cause: Cause; at: number } | undefined {
  return lastPress && now() - lastPress.at < OUTBOX_MS && !hasInputSent() ? lastPress : undefined;
}

/** Notes that the page got something that it was waiting for. A poll's rounds do not count. */
export function noteAnswer(cause?: Cause): void {
  if (cause?.repeatsSince === undefined || isLatest(cause)) answeredAt = now();
}

export const latestAction = (): number => latest.action;

export function isLatest(cause: Cause): boolean {
  return cause.action === latest.action;
}

/** Whether a cause is an input's own work, as opposed to a poll or a clock that the input started. */
export function isInputWork(cause: Cause): boolean {
  return cause.origin === 'input' && cause.repeatsSince === undefined;
}

/** Credits `cause` with the script that runs from here to the end of the task. */
export function enter(cause: Cause): void {
  running = cause;
  noteEntered(cause.initiators);
  if (isInputWork(cause)) {
    inputRuns++;
    lastInputRun = cause;
  }
  if (hopsLeft === 0) microtask(hop);
  hopsLeft = MICROTASK_HOPS;
}

function hop(): void {
  if (--hopsLeft > 0) microtask(hop);
  else running = undefined;
}

/** Credits `cause` with whatever handles the events of `target`. */
export function creditEvents(target: EventTarget, cause: Cause): void {
  eventCauses.set(target, cause);
}

/** From now on `target` fires events of its own accord, so neither an input nor the load is credited with them. */
export function creditNobody(target: EventTarget): void {
  eventCauses.delete(target);
  pushers.add(target);
}

export function workEnded(cause: Cause): void {
  if (isLatest(cause) && !cause.looping) workEndedAt = now();
  if (isInputWork(cause) && cause.traced) inputActiveAt = now();
}

export function idleMs(): number {
  return now() - workEndedAt;
}

/** Notes contact with a server or a worker, whose real reply may come over any channel. */
export function noteSent(cause: Cause): void {
  if (isInputWork(cause)) inputSentAt = now();
  if (running) senders.add(running);
}

/** Whether script of this cause has contacted a server or a worker. */
export const hasSent = (cause: Cause): boolean => senders.has(cause) || cause.polls;

export function hasInputSent(): boolean {
  return inputSentAt !== undefined && inputSentAt >= inputBeganAt;
}

export function inputSentMs(): number | null {
  return inputSentAt === undefined ? null : now() - inputSentAt;
}
