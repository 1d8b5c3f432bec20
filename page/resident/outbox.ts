// What a document reports in its last moments is handed to the next one, since the driver may not ask in time.

import { outbox } from './builtins.js';

export type News =
  | { kind: 'console'; level: string; text: string; url?: string }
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

export function tell(news: News, at = Date.now()): void {
  __clickcastReport(JSON.stringify({ at: at / 1000, ...news }));
}

/** A document without storage, or with none to spare, hands nothing on. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    if (window === top) use(sessionStorage);
  } catch {}
}

export function bequeath(): void {
  withStorage(storage => storage.setItem(KEY, JSON.stringify(outbox)));
}

export function inherit(): void {
  withStorage(storage => {
    outbox.unshift(...(JSON.parse(storage.getItem(KEY) ?? '[]') as typeof outbox));
    storage.removeItem(KEY);
  });
}
