import { type Cause, currentCause, deeper, enter, isLatest, latestAction, type TimerKind, workEnded } from './cause.js';
import { afterTimer, noteScheduling } from './initiators.js';
import { now, quietly, wrap } from './wrap.js';

type Callback = (...args: unknown[]) => unknown;
type TimerArgs = [handler: unknown, delay?: unknown, ...rest: unknown[]];

export interface SetTimer {
  delay: number;
  since: number;
  dueAt: number;
  cause: Cause;
  kind: TimerKind | undefined;
  /** Runs its callback now. */
  skip(): void;
}

/** Shorter timers only yield to the browser, and are no sign of a loop. */
const YIELD_MS = 10;
const SAME_TIMER_LIMIT = 3;
/** A library's own promises take each of their steps on such a timer, with the same code. */
const SAME_YIELD_LIMIT = 50;
const CHAIN_LIMIT = 8;
/** Taking a stack is slow, so it is done only for a delay that is worth skipping. */
const MIN_TRACED_MS = 200;
/** Our own frames, and the first few of the page's. */
const STACK_LINES = 8;
const MAX_KINDS = 1000;
const MAX_SOURCE_COMPARED = 200;
/** The timers that `skipTimers` fires. A shorter one is soon due anyway, and nobody waits for a longer one. */
const SKIPPED_MS = { min: 250, max: 30_000 };

const { apply } = Reflect;
const NativeError = Error;
const [startTimer, cancelTimer] = [setTimeout.bind(window), clearTimeout.bind(window)];
const sourceOf = Function.prototype.toString;

/** The timers that have yet to fire, by id. */
export const timers = new Map<unknown, SetTimer>();

const kinds = new Map<string, TimerKind>();

function kindOf(source: string, delay: number, { action }: Cause): TimerKind | undefined {
  if (delay < YIELD_MS) return undefined;
  // A bound function, or the `resolve` of a promise, has no code of its own, and goes by the place that set it.
  const isOpaque = source.includes('[native code]');
  const place =
    isOpaque && delay >= MIN_TRACED_MS ? new NativeError().stack?.split('\n', STACK_LINES).join() : undefined;
  if (isOpaque && !place) return undefined;
  const key = `${delay} ${place ?? `${source.length} ${source.slice(0, MAX_SOURCE_COMPARED)}`}`;
  if (!kinds.has(key) && kinds.size < MAX_KINDS) kinds.set(key, { id: kinds.size, firstAction: action, firedIn: -1 });
  return kinds.get(key);
}

/** The cause that a timer's callback runs under. A timer that keeps setting itself again is a loop. */
function follow(parent: Cause, callback: Callback, delay: number, repeats: boolean): Cause {
  if (parent.looping) return parent;
  const last = parent.trail.at(-1);
  const initiators = afterTimer(parent.initiators, delay);
  const loop = (): Cause => ({ ...parent, initiators, looping: true, repeatsSince: parent.repeatsSince ?? now() });
  if (repeats || (last?.callback === callback && last.delay === delay)) return loop();
  const source: string = apply(sourceOf, callback, []);
  const alike = parent.trail.filter(timer => timer.source === source && timer.delay === delay).length;
  const chained = parent.trail.filter(timer => timer.delay >= YIELD_MS).length;
  if (alike >= (delay < YIELD_MS ? SAME_YIELD_LIMIT : SAME_TIMER_LIMIT) || chained >= CHAIN_LIMIT) return loop();
  return {
    ...parent,
    initiators,
    timerMs: Math.max(parent.timerMs, delay),
    trail: [...parent.trail, { callback, source, delay, kind: kindOf(source, delay, parent) }],
  };
}

function hookTimer(name: string, repeats: boolean): void {
  wrap<unknown, TimerArgs, unknown>(window, name, (set, args) => {
    const [handler, wanted, ...rest] = args;
    if (typeof handler !== 'function') return set(...args);
    const delay = Number(wanted) || 0;
    const cause = follow(currentCause(), handler as Callback, delay, repeats);
    const kind = cause.looping ? undefined : cause.trail.at(-1)?.kind;
    const skip = (): void => {
      if (!repeats) cancelTimer(id as number);
      // In a task of its own, so that what it throws is the page's to report.
      startTimer(() => timers.has(id) && apply(fire, window, rest), 0);
    };
    const timer = { delay, since: now(), dueAt: now() + delay, cause, kind, skip };
    const fire = function (this: unknown, ...passed: unknown[]): unknown {
      if (repeats) timer.dueAt = now() + delay;
      else quietly(() => timers.delete(id));
      if (kind) kind.firedIn = latestAction();
      workEnded(cause);
      enter(cause);
      return apply(handler, this, passed);
    };
    const id = set(fire, wanted, ...rest);
    timers.set(id, timer);
    return id;
  });
}

/** Fires now the timers that a failed request led to, and with `all` the latest action's others. True if there was any. */
export function skipTimers(all: boolean): boolean {
  const isWanted = ({ cause }: SetTimer): boolean => (all && isLatest(cause)) || cause.answers.some(({ ok }) => !ok);
  const due = [...timers.values()].filter(
    own => own.delay >= SKIPPED_MS.min && own.delay <= SKIPPED_MS.max && isWanted(own),
  );
  for (const timer of due.toSorted((a, b) => a.dueAt - b.dueAt)) timer.skip();
  return due.length > 0;
}

export function hookTimers(): void {
  hookTimer('setTimeout', false);
  hookTimer('setInterval', true);
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap<unknown, [unknown], unknown>(window, name, (clear, args) => {
      timers.delete(args[0]);
      return clear(...args);
    });
  }
  wrap<unknown, unknown[], unknown>(window, 'queueMicrotask', (queue, args) => {
    noteScheduling(currentCause().initiators);
    return queue(...args);
  });
  wrap<unknown, TimerArgs, unknown>(window, 'requestAnimationFrame', (request, args) => {
    const [callback] = args;
    if (typeof callback !== 'function') return request(...args);
    const cause = deeper(currentCause(), 1);
    return request((time: unknown) => {
      enter(cause);
      return callback(time) as unknown;
    });
  });
}
