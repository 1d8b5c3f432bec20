import { flushConsole } from './console.js';
import { saveOutbox, report } from './outbox.js';

let asked: BeforeUnloadEvent | undefined;
let unreported = false;

/** Whether the document has been asked to leave since this was last called. */
export function isLeaving(): boolean {
  const leaving = unreported;
  unreported = false;
  return leaving;
}

export function watchLeaving(): void {
  addEventListener('beforeunload', event => ([asked, unreported] = [event, true]));
  addEventListener('pagehide', () => {
    // WebDriver accepts this dialog by itself, and says nothing.
    if (asked?.defaultPrevented || asked?.returnValue) report({ kind: 'before_unload' });
    flushConsole();
    saveOutbox();
  });
}
