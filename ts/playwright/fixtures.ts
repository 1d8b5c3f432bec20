import {
  test as base,
  type BrowserContext,
  type PlaywrightTestArgs,
  type PlaywrightTestOptions,
  type PlaywrightWorkerArgs,
  type PlaywrightWorkerOptions,
  type TestType,
} from '@playwright/test';
import { type ClickcastOptions, settle } from './options';
import { Studio, studioOfTest } from './studio';

/** For `defineConfig<ClickcastFixtures>`. */
export interface ClickcastFixtures {
  clickcast: ClickcastOptions;
}

/** Out of the report, and with no share in the test's timeout. Each wait of ours has a limit of its own. */
const ASIDE = { box: true, timeout: 0 };

/** Playwright's `test`, which also records each page of its `context`. */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & ClickcastFixtures,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
> = base.extend<ClickcastFixtures & { _clickcastStudio: Studio }>({
  clickcast: [{}, { option: true, box: true }],
  // It begins before the test's other fixtures and so ends after them, when the result is known.
  _clickcastStudio: [
    async ({ clickcast, browserName }, use, testInfo) => {
      const studio = new Studio(testInfo, settle(clickcast, testInfo), browserName);
      await studio.around(() => use(studio));
    },
    { ...ASIDE, auto: true },
  ],
  context: [
    async (
      { context, baseURL, extraHTTPHeaders, httpCredentials, proxy, storageState, _clickcastStudio: studio },
      use,
    ) => {
      studio.access = { baseURL, extraHTTPHeaders, httpCredentials, proxy, storageState };
      await studio.watch(context);
      await use(context);
      await studio.lastLook(studio.tapesOf(context));
    },
    { ...ASIDE, scope: 'test' },
  ],
  page: [
    async ({ page, _clickcastStudio: studio }, use) => {
      await studio.filming();
      await use(page);
    },
    { ...ASIDE, scope: 'test' },
  ],
});

/** Records, for the running test, a context that it made itself. Call it before the context's pages load anything. */
export async function watch(context: BrowserContext): Promise<void> {
  const studio = studioOfTest();
  if (!studio) throw new Error("watch works only in a test that comes from the `test` of 'clickcast/playwright'.");
  await studio.watch(context);
}
