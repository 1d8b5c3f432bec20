// Decides how long a step waits for a socket, a stream or a worker. None of them says which answer is its last,
// so this goes by what it has sent so far and by what the page made of it.

import type { Signs } from './busy.js';
import type { Channel, Traffic } from './wire.js';

// Timeouts in milliseconds.
const WHILE_BUSY = 3000;
/** After an answer that showed only a word or two. */
const WHILE_UNSURE = 2000;
const FIRST_ANSWER = 1500;
/** For a message that the page seems to need no answer to. */
const OPTIONAL_ANSWER = 400;
/** After an answer that changed nothing, as an acknowledgement does. */
const AFTER_SILENT_ANSWER = 1000;
/** For a second answer, from a channel that is not known to give just one. */
const SECOND_ANSWER = 350;
/** For the rest of a burst of messages. */
const BURST = 60;
/** A page's load may subscribe to a feed, which never ends. */
const FEED_AFTER_LOAD = 1000;
/** A first answer of more messages than this is content, and no status. */
const MAX_STATUS_MESSAGES = 4;

export interface Verdict {
  awaited: boolean;
  /** Whether to name it as pending once it is no longer awaited. */
  named: boolean;
}

export interface Situation extends Signs {
  isLoad: boolean;
  /** The step has sent something to a server or a worker, and the result may come over any channel. */
  hasSent: boolean;
  /** A server has answered with 202. */
  accepted: boolean;
  /** Time since the step last changed the document. */
  changedMs: number;
}

const IGNORED: Verdict = { awaited: false, named: false };
const within = (ms: number, limit: number, named: boolean): Verdict => ({ awaited: ms < limit, named });

/** A body that is read piece by piece. The hooks do not see the pieces, but the page shows them. */
function ofBody({ ageMs }: Channel, { busy, unsure, answered, blank, isLoad, changedMs }: Situation): Verdict {
  const quietMs = Math.min(ageMs, changedMs);
  if (busy || blank) return within(quietMs, WHILE_BUSY, true);
  if (isLoad) return within(ageMs, BURST, false);
  return within(quietMs, unsure || !answered ? FIRST_ANSWER : OPTIONAL_ANSWER, true);
}

function beforeAnswer(channel: Channel, traffic: Traffic, page: Situation): Verdict {
  const waitedMs = traffic.sentMs ?? channel.ageMs;
  if (page.busy || page.blank) return within(waitedMs, WHILE_BUSY, true);
  if (traffic.sentMs === null) {
    // It was only opened. The page may send something once it has connected, or the server may speak first.
    if (channel.kind === 'worker') return IGNORED;
    if (page.isLoad) return within(waitedMs, traffic.connecting ? OPTIONAL_ANSWER : 0, false);
    const isNeeded = page.unsure || !page.answered;
    return within(waitedMs, traffic.connecting || isNeeded ? FIRST_ANSWER : 0, isNeeded);
  }
  if (page.isLoad) return within(waitedMs, OPTIONAL_ANSWER, false);
  if (page.unsure) return within(waitedMs, WHILE_BUSY, true);
  if (!page.answered) return within(waitedMs, FIRST_ANSWER, true);
  // What a page sends on a new connection, such as its size, often has no answer.
  if (channel.latest) return within(waitedMs, OPTIONAL_ANSWER, false);
  if (traffic.earlierAnswers === 0) return within(waitedMs, 2 * BURST, false);
  return within(waitedMs, traffic.earlierAnswers === null ? OPTIONAL_ANSWER : FIRST_ANSWER, true);
}

function afterAnswer({ kind }: Channel, traffic: Traffic, page: Situation): Verdict {
  const { answers, messages, firstMs, lastMs, gapMs, state } = traffic;
  const isDelayed = page.delayed && state === null && kind === 'socket' && traffic.sentMs !== null;
  if (state === 'busy' || page.busy || page.blank || isDelayed) return within(lastMs, WHILE_BUSY, true);
  if (traffic.isFeed || (page.isLoad && answers > 2 && firstMs > FEED_AFTER_LOAD)) return IGNORED;
  if (page.counting) return within(lastMs, WHILE_UNSURE, true);
  if (state === 'done' || page.finished) return within(lastMs, BURST, false);
  const hasChanged = page.changedMs <= firstMs;
  const mayBeStatus = answers === 1 && messages <= MAX_STATUS_MESSAGES;
  if (mayBeStatus && page.unsure && (hasChanged || !page.isLoad)) return within(lastMs, WHILE_UNSURE, true);
  if (!hasChanged) {
    const isAcknowledgement = mayBeStatus && !page.answered && !page.isLoad;
    if (isAcknowledgement) return within(lastMs, AFTER_SILENT_ANSWER, true);
    return kind === 'worker' && page.full ? IGNORED : within(lastMs, BURST, false);
  }
  if (answers === 1) return within(lastMs, page.isLoad || traffic.earlierAnswers === 1 ? BURST : SECOND_ANSWER, false);
  // Answers that keep changing the page have ended once they have missed their turn.
  const max = answers > 2 || page.unsure ? FIRST_ANSWER : SECOND_ANSWER;
  return within(Math.max(lastMs, page.changedMs), Math.min(max, BURST + 2 * gapMs), false);
}

/** A channel that the step neither opened nor wrote to. It may still bring the result of the step's request. */
function ofBystander(channel: Channel, traffic: Traffic | null, page: Situation, sentMs: number): Verdict {
  if (!page.hasSent || page.isLoad || channel.kind === 'worker') return IGNORED;
  if (page.busy) return within(sentMs, WHILE_BUSY, true);
  const isOwed = page.accepted && (page.unsure || !page.answered);
  return isOwed ? within(sentMs, traffic?.answers ? WHILE_UNSURE : WHILE_BUSY, true) : IGNORED;
}

/** `sentMs` is the time since an input last sent anything. */
export function judgeChannel(channel: Channel, page: Situation, sentMs: number): Verdict {
  const { traffic } = channel;
  const isOwn = (channel.latest && !channel.looping) || (traffic !== null && traffic.sentMs !== null);
  if (!isOwn) return ofBystander(channel, traffic, page, sentMs);
  if (!traffic) return channel.kind === 'worker' ? IGNORED : ofBody(channel, page);
  return traffic.answers === 0 ? beforeAnswer(channel, traffic, page) : afterAnswer(channel, traffic, page);
}
