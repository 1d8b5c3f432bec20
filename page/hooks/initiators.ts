// Remembers the request and the timer that led to a script, and where the page's code started them.

import type { Initiator } from '../wire.js';
import { now, quietly } from './wrap.js';

interface Sent {
  method: string;
  url: string;
  status?: number;
  callSite?: Error | undefined;
}

/** The last request and timer before some script. */
export interface Initiators {
  request?: Sent | undefined;
  timer?: { delay: number; callSite: Error | undefined };
  /** Where work such as a render was scheduled afterwards. A library may send a request with none of the app's frames. */
  laterSites?: (Error | undefined)[];
  /** When the later of the two was due. */
  at: number;
}

/** A shorter timer only yields to the browser, as libraries do before they render. */
const MIN_NAMED_MS = 50;
/** Script that runs later than this after its initiator is a loop of frames or ticks, which has its own reasons. */
const MAX_AGE_MS = 1000;
/** A rejection is reported within this time of the script that left it. */
const REJECTION_MS = 50;
/** Libraries put many frames above the app's own. */
const STACK_FRAMES = 40;
const MAX_KEPT = 500;
const MAX_LATER_SITES = 2;

const NativeError = Error as ErrorConstructor & { stackTraceLimit?: number };
const NativeUrl = URL;
const kept = new Map<number, Initiators>();
const ids = new WeakMap<Initiators, number>();
let count = 0;
let entered: { initiators: Initiators; at: number }[] = [];
let delivery: { event: Event; initiators: Initiators | undefined } | undefined;

/** The stack is only put into words if it is asked for, which is the slow part. */
export function callSite(): Error | undefined {
  return quietly(() => {
    const limit = NativeError.stackTraceLimit;
    if (limit === undefined) return new NativeError();
    NativeError.stackTraceLimit = STACK_FRAMES;
    const error = new NativeError();
    NativeError.stackTraceLimit = limit;
    return error;
  });
}

const fresh = (known: Initiators | undefined): Initiators | undefined =>
  known && now() - known.at < MAX_AGE_MS ? known : undefined;

export function afterTimer(before: Initiators | undefined, delay: number): Initiators | undefined {
  if (delay < MIN_NAMED_MS) return before;
  return { request: fresh(before)?.request, timer: { delay, callSite: callSite() }, at: now() + delay };
}

export function noteScheduling(known: Initiators | undefined): void {
  if (known?.request && (known.laterSites ??= []).length < MAX_LATER_SITES) known.laterSites.push(callSite());
}

/** A number by which `describeInitiators` can be asked for them later. */
export function idOf(known: Initiators | undefined): number | null {
  if (!known || !fresh(known)) return null;
  if (!ids.has(known)) {
    ids.set(known, ++count);
    kept.set(count, known);
    kept.delete(count - MAX_KEPT);
  }
  return ids.get(known) ?? null;
}

/** The page's frames. Ours are all on one line of one script, and come first. */
function framesOf(error: Error | undefined): string[] {
  const frames = String(error?.stack ?? '').match(/^.*:\d+:\d+\)?$/gm) ?? [];
  const ours = /[^\s(@]*:\d+:(?=\d+\)?$)/.exec(frames[0] ?? '')?.[0];
  return frames.filter(frame => !ours || !frame.includes(ours));
}

export function describeInitiators(id: number | null): Initiator | null {
  const { request, timer, laterSites = [] } = kept.get(id ?? 0) ?? {};
  if (!request && !timer) return null;
  const url = request && (quietly(() => new NativeUrl(request.url, document.baseURI).href) ?? request.url);
  return {
    request: request && url ? { method: request.method, url, status: request.status ?? null } : null,
    timerMs: timer?.delay ?? null,
    stack: [timer?.callSite, request?.callSite, ...laterSites].flatMap(framesOf).join('\n'),
  };
}

export function noteEntered(initiators: Initiators | undefined): void {
  if (!initiators) return;
  const at = now();
  quietly(() => (entered = [...entered.filter(each => at - each.at < REJECTION_MS).slice(-8), { initiators, at }]));
}

export function forgetEntered(): void {
  entered = [];
}

/** The given initiators, unless script of any others has run since that time. */
export function soleSince(own: Initiators | undefined, since: number): Initiators | undefined {
  const isOwn = ({ request, timer }: Initiators): boolean => request === own?.request && timer === own?.timer;
  return entered.every(({ at, initiators }) => at < since || isOwn(initiators)) ? own : undefined;
}

/** A rejection is reported in a task of its own, so its initiators are known only if just one kind has run lately. */
export function initiatorsOfRejection(): Initiators | undefined {
  const [last, since] = [entered.at(-1), now() - REJECTION_MS];
  return last && last.at > since ? soleSince(last.initiators, since) : undefined;
}

/** Credits the handlers of an event. `window.event` cannot do that, since a question to the hooks replaces it. */
export function noteDelivery(event: Event, initiators: Initiators | undefined): void {
  delivery = { event, initiators };
}

export function deliveredInitiators(): Initiators | undefined {
  return delivery?.event.eventPhase ? delivery.initiators : undefined;
}
