// Lists the work that could still change the result of a check, whichever step set it off.

import { busySigns } from './busy.js';
import type { Item, Outstanding, Wait } from './generated/api.js';
import { ask } from './hooks-client.js';
import { lateAnimations } from './settle.js';
import { now } from './time.js';
import { report } from './timeline/report.js';
import { timerName } from './waits.js';
import { type Beginning, GRACE_MS, type OpenRequest, type Task, type Timer } from './wire.js';
import { UNRELATED_AFTER_MS, type Work } from './wire.js';

/** The maximum duration of the page load's work that may still add an element. */
const LOAD_MS = 5000;
/** A request that is open for this long was no last-moment autosave or analytics call. */
const ABANDONED_AFTER_MS = 1000;

/** When the document had been parsed, or a `goto` last sent it to another route. */
let loadedAt = 0;
/** Earlier steps' write requests that had no response when the page began to unload. */
let leftBehind: string[] = [];

function listItems(work: Work, withLoad: boolean): Item[] {
  const loadMs = withLoad ? now() - loadedAt : Infinity;
  /** `inMs` is when the task began or will fire, counted from now. */
  const waitFor = (task: Task, isShort: boolean, inMs: number): Wait => {
    const repeats = task.repeatingMs !== null;
    if (task.origin === 'other') return repeats || task.ageMs > 2 * GRACE_MS ? 'no' : 'follow_up';
    if (task.origin === 'load') return isShort && !repeats && loadMs + inMs <= GRACE_MS ? 'due' : 'no';
    return isShort && (task.repeatingMs ?? -Infinity) + inMs <= GRACE_MS ? 'due' : 'no';
  };
  const item = (name: string, wait: Wait, task: Task, named = task.origin === 'input'): Item => ({
    name,
    wait,
    named: named && task.ageMs < UNRELATED_AFTER_MS,
    timeoutMs: task.timeoutMs,
  });
  const ofRequest = (request: OpenRequest): Item => {
    if (request.owed) return { name: request.name, wait: 'answer', named: true, timeoutMs: request.timeoutMs };
    const wait = waitFor(request, request.ageMs < GRACE_MS, -request.ageMs);
    // A request that the server holds open may be a long poll, which delivers data as a socket does.
    const isHeld = wait === 'no' && work.sentMs !== null && request.ageMs > work.sentMs;
    return item(request.name, isHeld ? 'channel' : wait, request, request.origin === 'input' || wait === 'follow_up');
  };
  const ofTimer = (timer: Timer): Item => {
    const wait = timer.delay > GRACE_MS ? 'no' : timer.mayFlush ? 'due' : waitFor(timer, true, timer.dueMs);
    return item(timerName(timer), wait, timer, timer.origin === 'input' && timer.delay < UNRELATED_AFTER_MS);
  };
  const inputSentLately = (work.sentMs ?? Infinity) < UNRELATED_AFTER_MS;
  return [
    ...work.requests.map(ofRequest),
    ...work.timers.map(ofTimer),
    ...[...work.exchanges, ...work.operations].map(each =>
      item(each.name, waitFor(each, each.ageMs < GRACE_MS, -each.ageMs), each),
    ),
    ...work.channels.map((channel): Item => {
      const isNew = channel.origin === 'load' && waitFor(channel, true, 0) === 'due';
      // A worker that has replied to all its messages is idle, as far as anyone can tell.
      const named = inputSentLately && channel.kind !== 'worker';
      return { name: channel.name, wait: isNew ? 'due' : 'channel', named, timeoutMs: 0 };
    }),
    ...lateAnimations().map((): Item => ({ name: 'an animation', wait: 'due', named: true, timeoutMs: 0 })),
  ];
}

/** Lists the outstanding work. Without `withLoad`, only what inputs set off counts. */
export function outstanding(withLoad: boolean): Outstanding {
  ask('endInput');
  const work = ask('work');
  return { items: work ? listItems(work, withLoad) : [], sentMs: work?.sentMs ?? null, blind: work === null };
}

/** Whether a timer or request that does not repeat may soon add an element. */
export function mayAddElement(): boolean {
  const { timers = [], requests = [] } = ask('work') ?? {};
  const isOnce = (task: Task): boolean => task.repeatingMs === null && task.origin !== 'other';
  const limit = (request: OpenRequest): number =>
    request.owed || busySigns().length > 0 ? Math.max(request.timeoutMs, UNRELATED_AFTER_MS) : LOAD_MS;
  return (
    timers.some(timer => isOnce(timer) && timer.delay <= LOAD_MS) ||
    requests.some(request => isOnce(request) && request.ageMs < limit(request))
  );
}

function earlierWrites(): OpenRequest[] {
  return (ask('work')?.requests ?? []).filter(({ owed, latest, method }) => owed && !latest && method !== 'GET');
}

function noteLeaving(): void {
  leftBehind = earlierWrites().flatMap(({ name, ageMs }) => (ageMs > ABANDONED_AFTER_MS ? [name] : []));
}

/** Reports the writes lost at unload. Firefox aborts a document's requests before `pagehide`, and Chromium after. */
function reportAbandoned(): void {
  const unanswered = [...earlierWrites().map(({ name }) => name), ...(ask('dropped') ?? [])];
  for (const name of leftBehind.splice(0)) if (unanswered.includes(name)) report(now(), { kind: 'abandoned', name });
}

/** Notes the start of a step. Call it after the hooks have been told. */
export function noteBeginning({ origin }: Beginning): void {
  if (origin === 'load') loadedAt = now();
  // Watch for unloading: a write that is lost with its document would never report how it ended.
  if (earlierWrites().length === 0) return;
  addEventListener('beforeunload', noteLeaving);
  // It captures, so as to come before the listener that hands WebKit's reports to the next document.
  addEventListener('pagehide', reportAbandoned, true);
}

export function watchLoad(): void {
  addEventListener('DOMContentLoaded', () => (loadedAt = now()), { once: true });
}
