// Reports the pointer, the keys and what is typed, since here someone else sends them.

import { contentOf, isEditable } from '../fields.js';
import { type Box, pictured, type Point } from '../geometry.js';
import { isSecret } from '../secrets/fields.js';
import { flushSecretValues } from '../secrets/values.js';
import { now } from '../time.js';
import { report } from '../timeline/report.js';
import { reportSeenFields } from '../timeline/seen.js';
import type { PositionsReport } from './positions.js';

type Gesture = 'move' | 'click' | 'grab' | 'drop';

export type InputReport =
  | { kind: 'pointer'; gesture: Gesture; point: Point; target: Box | null }
  | { kind: 'key'; key: string }
  | { kind: 'typed'; secret: boolean; value: string }
  | PositionsReport;

interface Touch {
  time: number;
  point: Point;
  target: Box | null;
}

/** A pointer that rests this long is hovering, and not on its way to a click. */
const HOVER_MS = 150;
const DRAG_PIXELS = 8;
const CONTROLS = 'a, button, input, select, textarea, label, summary, [role], [contenteditable]';
const MODIFIERS = ['Control', 'Alt', 'Meta', 'Shift'];

let hover: Touch | undefined;
let press: Touch | undefined;
let fieldInUse: Element | undefined;

function elementOf(event: Event): Element | undefined {
  const [target] = event.composedPath();
  return target instanceof Element ? target : undefined;
}

function touchOf(event: MouseEvent): Touch {
  const { x, y } = pictured({ x: event.clientX, y: event.clientY, width: 0, height: 0 });
  const control = elementOf(event)?.closest(CONTROLS);
  return { time: now(), point: { x, y }, target: control ? pictured(control.getBoundingClientRect()) : null };
}

function reportGesture(gesture: Gesture, { time, point, target }: Touch): void {
  report(time, { kind: 'pointer', gesture, point, target });
}

function moved(event: PointerEvent): void {
  // The typing is over, and the click that follows may lead to a page that repeats it.
  flushSecretValues();
  if (press) return;
  const touch = (hover = touchOf(event));
  setTimeout(() => hover === touch && reportGesture('move', touch), HOVER_MS);
}

function pressed(event: PointerEvent): void {
  [hover, press, fieldInUse] = [undefined, touchOf(event), elementOf(event)];
}

function released(event: MouseEvent): void {
  if (!press) return;
  const end = touchOf(event);
  const dragged = Math.hypot(end.point.x - press.point.x, end.point.y - press.point.y) > DRAG_PIXELS;
  reportGesture(dragged ? 'grab' : 'click', press);
  if (dragged) reportGesture('drop', end);
  press = undefined;
}

function keyed(event: KeyboardEvent): void {
  const { key } = event;
  const held = MODIFIERS.filter(modifier => event.getModifierState(modifier));
  const isText = [...key].length === 1 && !event.ctrlKey && !event.metaKey;
  if (!isText && !MODIFIERS.includes(key)) report(now(), { kind: 'key', key: [...held, key].join('+') });
}

function typed(event: InputEvent): void {
  const field = elementOf(event);
  if (!field || !isEditable(field)) return;
  if (field !== fieldInUse) {
    const target = pictured(field.getBoundingClientRect());
    reportGesture('move', {
      time: now(),
      point: { x: target.x + target.width / 2, y: target.y + target.height / 2 },
      target,
    });
    fieldInUse = field;
  }
  report(now(), { kind: 'typed', secret: isSecret(field), value: contentOf(field) });
  // Text that comes at once is whole, and the page may repeat it at any moment.
  if ((event.data?.length ?? 0) > 1) flushSecretValues();
}

export function watchInput(): void {
  const whenReal =
    <Kind extends Event>(listener: (event: Kind) => void) =>
    (event: Event) =>
      event.isTrusted && listener(event as Kind);
  addEventListener('pointermove', whenReal(moved));
  addEventListener('pointerdown', whenReal(pressed));
  for (const type of ['pointerup', 'dragend']) addEventListener(type, whenReal(released));
  addEventListener('keydown', whenReal(keyed));
  addEventListener('input', event => typed(event as InputEvent));
  addEventListener('focusout', reportSeenFields);
}
