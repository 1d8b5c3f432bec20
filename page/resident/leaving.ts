import { flushConsole } from './console.js';
import { bequeath, tell } from './outbox.js';

let asked: BeforeUnloadEvent | undefined;
let unsaid = false;

/** Whether the document has been asked to leave since this was last called. */
export function isLeaving(): boolean {
  const leaving = unsaid;
  unsaid = false;
  return leaving;
}

export function watchLeaving(): void {
  addEventListener('beforeunload', event => ([asked, unsaid] = [event, true]));
  addEventListener('pagehide', () => {
    // WebDriver accepts this dialog by itself, and says nothing.
    if (asked?.defaultPrevented || asked?.returnValue) tell({ kind: 'before_unload' });
    flushConsole();
    bequeath();
  });
}
