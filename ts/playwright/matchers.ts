// Matchers on a page's whole timeline, where Playwright's own matchers look at one moment.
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
import type { MatcherQuery } from '../generated/types';
import { currentRecorder } from './test-recorder';
import type { PageRecorder } from './page-recorder';

/** One page with its frames, or every page of a context. */
export type Watched = Page | BrowserContext;

export interface WaitOptions {
  /**
   * How long to wait, in milliseconds, for something that has to happen, or for the answers to the requests that
   * inputs started. Default: the timeout of `expect`.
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

interface Question extends IgnoreOptions {
  name: keyof ClickcastMatchers;
  /** Whether the matcher, without `.not`, passes when something is found. */
  wanted: boolean;
  /** What is looked for, to follow "a" or "no". */
  what: string;
  query: MatcherQuery;
  /** Why finding nothing would prove nothing. */
  blind?(recorders: PageRecorder[]): string | false;
}

const POLL_MS = 100;
/** A busy page gets this long to answer, however short the timeout. */
const MIN_WAIT_MS = 5000;
const LISTED = 10;
const UNFOLLOWED = 'it has replaced built-ins, so its requests cannot be followed';
const UNWATCHED =
  'it was given no page that clickcast watches. Give a page or a context, and call `watch(context)` on one that you made';

async function runMatcher(state: ExpectMatcherState, watched: Watched, question: Question): Promise<MatcherReturnType> {
  const { name, what, query, timeout = state.timeout } = question;
  const hasToHappen = question.wanted !== state.isNot;
  const began = Date.now();
  const deadline = timeout > 0 ? began + timeout : Infinity;
  const refusal = (why: string) => new Error(`${name} cannot tell, because ${why}.`);
  const testRecorder = currentRecorder();
  if (!testRecorder) throw refusal("this test does not come from the `test` of 'clickcast/playwright'");
  if (testRecorder.unsupported) throw refusal(testRecorder.unsupported);
  const patterns = [question.ignore ?? []].flat();
  const isIgnored = (text: string) =>
    patterns.some(pattern => (typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) >= 0));
  const isExcused = (request: string) => query.kind === 'failed_requests' && isIgnored(request.replace(/^\w+ /, ''));
  for (;;) {
    const recorders = testRecorder.recordersOf(watched);
    if (!recorders[0]) throw refusal(UNWATCHED);
    const timeoutMs = Math.max(timeout, MIN_WAIT_MS);
    const asked = await Promise.all(recorders.map(recorder => recorder.catchUp(timeoutMs).catch(messageOf)));
    const results = await testRecorder.search(recorders, query);
    const found = results.flatMap(({ hits, omitted }) => {
      const lines = hits.filter(hit => !hit.subjects.some(isIgnored)).map(hit => hit.line);
      if (lines.length === 0 && omitted) throw refusal(omitted);
      return lines;
    });
    const waiting = await call('page_waiting', { frames: asked.flatMap(work => (Array.isArray(work) ? work : [])) });
    const unanswered = waiting.unanswered.filter(request => !isExcused(request));
    const mayStillCome = hasToHappen || unanswered.length > 0 || waiting.in_grace;
    const isOver = Date.now() >= deadline || recorders.every(recorder => recorder.page.isClosed());
    if (found.length === 0 && mayStillCome && !isOver) {
      await sleep(POLL_MS);
      continue;
    }
    if (found.length === 0) {
      const id = await recorders[0].handle();
      const broken = waiting.blind && !hasToHappen && UNFOLLOWED;
      const fault = [...asked, ...recorders.map(recorder => recorder.fault), broken].find(
        each => typeof each === 'string',
      );
      const late = !hasToHappen && unanswered[0] && `${unanswered[0]} had no answer after ${timeout} ms`;
      const blind = fault ? `clickcast could not watch the page: ${fault}` : late || question.blind?.(recorders);
      if (blind) throw refusal((await call('page_redact', { id, texts: [blind] })).join());
      if (!hasToHappen && waiting.pending.length > 0) {
        const pending = await call('page_redact', { id, texts: waiting.pending });
        testRecorder.note(
          `${name} passed with this still pending: ${[...new Set(pending)].slice(0, LISTED).join(', ')}`,
        );
      }
    }
    const hint = state.utils.matcherHint(name, 'page', '', { isNot: state.isNot });
    const account =
      found.length === 0
        ? [`Expected a ${what}, and none had come after ${Date.now() - began} ms.`]
        : listHits(what, found);
    return { name, pass: found.length > 0 === question.wanted, message: () => [hint, '', ...account].join('\n') };
  }
}

function listHits(what: string, found: string[]): string[] {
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
    query: { kind: 'text', texts },
    blind: recorders => !recorders.some(recorder => recorder.sawText) && 'the page has shown no text at all',
  };
}

const unloaded = (recorders: PageRecorder[]) =>
  !recorders.some(recorder => recorder.sawText || recorder.page.url() !== 'about:blank') && 'nothing has been loaded';

const matchers: ClickcastMatchers & ThisType<ExpectMatcherState> = {
  async toHaveShown(watched, text, options) {
    return runMatcher(this, watched, { ...aboutText('toHaveShown', [text]), wanted: true, timeout: options?.timeout });
  },
  async toHaveNeverShown(watched, text, options) {
    const question = aboutText('toHaveNeverShown', [text].flat());
    return runMatcher(this, watched, { ...question, wanted: false, timeout: options?.timeout });
  },
  toHaveNoLayoutShift(watched, { tolerance = 0, timeout } = {}) {
    const blind = (recorders: PageRecorder[]) =>
      unloaded(recorders) ||
      (!recorders.every(each => each.seesShifts) && 'this browser does not report layout shifts');
    const question = { wanted: false, what: 'layout shift', timeout, blind };
    const query = { kind: 'layout_shifts', tolerance: Math.min(tolerance, Number.MAX_VALUE) } as const;
    return runMatcher(this, watched, { name: 'toHaveNoLayoutShift', query, ...question });
  },
  toHaveNoConsoleErrors(watched, { ignore, timeout } = {}) {
    const question = { wanted: false, what: 'console error', ignore, timeout, blind: unloaded };
    return runMatcher(this, watched, { name: 'toHaveNoConsoleErrors', query: { kind: 'console_errors' }, ...question });
  },
  toHaveNoFailedRequests(watched, { ignore, timeout } = {}) {
    const question = { wanted: false, what: 'failed request', ignore, timeout, blind: unloaded };
    const query = { kind: 'failed_requests' } as const;
    return runMatcher(this, watched, { name: 'toHaveNoFailedRequests', query, ...question });
  },
};

/** Playwright's `expect`, with matchers for what happened at any moment. */
export const expect: Expect<ClickcastMatchers> = base.extend<ClickcastMatchers>(matchers);
