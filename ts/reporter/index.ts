import type { FullConfig, TestCase, TestResult } from '@playwright/test/reporter';
import { call } from '../api/call';
import { ClickcastError } from '../api/error';
import { type PlainSettings, settingsOf } from '../api/options';
import { explain, versionProblem } from '../api/playwright';
import type { ReportOptions } from '../generated/types';
import { attemptOf } from './attempt';
import { resolveOptions } from './options';

export interface ReporterOptions {
  /** Where the report goes, relative to Playwright's config. Default: `clickcast-report`. */
  outputFolder?: string;
  /** Which tests get a reel. Default: `failures`. */
  tests?: 'failures' | 'all';
  /** The reels' format. Default: `webp`. */
  format?: 'gif' | 'webp' | 'mp4';
  /** Regular expressions, in Python's syntax, for more text to redact. */
  redactPatterns?: string[];
  /** clickcast's settings for reels, such as `fps` and `dwell`. */
  settings?: PlainSettings;
}

/**
 * A reporter for Playwright Test: `reporter: [['clickcast/reporter']]`. It turns the trace or video that Playwright
 * kept into a reel, a contact sheet and a sidecar, with an index and a digest of each failure.
 */
export default class ClickcastReporter {
  readonly #options: ReporterOptions;
  readonly #attempts: [TestCase, TestResult][] = [];
  #config: Partial<FullConfig> = {};
  #errors = 0;
  #lines: string[] = [];

  constructor(options: ReporterOptions = {}) {
    this.#options = options;
  }

  /** Playwright then adds a reporter of its own for the terminal, if the config names none. */
  printsToStdio(): boolean {
    return false;
  }

  onBegin(config: unknown): void {
    this.#config = config as FullConfig;
  }

  onTestEnd(test: unknown, result: unknown): void {
    this.#attempts.push([test as TestCase, result as TestResult]);
  }

  /** An error outside any test, such as a file that does not load. */
  onError(): void {
    this.#errors += 1;
  }

  /** The work waits until now, so that it takes no processor from a test and knows every secret of the run. */
  async onEnd({ status }: { status: string }): Promise<void> {
    // `--list` runs nothing. A run that fails before its first test must not leave the last report standing.
    if (this.#attempts.length === 0 && status === 'passed') return;
    // Playwright fails the run if a reporter throws.
    this.#lines = await this.#write(status).catch(error => [`no report was written: ${explain(error)}`]);
  }

  /** Resolves to the lines to print. */
  async #write(status: string): Promise<string[]> {
    const problem = versionProblem(this.#config.version);
    if (problem) throw new Error(problem);
    const options = resolveOptions(this.#options, this.#config.shard);
    const buffers: Buffer[] = [];
    const attempts = this.#attempts.map(([test, result]) => attemptOf(test, result, buffers));
    const run = { timed_out: status === 'timedout', interrupted: status === 'interrupted', errors: this.#errors };
    const write = (more: Partial<ReportOptions>) =>
      call('playwright_report', { attempts, run, options: { ...options, ...more } }, { buffers });
    try {
      return await write({ settings: settingsOf(this.#options.settings ?? {}) });
    } catch (error) {
      // A mistake in the settings costs the reels, but not the digests.
      if (error instanceof ClickcastError && error.code === 'usage') return write({ settings_error: explain(error) });
      throw error;
    }
  }

  async onExit(): Promise<void> {
    // Standard output may be carrying another reporter's JSON.
    const text = this.#lines.map(line => (line.startsWith(' ') ? `${line}\n` : `clickcast: ${line}\n`)).join('');
    if (text) await new Promise(written => process.stderr.write(text, written));
  }
}
