import { describe } from '../aria.js';
import { pictured } from '../geometry.js';
import { ask } from '../hooks-client.js';
import { fromRealTime } from '../time.js';
import { initiatorsOfShift } from './initiators.js';
import { isRoutineShift, watchAim } from './notice.js';
import { report } from './report.js';

interface LayoutShift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null; previousRect: DOMRect; currentRect: DOMRect }[];
}

/** A frame from another site is laid out before it learns its size, and nobody sees it reflow. */
const AFTER_RESIZE_MS = 200;

let resizedAt = -Infinity;
let observer: PerformanceObserver | undefined;

function distanceOf({ previousRect: from, currentRect: to }: LayoutShift['sources'][number]): number {
  return to.width > 0 && from.width > 0 ? Math.hypot(to.x - from.x, to.y - from.y) : Infinity;
}

function reportShifts(entries: PerformanceEntryList): void {
  for (const { hadRecentInput, sources, startTime, value } of entries as LayoutShift[]) {
    const [largest] = sources.toSorted(
      (a, b) => b.previousRect.width * b.previousRect.height - a.previousRect.width * a.previousRect.height,
    );
    if (hadRecentInput || !largest || Math.abs(startTime - resizedAt) < AFTER_RESIZE_MS) continue;
    const { node, previousRect: from, currentRect: to } = largest;
    const element = node instanceof Element ? node : node?.parentElement;
    // An element pushed out of the viewport has an empty box, so its distance is unknown.
    const known = to.width > 0 && from.width > 0;
    const routine = isRoutineShift(fromRealTime(startTime), value, Math.max(...sources.map(distanceOf)));
    report(startTime, {
      kind: 'layout_shift',
      score: value,
      element: element ? describe(element) : 'content',
      dx: known ? Math.round(to.x - from.x) : 0,
      dy: known ? Math.round(to.y - from.y) : 0,
      area: pictured(to.width > 0 ? to : from),
      routine,
      initiator: routine ? null : ask('initiator', initiatorsOfShift(fromRealTime(startTime))),
    });
  }
}

export function watchShifts(): void {
  if (!PerformanceObserver.supportedEntryTypes.includes('layout-shift')) return;
  if (window !== top) addEventListener('resize', ({ timeStamp }) => (resizedAt = timeStamp));
  watchAim();
  observer = new PerformanceObserver(list => reportShifts(list.getEntries()));
  observer.observe({ type: 'layout-shift' });
}

export function flushShifts(): void {
  reportShifts(observer?.takeRecords() ?? []);
}
