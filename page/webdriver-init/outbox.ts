// Queues reports for the driver. A document's last reports are saved for the next one, as a poll may come too late.

import { outbox } from './builtins.js';

export type Report =
  | { kind: 'console'; level: string; text: string }
  | { kind: 'exception'; message: string; source: string | null }
  | { kind: 'omitted'; what: 'console errors' | 'console messages'; count: number }
  | { kind: 'popup'; url: string }
  | { kind: 'picker' }
  | { kind: 'dragged' }
  | { kind: 'before_unload' }
  | { kind: 'download_began'; id: string; url: string; name: string }
  | { kind: 'download_ended'; id: string; base64: string | null };

const KEY = 'clickcast:unheard';

declare const __clickcastReport: (json: string) => void;

export function report(details: Report, at = Date.now()): void {
  __clickcastReport(JSON.stringify({ at: at / 1000, ...details }));
}

/** A document without storage, or with none to spare, hands nothing on. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    if (window === top) use(sessionStorage);
  } catch {}
}

export function saveOutbox(): void {
  withStorage(storage => storage.setItem(KEY, JSON.stringify(outbox)));
}

export function restoreOutbox(): void {
  withStorage(storage => {
    outbox.unshift(...(JSON.parse(storage.getItem(KEY) ?? '[]') as typeof outbox));
    storage.removeItem(KEY);
  });
}
