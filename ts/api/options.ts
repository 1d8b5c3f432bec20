// Sorts a caller's one flat object of options into the parts of a request to the core.
import { FIELDS, type Settings, type SidecarOptions } from '../generated/options';
import type { Notice, Options, SidecarRequest } from '../generated/types';
import type { CallOptions } from './call';
import { messageOf, usageError } from './error';

/** The browser and the reel. One that is left out comes from the environment, a config file or its default. */
export interface BrowserOptions extends Settings, CallOptions {
  /** In CSS pixels: `'1280x800'`, `[1280, 800]` or `{ width, height }`. */
  viewport?: string | readonly [number, number] | { width: number; height: number };
  /** Request headers. They go only to the start URL's origin, unless `headerHost` names others. */
  headers?: Record<string, string> | Iterable<readonly [string, string]>;
}

export interface RecordingOptions extends BrowserOptions, SidecarOptions {
  /** Write the sidecar, `<out>.json`, and each step's screenshot. Default: true. */
  sidecar?: boolean;
}

/** A reader of a caller's options. Each is taken once, so that any left at the end is known to be a mistake. */
export class Given {
  readonly #rest: Map<string, unknown>;
  readonly #known: string[] = [];

  constructor(options: object) {
    if (typeof options !== 'object' || options === null) throw usageError('the options must be an object');
    this.#rest = new Map(Object.entries(options).filter(([, value]) => value !== undefined));
  }

  take<T>(name: string): T | undefined {
    const value = this.#rest.get(name);
    this.#known.push(name);
    this.#rest.delete(name);
    return value as T | undefined;
  }

  /** Takes one group of options, under the core's names. */
  fields(group: keyof typeof FIELDS): object {
    return Object.fromEntries(Object.entries(FIELDS[group]).map(([name, field]) => [field, this.take(name)]));
  }

  call(): CallOptions {
    const listener = this.take<CallOptions['onNotice']>('onNotice');
    return { signal: this.signal(), onNotice: listener && harmless(listener) };
  }

  signal(): AbortSignal | undefined {
    const signal = this.take<AbortSignal>('signal');
    if (signal === undefined || typeof signal?.addEventListener === 'function') return signal;
    throw usageError('`signal` must be an AbortSignal', "Pass a controller's `signal`, and not the controller.");
  }

  settings(): Options {
    const headers = this.take<BrowserOptions['headers']>('headers');
    return {
      ...this.fields('Settings'),
      viewport: viewportText(this.take('viewport')),
      header: headers && headerLines(headers),
    };
  }

  sidecar(): SidecarRequest {
    return { ...this.fields('SidecarOptions'), write: this.take('sidecar') };
  }

  refuseRest(): void {
    const [unknown] = this.#rest.keys();
    if (unknown === undefined) return;
    const folded = (name: string) => name.replace(/[_-]/g, '').toLowerCase();
    const near = this.#known.find(
      name => folded(name).startsWith(folded(unknown)) || folded(unknown).startsWith(folded(name)),
    );
    const hint = near ? `Did you mean \`${near}\`?` : `The options are: ${this.#known.join(', ')}.`;
    throw usageError(`there is no option \`${unknown}\``, hint);
  }
}

/** Builds something from options, and fails on any that it did not take. */
export function fromOptions<T>(options: object, build: (given: Given) => T): T {
  const given = new Given(options);
  const built = build(given);
  given.refuseRest();
  return built;
}

/** Settings by themselves, where the format is an option beside them. */
export type PlainSettings = Omit<BrowserOptions, 'format' | keyof CallOptions>;

export function settingsOf(settings: PlainSettings): Options {
  return fromOptions(settings, given => given.settings());
}

/** Wraps `onNotice` so that its errors are only warnings, and cannot lose a recording. */
function harmless(listener: (notice: Notice) => unknown): (notice: Notice) => void {
  let warned = false;
  return async notice => {
    try {
      await listener(notice);
    } catch (error) {
      if (!warned) process.emitWarning(`onNotice threw: ${messageOf(error)}`, 'ClickcastWarning');
      warned = true;
    }
  };
}

function headerLines(headers: NonNullable<BrowserOptions['headers']>): string[] {
  return (Symbol.iterator in headers ? [...headers] : Object.entries(headers)).map(([name, value]) => {
    if (value === undefined || value === null) throw usageError(`the header ${name} has no value`);
    return `${name}: ${value}`;
  });
}

function viewportText(viewport: BrowserOptions['viewport']): string | undefined {
  if (typeof viewport !== 'object' || viewport === null) return viewport;
  return 'width' in viewport ? `${viewport.width}x${viewport.height}` : [viewport[0], viewport[1]].join('x');
}
