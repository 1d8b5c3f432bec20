// Everything that one test records. Nothing here may throw into the test.
import { accessOf, type AccessOptions } from '../reporter/access';
import type { BrowserContext, Page, TestInfo } from '@playwright/test';
import type { Feed } from '../api/feed';
import { settingsOf } from '../api/options';
import type { TestResult } from '../reporter/playwright';
import { conceal } from '../reporter/secrets';
import { messageOfError, type Step, stepsOf } from '../reporter/steps';
import { explain, seconds } from '../reporter/text';
import { attachReel, suffixOf, warn } from './attach';
import { joinChromium, joinOtherEngine, type Leave } from './film';
import type { Found } from './finders';
import { followSteps, quietly } from './internals';
import { listen, listenToPage } from './listen';
import { isKept, type Settled } from './options';
import { type Browser, Tape } from './tape';
import { within } from './time';
import { Typing } from './typing';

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
  private readonly typing = new Typing();
  private readonly steps;
  private isOver = false;
  /** Those of the test's `context`. */
  access: AccessOptions = {};

  constructor(
    private readonly testInfo: TestInfo,
    private readonly options: Settled,
    private readonly engine: string,
  ) {
    this.steps = followSteps(testInfo);
  }

  /** Is the studio of the test while `test` runs, and then attaches what is to be kept. */
  async around(test: () => Promise<void>): Promise<void> {
    // oxlint-disable-next-line no-this-alias
    current = this;
    await test();
    current = undefined;
    await this.finish().catch(error => this.complain('no reel was made', error));
  }

  private complain(what: string, error: unknown): void {
    warn(this.testInfo, `${what}: ${explain(error)}`);
  }

  async watch(context: BrowserContext): Promise<void> {
    const browser = { engine: this.engine, version: context.browser()?.version() ?? '' };
    const tapeOf = (page: Page | null) => (page && !this.isOver ? (this.tapes.get(page) ?? this.begin(page, browser)) : undefined);
    await within(WIRING_MS, listen(context, tapeOf)).catch(error => this.complain('a context is not watched', error));
  }

  private begin(page: Page, browser: Browser): Tape {
    const tape = new Tape(page, browser, this.typing);
    this.tapes.set(page, tape);
    listenToPage(page, tape);
    const film = this.options.keep !== 'never';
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
    const result = this.result();
    const [steps, secrets] = [stepsOf(result), this.typing.secrets(result)];
    for (const tape of tapes) {
      const feed = await this.feedOf(tape, secrets);
      const told = (await finder(feed)).map(({ time, what }) => {
        const step = steps.findLast(({ start }) => start <= tape.began + time);
        const page = tapes.length > 1 ? ` of ${tape.page.url()}` : '';
        const relation = step && step.end < tape.began + time ? 'after' : 'in';
        return conceal(`${what}, at ${seconds(time)}${page}${step ? `, ${relation} ${step.caption}` : ''}`, secrets);
      });
      lines.push(...(await feed.redact(told)));
    }
    return lines;
  }

  private async feedOf(tape: Tape, secrets: string[]): Promise<Feed> {
    const feed = await tape.feed();
    for (const text of secrets) feed.push({ kind: 'secret', text });
    feed.push(accessOf(this.access, this.result()));
    return feed;
  }

  /** The test so far, in the shape that the reporter reads. */
  private result(): TestResult {
    const { errors, status } = this.testInfo;
    return { steps: this.steps(), errors, status, startTime: this.began, duration: Date.now() - this.began.getTime() } as TestResult;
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
        await this.produce(tape, suffixOf(position)).catch(error => this.complain(`no reel was made of page ${position + 1}`, error));
      }
    } finally {
      await Promise.all(tapes.map(tape => tape.discard()));
    }
  }

  private async produce(tape: Tape, suffix: string): Promise<void> {
    const { testInfo, options } = this;
    const result = this.result();
    const secrets = this.typing.secrets(result);
    const feed = await this.feedOf(tape, secrets);
    const wasOpen = ({ start, end }: Step) => end >= tape.began && start <= (tape.ended ?? Infinity);
    const steps = stepsOf(result)
      .filter(step => suffix === '' || wasOpen(step))
      .map(({ action, caption, start, end, status, error }) => ({
        action,
        caption: conceal(caption, secrets),
        start,
        end,
        status,
        error: error && conceal(error, secrets),
      }));
    const errors = result.errors.map(error => conceal(messageOfError(error), secrets));
    const faults = await feed.redact(tape.fault ? [`the timeline may lack something, because ${tape.fault}`] : []);
    const out = testInfo.outputPath('clickcast', `reel${suffix}.${options.format}`);
    const ending = { out, title: testInfo.title, steps, errors, settings: { ...settingsOf(options.settings), format: options.format } };
    const { warnings } = await feed.finish(ending, { signal: AbortSignal.timeout(RENDERING_MS) });
    await attachReel(testInfo, out, suffix);
    for (const warning of [...warnings, ...faults]) warn(testInfo, warning);
  }
}
