// How a finished recording is reported.
import type { RunOutcome } from '../generated/types';
import type { Terminal } from './terminal';

export function kilobytes(bytes: number): string {
  return `${Math.floor(bytes / 1024)} KB`;
}

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

const tenths = (seconds: number) => Math.round(seconds * 10) / 10;

/** The line that `--emit-events` prints. */
export function completionEvent(outcome: RunOutcome): string {
  const event = {
    event: 'tour_complete',
    gif_path: outcome.out,
    frames: outcome.frame_count,
    duration_s: tenths(outcome.duration_s),
    pages: outcome.pages,
    clicks: outcome.clicks,
    wall_s: tenths(outcome.wall_s),
    sidecar_path: outcome.sidecar_path,
    ok: outcome.ok,
  };
  return `{${Object.entries(event)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`)
    .join(', ')}}`;
}

/** Prints on stderr what went wrong, if anything did. */
export function reportProblems({ warnings, cancelled, failed_step, error }: RunOutcome, terminal: Terminal): void {
  const failure = `scenario failed at step ${failed_step}`;
  for (const warning of warnings) if (warning !== failure) terminal.warn(warning);
  if (cancelled) return terminal.say('! interrupted: the reel ends where the run stopped');
  if (failed_step !== null) terminal.say(`! ${failure}`);
  if (error) terminal.error(error);
}
