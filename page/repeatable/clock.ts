// Moves the date that a page reads by a fixed offset. The native `Date` is not changed, so our own code keeps it.

import { wrap } from '../hooks/wrap.js';
import { shiftCookies } from './cookies.js';

export interface StartTime {
  ms: number;
  /** `ms` counts a time of the page's timezone as if it were UTC. */
  isLocal: boolean;
}

interface Zoned {
  toPlainDateTime(): unknown;
  toPlainDate(): unknown;
  toPlainTime(): unknown;
}

interface TemporalApi {
  Now: { timeZoneId(): string };
  Instant: { fromEpochMilliseconds(ms: number): { toZonedDateTimeISO(zone: unknown): Zoned } };
}

const { construct, getOwnPropertyDescriptor, defineProperty } = Reflect;
const NativeDate = Date;
const realNow = Date.now;
const SHIFTED = Symbol.for('clickcast.shifted');

/** A window that outlives its first, empty document runs our scripts twice, so each marks the `Date` that it makes. */
export const hasReplacedDate = (mark: symbol): boolean => mark in NativeDate;

function replaceConstructor(now: () => number, mark: symbol): void {
  function PageDate(...args: unknown[]): unknown {
    if (!new.target) return new NativeDate(now()).toString();
    return construct(NativeDate, args.length > 0 ? args : [now()], new.target);
  }
  Object.defineProperties(PageDate, Object.getOwnPropertyDescriptors(NativeDate));
  wrap(PageDate, 'now', now);
  // A proxy reads as native code.
  const replacement = new Proxy(PageDate, { has: (target, key) => key === mark || key in target || key in NativeDate });
  NativeDate.prototype.constructor = globalThis.Date = replacement as unknown as DateConstructor;
}

function shiftIntl(now: () => number): void {
  type Format = (date?: unknown) => unknown;
  const { prototype } = Intl.DateTimeFormat;
  wrap<unknown, [unknown?], unknown>(prototype, 'formatToParts', (format, [date = now()]) => format(date));
  // `format` is a getter, which gives each formatter's own bound function.
  const shifted = new WeakMap<Format, Format>();
  const descriptor = { ...getOwnPropertyDescriptor(prototype, 'format') };
  wrap<unknown, [], Format>(descriptor, 'get', get => {
    const format = get();
    if (!shifted.has(format)) shifted.set(format, (date = now()) => format(date));
    return shifted.get(format) as Format;
  });
  defineProperty(prototype, 'format', descriptor);
}

function shiftTemporal(now: () => number): void {
  const temporal = Reflect.get(globalThis, 'Temporal') as TemporalApi | undefined;
  if (!temporal?.Now) return;
  const { Now, Instant } = temporal;
  const zoned = (zone: unknown = Now.timeZoneId()): Zoned =>
    Instant.fromEpochMilliseconds(now()).toZonedDateTimeISO(zone);
  const readers: Record<string, (zone: unknown) => unknown> = {
    instant: () => Instant.fromEpochMilliseconds(now()),
    zonedDateTimeISO: zoned,
    plainDateTimeISO: zone => zoned(zone).toPlainDateTime(),
    plainDateISO: zone => zoned(zone).toPlainDate(),
    plainTimeISO: zone => zoned(zone).toPlainTime(),
  };
  for (const [name, read] of Object.entries(readers)) wrap(Now, name, (_, [zone]) => read(zone));
}

/** Has the page read the date from `now`, in every way that it can. */
export function replaceDate(now: () => number, mark: symbol): void {
  replaceConstructor(now, mark);
  shiftIntl(now);
  shiftTemporal(now);
}

export function shiftClock({ ms, isLocal }: StartTime, realStartMs: number): void {
  if (hasReplacedDate(SHIFTED)) return;
  // Without its Z, an ISO time is read as a local one.
  const startMs = isLocal ? NativeDate.parse(new NativeDate(ms).toISOString().slice(0, -1)) : ms;
  const offsetMs = startMs - realStartMs;
  replaceDate(() => realNow() + offsetMs, SHIFTED);
  shiftCookies(offsetMs);
}
