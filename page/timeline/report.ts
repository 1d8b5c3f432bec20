import type { Box } from '../geometry.js';
import type { InputReport } from '../playwright-init/input.js';
import type { Initiator } from '../wire.js';

interface Caused {
  initiator: Initiator | null | undefined;
}

interface Gone extends Caused {
  text: string;
  duration_ms: number | null;
  routine: boolean;
}

export type Report =
  | InputReport
  | { kind: 'text'; shown: { text: string; area: Box }[]; gone: Gone[] }
  | { kind: 'socket_blocked'; url: string }
  | { kind: 'abandoned'; name: string }
  | { kind: 'seen'; text: string }
  | { kind: 'invalid'; field: string; message: string }
  | { kind: 'copied'; text: string; types: string[] }
  | { kind: 'permission_asked'; permission: string }
  | { kind: 'secret'; text: string }
  | { kind: 'masked'; selector: string }
  | ({ kind: 'thrown' } & Caused)
  | { kind: 'repaint'; has_media: boolean }
  | { kind: 'needs_covers' }
  | { kind: 'needs_time'; ms: number }
  | {
      kind: 'layout_shift';
      score: number;
      element: string;
      dx: number;
      dy: number;
      area: Box | null;
      routine: boolean;
      initiator: Caused['initiator'];
    };

/** The driver puts this function into the isolated world. */
declare const __clickcastReport: ((json: string) => void) | undefined;

/** Sends an event to the driver. `at` is on the clock of `performance.now()`; a stepped clock ignores it. */
export function report(at: number, what: Report): void {
  // The browser's own PDF viewer is an extension's page.
  if (location.protocol === 'chrome-extension:') return;
  const epochSeconds = (Date.now() - (performance.now() - at)) / 1000;
  if (typeof __clickcastReport === 'function')
    __clickcastReport(JSON.stringify({ at: epochSeconds, top: window === top, ...what }));
}
