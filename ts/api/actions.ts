// The action vocabulary as methods. A page plays each step at once, and a reel keeps it for later.
import type {
  ClickOptions,
  DialogOptions,
  ExpectOptions,
  FIELDS,
  GotoOptions,
  GrantOptions,
  HttpAuthOptions,
  PressOptions,
  RouteOptions,
  ScreenshotOptions,
  ScrollOptions,
  StepOptions,
  ThrottleOptions,
  TypeOptions,
  WaitForOptions,
  WheelOptions,
} from '../generated/options';
import type { Action, Answer, NetworkSpeed, Permission, Step } from '../generated/types';
import { usageError } from './error';
import { fromOptions } from './options';

type NamesOf<T> = T extends object ? keyof T : never;

/** A function, which runs in the page and so sees none of the caller's variables; or JavaScript as text. */
export type Script<Args extends unknown[], Value> = string | ((...args: Args) => Value | Promise<Value>);

export function stepOf(name: NamesOf<Action>, fields: object, options: object, own?: keyof typeof FIELDS): Step {
  if (typeof options !== 'object') {
    const takes = Object.keys(fields).join(', ');
    throw usageError(`${name} takes ${takes ? `${takes} and then ` : ''}an object of options`);
  }
  return fromOptions(options, given => {
    const action = { [name]: { ...(own && given.fields(own)), ...fields } } as Action;
    return { action, ...given.fields('StepOptions') };
  });
}

export function evaluateStep<Args extends unknown[]>(script: Script<Args, unknown>, args: Args): Step {
  const expression = typeof script === 'function' ? `(args = []) => (${script})(...args)` : script;
  return stepOf('evaluate', { expression, args }, {});
}

/** Selectors are in Playwright's dialect. Each action waits for its element, and then for the page to settle. */
export abstract class Actions<Result> {
  readonly #url: string;

  protected constructor(url: string) {
    this.#url = url;
  }

  /** Adds the step that `build` makes. `build` throws if the options are wrong. */
  protected abstract add(build: () => Step): Result;

  /** Opens a URL, which may be relative to the first. Without one, it opens the first again. */
  goto(url: string = this.#url, options: GotoOptions & StepOptions = {}): Result {
    const whole = !URL.canParse(url) && URL.canParse(url, this.#url) ? new URL(url, this.#url).href : url;
    return this.add(() => stepOf('goto', { url: whole }, options, 'GotoOptions'));
  }

  /** Clicks an element, once it is visible, enabled and not covered. */
  click(selector: string, options: ClickOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('click', { selector }, options, 'ClickOptions'));
  }

  /** Double-clicks an element. */
  dblclick(selector: string, options: StepOptions = {}): Result {
    return this.add(() => stepOf('dblclick', { selector }, options));
  }

  /** Moves the pointer onto an element. */
  hover(selector: string, options: StepOptions = {}): Result {
    return this.add(() => stepOf('hover', { selector }, options));
  }

  /** Types at the end of a field or editor, or with `null` at the caret. What goes into a password field is redacted. */
  type(into: string | null, text: string, options: TypeOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('type', { into, text }, options, 'TypeOptions'));
  }

  /** Presses a key or a chord, such as `Enter` or `ControlOrMeta+A`. */
  press(key: string, options: PressOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('press', { key }, options, 'PressOptions'));
  }

  /** Chooses options of a select, by value or label. */
  select(into: string, value: string | string[], options: StepOptions = {}): Result {
    return this.add(() => stepOf('select', { into, value }, options));
  }

  /** Scrolls down by so many pixels, or as the options say: `scroll({ to: '#footer' })`. */
  scroll(by: number | (ScrollOptions & StepOptions), options: ScrollOptions & StepOptions = {}): Result {
    return this.add(() =>
      stepOf('scroll', {}, { ...options, ...(typeof by === 'object' ? by : { by }) }, 'ScrollOptions'),
    );
  }

  /** Turns the mouse wheel by so many pixels down. */
  wheel(dy: number, options: WheelOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('wheel', { dy }, options, 'WheelOptions'));
  }

  /** Drags one element onto another. */
  drag(from: string, to: string, options: StepOptions = {}): Result {
    return this.add(() => stepOf('drag', { from, to }, options));
  }

  /** Gives files to a file input, or to the picker that a control opens. */
  upload(into: string, files: string | string[], options: StepOptions = {}): Result {
    return this.add(() => stepOf('upload', { into, files }, options));
  }

  /** Answers the confirm or prompt that the step before raised. One that gets no answer is dismissed. */
  dialog(answer: Answer = 'accept', options: DialogOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('dialog', { answer }, options, 'DialogOptions'));
  }

  /** Goes back in history. */
  back(options: StepOptions = {}): Result {
    return this.add(() => stepOf('back', {}, options));
  }

  /** Goes forward in history. */
  forward(options: StepOptions = {}): Result {
    return this.add(() => stepOf('forward', {}, options));
  }

  /** Loads the page again. */
  reload(options: StepOptions = {}): Result {
    return this.add(() => stepOf('reload', {}, options));
  }

  /** Gives one origin `user:password`, for HTTP Basic or Digest sign-in. Without `origin` it is the page's. */
  httpAuth(credentials: string, options: HttpAuthOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('http_auth', { credentials }, options, 'HttpAuthOptions'));
  }

  /** Gives the page's origin a permission. Geolocation needs a `position`, such as `'48.86,2.35'`. */
  grant(permission: Permission, options: GrantOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('grant', { permission }, options, 'GrantOptions'));
  }

  /** From now on answers, fails, delays or changes the requests whose URL matches a pattern, such as `/api/**`. */
  route(url: string, options: RouteOptions & StepOptions): Result {
    return this.add(() => stepOf('route', { url }, options ?? {}, 'RouteOptions'));
  }

  /** Removes the routes with this pattern, or all. */
  unroute(url?: string, options: StepOptions = {}): Result {
    return this.add(() => stepOf('unroute', { url }, options));
  }

  /** Goes offline or slows the network from now on, and with `cpu` the processor. */
  throttle(network: NetworkSpeed, options: ThrottleOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('throttle', { network }, options, 'ThrottleOptions'));
  }

  /** Switches to a tab. They count from 1, in the order in which they opened. */
  tab(to: number, options: StepOptions = {}): Result {
    return this.add(() => stepOf('tab', { to }, options));
  }

  /** Waits for seconds; for `load`, `domcontentloaded` or `networkidle`; or for a selector to be visible. */
  wait(target: number | string, options: Omit<StepOptions, 'wait'> = {}): Result {
    return this.add(() => stepOf('wait', { wait: target }, options));
  }

  /** Waits for an element to reach a state. Without one: to be visible and at rest. */
  waitFor(selector: string, options: WaitForOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('wait_for', { selector }, options, 'WaitForOptions'));
  }

  /** Fails unless an element comes to be visible, to hold some text, or to be gone. */
  expect(selector: string, options: ExpectOptions & StepOptions = {}): Result {
    return this.add(() => stepOf('expect', { selector }, options, 'ExpectOptions'));
  }

  /** Fails if this text has been on screen at any moment so far, however briefly. */
  expectNever(text: string | string[], options: StepOptions = {}): Result {
    return this.add(() => stepOf('expect', { never: text }, options));
  }
}

export function screenshotStep(options: ScreenshotOptions & StepOptions): Step {
  return stepOf('screenshot', {}, options, 'ScreenshotOptions');
}
