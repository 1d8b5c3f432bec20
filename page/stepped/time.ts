// The stepped time, and all that a page can read it from.

import { listen, now as realNow, wrap, wrapAccessor } from '../hooks/wrap.js';
import { hasReplacedDate, replaceDate } from '../repeatable/clock.js';

/** A task that reads the time this often is waiting for it to pass, and would hang if it never did. */
const BUSY_READS = 2000;
const MARK = Symbol.for('clickcast.stepped');

const setRealTimeout = setTimeout.bind(globalThis);
const epochMs = Date.now() - realNow();

/** On the scale of `performance.now()`. */
let time = realNow();
let reads = 0;
let busySince = 0;
let isResetDue = false;

export const isHooked = (): boolean => hasReplacedDate(MARK);
export const steppedTime = (): number => time;

/** Moves the time on, for a new task. What a busy wait added is dropped, so that slow frames are evenly spaced too. */
export function setTime(to: number): void {
  [time, reads] = [Math.max(time, to), 0];
}

function resetReads(): void {
  [reads, isResetDue] = [0, false];
}

function pageNow(): number {
  if (!isResetDue) setRealTimeout(resetReads);
  isResetDue = true;
  if (++reads === BUSY_READS) busySince = realNow();
  return reads > BUSY_READS ? time + realNow() - busySince : time;
}

function hookTimestamps(): void {
  const stamps = new WeakMap<Event, number>();
  wrapAccessor<Event, number>(Event.prototype, 'timeStamp', {
    get: (_, event) => stamps.get(event) ?? (stamps.set(event, time), time),
  });
  // Frameworks drop an event that is no newer than its listener.
  for (const type of ['pointerdown', 'pointerup', 'keydown']) listen(window, type, () => time++, { capture: true });
}

/** The document's timeline is stopped, so a start time has to be moved between its scale and the page's. */
function hookTimeline(): void {
  const { get } = Object.getOwnPropertyDescriptor(AnimationTimeline.prototype, 'currentTime') ?? {};
  const offset = (timeline: AnimationTimeline | null): number =>
    timeline instanceof DocumentTimeline ? time - Number(get?.call(timeline)) : 0;
  const moved = (value: unknown, by: number): unknown => (typeof value === 'number' ? value + by : value);
  wrapAccessor<AnimationTimeline, unknown>(AnimationTimeline.prototype, 'currentTime', {
    get: (value, timeline) => moved(value, offset(timeline)),
  });
  wrapAccessor<Animation, unknown>(Animation.prototype, 'startTime', {
    get: (value, { timeline }) => moved(value, offset(timeline)),
    set: (value, { timeline }) => moved(value, -offset(timeline)),
  });
}

export function hookTime(): void {
  wrap(Performance.prototype, 'now', pageNow);
  replaceDate(() => Math.floor(epochMs + pageNow()), MARK);
  hookTimestamps();
  hookTimeline();
}
