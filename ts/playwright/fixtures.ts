import {
  test as base,
  type BrowserContext,
  type PlaywrightTestArgs,
  type PlaywrightTestOptions,
  type PlaywrightWorkerArgs,
  type PlaywrightWorkerOptions,
  type TestType,
} from '@playwright/test';
import { type ClickcastOptions, resolveOptions } from './options';
import { TestRecorder, currentRecorder } from './test-recorder';

/** For `defineConfig<ClickcastFixtures>`. */
export interface ClickcastFixtures {
  clickcast: ClickcastOptions;
}

/** Out of the report, and with no share in the test's timeout. Each wait of ours has a limit of its own. */
const HIDDEN = { box: true, timeout: 0 };

/** Playwright's `test`, which also records each page of its `context`. */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & ClickcastFixtures,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
> = base.extend<ClickcastFixtures & { _clickcastRecorder: TestRecorder }>({
  clickcast: [{}, { option: true, box: true }],
  // It begins before the test's other fixtures and so ends after them, when the result is known.
  _clickcastRecorder: [
    async ({ clickcast, browserName }, use, testInfo) => {
      const testRecorder = new TestRecorder(testInfo, resolveOptions(clickcast, testInfo), browserName);
      await testRecorder.around(() => use(testRecorder));
    },
    { ...HIDDEN, auto: true },
  ],
  context: [
    async (
      { context, baseURL, extraHTTPHeaders, httpCredentials, proxy, storageState, _clickcastRecorder: testRecorder },
      use,
    ) => {
      testRecorder.access = { baseURL, extraHTTPHeaders, httpCredentials, proxy, storageState };
      await testRecorder.watch(context);
      await use(context);
      await testRecorder.captureEnd(testRecorder.recordersOf(context));
    },
    { ...HIDDEN, scope: 'test' },
  ],
  page: [
    async ({ page, _clickcastRecorder: testRecorder }, use) => {
      await testRecorder.attached();
      await use(page);
    },
    { ...HIDDEN, scope: 'test' },
  ],
});

/** Records, for the running test, a context that it made itself. Call it before the context's pages load anything. */
export async function watch(context: BrowserContext): Promise<void> {
  const testRecorder = currentRecorder();
  if (!testRecorder)
    throw new Error("watch works only in a test that comes from the `test` of 'clickcast/playwright'.");
  await testRecorder.watch(context);
}
