// Corrects the events of WebKit's automated mouse.

import { synthesizeDrags } from '../synthetic-drag.js';
import { keepSelectsShut } from '../selects.js';
import { report } from './outbox.js';

let pressed = 0;

/** The driver lets every button up as if it were the left one, which would turn a right click into a click. */
function correct(event: MouseEvent): void {
  if (!event.isTrusted) return;
  if (event.type === 'mousedown' || event.type === 'pointerdown') pressed = event.button;
  const isByKeyboard = event.type === 'click' && event.detail === 0;
  if (event.button === pressed || isByKeyboard) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const { clientX, clientY, screenX, screenY, detail } = event;
  const details = {
    clientX,
    clientY,
    screenX,
    screenY,
    detail,
    button: pressed,
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
  };
  const Kind = event.type === 'mouseup' ? MouseEvent : PointerEvent;
  event.composedPath()[0]?.dispatchEvent(new Kind(event.type === 'click' ? 'auxclick' : event.type, details));
}

export function correctMouse(): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const)
    addEventListener(type, correct, true);
  addEventListener('keydown', () => (pressed = 0), true);
  keepSelectsShut();
  synthesizeDrags(() => report({ kind: 'dragged' }));
}
