// The two things for which Playwright has no public API. Should they go, we lose captions and gain noise in traces.
import type { BrowserContext, Page, TestInfo } from '@playwright/test';
import type { TestError, TestStep } from '@playwright/test/reporter';

type Call<T> = () => Promise<T>;

/** Makes a call that is no step of the test, and so is in neither its report nor its trace. */
export function asInternalCall<T>(owner: Page | BrowserContext, call: Call<T>): Promise<T> {
  const { _wrapApiCall: wrap } = owner as { _wrapApiCall?: (call: Call<T>, options: object) => Promise<T> };
  return wrap ? wrap.call(owner, call, { internal: true }) : call();
}

interface StepEnd {
  stepId: string;
  wallTime: number;
  error?: TestError;
}

interface StepBegin extends StepEnd, Pick<TestStep, 'title' | 'subtitle' | 'category' | 'params'> {
  parentStepId?: string;
}

/** What a worker tells the runner, which tells the reporters. */
interface Callbacks {
  onStepBegin(payload: StepBegin): void;
  onStepEnd(payload: StepEnd): void;
}

interface Worker {
  _callbacks?: Callbacks;
  /** Before 1.58. */
  _onStepBegin?: Callbacks['onStepBegin'];
  _onStepEnd?: Callbacks['onStepEnd'];
}

/** Follows a test's steps. The result gives those so far, as a reporter would get them. */
export function followSteps(testInfo: TestInfo): () => TestStep[] {
  const begun: StepBegin[] = [];
  const ended = new Map<string, StepEnd>();
  // 1.52 makes a step without a title of each report from our in-page script, which would flood the test's report.
  const untitled = new Set<string>();
  const intercept = (runner: Callbacks): Callbacks => ({
    onStepBegin(payload) {
      if (payload.category === 'pw:api' && payload.title === '') return void untitled.add(payload.stepId);
      begun.push(payload);
      runner.onStepBegin(payload);
    },
    onStepEnd(payload) {
      if (untitled.delete(payload.stepId)) return;
      ended.set(payload.stepId, payload);
      runner.onStepEnd(payload);
    },
  });
  const inner = testInfo as Worker;
  const { _callbacks: callbacks, _onStepBegin: onStepBegin, _onStepEnd: onStepEnd } = inner;
  if (callbacks) inner._callbacks = Object.setPrototypeOf(intercept(callbacks), callbacks);
  else if (onStepBegin && onStepEnd) {
    ({ onStepBegin: inner._onStepBegin, onStepEnd: inner._onStepEnd } = intercept({ onStepBegin, onStepEnd }));
  }

  return () => {
    const steps = new Map<string | undefined, TestStep>();
    const outermost: TestStep[] = [];
    for (const { stepId, parentStepId, wallTime, title, subtitle, category, params } of begun) {
      const [parent, end] = [steps.get(parentStepId), ended.get(stepId)];
      const timing = { startTime: new Date(wallTime), duration: (end?.wallTime ?? Date.now()) - wallTime };
      const outcome = { error: end?.error, steps: [] as TestStep[] };
      const step = { title, subtitle, category, params, parent, ...timing, ...outcome } as TestStep;
      steps.set(stepId, step);
      (parent?.steps ?? outermost).push(step);
    }
    return outermost;
  };
}
