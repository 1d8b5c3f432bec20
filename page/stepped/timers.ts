// The page's timers and animation frames, which run when the stepped time reaches them.

import { wrap, wrapAccessor } from '../hooks/wrap.js';
import { setTime, steppedTime } from './time.js';

type Callback = (...args: unknown[]) => unknown;
type TimerArgs = [handler: unknown, delay?: unknown, ...rest: unknown[]];

interface Timer {
  due: number;
  run: () => void;
}

/** A timer this short only yields to the browser, and runs without waiting for a frame. */
const YIELD_MS = 4;
/** A timer this long may be a heartbeat that a server waits for, so it also runs when its real time has come. */
const HEARTBEAT_MS = 15_000;
/** How much longer than on the page's clock an answer may really take, since we hold it back. */
const TIMEOUT_FACTOR = 20;

const { apply } = Reflect;
const setRealTimeout = setTimeout.bind(globalThis);
const clearRealTimeout = clearTimeout.bind(globalThis);
const NativeChannel = MessageChannel;
const { postMessage } = MessagePort.prototype;

const timers = new Map<unknown, Timer>();
/** The real timer beside each of ours that may be a heartbeat. */
const heartbeats = new Map<unknown, number>();
const frameCallbacks = new Map<unknown, Callback>();
let lastFrameId = 0;

/** Runs a callback as a task of its own, so that its microtasks follow it and its error is the page's. */
function inTask(callback: () => void): Promise<void> {
  return new Promise(resolve => {
    // A channel would not outlive a popup's first, empty document, so each task has its own.
    const { port1, port2 } = new NativeChannel();
    port1.addEventListener('message', () => {
      port1.close();
      resolve();
      callback();
    });
    port1.start();
    apply(postMessage, port2, [0]);
  });
}

function clear(id: unknown): void {
  timers.delete(id);
  clearRealTimeout(heartbeats.get(id));
  heartbeats.delete(id);
}

function schedule(id: number, delay: number, repeats: boolean, callback: () => void): void {
  const run = (): void => {
    clear(id);
    if (repeats) schedule(id, delay, repeats, callback);
    callback();
  };
  timers.set(id, { due: steppedTime() + delay, run });
  if (delay >= HEARTBEAT_MS) heartbeats.set(id, setRealTimeout(run, delay));
}

function addTimer(delay: number, repeats: boolean, callback: () => void): number {
  // The id comes from the browser, so that it differs from those of real timers.
  const id = setRealTimeout(clear);
  clearRealTimeout(id);
  schedule(id, Math.max(YIELD_MS, delay), repeats, callback);
  return id;
}

function earliest(): [unknown, Timer] | undefined {
  let first: [unknown, Timer] | undefined;
  for (const entry of timers) if (!first || entry[1].due < first[1].due) first = entry;
  return first;
}

/** Advances the time, and runs the timers that come due and then one animation frame. True if anything ran. */
export async function runCallbacks(ms: number): Promise<boolean> {
  const end = steppedTime() + ms;
  let called = false;
  for (let next; (next = earliest()) && next[1].due <= end; called = true) {
    const [id, timer] = next;
    await inTask(() => {
      setTime(timer.due);
      if (timers.get(id) === timer) timer.run();
    });
  }
  setTime(end);
  for (const [id, callback] of Array.from(frameCallbacks)) {
    called = true;
    await inTask(() => {
      setTime(end);
      if (frameCallbacks.delete(id)) callback(steppedTime());
    });
  }
  // One more task, so that all that the callbacks have queued as microtasks is done.
  if (called) await inTask(() => setTime(end));
  return called;
}

/** The time until the next callback, if there is one. */
export function nextCallbackMs(): number | null {
  if (frameCallbacks.size > 0) return 0;
  const next = earliest();
  return next ? Math.max(0, next[1].due - steppedTime()) : null;
}

function hookRequestTimeouts(): void {
  wrap<unknown, [number], AbortSignal>(AbortSignal, 'timeout', (_, [ms]) => {
    const controller = new AbortController();
    addTimer(Number(ms), false, () => controller.abort(new DOMException('signal timed out', 'TimeoutError')));
    return controller.signal;
  });
  wrapAccessor<XMLHttpRequest, number>(XMLHttpRequest.prototype, 'timeout', {
    get: ms => ms / TIMEOUT_FACTOR,
    set: ms => ms * TIMEOUT_FACTOR,
  });
}

export function hookTimers(): void {
  for (const name of ['setTimeout', 'setInterval']) {
    wrap<unknown, TimerArgs, unknown>(window, name, (set, args) => {
      const [handler, wanted, ...rest] = args;
      // As in the browser, a delay is a 32-bit number.
      const [delay, repeats] = [Number(wanted) | 0, name === 'setInterval'];
      if (typeof handler !== 'function' || (delay <= YIELD_MS && !repeats)) return set(...args);
      return addTimer(delay, repeats, () => apply(handler, window, rest));
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap<unknown, [unknown], void>(window, name, (clearReal, [id]) => {
      clear(Number(id));
      clearReal(id);
    });
  }
  wrap<unknown, [unknown], unknown>(window, 'requestAnimationFrame', (request, [callback]) => {
    if (typeof callback !== 'function') return request(callback);
    frameCallbacks.set(++lastFrameId, callback as Callback);
    return lastFrameId;
  });
  wrap<unknown, [unknown], void>(window, 'cancelAnimationFrame', (_, [id]) => void frameCallbacks.delete(Number(id)));
  hookRequestTimeouts();
}
