// Everything that one test records. Nothing here may throw into the test.
import type { BrowserContext, Page, TestInfo } from '@playwright/test';
import type { Feed } from '../api/feed';
import { settingsOf } from '../api/options';
import type { FieldValue } from '../generated/types';
import { accessOf, type AccessOptions } from '../reporter/access';
import { type TestResult, versionProblem } from '../reporter/playwright';
import { type SecretsItem, secretsOf, withNewestTitles } from '../reporter/secrets';
import { messageOfError, type Step, stepsOf } from '../reporter/steps';
import { explain, seconds } from '../reporter/text';
import { attachReel, suffixOf, warn } from './attach';
import { CoverSender } from './covers';
import { joinChromium, joinOtherEngine, type Leave } from './film';
import type { Found } from './finders';
import { followSteps, quietly } from './internals';
import { listen, listenToPage } from './listen';
import { isKept, type Settled } from './options';
import { type Browser, Tape } from './tape';
import { within } from './time';

const WIRING_MS = 30_000;
const LAST_LOOK_MS = 3000;
const RENDERING_MS = 300_000;

let current: Studio | undefined;

/** A worker runs one test at a time. */
export const studioOfTest = (): Studio | undefined => current;

export class Studio {
  private readonly began = new Date();
  private readonly tapes = new Map<Page, Tape>();
  private readonly joining: Promise<Leave | void>[] = [];
  private readonly values: FieldValue[] = [];
  private readonly covers = new CoverSender(async () => ({
    secrets: (await this.known()).item.secrets.to_cover,
    mask: this.options.mask,
  }));
  private readonly steps;
  private isOver = false;
  /** Why nothing is recorded, if Playwright is too old. */
  readonly unsupported: string | undefined;
  /** Those of the test's `context`. */
  access: AccessOptions = {};

  constructor(
    private readonly testInfo: TestInfo,
    private readonly options: Settled,
    private readonly engine: string,
  ) {
    this.steps = followSteps(testInfo);
    this.unsupported = versionProblem(testInfo.config.version);
  }

  /** Is the studio of the test while `test` runs, and then attaches what is to be kept. */
  async around(test: () => Promise<void>): Promise<void> {
    // oxlint-disable-next-line no-this-alias
    current = this;
    await test();
    current = undefined;
    await this.finish().catch(error => this.complain('no reel was made', error));
  }

  note(text: string): void {
    warn(this.testInfo, text);
  }

  private complain(what: string, error: unknown): void {
    this.note(`${what}: ${explain(error)}`);
  }

  async watch(context: BrowserContext): Promise<void> {
    if (this.unsupported) return warn(this.testInfo, `nothing is recorded: ${this.unsupported}`);
    const browser = { engine: this.engine, version: context.browser()?.version() ?? '' };
    const tapeOf = (page: Page | null) =>
      page && !this.isOver ? (this.tapes.get(page) ?? this.begin(page, browser)) : undefined;
    const failed = (error: unknown) => this.tapesOf(context).forEach(tape => tape.failed(error));
    const wiring = listen(context, { tapeOf, failed });
    await within(WIRING_MS, wiring).catch(error => this.complain('a context is not watched', error));
    if (this.options.keep !== 'never') await this.sendCovers(this.covers.add(context));
  }

  private sendCovers(sending = this.covers.update()): Promise<void> {
    return within(WIRING_MS, sending).catch(error => this.tapes.forEach(tape => tape.failed(error)));
  }

  private begin(page: Page, browser: Browser): Tape {
    const film = this.options.keep !== 'never';
    const tape = new Tape(page, browser, (value, isWhole) => {
      this.values.push(value);
      if (isWhole && film) void this.sendCovers();
    });
    this.tapes.set(page, tape);
    listenToPage(page, tape);
    // A URL may hold a token.
    if (film) page.on('domcontentloaded', () => void this.sendCovers());
    page.on(
      'framenavigated',
      tape.guard(frame => this.covers.sendTo(frame)),
    );
    const join = this.engine === 'chromium' ? joinChromium : joinOtherEngine;
    const failed = (error: unknown): void => {
      if (!page.isClosed()) this.complain('a page was not filmed', error);
    };
    this.joining.push(quietly(page, () => join(page, tape, film)).catch(failed));
    return tape;
  }

