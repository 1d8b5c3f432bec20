// Playwright's events, as events of each page's timeline.
import type { BrowserContext, ConsoleMessage, Page, Request, WebError } from '@playwright/test';
import guestScript from '../generated/guest.json';
import type { ConsoleLevel } from '../generated/types';
import { quietly } from './internals';
import type { Tape } from './tape';
import { now } from './time';

type TapeOf = (page: Page | null) => Tape | undefined;

export interface Hearer {
  tapeOf: TapeOf;
  /** One of our listeners threw, so a timeline may lack something. */
  failed(error: unknown): void;
}

type Guard = <Args extends unknown[]>(listener: (...args: Args) => unknown) => (...args: Args) => void;

/** Playwright fails the running test if a listener throws. */
export const guardWith =
  (failed: Hearer['failed']): Guard =>
  listener =>
  (...args) => {
    try {
      listener(...args);
    } catch (error) {
      failed(error);
    }
  };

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
const hearers = new WeakMap<BrowserContext, Hearer>();

export async function listen(context: BrowserContext, hearer: Hearer): Promise<void> {
  const isWired = hearers.has(context);
  hearers.set(context, hearer);
  const guard = guardWith(error => hearers.get(context)?.failed(error));
  if (!isWired) await wire(context, page => hearers.get(context)?.tapeOf(page), guard);
  context.pages().forEach(hearer.tapeOf);
}

async function wire(context: BrowserContext, tapeOf: TapeOf, guard: Guard): Promise<void> {
  await quietly(context, async () => {
    await context.exposeBinding(
      BINDING,
      guard(({ page, frame }, json: string) => tapeOf(page)?.reported(frame, json)),
    );
    await context.addInitScript(guestScript);
    // A page that has loaded something stays without the script, so that no matcher vouches for what it showed.
    const blank = context.pages().filter(page => page.url() === 'about:blank');
    await Promise.all(blank.map(page => page.evaluate(guestScript)));
  });
  context.on('page', guard(tapeOf));
  context.on(
    'console',
    guard(message => logged(message, tapeOf(message.page()))),
  );
  context.on(
    'weberror',
    guard(webError => threw(webError, tapeOf(webError.page()))),
  );
  // Listening for `dialog` would stop Playwright from dismissing it. This event came with 1.63.
  context.on(
    'dialogclosed',
    guard(dialog => tapeOf(dialog.page())?.dialogClosed(dialog.type(), dialog.message())),
  );
  listenToRequests(context, tapeOf, guard);
}

export function listenToPage(page: Page, tape: Tape): void {
  const { guard } = tape;
  let address = 'about:blank';
  const navigated = (): void => {
    if (page.url() !== address && page.url()) tape.event({ kind: 'navigation', url: (address = page.url()) });
  };
  const opened = (popup: Page): void => {
    tape.event({ kind: 'popup', url: popup.url() });
    popup.on(
      'close',
      guard(() => page.isClosed() || tape.event({ kind: 'tab_closed', url: popup.url() })),
    );
  };
  navigated();
  page.on(
    'framenavigated',
    guard(frame => frame === page.mainFrame() && navigated()),
  );
  page.on(
    'framedetached',
    guard(frame => tape.positions.detached(frame)),
  );
  page.on(
    'crash',
    guard(() => tape.event({ kind: 'crash', message: 'the tab crashed' })),
  );
  page.on('popup', guard(opened));
}

function threw(webError: WebError, tape: Tape | undefined): void {
  const { name, message, stack = '' } = webError.error();
  // Before 1.60 only the stack has the place.
  const { url, line = 0 } = (webError as Partial<WebError>).location?.() ?? {};
  const source = url ? `${url}:${line + 1}` : (/^ +at .*?(\w+:\/\/\S+?:\d+):\d+\)?$/m.exec(stack)?.[1] ?? null);
  tape?.event({ kind: 'exception', message: name ? `${name}: ${message}` : message, source });
}

function logged(message: ConsoleMessage, tape: Tape | undefined): void {
  const [type, text, { url }] = [message.type(), message.text(), message.location()];
  const isBrowsers = message.args().length === 0;
  if (type === 'endGroup' || type === 'clear' || (isBrowsers && isIcon(url))) return;
  tape?.event({ kind: 'console', level: LEVELS[type] ?? 'log', text, url: (isBrowsers && url) || null });
}

function listenToRequests(context: BrowserContext, tapeOf: TapeOf, guard: Guard): void {
  const open = new WeakMap<Request, { since: number; status: number | null }>();
  /** A popup's first request ends before Playwright has a page for it. */
  const early: (() => void)[] = [];

  function tell(request: Request, error: string | null): void {
    const [url, time] = [request.url(), now()];
    const { since, status } = open.get(request) ?? { since: time, status: null };
    if (/^(data|blob):/.test(url) || isIcon(url)) return;
    const duration_ms = Math.round((time - since) * 1000);
    const write = (): void => {
      try {
        const page = request.serviceWorker() ? (context.pages()[0] ?? null) : request.frame().page();
        tapeOf(page)?.event(
          {
            kind: 'request',
            method: request.method(),
            url,
            resource: request.resourceType(),
            status,
            error,
            duration_ms,
          },
          time,
        );
      } catch {
        early.push(write);
      }
    };
    write();
  }

  function answered(request: Request, status: number): void {
    open.set(request, { since: open.get(request)?.since ?? now(), status });
    tell(request, null);
  }

  function failed(request: Request): void {
    const error = request.failure()?.errorText ?? 'failed';
    // A navigation is aborted when it turns into a download or is overtaken, and a fetch when its body is dropped.
    const harmless =
      request.isNavigationRequest() || (SCRIPTED.includes(request.resourceType()) && open.get(request)?.status);
    if (!(ABORTED.test(error) && harmless)) tell(request, error);
  }

  context.on(
    'page',
    guard(() => early.splice(0).forEach(write => write())),
  );
  context.on(
    'request',
    guard(request => open.set(request, { since: now(), status: null })),
  );
  // A body that the page never reads never ends, so the answer is told now.
  context.on(
    'response',
    guard(response => answered(response.request(), response.status())),
  );
  context.on('requestfailed', guard(failed));
}
