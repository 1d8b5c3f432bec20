// One page's recording.
import type { Frame, Page } from '@playwright/test';
import { messageOf } from '../api/error';
import type { Answer, DialogKind, EventKind, PageItem, FieldValue, Point, Rect, Size } from '../generated/types';
import { asInternalCall } from './internals';
import { guardWith } from './listen';
import { PositionRelay, type PositionsReport } from './positions';
import { openRecording, type Recording } from './recording';
import { now, within } from './time';

/** The reports of page/playwright-init that the engine does not read by itself. */
type Report = { at: number; top: boolean } & (
  | { kind: 'pointer'; gesture: 'move' | 'click' | 'grab' | 'drop'; point: Point; target: Rect | null }
  | { kind: 'key'; key: string }
  | { kind: 'typed'; secret: boolean; value: string }
  | { kind: 'secret'; text: string }
  | { kind: 'fault' | 'bad_mask'; message: string }
  | PositionsReport
  | { kind: 'text' | 'seen' | 'layout_shift' }
);

export interface Browser {
  engine: string;
  version: string;
}

interface FrameState {
  text: string;
  seesShifts: boolean;
  runs: boolean;
  /** The work that could still change what the frame shows, for the core to read. */
  work: unknown;
}

export type CapturedFrame = Omit<Extract<PageItem, { kind: 'frame' }>, 'kind'> & { image: Buffer };

/** Receives the values of a page's fields. `isWhole` is false while a secret is typed key by key. */
type FieldListener = (value: FieldValue, isWhole: boolean) => void;

const CATCH_UP = "window[Symbol.for('clickcast.catchUp')]?.()";
const NAVIGATED = /context was destroyed|navigat/i;
const SCREENSHOT_TIMEOUT_MS = 3000;
/** A page that is still blank sends no more frames and positions than this. */
const BLANK_ITEMS = 7;

export class PageRecorder {
  readonly began = now();
  ended: number | undefined;
  /** Why the timeline may lack something. */
  fault: string | undefined;
  /** Why the option `mask` cannot be applied. */
  maskError: string | undefined;
  readonly guard = guardWith(error => this.failed(error));
  readonly positions: PositionRelay;
  sawText = false;
  seesShifts = false;
  private live = true;
  private opening: Promise<Recording> | undefined;
  private held: [PageItem, Buffer?][] = [];
  private dialog: { time: number; dialog: DialogKind; message: string } | undefined;
  private dialogsOpened = 0;

  constructor(
    readonly page: Page,
    private readonly browser: Browser,
    private readonly onField: FieldListener,
  ) {
    this.positions = new PositionRelay(page, item => this.push(item));
    page.once('close', () => (this.ended ??= now()));
  }

  /** The engine's handle for the page, once the engine has every item so far. */
  async handle(): Promise<number> {
    return (await this.recording()).flush();
  }

  /** The recording opens when the page first shows something, by when the test has set its viewport. */
  private recording(): Promise<Recording> {
    return (this.opening ??= this.open());
  }

  private async open(): Promise<Recording> {
    const { page, began, browser } = this;
    const measure = () => page.evaluate<Size>('({ width: innerWidth, height: innerHeight })');
    const viewport = page.viewportSize() ?? (await within(SCREENSHOT_TIMEOUT_MS, asInternalCall(page, measure)));
    const { engine, version } = browser;
    const lossy = engine !== 'chromium';
    const name = `${engine} ${version}`.trim();
    const recording = await openRecording({ viewport, scale: 1, started_at: began, engine, browser: name, lossy });
    for (const held of this.held.splice(0)) recording.push(...held);
    return recording;
  }

  private push(item: PageItem, image?: Buffer): void {
    if (!this.live) return;
    const canWait = item.kind === 'frame' || item.kind === 'positions';
    if (!this.opening && canWait && this.held.length < BLANK_ITEMS) this.held.push([item, image]);
    else {
      this.recording().then(
        recording => recording.push(item, image),
        (error: unknown) => (this.fault ??= messageOf(error)),
      );
    }
  }

  failed(error: unknown): void {
    this.fault ??= messageOf(error);
    this.push({ kind: 'blind', at: now() });
  }

  frame({ image, ...frame }: CapturedFrame): void {
    this.push({ kind: 'frame', ...frame }, image);
  }

  event(event: EventKind, at = now(), details?: { stack?: string; arguments?: string[] }): void {
    this.push({ kind: 'event', at, event, ...details });
  }

  private seen(text: string): void {
    if (!text.trim()) return;
    this.sawText = true;
    this.push({ kind: 'report', json: JSON.stringify({ at: now(), top: true, kind: 'seen', text }) });
  }

