import type { RegionOptions, ScreenshotOptions, StepOptions } from '../generated/options';
import type { Step } from '../generated/types';
import { Actions, evaluateStep, type Script, screenshotStep, stepOf } from './actions';
import { call } from './call';
import { usageError } from './error';
import { visualDiff } from './evidence';
import { toJson } from './json';
import { fromOptions } from './options';
import { regionOf } from './page';
import { type RecordOptions, recordSteps } from './record';
import type { Assertions, AssertionsDiff, Run } from './result';
import type { Scenario } from './scenario';
import { serveDir } from './serve';

/**
 * Steps that are chained now and played later, each time in a new browser.
 *
 *     await new Reel(url).click('#pay', { label: 'Pay' }).save('pay.gif');
 */
export class Reel extends Actions<Reel> {
  static readonly serveDir = serveDir;
  static readonly visualDiff = visualDiff;

  readonly #url: string;
  readonly #options: Omit<RecordOptions, 'out'>;
  readonly #steps: Step[] = [];
  #run: Run | undefined;

  constructor(url: string, options: Omit<RecordOptions, 'out'> = {}) {
    super(url);
    this.#url = url;
    this.#options = options;
  }

  protected add(build: () => Step): this {
    this.#steps.push(build());
    return this;
  }

  /** Runs a script in the page. Text gets the arguments as one array. */
  evaluate<Args extends unknown[]>(script: Script<Args, unknown>, ...args: Args): this {
    return this.add(() => evaluateStep(script, args));
  }

  /** Takes a PNG of the page, without overlays, and saves it to `path`. */
  screenshot(options: ScreenshotOptions & StepOptions = {}): this {
    return this.add(() => screenshotStep(options));
  }

  /** The steps so far. Unless the first is a goto, one to the constructor's URL comes before it. */
  get steps(): Step[] {
    const opens = this.#steps[0] && 'goto' in this.#steps[0].action;
    return JSON.parse(toJson([...(opens ? [] : [stepOf('goto', { url: this.#url }, {})]), ...this.#steps])) as Step[];
  }

  /** The steps and settings as `run` takes them. As JSON, it is a scenario file. Headers and the proxy are left out. */
  buildScenario(): Scenario {
    const meta = { name: this.#options.name, ...this.#parts().settings, header: undefined, proxy: undefined };
    const steps = this.steps.map(({ action, ...options }) => ({ ...action, ...options }));
    return JSON.parse(toJson({ meta, steps })) as Scenario;
  }

  /** Plays the steps, and writes the reel and its sidecar. Resolves to `path`, and fails as `record` does. */
  async save(path: string, options: Omit<RecordOptions, 'out'> = {}): Promise<string> {
    if (!path) throw usageError('save needs the path of the reel');
    this.#run = undefined;
    this.#run = await recordSteps(this.#url, this.steps, { ...this.#options, ...options, out: path });
    return this.#run.reelPath;
  }

  /** Plays the steps, and saves a screenshot of one element as they leave it. Resolves to `out`. */
  saveRegion(selector: string, out: string, options: RegionOptions = {}): Promise<string> {
    return this.saveRegionAtStep(-1, selector, out, options);
  }

  /** The same, but it stops after `steps[index]`. A negative index counts from the end. */
  async saveRegionAtStep(index: number, selector: string, out: string, options: RegionOptions = {}): Promise<string> {
    const { steps } = this;
    if (!Number.isInteger(index) || !steps.at(index)) {
      throw usageError(`there is no step ${index}`, `The steps count from 0 to ${steps.length - 1}.`);
    }
    const { settings, calling } = this.#parts();
    const played = steps.slice(0, index === -1 ? undefined : index + 1);
    await call('region', { steps: played, region: regionOf(selector, out, options), settings }, calling);
    return out;
  }

  /** What the last `save` gave. */
  get run(): Run {
    if (this.#run) return this.#run;
    throw usageError('this reel has not been saved', 'Await `save` first.');
  }

  /** After `save`: what should be the same in every run. */
  async assertions(): Promise<Assertions> {
    return this.run.assertions();
  }

  /** After `save`: holds the run against a file of earlier assertions. */
  async assertionsDiff(baselinePath: string): Promise<AssertionsDiff> {
    return this.run.assertionsDiff(baselinePath);
  }

  #parts() {
    return fromOptions(this.#options, given => {
      given.fields('ReelOutput');
      given.fields('LogOptions');
      return { settings: given.settings(), sidecar: given.sidecar(), calling: given.call() };
    });
  }
}
