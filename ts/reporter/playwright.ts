// What Playwright hands to a reporter. Only types are imported, so this loads without Playwright.
import type { FullConfig, TestCase, TestResult } from '@playwright/test/reporter';

export type { Location, TestCase, TestResult, TestStep } from '@playwright/test/reporter';

export type Config = Pick<FullConfig, 'shard'> & Partial<Pick<FullConfig, 'version'>>;
export type Attachment = TestResult['attachments'][number];

/** One try of one test. */
export interface Attempt {
  test: TestCase;
  result: TestResult;
}

export interface Run {
  config: Config;
  attempts: Attempt[];
  /** `passed`, `failed`, `timedout` or `interrupted`. */
  status: string;
  /** How many there were outside any test. */
  errors: number;
}

/** The same as the peer dependency in package.json. */
const OLDEST = { major: 1, minor: 52 };

/** What to tell the user of a version that is too old. */
export function versionProblem(version = ''): string | undefined {
  const [major = NaN, minor = NaN] = version.split('.').map(part => Number.parseInt(part, 10));
  if (!(major < OLDEST.major || (major === OLDEST.major && minor < OLDEST.minor))) return undefined;
  const needed = `Playwright ${OLDEST.major}.${OLDEST.minor} or later is needed, and this is ${version}`;
  return `${needed}. Upgrade it with \`npm install -D @playwright/test@latest\``;
}

export function hasFailed({ test, result }: Attempt): boolean {
  return result.status !== test.expectedStatus && result.status !== 'skipped' && result.status !== 'interrupted';
}

/** The paths of the attached files with this name. */
export function attached(result: TestResult, name: string): string[] {
  return result.attachments.flatMap(attachment => (attachment.name === name && attachment.path) || []);
}
