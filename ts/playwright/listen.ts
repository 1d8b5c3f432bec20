// Playwright's events, as events of each page's timeline.
import type { EventEmitter } from 'node:events';
import type { BrowserContext, CDPSession, ConsoleMessage, Page, Request, WebError } from '@playwright/test';
import initScript from '../generated/playwright-init.json';
import type { ConsoleLevel } from '../generated/types';
import { asInternalCall } from './internals';
import type { PageRecorder } from './page-recorder';
import { now } from './time';

type RecorderOf = (page: Page | null) => PageRecorder | undefined;

export interface Subscriber {
  recorderOf: RecorderOf;
  /** One of our listeners threw, so a timeline may lack something. */
  failed(error: unknown): void;
}

type Guard = <Args extends unknown[]>(listener: (...args: Args) => unknown) => (...args: Args) => void;

/** Playwright fails the running test if a listener throws. */
export const guardWith =
  (failed: Subscriber['failed']): Guard =>
  listener =>
  (...args) => {
    try {
      listener(...args);
    } catch (error) {
      failed(error);
    }
  };

/** An emitter's `on`, with each listener guarded. */
export function guardedOn<Emitter extends Page | BrowserContext | CDPSession>(emitter: Emitter, guard: Guard) {
  const on = (event: string, listener: () => unknown) =>
    (emitter as unknown as EventEmitter).on(event, guard(listener));
  return on as unknown as Emitter['on'];
}

const BINDING = '__clickcastReport';
const LEVELS: Record<string, ConsoleLevel> = {
  error: 'error',
  assert: 'error',
  warning: 'warning',
  info: 'info',
  debug: 'debug',
};
const SCRIPTED = ['fetch', 'xhr', 'eventsource'];
const ABORTED = /abort|cancel/i;

const isIcon = (url: string): boolean => url.endsWith('/favicon.ico');

/** A context can outlive a test. It is wired once, and tells whichever test asked last. */
const subscribers = new WeakMap<BrowserContext, Subscriber>();

export async function listen(context: BrowserContext, subscriber: Subscriber): Promise<void> {
  const isWired = subscribers.has(context);
  subscribers.set(context, subscriber);
  const guard = guardWith(error => subscribers.get(context)?.failed(error));
  if (!isWired) await wire(context, page => subscribers.get(context)?.recorderOf(page), guard);
  context.pages().forEach(subscriber.recorderOf);
}

async function wire(context: BrowserContext, recorderOf: RecorderOf, guard: Guard): Promise<void> {
  await asInternalCall(context, async () => {
    await context.exposeBinding(
      BINDING,
      guard(({ page, frame }, json: string) => recorderOf(page)?.reported(frame, json)),
    );
    await context.addInitScript(initScript);
    // A page that has loaded something stays without the script, so that no matcher vouches for what it showed.
    const blank = context.pages().filter(page => page.url() === 'about:blank');
    await Promise.all(blank.map(page => page.evaluate(initScript)));
  });
  const on = guardedOn(context, guard);
  on('page', recorderOf);
  on('console', message => logged(message, recorderOf(message.page())));
  on('weberror', webError => threw(webError, recorderOf(webError.page())));
  // Listening for `dialog` would stop Playwright from dismissing it. This event came with 1.63.
  on('dialogclosed', dialog => recorderOf(dialog.page())?.dialogClosed(dialog.type(), dialog.message()));
  listenToRequests(context, recorderOf, guard);
}

export function listenToPage(page: Page, recorder: PageRecorder): void {
  const { guard } = recorder;
  const on = guardedOn(page, guard);
  let url = 'about:blank';
  const navigated = (): void => {
    if (page.url() !== url && page.url()) recorder.event({ kind: 'navigation', url: (url = page.url()) });
  };
  const opened = (popup: Page): void => {
    recorder.event({ kind: 'popup', url: popup.url() });
    const closed = () => page.isClosed() || recorder.event({ kind: 'tab_closed', url: popup.url() });
    popup.on('close', guard(closed));
  };
  navigated();
  on('framenavigated', frame => frame === page.mainFrame() && navigated());
  on('framedetached', frame => recorder.positions.detached(frame));
  on('crash', () => recorder.event({ kind: 'crash', message: 'the tab crashed' }));
  on('popup', opened);
}

function threw(webError: WebError, recorder: PageRecorder | undefined): void {
  const { name, message, stack = '' } = webError.error();
  // Before 1.60 only the stack has the place.
  const { url, line = 0 } = (webError as Partial<WebError>).location?.() ?? {};
  const source = url ? `${url}:${line + 1}` : (/^ +at .*?(\w+:\/\/\S+?:\d+):\d+\)?$/m.exec(stack)?.[1] ?? null);
  recorder?.event({ kind: 'exception', message: name ? `${name}: ${message}` : message, source }, now(), { stack });
}

function logged(message: ConsoleMessage, recorder: PageRecorder | undefined): void {
  const [type, text, { url }] = [message.type(), message.text(), message.location()];
  const parts = message.args().map(String);
  const isBrowsers = parts.length === 0;
  if (type === 'endGroup' || type === 'clear' || (isBrowsers && isIcon(url))) return;
  const event = { kind: 'console', level: LEVELS[type] ?? 'log', text, url: (isBrowsers && url) || null } as const;
  recorder?.event(event, now(), parts.length > 1 ? { arguments: parts } : {});
}

function listenToRequests(context: BrowserContext, recorderOf: RecorderOf, guard: Guard): void {
  const open = new WeakMap<Request, { since: number; status: number | null }>();
  /** A popup's first request ends before Playwright has a page for it. */
  const early: (() => void)[] = [];

  function record(request: Request, error: string | null): void {
    const [url, time] = [request.url(), now()];
    const { since, status } = open.get(request) ?? { since: time, status: null };
    if (/^(data|blob):/.test(url) || isIcon(url)) return;
    const duration_ms = Math.round((time - since) * 1000);
    const write = (): void => {
      try {
        const page = request.serviceWorker() ? (context.pages()[0] ?? null) : request.frame().page();
        const [method, resource] = [request.method(), request.resourceType()];
        recorderOf(page)?.event({ kind: 'request', method, url, resource, status, error, duration_ms }, time);
      } catch {
        early.push(write);
      }
    };
    write();
  }

  function answered(request: Request, status: number): void {
    open.set(request, { since: open.get(request)?.since ?? now(), status });
    record(request, null);
  }

  function failed(request: Request): void {
    const error = request.failure()?.errorText ?? 'failed';
    // A navigation is aborted when it turns into a download or is overtaken, and a fetch when its body is dropped.
    const harmless =
      request.isNavigationRequest() || (SCRIPTED.includes(request.resourceType()) && open.get(request)?.status);
    if (!(ABORTED.test(error) && harmless)) record(request, error);
  }

  const on = guardedOn(context, guard);
  on('page', () => early.splice(0).forEach(write => write()));
  on('request', request => open.set(request, { since: now(), status: null }));
  // A body that the page never reads never ends, so the answer is told now.
  on('response', response => answered(response.request(), response.status()));
  on('requestfailed', failed);
}
