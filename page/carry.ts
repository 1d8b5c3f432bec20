// For a browser whose driven mouse can start a native drag but not go on with it. The drag is acted out in events.

import { elementAt } from './tree.js';

/** A page hears nothing of the mouse during a native drag. */
const SILENCED = ['pointermove', 'mousemove', 'pointerup', 'mouseup', 'click'];

interface Carried {
  source: EventTarget;
  dataTransfer: DataTransfer;
  over: Element | null;
  accepted: boolean;
  dropped: boolean;
}

let carried: Carried | undefined;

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

function move(drag: Carried, mouse: MouseEvent): void {
  const { source, over, dataTransfer } = drag;
  const under = elementAt(mouse.clientX, mouse.clientY);
  fire(source, 'drag', mouse, dataTransfer);
  if (under && under !== over) fire(under, 'dragenter', mouse, dataTransfer);
  if (over && under !== over) fire(over, 'dragleave', mouse, dataTransfer);
  drag.over = under;
  drag.accepted = under !== null && !fire(under, 'dragover', mouse, dataTransfer);
}

function drop(drag: Carried, mouse: MouseEvent): void {
  drag.dropped = true;
  if (drag.over) fire(drag.over, drag.accepted ? 'drop' : 'dragleave', mouse, drag.dataTransfer);
  fire(drag.source, 'dragend', mouse, drag.dataTransfer);
}

function follow(event: Event): void {
  if (!carried || !event.isTrusted || (carried.dropped && event.type.endsWith('move'))) return;
  event.stopImmediatePropagation();
  if (event.type === 'click') event.preventDefault();
  if (event.type === 'mousemove') move(carried, event as MouseEvent);
  if (event.type === 'mouseup') drop(carried, event as MouseEvent);
}

export function carryDrags(onDrag: () => void): void {
  const start = (event: DragEvent): void => {
    const [source] = event.composedPath();
    if (!event.isTrusted || !source) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const dataTransfer = new DataTransfer();
    // What the browser offers by itself, such as a link's address.
    for (const type of event.dataTransfer?.types ?? [])
      dataTransfer.setData(type, event.dataTransfer?.getData(type) ?? '');
    if (!fire(source, 'dragstart', event, dataTransfer)) return;
    carried = { source, dataTransfer, over: null, accepted: false, dropped: false };
    onDrag();
  };
  addEventListener('dragstart', start, true);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => (carried = undefined), true);
  for (const type of SILENCED) addEventListener(type, follow, true);
}
