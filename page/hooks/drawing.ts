// Whether a script could be animating a canvas. If none could, no screenshot is spent on finding out.

import { timers } from './timers.js';
import { wrap } from './wrap.js';

/** The maximum delay of a timer that may drive an animation. */
const MAX_FRAME_MS = 250;

let isFramePending = false;
let drawsInWorker = false;

export const mayRedraw = (): boolean =>
  isFramePending || drawsInWorker || [...timers.values()].some(({ delay }) => delay <= MAX_FRAME_MS);

export function hookDrawing(): void {
  wrap<unknown, unknown[], unknown>(window, 'requestAnimationFrame', (request, args) => {
    // Our callback runs before the page's, which may then request the next frame.
    if (!isFramePending) request(() => (isFramePending = false));
    isFramePending = true;
    return request(...args);
  });
  wrap<unknown, [], unknown>(HTMLCanvasElement.prototype, 'transferControlToOffscreen', transfer => {
    drawsInWorker = true;
    return transfer();
  });
}
