// Distinguishes a request that an input caused from one round of a poll, by the requests before it.

import { POLL_PROTOCOL_URL } from '../wire.js';
import type { Cause } from './cause.js';

export interface Identity {
  /** The method and the URL, without its query. */
  address: string;
  /** Equal for two rounds of one poll. */
  signature: string;
}

/** A chain that has requested one URL this often is a poll or a retry loop, whatever it sends. */
const MAX_ROUNDS = 8;
/** The maximum time for which a loop, such as a countdown, can still lead up to a real request. */
const MAX_LEAD_IN_MS = 10_000;
const MAX_REMEMBERED = 1000;
const MAX_BODY_COMPARED = 2000;

/** The signatures of the requests that were answered since the latest input began. */
const answered = new Set<string>();
/** The signatures of the background requests that were held open when an input began. */
const longPolls = new Set<string>();
/** The URLs that loops have requested, without their digits. */
const askedByLoops = new Set<string>();
/** The addresses to which background timers have written with no input before. */
const routineWrites = new Set<string>();
let unreadBodies = 0;

function remember(set: Set<string>, key: string): void {
  if (set.size >= MAX_REMEMBERED) set.clear();
  set.add(key);
}

/** A request's identity. A poll's GET has a cursor in its query, but POSTs to one URL are often distinct operations. */
export function identify(method: string, url: string, body: unknown): Identity {
  const address = `${method} ${url.replace(/[?#].*/s, '')}`;
  if (method === 'GET' || POLL_PROTOCOL_URL.test(url)) {
    return { address, signature: `${method} ${url.replace(/=[^&]*/g, '')}` };
  }
  const text = body ?? '';
  const isShort = typeof text === 'string' && text.length <= MAX_BODY_COMPARED;
  return { address, signature: `${method} ${url} ${isShort ? text : unreadBodies++}` };
}

/** `cause` as it applies to a new request: repeating if the request is one more round, and otherwise not. */
export function causeOfRequest(cause: Cause, { address, signature }: Identity, at: number): Cause {
  const earlier = cause.answers.filter(answer => answer.address === address);
  let repeats =
    earlier.length >= MAX_ROUNDS ||
    earlier.some(answer => answer.ok && answer.signature === signature) ||
    (!cause.traced && answered.has(signature));
  if (cause.repeatsSince !== undefined) {
    // A countdown, a progress bar or a poll may end in the real request.
    const key = address.replace(/\d+/g, '');
    repeats ||= askedByLoops.has(key) || at - cause.repeatsSince > MAX_LEAD_IN_MS;
    remember(askedByLoops, key);
  }
  return { ...cause, repeatsSince: repeats ? (cause.repeatsSince ?? at) : undefined };
}

/** Whether a background timer's write is a heartbeat or the like, which it sends whether or not there was input. */
export function isRoutineWrite({ address }: Identity, followsInput: boolean): boolean {
  if (!followsInput) remember(routineWrites, address);
  return routineWrites.has(address);
}

export const isKnownLongPoll = ({ signature }: Identity): boolean => longPolls.has(signature);

export function noteAnswered({ signature }: Identity): void {
  remember(answered, signature);
}

export function noteInput(heldOpen: Identity[]): void {
  answered.clear();
  for (const { signature } of heldOpen) remember(longPolls, signature);
}
