// Everything that one test records. Nothing here may throw into the test.
import type { BrowserContext, Page, TestInfo } from '@playwright/test';
import { call } from '../api/call';
import { settingsOf } from '../api/options';
import { type AccessOptions, explain, resultOf, versionProblem } from '../api/playwright';
import type { FieldValue, MatcherQuery, SearchResult, TestProgress } from '../generated/types';
import { attachReel, suffixOf, warn } from './attach';
import { CoverSender } from './covers';
import { attachChromium, attachOtherEngine, type Detach } from './screencast';
import { followSteps, asInternalCall } from './internals';
import { guardedOn, listen, listenToPage } from './listen';
import { isKept, type ResolvedOptions } from './options';
import { type Browser, PageRecorder } from './page-recorder';
import { within } from './time';

const SETUP_TIMEOUT_MS = 30_000;
const CAPTURE_TIMEOUT_MS = 3000;
const RENDER_TIMEOUT_MS = 300_000;

let current: TestRecorder | undefined;

/** A worker runs one test at a time. */
export const currentRecorder = (): TestRecorder | undefined => current;

export class TestRecorder {
  private readonly began = new Date();
  private readonly recorders = new Map<Page, PageRecorder>();
  private readonly attaching: Promise<Detach | void>[] = [];
  private readonly values: FieldValue[] = [];
  private readonly covers = new CoverSender(() => ({ test: this.progress(), mask: this.options.mask }));
  private readonly steps;
  private isOver = false;
  /** Why nothing is recorded, if Playwright is too old. */
  readonly unsupported: string | undefined;
  /** Those of the test's `context`. */
  access: AccessOptions = {};

  constructor(
    private readonly testInfo: TestInfo,
    private readonly options: ResolvedOptions,
    private readonly engine: string,
  ) {
    this.steps = followSteps(testInfo);
    this.unsupported = versionProblem(testInfo.config.version);
  }

  /** Makes this the current recorder while `test` runs, and then attaches the reels that are to be kept. */
  async around(test: () => Promise<void>): Promise<void> {
    // oxlint-disable-next-line no-this-alias
    current = this;
    await test();
    current = undefined;
    await this.finish().catch(error => this.warnOfError('no reel was made', error));
  }

  note(text: string): void {
    warn(this.testInfo, text);
  }

  private warnOfError(what: string, error: unknown): void {
    this.note(`${what}: ${explain(error)}`);
  }

  async watch(context: BrowserContext): Promise<void> {
    if (this.unsupported) return warn(this.testInfo, `nothing is recorded: ${this.unsupported}`);
    const browser = { engine: this.engine, version: context.browser()?.version() ?? '' };
    const recorderOf = (page: Page | null) =>
      page && !this.isOver ? (this.recorders.get(page) ?? this.begin(page, browser)) : undefined;
    const failed = (error: unknown) => this.recordersOf(context).forEach(recorder => recorder.failed(error));
    const wiring = listen(context, { recorderOf, failed });
    await within(SETUP_TIMEOUT_MS, wiring).catch(error => this.warnOfError('a context is not watched', error));
    if (this.options.keep !== 'never') await this.sendCovers(this.covers.add(context));
  }

  private sendCovers(sending = this.covers.update()): Promise<void> {
    return within(SETUP_TIMEOUT_MS, sending).catch(error => this.recorders.forEach(recorder => recorder.failed(error)));
  }

  private begin(page: Page, browser: Browser): PageRecorder {
    const capturesFrames = this.options.keep !== 'never';
    const recorder = new PageRecorder(page, browser, (value, isWhole) => {
      this.values.push(value);
      if (isWhole && capturesFrames) void this.sendCovers();
    });
    this.recorders.set(page, recorder);
    listenToPage(page, recorder);
    // A URL may hold a token.
    if (capturesFrames) page.on('domcontentloaded', () => void this.sendCovers());
    guardedOn(page, recorder.guard)('framenavigated', frame => this.covers.sendTo(frame));
    const join = this.engine === 'chromium' ? attachChromium : attachOtherEngine;
    const failed = (error: unknown): void => {
      if (!page.isClosed()) this.warnOfError('a page was not filmed', error);
    };
    this.attaching.push(asInternalCall(page, () => join(page, recorder, capturesFrames)).catch(failed));
    return recorder;
  }

  /** Resolves when each page so far is being captured. */
  async attached(): Promise<void> {
    await within(CAPTURE_TIMEOUT_MS, Promise.all(this.attaching)).catch(() => {});
  }

  recordersOf(watched: Page | BrowserContext): PageRecorder[] {
    return [...this.recorders.values()].filter(({ page }) => page === watched || page.context() === watched);
  }

  /** Searches the timeline of each page. */
  search(recorders: PageRecorder[], query: MatcherQuery): Promise<SearchResult[]> {
    const searches = recorders.map(async recorder => {
      const search = { query, url: recorders.length > 1 ? recorder.page.url() : null };
      return call('page_search', { id: await recorder.handle(), search, test: this.progress() });
    });
    return Promise.all(searches);
  }

  private progress(): TestProgress {
    const { errors, status = 'passed' } = this.testInfo;
    const timing = { startTime: this.began, duration: Date.now() - this.began.getTime() };
    return { result: resultOf({ steps: this.steps(), errors, status, ...timing }, this.access), values: this.values };
  }

  /** Takes each page's last frame and reports, just before it closes. A page that is stuck is passed over. */
  async captureEnd(recorders: PageRecorder[]): Promise<void> {
    if (!isKept(this.options, this.testInfo)) return;
    // Closing a page dismisses its dialog, which is no answer of the test's.
    for (const recorder of recorders) recorder.dialogAnswered(null);
    const look = (recorder: PageRecorder) =>
      Promise.allSettled([recorder.catchUp(CAPTURE_TIMEOUT_MS), recorder.takeLastFrame()]);
    await Promise.all(recorders.filter(({ page }) => !page.isClosed()).map(look));
  }

  private async finish(): Promise<void> {
    const recorders = [...this.recorders.values()];
    await this.captureEnd(recorders);
    this.isOver = true;
    for (const recorder of recorders) recorder.stop();
    const leaving = this.attaching.map(async joined => (await joined)?.());
    await within(CAPTURE_TIMEOUT_MS, Promise.all(leaving)).catch(() => {});
    try {
      if (!isKept(this.options, this.testInfo)) return;
      for (const [position, recorder] of recorders.entries()) {
        await this.writeReel(recorder, suffixOf(position)).catch(error =>
          this.warnOfError(`no reel was made of page ${position + 1}`, error),
        );
      }
    } finally {
      await Promise.all(recorders.map(recorder => recorder.discard()));
    }
  }

  private async writeReel(recorder: PageRecorder, suffix: string): Promise<void> {
    const { testInfo, options } = this;
    if (recorder.maskError) throw new Error(`the option mask cannot be applied: ${recorder.maskError}`);
    const id = await recorder.handle();
    const out = testInfo.outputPath('clickcast', `reel${suffix}.${options.format}`);
    const settings = { ...settingsOf(options.settings), format: options.format, mask: options.mask };
    const closed = suffix === '' ? null : recorder.ended;
    const ending = { out, title: testInfo.title, test: this.progress(), closed, settings, fault: recorder.fault };
    const warnings = await call('page_finish', { id, ending }, { signal: AbortSignal.timeout(RENDER_TIMEOUT_MS) });
    attachReel(testInfo, out, suffix);
    for (const warning of warnings) warn(testInfo, warning);
  }
}
