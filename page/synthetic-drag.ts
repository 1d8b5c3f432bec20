// Dispatches synthetic drag events, for a browser whose automated mouse can start a native drag but not continue it.

import { elementAt } from './tree.js';

/** The events that a page does not get during a native drag. */
const SUPPRESSED = ['pointermove', 'mousemove', 'pointerup', 'mouseup', 'click'];

interface Drag {
  source: EventTarget;
  dataTransfer: DataTransfer;
  over: Element | null;
  accepted: boolean;
  dropped: boolean;
}

let current: Drag | undefined;

/** False if the page cancelled the event. */
function fire(target: EventTarget, type: string, mouse: MouseEvent, dataTransfer: DataTransfer): boolean {
  const { clientX, clientY, screenX, screenY, buttons } = mouse;
  const cancelable = type !== 'dragleave' && type !== 'dragend';
  const details = {
    clientX,
    clientY,
    screenX,
    screenY,
    buttons,
    dataTransfer,
    cancelable,
    bubbles: true,
    composed: true,
    view: window,
  };
  return target.dispatchEvent(new DragEvent(type, details));
}

function move(drag: Drag, mouse: MouseEvent): void {
  const { source, over, dataTransfer } = drag;
  const under = elementAt(mouse.clientX, mouse.clientY);
  fire(source, 'drag', mouse, dataTransfer);
  if (under && under !== over) fire(under, 'dragenter', mouse, dataTransfer);
  if (over && under !== over) fire(over, 'dragleave', mouse, dataTransfer);
  drag.over = under;
  drag.accepted = under !== null && !fire(under, 'dragover', mouse, dataTransfer);
}

function drop(drag: Drag, mouse: MouseEvent): void {
  drag.dropped = true;
  if (drag.over) fire(drag.over, drag.accepted ? 'drop' : 'dragleave', mouse, drag.dataTransfer);
  fire(drag.source, 'dragend', mouse, drag.dataTransfer);
}

function follow(event: Event): void {
  if (!current || !event.isTrusted || (current.dropped && event.type.endsWith('move'))) return;
  event.stopImmediatePropagation();
  if (event.type === 'click') event.preventDefault();
  if (event.type === 'mousemove') move(current, event as MouseEvent);
  if (event.type === 'mouseup') drop(current, event as MouseEvent);
}

export function synthesizeDrags(onDrag: () => void): void {
  const start = (event: DragEvent): void => {
    const [source] = event.composedPath();
    if (!event.isTrusted || !source) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const dataTransfer = new DataTransfer();
    // What the browser offers by itself, such as a link's URL.
    for (const type of event.dataTransfer?.types ?? [])
      dataTransfer.setData(type, event.dataTransfer?.getData(type) ?? '');
    if (!fire(source, 'dragstart', event, dataTransfer)) return;
    current = { source, dataTransfer, over: null, accepted: false, dropped: false };
    onDrag();
  };
  addEventListener('dragstart', start, true);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => (current = undefined), true);
  for (const type of SUPPRESSED) addEventListener(type, follow, true);
}
