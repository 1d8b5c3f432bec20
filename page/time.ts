/** The timeout for an animation frame, since an off-screen frame gets none. */
const THROTTLED_FRAME_MS = 100;

/** Whether scripts are enabled. Without them no timer or listener fires, and each one set logs a console error. */
export const callbacksRun = !matchMedia('(scripting: none)').matches;

export const now = (): number => performance.now();

export function sleep(ms: number): Promise<void> {
  return new Promise(resolve => (callbacksRun ? setTimeout(resolve, ms) : resolve()));
}

export function nextFrame(): Promise<unknown> {
  if (!callbacksRun) return Promise.resolve();
  return Promise.race([new Promise(requestAnimationFrame), sleep(THROTTLED_FRAME_MS)]);
}

/** Resolves after the next frame has been drawn, and the tasks queued before it have run. */
export async function paintedFrame(): Promise<void> {
  await nextFrame();
  await sleep(0);
}