  /** Resolves when each page so far is being filmed. */
  async filming(): Promise<void> {
    await within(LAST_LOOK_MS, Promise.all(this.joining)).catch(() => {});
  }

  tapesOf(watched: Page | BrowserContext): Tape[] {
    return [...this.tapes.values()].filter(({ page }) => page === watched || page.context() === watched);
  }

  /** One line for each thing that `finder` finds, with its moment and its step. */
  async find(tapes: Tape[], finder: (feed: Feed) => Promise<Found[]>): Promise<string[]> {
    const lines: string[] = [];
    const { result, item } = await this.known();
    const steps = stepsOf(result);
    for (const tape of tapes) {
      const feed = await tape.feed();
      feed.push(item);
      const told = (await finder(feed)).map(({ time, what }) => {
        const step = steps.findLast(({ start }) => start <= tape.began + time);
        const page = tapes.length > 1 ? ` of ${tape.page.url()}` : '';
        const relation = step && step.end < tape.began + time ? 'after' : 'in';
        return `${what}, at ${seconds(time)}${page}${step ? `, ${relation} ${step.caption}` : ''}`;
      });
      lines.push(...(await feed.redact(told)));
    }
    return lines;
  }

  async redact(tape: Tape, texts: string[]): Promise<string[]> {
    return (await tape.feed()).redact(texts);
  }

  /** The test so far, in the shape that the reporter reads, and its secrets. */
  private async known(): Promise<{ result: TestResult; item: SecretsItem }> {
    const { errors, status } = this.testInfo;
    const timing = { startTime: this.began, duration: Date.now() - this.began.getTime() };
    const given = { steps: this.steps(), errors, status, ...timing } as TestResult;
    const result = await withNewestTitles(given);
    return { result, item: await secretsOf(given, { access: accessOf(this.access, result), values: this.values }) };
  }

  /** For just before pages close. One that is stuck has nothing more to show. */
  async lastLook(tapes: Tape[]): Promise<void> {
    if (!isKept(this.options, this.testInfo)) return;
    // Closing a page dismisses its dialog, which is no answer of the test's.
    for (const tape of tapes) tape.dialogAnswered(null);
    const look = (tape: Tape) => Promise.allSettled([tape.catchUp(LAST_LOOK_MS), tape.takeLastFrame()]);
    await Promise.all(tapes.filter(({ page }) => !page.isClosed()).map(look));
  }

  private async finish(): Promise<void> {
    const tapes = [...this.tapes.values()];
    await this.lastLook(tapes);
    this.isOver = true;
    for (const tape of tapes) tape.stop();
    const leaving = this.joining.map(async joined => (await joined)?.());
    await within(LAST_LOOK_MS, Promise.all(leaving)).catch(() => {});
    try {
      if (!isKept(this.options, this.testInfo)) return;
      for (const [position, tape] of tapes.entries()) {
        await this.produce(tape, suffixOf(position)).catch(error =>
          this.complain(`no reel was made of page ${position + 1}`, error),
        );
      }
    } finally {
      await Promise.all(tapes.map(tape => tape.discard()));
    }
  }

  private async produce(tape: Tape, suffix: string): Promise<void> {
    const { testInfo, options } = this;
    if (tape.maskError) throw new Error(`the option mask cannot be applied: ${tape.maskError}`);
    const { result, item } = await this.known();
    const feed = await tape.feed();
    feed.push(item);
    const wasOpen = ({ start, end }: Step) => end >= tape.began && start <= (tape.ended ?? Infinity);
    const steps = stepsOf(result)
      .filter(step => suffix === '' || wasOpen(step))
      .map(({ action, caption, start, end, status, error }) => ({ action, caption, start, end, status, error }));
    const errors = result.errors.map(messageOfError);
    const faults = await feed.redact(tape.fault ? [`the timeline may lack something, because ${tape.fault}`] : []);
    const out = testInfo.outputPath('clickcast', `reel${suffix}.${options.format}`);
    const settings = { ...settingsOf(options.settings), format: options.format, mask: options.mask };
    const ending = { out, title: testInfo.title, steps, errors, settings };
    const { warnings } = await feed.finish(ending, { signal: AbortSignal.timeout(RENDERING_MS) });
    await attachReel(testInfo, out, suffix);
    for (const warning of [...warnings, ...faults]) warn(testInfo, warning);
  }
}
