// Scenario files as Playwright tests. Our own engine runs them, and Playwright schedules and reports them.
import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import type { TestInfo } from '@playwright/test';
import { globSync } from 'tinyglobby';
import { call } from '../api/call';
import { ClickcastError } from '../api/error';
import { type PlainSettings, settingsOf } from '../api/options';
import type { FailOn, Notice, RunOutcome, RunRequest } from '../generated/types';
import { explain } from '../api/playwright';
import { attachReel, warn } from './attach';
import { test } from './fixtures';
import { isKept, resolveOptions } from './options';

export interface ScenarioOptions {
  /** Values for the scenarios' `{{ name }}` placeholders. */
  variables?: Record<string, string>;
  /** The variable `base_url`. Without it: the project's `baseURL`. */
  baseURL?: string;
  /** Fail a test if any of these happened. */
  failOn?: FailOn[];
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
        running = run({ scenario, out, variables, settings, fail_on: options.failOn }, spare, stop.signal, testInfo);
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

async function run(
  request: RunRequest,
  spareBrowser: () => string | undefined,
  signal: AbortSignal,
  testInfo: TestInfo,
) {
  function onNotice(notice: Notice): void {
    const isTimed = testInfo.timeout > 0 && testInfo.status === 'passed' && !signal.aborted;
    if (notice.kind === 'rendering' && isTimed) testInfo.setTimeout(testInfo.timeout + RENDER_TIMEOUT_MS);
    if (notice.kind === 'warning') warn(testInfo, notice.message);
  }
  try {
    return await call('run', request, { signal, onNotice });
  } catch (error) {
    const browser_path = error instanceof ClickcastError && error.code === 'browser_missing' && spareBrowser();
    if (!browser_path) throw error;
    return call('run', { ...request, settings: { ...request.settings, browser_path } }, { signal, onNotice });
  }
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
  const path = resolve(folder, pattern);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return [path];
  const [glob, cwd] = found ? ['**/*.{yml,yaml}', path] : [pattern, folder];
  const files = globSync(glob, { cwd, absolute: true, ignore: ['**/node_modules/**'] });
  if (files.length > 0) return files.map(file => resolve(file));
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
