// Passes a test's steps to the core, which reads their titles and decides what is secret.
import { readFileSync } from 'node:fs';
import { call } from '../api/call';
import type { FeedItem, Snapshot, TestEvidence, TestStep as RawStep, TracedCall } from '../generated/types';
import type { TestResult, TestStep } from './playwright';
import { everyStep, messageOfError } from './steps';
import { plain } from './text';
import type { Call } from './trace';

export type SecretsItem = Extract<FeedItem, { kind: 'secrets' }>;

interface Evidence extends Omit<TestEvidence, 'steps' | 'errors' | 'trace'> {
  trace?: { calls: Call[]; snapshots: Snapshot[] };
}

const SOURCE_LINES = 40;

const textOrNull = (value: unknown) => (typeof value === 'string' ? plain(value) : null);

function rawStep({ category, title, subtitle, params, parent, startTime, duration, error, steps }: TestStep): RawStep {
  const start = startTime.getTime() / 1000;
  return {
    category,
    title: plain(title),
    subtitle: textOrNull(subtitle),
    text: textOrNull(params?.value ?? params?.text ?? params?.promptText),
    group: textOrNull(parent?.category === 'test.step' && parent.title),
    start,
    end: start + Math.max(duration, 0) / 1000,
    failed: Boolean(error),
    has_steps: steps.length > 0,
  };
}

/** A step does not have its script or its arguments, but the source shows whether it writes into a field. */
function sourceOf({ category, title, location }: TestStep): string | null {
  if (category !== 'pw:api' || !location || !/^Evaluate|\.\$*eval/.test(title)) return null;
  try {
    return readFileSync(location.file, 'utf8')
      .split('\n')
      .slice(location.line - 1)
      .slice(0, SOURCE_LINES)
      .join('\n');
  } catch {
    // It is not there when reports are merged on another machine.
    return null;
  }
}

function tracedCall({ id, method, params, start, end, failed = false, box, element }: Call): TracedCall {
  return { id, method, params: JSON.stringify(params), start, end, failed, area: box, element: textOrNull(element) };
}

/** `result` is as Playwright gave it. */
export async function secretsOf(result: TestResult, { trace, ...evidence }: Evidence): Promise<SecretsItem> {
  const secrets = await call('test_secrets', {
    ...evidence,
    steps: everyStep(result.steps).map(step => ({ ...rawStep(step), source: sourceOf(step) })),
    errors: result.errors.map(messageOfError),
    trace: trace && { ...trace, calls: trace.calls.map(tracedCall) },
  });
  return { kind: 'secrets', secrets, access: evidence.access };
}

/** Playwright's objects may have getters, which a spread would lose. */
const overlaid = <T extends object>(base: T, fields: Partial<T>): T =>
  Object.create(base, Object.getOwnPropertyDescriptors(fields)) as T;

/** The same result, with each step titled as the newest Playwright would. One of an unknown format is hidden. */
export async function withNewestTitles(result: TestResult): Promise<TestResult> {
  const titles = (await call('step_titles', { steps: everyStep(result.steps).map(rawStep) })).values();
  function retitled(step: TestStep, parent?: TestStep): TestStep {
    const { category, title, subtitle, url } = titles.next().value ?? {};
    const params = { ...step.params, ...(url && { url }) };
    const copy = overlaid(step, { category, title, subtitle: subtitle ?? undefined, params, parent, steps: [] });
    copy.steps = step.steps.map(inner => retitled(inner, copy));
    return copy;
  }
  return overlaid(result, { steps: result.steps.map(step => retitled(step)) });
}
