// Judgements on a page's whole timeline, where Playwright's own matchers look at one moment.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type BrowserContext,
  expect as base,
  type Expect,
  type ExpectMatcherState,
  type MatcherReturnType,
  type Page,
} from '@playwright/test';
import { call } from '../api/call';
import { messageOf } from '../api/error';
import type { Feed } from '../api/feed';
import { consoleErrors, failedRequests, type Found, layoutShifts, matches, showings, Unseen } from './finders';
import { studioOfTest } from './studio';
import type { Tape } from './tape';

/** One page with its frames, or every page of a context. */
export type Watched = Page | BrowserContext;

export interface WaitOptions {
  /**
   * How long to wait, in milliseconds, for something that has to happen, or for the answers to the requests that
   * inputs started. Without it: the timeout of `expect`.
   */
  timeout?: number;
}

export interface IgnoreOptions extends WaitOptions {
  /** Leave out what holds one of these texts, or matches one of these patterns. */
  ignore?: string | RegExp | (string | RegExp)[];
}

export interface ShiftOptions extends WaitOptions {
  /** Leave out each shift that scores this or less. */
  tolerance?: number;
}

export type ClickcastMatchers = {
  /** Waits until the text has been on screen, however briefly. Any part of a line matches, in any letter case. */
  toHaveShown(watched: Watched, text: string, options?: WaitOptions): Promise<MatcherReturnType>;
  /** None of these texts has been on screen at any moment so far. */
  toHaveNeverShown(watched: Watched, text: string | string[], options?: WaitOptions): Promise<MatcherReturnType>;
  /** No content has moved so far, other than within half a second of input. It needs Chromium. */
  toHaveNoLayoutShift(watched: Watched, options?: ShiftOptions): Promise<MatcherReturnType>;
  /** There has been no console error or uncaught exception so far. */
  toHaveNoConsoleErrors(watched: Watched, options?: IgnoreOptions): Promise<MatcherReturnType>;
  /** No request so far has had an answer of 400 or above, or has failed in transport. */
  toHaveNoFailedRequests(watched: Watched, options?: IgnoreOptions): Promise<MatcherReturnType>;
};

interface Question extends WaitOptions {
  name: keyof ClickcastMatchers;
  /** Whether the matcher, without `.not`, passes when something is found. */
  wanted: boolean;
  /** What is looked for, to follow "a" or "no". */
  what: string;
  find(feed: Feed): Promise<Found[]>;
  /** Whether an unanswered request with this method and URL cannot change the result. */
  excuses?(request: string): boolean;
  /** Why finding nothing would prove nothing. */
  blind?(tapes: Tape[]): string | false;
}

const POLL_MS = 100;
/** A busy page gets this long to answer, however short the timeout. */
const MIN_WAIT_MS = 5000;
const LISTED = 10;
const UNFOLLOWED = 'it has replaced built-ins, so its requests cannot be followed';
const UNWATCHED =
  'it was given no page that clickcast watches. Give a page or a context, and call `watch(context)` on one that you made';

async function judge(state: ExpectMatcherState, watched: Watched, question: Question): Promise<MatcherReturnType> {
  const { name, what, timeout = state.timeout } = question;
  const hasToHappen = question.wanted !== state.isNot;
  const began = Date.now();
  const deadline = timeout > 0 ? began + timeout : Infinity;
  const refusal = (why: string) => new Error(`${name} cannot tell, because ${why}.`);
  const studio = studioOfTest();
  if (!studio) throw refusal("this test does not come from the `test` of 'clickcast/playwright'");
  if (studio.unsupported) throw refusal(studio.unsupported);
  const unseen = (error: unknown): never => {
    throw error instanceof Unseen ? refusal(error.message) : error;
  };
  for (;;) {
    const tapes = studio.tapesOf(watched);
    if (!tapes[0]) throw refusal(UNWATCHED);
    const patience = Math.max(timeout, MIN_WAIT_MS);
    const asked = await Promise.all(tapes.map(tape => tape.catchUp(patience).catch(messageOf)));
    const found = await studio.find(tapes, question.find).catch(unseen);
    const waiting = await call('page_waiting', { frames: asked.flatMap(work => (Array.isArray(work) ? work : [])) });
    const unanswered = waiting.unanswered.filter(request => !question.excuses?.(request));
    const mayStillCome = hasToHappen || unanswered.length > 0 || waiting.in_grace;
    if (found.length === 0 && mayStillCome && Date.now() < deadline && !tapes.every(tape => tape.page.isClosed())) {
      await sleep(POLL_MS);
      continue;
    }
    if (found.length === 0) {
      const broken = waiting.blind && !hasToHappen && UNFOLLOWED;
      const fault = [...asked, ...tapes.map(tape => tape.fault), broken].find(each => typeof each === 'string');
      const late = !hasToHappen && unanswered[0] && `${unanswered[0]} had no answer after ${timeout} ms`;
      const blind = fault ? `clickcast could not watch the page: ${fault}` : late || question.blind?.(tapes);
      if (blind) throw refusal((await studio.redact(tapes[0], [blind])).join());
      if (!hasToHappen && waiting.pending.length > 0) {
        const pending = await studio.redact(tapes[0], waiting.pending);
        studio.note(`${name} passed with this still pending: ${[...new Set(pending)].slice(0, LISTED).join(', ')}`);
      }
    }
    const hint = state.utils.matcherHint(name, 'page', '', { isNot: state.isNot });
    const account =
      found.length === 0
        ? [`Expected a ${what}, and none had come after ${Date.now() - began} ms.`]
        : told(what, found);
    return { name, pass: found.length > 0 === question.wanted, message: () => [hint, '', ...account].join('\n') };
  }
}

