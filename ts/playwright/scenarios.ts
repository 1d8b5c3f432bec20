// Scenario files as Playwright tests. Our own engine runs them, and Playwright schedules and reports them.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import type { TestInfo } from '@playwright/test';
import { globSync } from 'tinyglobby';
import { call, type CallOptions } from '../api/call';
import { failureOf as checkFailureOf } from '../api/check';
import { ClickcastError } from '../api/error';
import { type PlainSettings, settingsOf } from '../api/options';
import type { CheckResult, Notice, Options, RunOutcome } from '../generated/types';
import { explain } from '../api/playwright';
import { scenarioFiles } from '../api/scenario-files';
import { attachReel, warn } from './attach';
import { test } from './fixtures';
import { isKept, resolveOptions } from './options';

export interface ScenarioOptions {
  /** Values for the scenarios' `{{ name }}` placeholders. */
  variables?: Record<string, string>;
  /** The variable `base_url`. Default: the project's `baseURL`. */
  baseURL?: string;
  /** Fail a test if any of these happened: `console-error`, `http-error`, `layout-shift` or `flicker`. */
  failOn?: string[];
  /** Let those pass what holds one of these texts, or matches one of these `/patterns/`. */
  failOnIgnore?: string[];
  /** Hold each scenario against its baseline, in place of making a reel. `--update-snapshots` records it. */
  check?: boolean;
  /** Settings for the browser and the reel, over those of the `clickcast` option. */
  settings?: PlainSettings;
}

type Play = (file: string, options: ScenarioOptions) => Promise<void>;

/** The time that rendering may take, besides the test's own. */
const RENDER_TIMEOUT_MS = 300_000;

const scenarioTest = test.extend<{ playScenario: Play }>({
  playScenario: [
    async ({ clickcast, baseURL, browserName, headless, launchOptions, playwright }, use, testInfo) => {
      const resolved = resolveOptions(clickcast, testInfo);
      const folder = testInfo.outputPath('clickcast');
      const out = join(folder, `reel.${resolved.format}`);
      const stop = new AbortController();
      let running: Promise<RunOutcome> | undefined;

      await use(async (scenario, options) => {
        const base = options.baseURL ?? baseURL;
        const variables = { ...(base && { base_url: base.replace(/\/+$/, '') }), ...options.variables };
        // Chromium is also what a project has that names no browser, so there a scenario's own engine holds.
        const project = {
          ...(!headless && { headful: true }),
          ...(browserName !== 'chromium' && { engine: browserName }),
        };
        const given = { ...project, ...resolved.settings, ...options.settings };
        const mask = [...resolved.mask, ...(options.settings?.mask ?? [])];
        const settings = { ...settingsOf({ ...given, mask }), format: resolved.format };
        // Playwright's Firefox and WebKit are patched to speak protocols of its own.
        const canSpare = browserName === 'chromium' && (given.engine ?? browserName) === browserName;
        const spare = () =>
          canSpare
            ? (launchOptions.executablePath ?? playwrightsBrowser(playwright.chromium.executablePath(), headless))
            : undefined;
        const request = { variables, fail_on: options.failOn, fail_on_ignore: options.failOnIgnore };
        const calling = callingFor(testInfo, stop.signal);
        if (options.check) {
          const update = ['all', 'changed'].includes(testInfo.config.updateSnapshots);
          // An update runs the scenario several times.
          if (update) testInfo.slow();
          return withSpare(settings, spare, async chosen => {
            const whole = { ...request, scenarios: [scenario], update, out: folder, settings: chosen };
            for (const result of (await call('check', whole, calling)).results) report(result, testInfo);
          }).catch((error: unknown) => Promise.reject(failureOf(error)));
        }
        running = withSpare(settings, spare, chosen =>
          call('run', { ...request, scenario, out, settings: chosen }, calling),
        );
        const { error } = await running.catch((failure: unknown) => ({ error: failure }));
        // After a timeout, the test has its error already.
        if (error && !stop.signal.aborted) throw failureOf(error);
      });

      stop.abort();
      const outcome = await running?.catch((error: unknown) => {
        if (testInfo.status === 'timedOut') warn(testInfo, `no reel was made: ${explain(error)}`);
      });
      for (const warning of outcome?.warnings ?? []) warn(testInfo, warning);
      if (outcome?.cancelled && outcome.error) warn(testInfo, `stopped in ${outcome.error.message}`);
      if (!running) return;
      if (!isKept(resolved, testInfo)) return rm(folder, { recursive: true, force: true }).catch(() => {});
      try {
        if (existsSync(`${out}.json`)) await call('hide_echoes', { path: `${out}.json` });
        attachReel(testInfo, out);
      } catch (error) {
        warn(testInfo, `no reel is attached: ${explain(error)}`);
      }
    },
    { box: true, timeout: RENDER_TIMEOUT_MS },
  ],
});

