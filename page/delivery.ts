// Reports to the driver that input has reached this document. A browser's own dialog drops input without any error.

import { callbacksRun, paintedFrame, sleep } from './time.js';
import { focusedElement, isFrame } from './tree.js';

/** The Chromium driver puts this function into the isolated world. */
declare const __clickcastInput: ((nothing: string) => void) | undefined;

/** The driver releases this key, without pressing it, to find out whether input arrives at all. */
const PROBE_KEY = 'F24';
/** The browser counts an event only once the frame after it is on screen. */
const COUNT_DELAY_MS = 150;

let probesExpected = 0;
let probesSeen = 0;

function noteInput(event: Event): void {
  if (event.isTrusted && typeof __clickcastInput === 'function') __clickcastInput('');
}

function swallowProbe(event: KeyboardEvent): void {
  if (!event.isTrusted || event.key !== PROBE_KEY || probesSeen >= probesExpected) return;
  probesSeen++;
  event.stopImmediatePropagation();
}

/** Adds the listeners that confirm input. Safe to call again. */
export function watchDelivery(): void {
  if (typeof __clickcastInput !== 'function') return;
  for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel']) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
  addEventListener('keyup', swallowProbe, true);
}

/** Whether a key would come to this document, and not to an inner frame, a plugin or a native picker. */
function receivesKeys(): boolean {
  if (!callbacksRun || !(window === top || document.hasFocus())) return false;
  if (document.contentType === 'application/pdf') return false;
  const focused = focusedElement();
  if (!focused) return true;
  const picker = CSS.supports('selector(:open)') ? ':is(select, input):open' : 'select, input';
  return !isFrame(focused) && !focused.matches(`embed, object, ${picker}`);
}

/** The probe's state. `eventCounts` also counts events that a listener added before `watchDelivery` has stopped. */
const probeState = (): string =>
  [performance.timeOrigin, probesSeen, performance.eventCounts.get('keyup'), receivesKeys()].join();

/** The state to give to `probeArrived`, or null if the probe would not come here. */
export function expectProbe(): string | null {
  if (!receivesKeys()) return null;
  watchDelivery();
  probesExpected++;
  return probeState();
}

/** Whether the probe key arrived. Also true if the document or the focus changed, since it then proves nothing. */
export async function probeArrived(before: string): Promise<boolean> {
  if (probeState() === before) await paintedFrame().then(() => sleep(COUNT_DELAY_MS));
  return probeState() !== before;
}
