// Taken before the page's scripts run, since a page may replace them.
const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
const NativeProxy = Proxy;
const { addEventListener, dispatchEvent } = EventTarget.prototype;

export const now = performance.now.bind(performance);

/** Wraps a built-in method in `around`. The method keeps its name, and still reads as native code. */
export function wrap<Self, Args extends unknown[], Result>(
  owner: object | undefined,
  name: string | symbol,
  around: (call: (...args: Args) => Result, args: Args, self: Self) => Result,
): void {
  const methods = owner as Record<string | symbol, (...args: Args) => Result> | undefined;
  const original = methods?.[name];
  if (!methods || typeof original !== 'function') return;
  methods[name] = new NativeProxy(original, {
    apply(target, self: Self, args: Args) {
      let outcome: (() => Result) | undefined;
      const call = (...passed: Args): Result => {
        try {
          const result = apply(target, self, passed) as Result;
          outcome = () => result;
        } catch (error) {
          outcome = () => {
            throw error;
          };
        }
        return outcome();
      };
      try {
        return around(call, args, self);
      } catch {
        // If our hook failed, on a built-in that the page has broken, the page must not notice.
        return outcome ? outcome() : (apply(target, self, args) as Result);
      }
    },
  });
}

/** Calls `called` after each call of a built-in method. It costs less than `wrap`, for a method that is used a lot. */
export function wrapAfter<Self>(owner: object, name: string, called: (self: Self, first: unknown) => void): void {
  const methods = owner as Record<string, () => unknown>;
  methods[name] = observed(methods[name] as () => unknown, called);
}

function observed<Self, Method extends object>(method: Method, called: (self: Self, first: unknown) => void): Method {
  return new NativeProxy(method, {
    apply(target, self: Self, args: unknown[]) {
      const result: unknown = apply(target as () => unknown, self, args);
      quietly(() => called(self, args[0]));
      return result;
    },
  });
}

/** Calls `written` after each write to a built-in property. */
export function wrapSetter<Self>(owner: object, property: string, written: (self: Self, value: unknown) => void): void {
  const descriptor = getOwnPropertyDescriptor(owner, property);
  if (descriptor?.set) defineProperty(owner, property, { ...descriptor, set: observed(descriptor.set, written) });
}

/** Converts the values that a built-in property gives and takes. */
export function wrapAccessor<Self, Value>(
  owner: object,
  property: string,
  { get, set }: Partial<Record<'get' | 'set', (value: Value, self: Self) => Value>>,
): void {
  const descriptor = { ...getOwnPropertyDescriptor(owner, property) };
  if (get) wrap<Self, [], Value>(descriptor, 'get', (read, _, self) => get(read(), self));
  if (set) wrap<Self, [Value], void>(descriptor, 'set', (write, [value], self) => write(set(value, self)));
  defineProperty(owner, property, descriptor);
}

/** Calls `made` with each object that a global constructor makes. */
export function wrapConstructor<Made>(name: string, made: (instance: Made) => void): void {
  const globals = globalThis as unknown as Record<string, new (...args: unknown[]) => object>;
  const original = globals[name];
  if (!original) return;
  original.prototype.constructor = globals[name] = new NativeProxy(original, {
    construct(target, args, subclass) {
      const instance = construct(target, args, subclass) as object;
      quietly(() => made(instance as Made));
      return instance;
    },
  });
}

/** Runs our own bookkeeping and swallows its errors, which must not pass for the page's. Undefined if it failed. */
export function quietly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function listen(
  target: EventTarget,
  type: string,
  listener: (event: Event) => void,
  options?: AddEventListenerOptions,
): void {
  apply(addEventListener, target, [type, (event: Event) => quietly(() => listener(event)), options]);
}

export function dispatch(target: EventTarget, event: Event): void {
  apply(dispatchEvent, target, [event]);
}
