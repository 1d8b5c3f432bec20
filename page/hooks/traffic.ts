// Records the messages that each socket, event stream and worker has carried during the latest step.

import type { Origin, Traffic } from '../wire.js';
import { type Cause, isLatest, noteAnswer } from './cause.js';
import { listen, now } from './wrap.js';

/** Messages closer together than this are one answer. */
const SAME_ANSWER_MS = 40;
/** A channel whose messages have come unasked for this long, with no longer gap, is a feed. */
const FEED_MS = 1200;
const MAX_GAPS = 16;
const MAX_MESSAGE_READ = 20_000;
/** A hint only. Protocols name their states in English, whatever the language of the page. */
const BUSY_STATE = /^(busy|running|pending|queued|start(ed|ing)|processing|(in.?)?progress|working|loading)$/i;
const STATE_FIELD = /"(?:\w+_)?(?:state|status|phase)"\s*:\s*"([^"]*)"/gi;

interface Log {
  /** When the step first sent something, and on whose behalf. */
  sent?: { at: number; origin: Origin };
  messages: number;
  firstAt: number;
  lastAt: number;
  gaps: number[];
  state: Traffic['state'];
  isFeed: boolean;
  flowingSince: number;
  earlierAnswers: number | null;
}

const logs = new WeakMap<object, Log>();
const decoder = new TextDecoder();
const NativeBuffer = ArrayBuffer;

const answersOf = ({ messages, gaps }: Log): number => (messages > 0 ? gaps.length + 1 : 0);

/** The state that a message says its sender is in, if it names one. */
function stateIn(data: unknown): unknown {
  const isBinary = data instanceof NativeBuffer;
  const text = isBinary && data.byteLength <= MAX_MESSAGE_READ ? decoder.decode(data) : data;
  if (typeof text !== 'string') {
    const { state, status } = (text ?? {}) as Record<string, unknown>;
    return state ?? status;
  }
  if (text.length > MAX_MESSAGE_READ) return undefined;
  return /^[a-z_-]{1,20}$/i.test(text) ? text : [...text.matchAll(STATE_FIELD)].at(-1)?.[1];
}

function received(log: Log, { data }: MessageEvent): void {
  const [at, gap] = [now(), now() - log.lastAt];
  if (gap > FEED_MS) log.flowingSince = at;
  if (log.messages++ === 0) log.firstAt = at;
  else if (gap > SAME_ANSWER_MS) log.gaps = [...log.gaps.slice(-MAX_GAPS), gap];
  log.lastAt = at;
  if (!log.sent || log.isFeed) return;
  noteAnswer();
  const state = stateIn(data);
  if (typeof state === 'string') log.state = BUSY_STATE.test(state) ? 'busy' : log.state && 'done';
}

export function watchTraffic(channel: EventTarget): void {
  if (logs.has(channel)) return;
  const times = { firstAt: 0, lastAt: -Infinity, flowingSince: now() };
  const log: Log = { ...times, messages: 0, gaps: [], state: null, isFeed: false, earlierAnswers: null };
  logs.set(channel, log);
  for (const type of ['message', 'error']) listen(channel, type, event => received(log, event as MessageEvent));
}

export function noteMessageSent(channel: object, cause: Cause): void {
  const log = logs.get(channel);
  if (!log || cause.looping || !isLatest(cause)) return;
  // An answer to a push, such as a pong, asks for nothing.
  if (cause.origin === 'other' || log.sent) return;
  Object.assign(log, { sent: { at: now(), origin: cause.origin }, messages: 0, gaps: [], flowingSince: now() });
}

/** Starts a channel's log afresh, for a new step. */
export function resetTraffic(channel: object): void {
  const log = logs.get(channel);
  if (!log) return;
  const isFeed = now() - log.lastAt < FEED_MS && log.lastAt - log.flowingSince > FEED_MS;
  if (log.sent?.origin === 'input') log.earlierAnswers = answersOf(log);
  Object.assign(log, { sent: undefined, messages: 0, gaps: [], state: null, isFeed });
}

export function trafficOf(channel: object): Traffic | null {
  const log = logs.get(channel);
  if (!log) return null;
  const { sent, messages, gaps, state, isFeed, earlierAnswers } = log;
  const since = (at: number): number => (messages > 0 ? now() - at : 0);
  return {
    sentMs: sent ? now() - sent.at : null,
    connecting: (channel as WebSocket).readyState === 0,
    messages,
    answers: answersOf(log),
    firstMs: since(log.firstAt),
    lastMs: since(log.lastAt),
    gapMs: [...gaps].sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 0,
    state,
    isFeed,
    earlierAnswers,
  };
}
