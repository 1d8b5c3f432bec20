// What only a browser's own protocol gives: lossless frames, and how a dialog was answered.
import type { CDPSession, Page } from '@playwright/test';
import { quietly } from './internals';
import type { FilmedFrame, Tape } from './tape';
import { now } from './time';

/** Ends the filming of a page that outlives its test. */
export type Leave = () => Promise<unknown>;

const JPEG_QUALITY = 95;
/** A popup that is blocked never comes. */
const POPUP_TIMEOUT_MS = 2000;
const REPAINT_MS = 100;

/** On a session of our own, which leaves Playwright's video and trace as they are. */
export async function joinChromium(page: Page, tape: Tape, film: boolean): Promise<Leave> {
  const session = await page.context().newCDPSession(page);
  session.on(
    'Page.javascriptDialogOpening',
    tape.guard(({ type, message }) => tape.dialogOpened(type, message)),
  );
  const answered = ({ result }: { result: boolean }) => tape.dialogAnswered(result ? 'accept' : 'dismiss');
  session.on('Page.javascriptDialogClosed', tape.guard(answered));
  await Promise.all([session.send('Page.enable'), film && screencast(page, session, tape)]);
  return async () => page.isClosed() || quietly(page, () => session.detach());
}

async function screencast(page: Page, session: CDPSession, tape: Tape): Promise<void> {
  const keep = skippingPauses(
    page,
    session,
    tape.guard(frame => tape.frame(frame)),
  );
  session.on(
    'Page.screencastFrame',
    tape.guard(({ data, metadata, sessionId }) => {
      // It fails once the page has closed.
      quietly(page, () => session.send('Page.screencastFrameAck', { sessionId })).catch(() => {});
      keep({ at: metadata.timestamp ?? now(), data, css_width: metadata.deviceWidth });
    }),
  );
  const params = { format: 'png', sendLastFrame: true, maxFramesInFlight: 6 } as const;
  const start = () => session.send('Page.startScreencast', params);
  await start();
  // A screencast begins with the present picture.
  tape.positions.refresh = () => quietly(page, () => session.send('Page.stopScreencast').then(start)).catch(() => {});
}

type Keep = (frame: FilmedFrame) => void;

/** Playwright pauses a new popup, and meanwhile Chromium greys out its opener. Of that time, only the last frame is kept. */
function skippingPauses(page: Page, session: CDPSession, keep: Keep): Keep {
  let pause: NodeJS.Timeout | undefined;
  let latest: Parameters<Keep> | undefined;
  function resume(): void {
    if (latest) keep(...latest);
    pause = latest = undefined;
  }
  function pauseFor(ms: number): void {
    clearTimeout(pause);
    pause = setTimeout(resume, ms).unref();
  }
  session.on('Page.windowOpen', () => pauseFor(POPUP_TIMEOUT_MS));
  page.on('popup', () => pauseFor(REPAINT_MS));
  return (...frame) => (pause ? void (latest = frame) : keep(...frame));
}

export async function joinOtherEngine(page: Page, tape: Tape, film: boolean): Promise<Leave | void> {
  if (!film) return;
  if (!page.screencast) throw new Error('filming Firefox or WebKit needs Playwright 1.59 or later');
  await page.screencast.start({
    size: page.viewportSize() ?? undefined,
    quality: JPEG_QUALITY,
    // Frames have no time before 1.61.
    onFrame: tape.guard(({ data, timestamp }) =>
      tape.frame({ at: timestamp / 1000 || now(), data: data.toString('base64') }),
    ),
  });
  return async () => page.isClosed() || quietly(page, () => page.screencast.stop());
}
