import type { TestCase, TestResult } from '@playwright/test/reporter';
import { resultOf } from '../api/playwright';
import type { TestAttempt } from '../generated/types';

/** One attempt at a test, as the engine takes it. The bodies of the attachments that it reads are added to `buffers`. */
export function attemptOf(test: TestCase, result: TestResult, buffers: Buffer[]): TestAttempt {
  const project = test.parent.project();
  return {
    test_id: test.id,
    // The first three are the root's, the project's and the file's.
    title: test.titlePath().slice(3).join(' › '),
    project: project?.name ?? '',
    browser: project?.use?.browserName ?? project?.use?.defaultBrowserType ?? 'unknown',
    location: test.location,
    outcome: test.outcome(),
    expected_status: test.expectedStatus,
    retry: result.retry,
    result: resultOf(result, project?.use ?? {}),
    attachments: result.attachments.map(({ name, contentType, path, body }) => {
      const buffer = body && /^(clickcast-|_error-context)/.test(name) ? buffers.push(body) - 1 : null;
      return { name, content_type: contentType, path, buffer };
    }),
    notes: (result.annotations ?? []).flatMap(({ type, description }) => (type === 'clickcast' && description) || []),
  };
}