function callingFor(testInfo: TestInfo, signal: AbortSignal): CallOptions {
  function onNotice(notice: Notice): void {
    const isTimed = testInfo.timeout > 0 && testInfo.status === 'passed' && !signal.aborted;
    if (notice.kind === 'rendering' && isTimed) testInfo.setTimeout(testInfo.timeout + RENDER_TIMEOUT_MS);
    if (notice.kind === 'warning') warn(testInfo, notice.message);
  }
  return { signal, onNotice };
}

/** Tries again with Playwright's browser, if we have none of our own. */
async function withSpare<T>(
  settings: Options,
  spare: () => string | undefined,
  work: (settings: Options) => Promise<T>,
): Promise<T> {
  try {
    return await work(settings);
  } catch (error) {
    const browser_path = error instanceof ClickcastError && error.code === 'browser_missing' && spare();
    if (!browser_path) throw error;
    return work({ ...settings, browser_path });
  }
}

function report(result: CheckResult, testInfo: TestInfo): void {
  const remarks = result.ok && !result.pixels_checked ? result.summary : [];
  for (const warning of [...result.warnings, ...remarks]) warn(testInfo, warning);
  if (result.report) testInfo.attachments.push({ name: 'check', path: result.report, contentType: 'text/html' });
  if (!result.ok) throw checkFailureOf(result);
}

/** Playwright names only its full Chromium. Its headless shell, which may be all that it installed, lies beside that. */
function playwrightsBrowser(chromium: string, headless: boolean): string | undefined {
  const [, browsers, revision] = /^(.*)[\\/]chromium-(\d+)[\\/]/.exec(chromium) ?? [];
  const pattern = `chromium_headless_shell-${revision}/*/{chrome-headless-shell,headless_shell}{,.exe}`;
  const shells = headless && browsers ? globSync(pattern, { cwd: browsers, absolute: true }) : [];
  return [...shells, chromium].find(existsSync);
}

/** Without a stack, which would point into our code and not at the scenario. */
function failureOf(error: unknown): Error {
  const { message, hint } = error as { message?: string; hint?: string | null };
  const failure = new Error(message === undefined ? explain(error) : [message, hint].filter(Boolean).join('\n'));
  failure.stack = `Error: ${failure.message}`;
  return failure;
}

function folderOfCaller(): string {
  const { prepareStackTrace } = Error;
  const trace: { stack?: string | null } = {};
  try {
    Error.prepareStackTrace = (_, [caller]) => caller?.getFileName();
    Error.captureStackTrace(trace, testScenarios);
    const file = trace.stack;
    return file ? dirname(file.startsWith('file:') ? fileURLToPath(file) : file) : process.cwd();
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

function filesOf(pattern: string, folder: string): string[] {
  const files = scenarioFiles(pattern, folder);
  if (files.length > 0) return files.map(file => resolve(folder, file));
  throw new Error(
    `testScenarios found no scenario at ${JSON.stringify(pattern)}. Give a file, a folder or a glob, from ${folder}.`,
  );
}

/**
 * Declares one test for each scenario file. Each of `paths` is a file, a folder or a glob, from the folder of the file
 * that calls this.
 */
export function testScenarios(paths: string | string[], options: ScenarioOptions = {}): void {
  const folder = folderOfCaller();
  const patterns = [paths].flat();
  if (patterns.length === 0 || patterns.some(pattern => typeof pattern !== 'string' || !pattern)) {
    throw new Error('testScenarios needs a file, a folder or a glob, or a list of them.');
  }
  // Every worker and shard must find the same tests in the same order.
  const files = [...new Set(patterns.flatMap(pattern => filesOf(pattern, folder)))].sort();
  scenarioTest.describe(() => {
    scenarioTest.describe.configure({ mode: 'parallel' });
    for (const file of files) {
      // Playwright takes a test's place from the stack, so the call is made to come from the scenario.
      const declare = runInThisContext('(test, ...args) => test(...args)', { filename: file });
      const title = relative(folder, file).replaceAll(sep, '/');
      declare(scenarioTest, title, ({ playScenario }: { playScenario: Play }) => playScenario(file, options));
    }
  });
}
