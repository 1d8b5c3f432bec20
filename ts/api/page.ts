import type { RegionOptions, ScreenshotOptions, StepOptions } from '../generated/options';
import type { Played, RegionRequest, Step } from '../generated/types';
import { Actions, evaluateStep, type Script, screenshotStep } from './actions';
import { call, type CallOptions } from './call';
import { stepError } from './error';
import { fromOptions } from './options';
import type { Turns } from './turns';

/** An optional step that could not be done is `skipped`. */
export interface StepResult {
  status: 'ok' | 'skipped';
}

export function regionOf(selector: string, out: string, options: RegionOptions): RegionRequest {
  return { selector, out, ...fromOptions(options, given => given.fields('RegionOptions')) };
}

/** A page that is being recorded. Each call is one step, and a step that fails rejects with a `ClickcastError`. */
export class Page extends Actions<Promise<StepResult>> {
  readonly #id: number;
  readonly #turns: Turns;
  readonly #options: CallOptions;

  /** @internal */
  constructor(url: string, id: number, turns: Turns, options: CallOptions) {
    super(url);
    this.#id = id;
    this.#turns = turns;
    this.#options = options;
  }

  protected add(build: () => Step): Promise<StepResult> {
    return this.#play(build, ({ status }) => ({ status: status === 'skipped' ? status : 'ok' }));
  }

  /** Runs a script in the page, and gives what it returns, by way of JSON. Text gets the arguments as one array. */
  evaluate<Value = unknown, Args extends unknown[] = unknown[]>(
    script: Script<Args, Value>,
    ...args: Args
  ): Promise<Value> {
    return this.#play(
      () => evaluateStep(script, args),
      ({ value }) => value as Value,
    );
  }

  /** Takes a PNG of the page, without overlays. */
  screenshot(options: ScreenshotOptions & StepOptions = {}): Promise<Uint8Array> {
    return this.#play(
      () => screenshotStep(options),
      ({ png }) => Buffer.from(png ?? '', 'base64'),
    );
  }

  /** Scrolls an element into view and saves a screenshot of it. This is no step. Resolves to `out`. */
  saveRegion(selector: string, out: string, options: RegionOptions = {}): Promise<string> {
    return this.#turns.add(async () => {
      await call('record_region', { id: this.#id, region: regionOf(selector, out, options) }, this.#options);
      return out;
    });
  }

  #play<T>(build: () => Step, result: (played: Played) => T): Promise<T> {
    // Made here, so that its stack leads to the caller's line.
    const caller = new Error();
    return this.#turns.add(async () => {
      const played = await call('record_step', { id: this.#id, step: build() }, this.#options);
      if (played.error) throw stepError(played.error).raisedAt(caller);
      return result(played);
    });
  }
}