function told(what: string, found: string[]): string[] {
  const lines = found.slice(0, LISTED).map(line => `  ${line}`);
  const more = found.length > LISTED ? [`  and ${found.length - LISTED} more`] : [];
  return [`Expected no ${what}, and found:`, ...lines, ...more];
}

function aboutText(name: keyof ClickcastMatchers, given: unknown[]): Omit<Question, 'wanted'> {
  const texts = given.filter((text): text is string => typeof text === 'string' && text.trim() !== '');
  if (texts.length === 0 || texts.length < given.length)
    throw new Error(`${name} needs text, as a string that is not empty.`);
  return {
    name,
    what: `sight of ${texts.map(text => JSON.stringify(text)).join(' or ')}`,
    find: feed => showings(feed, texts),
    blind: tapes => !tapes.some(tape => tape.sawText) && 'the page has shown no text at all',
  };
}

const unloaded = (tapes: Tape[]) =>
  !tapes.some(tape => tape.sawText || tape.page.url() !== 'about:blank') && 'nothing has been loaded';

const matchers: ClickcastMatchers & ThisType<ExpectMatcherState> = {
  async toHaveShown(watched, text, options) {
    return judge(this, watched, { ...aboutText('toHaveShown', [text]), wanted: true, timeout: options?.timeout });
  },
  async toHaveNeverShown(watched, text, options) {
    return judge(this, watched, {
      ...aboutText('toHaveNeverShown', [text].flat()),
      wanted: false,
      timeout: options?.timeout,
    });
  },
  toHaveNoLayoutShift(watched, { tolerance = 0, timeout } = {}) {
    const find = (feed: Feed) => layoutShifts(feed, tolerance);
    const blind = (tapes: Tape[]) =>
      unloaded(tapes) || (!tapes.every(tape => tape.seesShifts) && 'this browser does not report layout shifts');
    return judge(this, watched, {
      name: 'toHaveNoLayoutShift',
      wanted: false,
      what: 'layout shift',
      timeout,
      find,
      blind,
    });
  },
  toHaveNoConsoleErrors(watched, { ignore = [], timeout } = {}) {
    const find = (feed: Feed) => consoleErrors(feed, [ignore].flat());
    return judge(this, watched, {
      name: 'toHaveNoConsoleErrors',
      wanted: false,
      what: 'console error',
      timeout,
      find,
      blind: unloaded,
    });
  },
  toHaveNoFailedRequests(watched, { ignore = [], timeout } = {}) {
    const find = (feed: Feed) => failedRequests(feed, [ignore].flat());
    const excuses = (request: string) => [ignore].flat().some(each => matches(request.replace(/^\w+ /, ''), each));
    const question = { wanted: false, what: 'failed request', timeout, find, excuses, blind: unloaded };
    return judge(this, watched, { name: 'toHaveNoFailedRequests', ...question });
  },
};

/** Playwright's `expect`, with matchers for what happened at any moment. */
export const expect: Expect<ClickcastMatchers> = base.extend<ClickcastMatchers>(matchers);