  reported(frame: Frame, json: string): void {
    const report = JSON.parse(json) as Report;
    const { at } = report;
    if (report.kind === 'pointer') void this.pointed(frame, report).catch(() => {});
    else if (report.kind === 'key') this.event({ kind: 'key', key: report.key }, report.at);
    else if (report.kind === 'typed') this.onField({ at, value: report.value, secret: report.secret }, !report.secret);
    else if (report.kind === 'secret') this.onField({ at, value: report.text, secret: true }, true);
    else if (report.kind === 'positions') this.positions.report(frame, report);
    else if (report.kind === 'bad_mask') this.maskError ??= report.message;
    else if (report.kind === 'fault') this.failed(new Error(`its script failed in ${frame.url()}: ${report.message}`));
    else {
      this.sawText ||= report.kind === 'seen';
      this.push({ kind: 'report', json });
    }
  }

  /** It fails if the frame has gone, and then there is nothing left to point at. */
  private async pointed(
    frame: Frame,
    { at, top, gesture, point, target }: Report & { kind: 'pointer' },
  ): Promise<void> {
    const origin = top ? { x: 0, y: 0 } : await asInternalCall(this.page, () => boxOf(frame));
    if (!origin) return;
    const moved = <T extends Point>(inner: T): T => ({ ...inner, x: inner.x + origin.x, y: inner.y + origin.y });
    this.event({ kind: 'pointer', gesture, at: moved(point), target: target && moved(target) }, at);
  }

  dialogOpened(dialog: DialogKind, message: string): void {
    this.dialogsOpened++;
    this.dialog = { time: now(), dialog, message };
    this.seen(message);
  }

  dialogAnswered(answer: Answer | null): void {
    if (!this.dialog) return;
    const { time, dialog, message } = this.dialog;
    this.dialog = undefined;
    this.event({ kind: 'dialog', dialog, message, answer }, time);
  }

  /** Records a dialog that the browser's own protocol did not report. Playwright's event lacks the answer. */
  dialogClosed(dialog: string, message: string): void {
    if (this.dialogsOpened === 0) {
      this.dialogOpened(dialog as DialogKind, message);
      this.dialogAnswered(null);
    }
    this.dialogsOpened--;
  }

  /** Has every frame report all that it has shown until now, and gives the work that each is still doing. */
  async catchUp(timeoutMs: number): Promise<unknown[]> {
    // A frame that is loaded lazily has no document to ask.
    const frames = this.page.isClosed() ? [] : this.page.frames().filter(frame => frame.url());
    return (await within(timeoutMs, Promise.all(frames.map(frame => this.catchUpWith(frame))))).flat();
  }

  private async catchUpWith(frame: Frame): Promise<unknown[]> {
    try {
      const state = await asInternalCall(this.page, () => frame.evaluate<FrameState | undefined>(CATCH_UP));
      if (!state?.runs && !frame.parentFrame()) this.push({ kind: 'blind', at: this.began });
      if (!state) throw new Error(`its script is not running in ${frame.url()}`);
      this.seen(state.text);
      this.seesShifts ||= state.seesShifts;
      return [state.work];
    } catch (error) {
      if (frame.isDetached() || this.page.isClosed()) return [];
      if (!NAVIGATED.test(messageOf(error))) throw error;
      return this.catchUpWith(frame);
    }
  }

  /** The screencast lags a little, and a test ends as soon as it can. */
  async takeLastFrame(): Promise<void> {
    const requested = now();
    const image = await asInternalCall(this.page, () =>
      this.page.screenshot({ caret: 'initial', scale: 'css', timeout: SCREENSHOT_TIMEOUT_MS }),
    );
    const at = now();
    // The positions that go with it must be in before the page closes.
    await this.catchUp(SCREENSHOT_TIMEOUT_MS).catch(() => {});
    await within(SCREENSHOT_TIMEOUT_MS, this.positions.settled()).catch(() => {});
    this.frame({ at, requested, image, css_width: this.page.viewportSize()?.width });
  }

  stop(): void {
    this.dialogAnswered(null);
    this.positions.stop();
    this.ended ??= now();
    this.live = false;
  }

  async discard(): Promise<void> {
    this.live = false;
    (await this.opening?.catch(() => undefined))?.release();
  }
}

async function boxOf(frame: Frame): Promise<Point | null> {
  const owner = await frame.frameElement();
  try {
    return await owner.boundingBox();
  } finally {
    await owner.dispose();
  }
}
