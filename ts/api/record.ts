import type { LogOptions, ReelOutput } from '../generated/options';
import type { Step } from '../generated/types';
import { stepOf } from './actions';
import { addon } from './addon';
import { call } from './call';
import { ClickcastError, isStepError, messageOf, stepError, usageError } from './error';
import { fromOptions, type RecordingOptions } from './options';
import { Page } from './page';
import { type Run, runOf, withPaths } from './result';
import { Turns } from './turns';

export interface RecordOptions extends RecordingOptions, ReelOutput, LogOptions {}

type Callback = (page: Page) => unknown;

/**
 * Opens `url`, records what `callback` does there, and writes a reel and a sidecar.
 *
 * If the callback throws, a step fails or `signal` aborts, both are still written and the browser is closed. The error
 * is then thrown as a `RunError`.
 */
export async function record(
  url: string,
  callback: (page: Page) => unknown,
  options: RecordOptions = {},
): Promise<Run> {
  if (typeof callback !== 'function') throw usageError('record needs a function as its second argument');
  return recordSteps(url, [stepOf('goto', { url }, {})], options, callback);
}

export async function recordSteps(
  url: string,
  steps: Step[],
  options: RecordOptions,
  callback?: Callback,
): Promise<Run> {
  const [request, calling] = fromOptions(options, given => [
    {
      ...given.fields('ReelOutput'),
      settings: given.settings(),
      sidecar: given.sidecar(),
      logs: given.fields('LogOptions'),
    },
    given.call(),
  ]);
  const { id, played } = await call('record_open', { ...request, steps, open_ended: Boolean(callback) }, calling);
  const lease = new (addon().Lease)(id);
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(calling.signal ? [calling.signal] : [])]);

  let failure: { thrown: unknown } | undefined;
  try {
    if (played.error) throw stepError(played.error);
    const turns = new Turns();
    const page = new Page(url, id, turns, { ...calling, signal });
    const acting = async () => {
      await callback?.(page);
      await turns.drain();
    };
    await unlessAborted(acting, signal);
  } catch (thrown) {
    failure = { thrown };
  }
  // Stops a step that the callback left running when it threw.
  const hint = 'Use the page inside the callback, and await what uses it.';
  ending.abort(new ClickcastError('cancelled', 'the recording has ended', hint));

  const trouble = failure && !isStepError(failure.thrown) ? messageOf(failure.thrown) : undefined;
  const finishing = call('record_finish', { id, trouble }, { onNotice: calling.onNotice }).finally(() =>
    lease.release(),
  );
  const { outcome, sidecar } = await finishing.catch((error: unknown) => {
    throw failure ? Object.assign(error as Error, { cause: failure.thrown }) : error;
  });
  if (failure) throw withPaths(failure.thrown, outcome);
  if (sidecar.errors.length > 0)
    throw withPaths(new ClickcastError('expectation_failed', sidecar.errors.join('\n')), outcome);
  return runOf(outcome, sidecar);
}

/** Runs `work`, but rejects once `signal` aborts: the callback may be waiting for something that ignores it. */
function unlessAborted(work: () => Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(ClickcastError.cancelled(signal));
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort, { once: true });
    work().then(resolve, reject);
  });
}
