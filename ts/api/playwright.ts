// Playwright's objects as the engine takes them, for the reporter and the fixture. It loads without Playwright.
import type { BrowserContextOptions } from '@playwright/test';
import type * as playwright from '@playwright/test/reporter';
import type { Access, TestResult, TestStep } from '../generated/types';
import { ClickcastError, messageOf } from './error';

export type AccessOptions = {
  [Key in 'baseURL' | 'extraHTTPHeaders' | 'httpCredentials' | 'proxy' | 'storageState']?:
    | BrowserContextOptions[Key]
    | undefined;
};

/** The same as the peer dependency in package.json. */
const OLDEST = { major: 1, minor: 52 };

/** What to tell the user of a version that is too old. */
export function versionProblem(version = ''): string | undefined {
  const [major = NaN, minor = NaN] = version.split('.').map(part => Number.parseInt(part, 10));
  if (!(major < OLDEST.major || (major === OLDEST.major && minor < OLDEST.minor))) return undefined;
  const needed = `Playwright ${OLDEST.major}.${OLDEST.minor} or later is needed, and this is ${version}`;
  return `${needed}. Upgrade it with \`npm install -D @playwright/test@latest\``;
}

/** An error's cause, and its fix if it has one. */
export function explain(error: unknown): string {
  const hint = error instanceof ClickcastError ? error.hint : undefined;
  return hint ? `${messageOf(error)}. ${hint}` : messageOf(error);
}

const stringOrNull = (value: unknown) => (typeof value === 'string' ? value : null);
const errorText = (error: playwright.TestError) => error.message ?? error.value ?? 'unknown error';

function accessOf({ baseURL, extraHTTPHeaders, httpCredentials, proxy, storageState }: AccessOptions): Access {
  const headers = Object.entries(extraHTTPHeaders ?? {}).map(([name, value]) => ({ name, value: String(value) }));
  for (const login of [httpCredentials, proxy].flat()) {
    const encoded = login?.password && Buffer.from(`${login.username}:${login.password}`).toString('base64');
    if (encoded) headers.push({ name: 'authorization', value: `Basic ${encoded}` });
  }
  const urls = [baseURL, proxy?.server].filter(url => typeof url === 'string');
  const state = typeof storageState === 'object' ? JSON.stringify(storageState) : null;
  return { headers, urls, state, state_file: stringOrNull(storageState) };
}

export function resultOf(
  result: Pick<playwright.TestResult, 'startTime' | 'duration' | 'status' | 'steps' | 'errors'>,
  options: AccessOptions,
): TestResult {
  const steps: TestStep[] = [];
  function add(step: playwright.TestStep, parent: number | null): void {
    const { category, title, params, error, location } = step;
    const [start, index] = [step.startTime.getTime() / 1000, steps.length];
    const text = stringOrNull(params?.value ?? params?.text ?? params?.promptText);
    const texts = { category, title, subtitle: stringOrNull(step.subtitle), text, url: stringOrNull(params?.url) };
    // A step that never ended has a duration of -1.
    const end = start + Math.max(step.duration, 0) / 1000;
    steps.push({ ...texts, parent, start, end, error: error && errorText(error), location });
    for (const inner of step.steps) add(inner, index);
  }
  for (const step of result.steps) add(step, null);
  return {
    start: result.startTime.getTime() / 1000,
    duration: result.duration / 1000,
    status: result.status,
    steps,
    errors: result.errors.map(error => ({
      message: errorText(error),
      location: error.location,
      snippet: error.snippet,
    })),
    access: accessOf(options),
  };
}
