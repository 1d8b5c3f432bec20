// What only a browser's own protocol gives: lossless frames, and how a dialog was answered.
import type { CDPSession, Page } from '@playwright/test';
import { asInternalCall } from './internals';
import { guardedOn } from './listen';
import type { CapturedFrame, PageRecorder } from './page-recorder';
import { now } from './time';

/** Stops capturing a page that outlives its test. */
export type Detach = () => Promise<unknown>;

const JPEG_QUALITY = 95;
/** A popup that is blocked never comes. */
const POPUP_TIMEOUT_MS = 2000;
const REPAINT_MS = 100;
/** The first major version of Chromium whose screencast surely has `sendLastFrame`. */
const SENDS_LAST_FRAME = 155;
const LAST_FRAME_DELAY_MS = 80;

/** On a session of our own, which leaves Playwright's video and trace as they are. */
export async function attachChromium(page: Page, recorder: PageRecorder, capturesFrames: boolean): Promise<Detach> {
  const session = await page.context().newCDPSession(page);
  const on = guardedOn(session, recorder.guard);
  on('Page.javascriptDialogOpening', ({ type, message }) => recorder.dialogOpened(type, message));
  on('Page.javascriptDialogClosed', ({ result }) => recorder.dialogAnswered(result ? 'accept' : 'dismiss'));
  await Promise.all([session.send('Page.enable'), capturesFrames && screencast(page, session, recorder)]);
  return async () => page.isClosed() || asInternalCall(page, () => session.detach());
}

async function screencast(page: Page, session: CDPSession, recorder: PageRecorder): Promise<void> {
  const record = recorder.guard((frame: CapturedFrame) => recorder.frame(frame));
  const keep = skippingPauses(page, session, record);
  const on = guardedOn(session, recorder.guard);
  on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    // It fails once the page has closed.
    asInternalCall(page, () => session.send('Page.screencastFrameAck', { sessionId })).catch(() => {});
    keep({ at: metadata.timestamp ?? now(), image: Buffer.from(data, 'base64'), css_width: metadata.deviceWidth });
  });
  const params = { format: 'png', sendLastFrame: true, maxFramesInFlight: 6 } as const;
  const start = () => session.send('Page.startScreencast', params);
  await start();
  // A screencast begins with the present picture.
  const restart = () => asInternalCall(page, () => session.send('Page.stopScreencast').then(start)).catch(() => {});
  recorder.positions.refresh = restart;
  const major = Number.parseInt(page.context().browser()?.version() ?? '');
  if (major < SENDS_LAST_FRAME) whenFramesStop(session, restart);
}

/** Calls `action` once new pictures have stopped coming, since the browser may have dropped the last. */
function whenFramesStop(session: CDPSession, action: () => unknown): void {
  let latest = '';
  let timer: NodeJS.Timeout | undefined;
  session.on('Page.screencastFrame', ({ data }) => {
    if (data === latest) return;
    latest = data;
    clearTimeout(timer);
    timer = setTimeout(action, LAST_FRAME_DELAY_MS).unref();
  });
}

type Keep = (frame: CapturedFrame) => void;

/** Playwright pauses a new popup, and meanwhile Chromium greys out its opener. Of that time, only the last frame is kept. */
function skippingPauses(page: Page, session: CDPSession, keep: Keep): Keep {
  let pause: NodeJS.Timeout | undefined;
  let latest: CapturedFrame | undefined;
  function resume(): void {
    if (latest) keep(latest);
    pause = latest = undefined;
  }
  function pauseFor(ms: number): void {
    clearTimeout(pause);
    pause = setTimeout(resume, ms).unref();
  }
  session.on('Page.windowOpen', () => pauseFor(POPUP_TIMEOUT_MS));
  page.on('popup', () => pauseFor(REPAINT_MS));
  return frame => (pause ? void (latest = frame) : keep(frame));
}

export async function attachOtherEngine(
  page: Page,
  recorder: PageRecorder,
  capturesFrames: boolean,
): Promise<Detach | void> {
  if (!capturesFrames) return;
  if (!page.screencast) throw new Error('filming Firefox or WebKit needs Playwright 1.59 or later');
  await page.screencast.start({
    size: page.viewportSize() ?? undefined,
    quality: JPEG_QUALITY,
    // Frames have no time before 1.61.
    onFrame: recorder.guard(({ data, timestamp }) => recorder.frame({ at: timestamp / 1000 || now(), image: data })),
  });
  return async () => page.isClosed() || asInternalCall(page, () => page.screencast.stop());
}
