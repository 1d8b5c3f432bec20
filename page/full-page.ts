// Prepares a full-page screenshot: scrolls to the top, and loads lazy images.

import type { Point } from './geometry.js';
import { nextFrame, sleep } from './time.js';
import { liveRoots } from './tree.js';

const IMAGE_TIMEOUT_MS = 3000;

/** Returns the scroll position to restore with `leaveFullPage`. */
export async function prepareFullPage(): Promise<Point> {
  const position = { x: scrollX, y: scrollY };
  scrollTo({ left: 0, top: 0, behavior: 'instant' });
  const lazy = liveRoots().flatMap(root => [...root.querySelectorAll<HTMLImageElement>('img[loading=lazy]')]);
  for (const image of lazy) image.loading = 'eager';
  await Promise.race([Promise.allSettled(lazy.map(image => image.decode())), sleep(IMAGE_TIMEOUT_MS)]);
  await nextFrame();
  return position;
}

export function leaveFullPage({ x, y }: Point): void {
  scrollTo({ left: x, top: y, behavior: 'instant' });
}
