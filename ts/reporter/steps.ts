// Playwright's tree of steps, as one line of what the test did.
import type { Location, TestResult, TestStep } from './playwright';
import { plain } from './text';

export interface Step {
  action: string;
  /** With the titles of the `test.step` that holds it. */
  caption: string;
  /** In epoch seconds, as `end` is. */
  start: number;
  end: number;
  /** A step whose error the test caught is `skipped`. */
  status: 'ok' | 'failed' | 'skipped';
  error?: string;
  location?: Location;
}

/** In 1.52, the answer to a binding is a step without a title. */
const PLUMBING = /^(Launch browser|Close browser|(Create|Close) (request )?context|Create page|)$/;
const VALUE_CHECK =
  /^Expect "(soft )?(not )?(toBe(CloseTo|Defined|Falsy|(Greater|Less)Than\w*|InstanceOf|NaN|Null|Truthy|Undefined)?|to(Strict)?Equal|toContain(Equal)?|toHaveLength|toHaveProperty|toMatch(Object)?|toThrow\w*)"/;
const HTTP_CALL = /^(FETCH|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/;
/** Playwright's titles, and the names that a scenario has for the same. */
const ACTIONS: [RegExp, string][] = [
  [/^Navigate/, 'goto'],
  [/^Double click/, 'dblclick'],
  [/^(Fill|Type|Insert)\b/, 'type'],
  [HTTP_CALL, 'request'],
];

export function everyStep(steps: TestStep[]): TestStep[] {
  return steps.flatMap(step => [step, ...everyStep(step.steps)]);
}

export function usedPage(result: TestResult): boolean {
  const needsPage = ({ category, title }: TestStep) =>
    category === 'pw:api' && (title === 'Create page' || !(PLUMBING.test(title) || HTTP_CALL.test(title)));
  return everyStep(result.steps).some(needsPage);
}

export const messageOfError = (error: { message?: string; value?: string }) =>
  plain(error.message ?? error.value ?? 'unknown error');

/** The steps that a person would count, in the order in which they ended. */
export function stepsOf(result: TestResult): Step[] {
  const messages = result.errors.map(messageOfError);
  const all = result.steps.flatMap(step => leaves(step, messages));
  const steps = all.filter(step => !waitsOnAnother(step, all)).sort((a, b) => a.end - b.end);
  for (const [position, step] of steps.entries()) {
    // Steps that ran at once take turns on the timeline.
    step.start = Math.max(step.start, steps[position - 1]?.end ?? 0);
  }
  const [error] = result.errors;
  if (error && !steps.some(step => step.status === 'failed')) {
    const start = steps.at(-1)?.end ?? result.startTime.getTime() / 1000;
    const caption = result.status === 'timedOut' ? 'The test timed out' : 'The test threw';
    const end = Math.max(start, endOfBody(result));
    steps.push({ action: 'test', caption, start, end, status: 'failed', error: messages[0], location: error.location });
  }
  return steps;
}

/** As a wait for a popup does on the click that opens it. What happened is the click's doing. */
function waitsOnAnother(step: Step, all: Step[]): boolean {
  const overlaps = (other: Step) => other.action !== 'wait' && other.start < step.end && step.start < other.end;
  return step.action === 'wait' && step.status === 'ok' && all.some(overlaps);
}

function endOfBody(result: TestResult): number {
  const after = result.steps.find(step => step.category === 'hook' && step.title === 'After Hooks');
  return (after?.startTime.getTime() ?? result.startTime.getTime() + result.duration) / 1000;
}

function leaves(step: TestStep, failures: string[]): Step[] {
  const own = describe(step, failures);
  if (step.category === 'expect') {
    const checksPage = step.steps.length > 0 || !VALUE_CHECK.test(step.title);
    return checksPage || own.status === 'failed' ? [own] : [];
  }
  if (step.category === 'pw:api' && step.steps.length === 0) {
    return PLUMBING.test(step.title) && own.status !== 'failed' ? [] : [own];
  }
  const inner = step.steps.flatMap(child => leaves(child, failures));
  if (step.category !== 'test.step') return inner;
  if (inner.length === 0) return [own];
  const threwItself = own.status === 'failed' && !inner.some(child => child.status === 'failed');
  return threwItself ? [...inner, own] : inner;
}

function describe(step: TestStep, failures: string[]): Step {
  const start = step.startTime.getTime() / 1000;
  const error = step.error && messageOfError(step.error);
  const titles = [[step.title, step.subtitle].filter(Boolean).join(' ')];
  const group = nearestGroup(step);
  return {
    action: actionOf(step),
    caption: plain([...(group ? [group.title] : []), ...titles].join(' › ')),
    start,
    // A step that never ended has a duration of -1.
    end: start + Math.max(step.duration, 0) / 1000,
    status: error === undefined ? 'ok' : failures.includes(error) ? 'failed' : 'skipped',
    error,
    location: step.location,
  };
}

function nearestGroup({ parent }: TestStep): TestStep | undefined {
  return parent && (parent.category === 'test.step' ? parent : nearestGroup(parent));
}

function actionOf({ category, title }: TestStep): string {
  if (category !== 'pw:api') return category === 'expect' ? 'expect' : 'step';
  return ACTIONS.find(([pattern]) => pattern.test(title))?.[1] ?? /^\w+/.exec(title)?.[0].toLowerCase() ?? 'step';
}
