// Learns which of a page's timers change what it shows. One that only saves the layout is then not waited for again.

import type { ChangeCause, Timer } from './wire.js';

const CONTROL = 'a, button, input, select, textarea, img, canvas, iframe, [role], [tabindex]';
const STATE_ATTRIBUTE = /^(disabled|hidden|open|inert|readonly|checked|selected|value|href|src|aria-.*)$/;

/** The action during which each kind of timer last changed any text or control. */
const changedIn = new Map<number, number>();

export function noteEffect({ timerKinds, action }: ChangeCause): void {
  for (const kind of timerKinds) changedIn.set(kind, action);
}

function changesControls({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  if (attributeName !== null) return STATE_ATTRIBUTE.test(attributeName);
  const hasControl = (node: Node): boolean =>
    node instanceof Element && (node.matches(CONTROL) || node.querySelector(CONTROL) !== null);
  return [...addedNodes, ...removedNodes].some(hasControl);
}

export function noteMutations(records: MutationRecord[], cause: ChangeCause): void {
  if (cause.timerKinds.some(kind => changedIn.get(kind) !== cause.action) && records.some(changesControls))
    noteEffect(cause);
}

/** Whether earlier steps have set a timer like this one, and it changed nothing: ever, or else when it last fired. */
export function isHousekeeping({ kind, isFamiliar, firedIn }: Timer, ever: boolean): boolean {
  const action = kind === null ? undefined : changedIn.get(kind);
  return isFamiliar && (action === undefined || (!ever && firedIn > action));
}
