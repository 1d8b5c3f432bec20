// The page's time for the isolated script. It is real, unless the clock is stepped: then a wait asks for ticks.

/** The timeout for an animation frame, since an off-screen frame gets none. */
const THROTTLED_FRAME_MS = 100;
/** A tab in the background gets no ticks, and must not wait for ever. */
const TICK_TIMEOUT_MS = 10_000;

interface Wait {
  until: number;
  wake: () => void;
}

/** Whether scripts are enabled. Without them no timer or listener fires, and each one set logs a console error. */
export const callbacksRun = !matchMedia('(scripting: none)').matches;

let stepped: { time: number; askForTime: (ms: number) => void } | undefined;
/** Those that wake once a tick has been painted, and those that wake within it. */
const [sleepers, waiters] = [new Set<Wait>(), new Set<Wait>()];

export const realNow = (): number => performance.now();
export const now = (): number => stepped?.time ?? realNow();
export const isStepped = (): boolean => stepped !== undefined;

/** Places a recent timestamp of the browser's. Stepped time has hardly moved since. */
export const fromRealTime = (time: number): number => stepped?.time ?? time;

function realSleep(ms: number): Promise<void> {
  return new Promise(resolve => (callbacksRun ? setTimeout(resolve, ms) : resolve()));
}

function realFrame(): Promise<unknown> {
  if (!callbacksRun) return Promise.resolve();
  return Promise.race([new Promise(requestAnimationFrame), realSleep(THROTTLED_FRAME_MS)]);
}

/** Resolves after the browser has drawn a frame, and the tasks queued before it have run. No stepped time passes. */
export async function realPaintedFrame(): Promise<void> {
  await realFrame();
  await realSleep(0);
}

function waitForTicks(waits: Set<Wait>, ms: number): Promise<void> {
  return new Promise(resolve => {
    const wake = (): void => {
      waits.delete(wait);
      clearTimeout(timeout);
      resolve();
    };
    const wait = { until: now() + ms, wake };
    const timeout = setTimeout(wake, TICK_TIMEOUT_MS);
    waits.add(wait);
    stepped?.askForTime(ms);
  });
}

export const sleep = (ms: number): Promise<void> => (stepped && ms > 0 ? waitForTicks(sleepers, ms) : realSleep(ms));

export const nextFrame = (): Promise<unknown> => (stepped ? waitForTicks(sleepers, 1) : realFrame());

/** Like `nextFrame`, for a caller that draws: what it does next is in that frame's picture. */
export const frameToDraw = (): Promise<unknown> => (stepped ? waitForTicks(waiters, 1) : realFrame());

/** Resolves after the next frame has been drawn, and the tasks queued before it have run. */
export async function paintedFrame(): Promise<void> {
  await nextFrame();
  if (!stepped) await realSleep(0);
}

export function useSteppedTime(askForTime: (ms: number) => void): void {
  stepped = { time: realNow(), askForTime };
}

export function advanceOwnTime(ms: number): void {
  if (stepped) stepped.time += ms;
}

function wakeDue(waits: Set<Wait>): boolean {
  const due = [...waits].filter(({ until }) => until <= now());
  for (const { wake } of due) wake();
  return due.length > 0;
}

export const wakeSleepers = (): void => void wakeDue(sleepers);

/** True if any was woken. It has then had its turn. */
export async function wakeWaiters(): Promise<boolean> {
  if (!wakeDue(waiters)) return false;
  await realSleep(0);
  return true;
}

export const nextWaitMs = (): number => Math.min(...[...sleepers, ...waiters].map(({ until }) => until - now()));
