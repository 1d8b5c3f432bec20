// When a video began. Its time 0 is its first frame, which came an unrecorded while after the file was made.
import type { TestStep } from './playwright';
import type { WebmIndex } from './webm';

/** All in seconds. Playwright rounds a video's times to 25 frames a second. */
export const FRAME = 0.04;
/** From a new page to its first frame. */
const FIRST_PAINT = 0.03;
/** The same for a popup, from when its video was made. */
const POPUP_PAINT = 0.1;
/** Playwright repeats the last frame when the page closes, but no sooner than this. */
const MIN_TAIL = 1;
/** A close that would move the video further than this was another page's. */
const MAX_CORRECTION = 0.5;
/** A trace may lack this many of a video's first frames. */
const MISSED_FRAMES = 6;

const startOf = (step: TestStep) => step.startTime.getTime() / 1000;
const endOf = (step: TestStep) => startOf(step) + step.duration / 1000;

/** A trace has some of the same frames, with their true times. */
export function startByTrace({ times, created = 0 }: WebmIndex, traced: number[]): number | undefined {
  const [first] = traced;
  if (first === undefined) return undefined;
  const [early, filmed] = [traced.slice(0, 50), times.slice(0, 1000)];
  const misfit = (start: number) =>
    early.reduce((sum, time) => sum + Math.min(FRAME, ...filmed.map(offset => Math.abs(start + offset - time))), 0);
  const starts = times.slice(0, MISSED_FRAMES).map(offset => first - offset);
  const better = (best: number, start: number) => (misfit(start) < misfit(best) - FRAME / 2 ? start : best);
  return starts.filter(start => start >= created - FRAME).reduce(better, first);
}

/** Without a trace there are the steps that opened and closed the page. `position` is the video's among the test's. */
export function startBySteps({ times, created }: WebmIndex, position: number, steps: TestStep[]): number | undefined {
  const openings = steps.filter(step => step.title === 'Create page');
  const opening = created
    ? openings.find(step => startOf(step) <= created && created <= endOf(step))
    : openings[position];
  const guess = opening ? endOf(opening) + FIRST_PAINT : created && created + POPUP_PAINT;
  const [before = 0, last = 0] = times.slice(-2);
  if (!guess || last - before <= MIN_TAIL + FRAME) return guess;

  const closings = steps.filter(step => /^Close (page|context)$/.test(step.title));
  const starts = closings.map(step => Math.min(Math.max(guess, startOf(step) - last - FRAME / 2), endOf(step) - last));
  const [nearest = guess] = starts.sort((a, b) => Math.abs(a - guess) - Math.abs(b - guess));
  return Math.abs(nearest - guess) <= MAX_CORRECTION ? nearest : guess;
}
