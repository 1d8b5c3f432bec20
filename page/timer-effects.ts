// Learns which of a page's timers change what it shows. One that only saves the layout is then not waited for again.

import type { ChangeCause, Timer } from './wire.js';

const CONTROL = 'a, button, input, select, textarea, img, canvas, iframe, [role], [tabindex]';
const STATE_ATTRIBUTE = /^(disabled|hidden|open|inert|readonly|checked|selected|value|href|src|aria-.*)$/;

const effective = new Set<number>();

export function noteEffect({ timerKinds }: ChangeCause): void {
  for (const kind of timerKinds) effective.add(kind);
}

function changesControls({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  if (attributeName !== null) return STATE_ATTRIBUTE.test(attributeName);
  const hasControl = (node: Node): boolean =>
    node instanceof Element && (node.matches(CONTROL) || node.querySelector(CONTROL) !== null);
  return [...addedNodes, ...removedNodes].some(hasControl);
}

export function noteMutations(records: MutationRecord[], cause: ChangeCause): void {
  if (cause.timerKinds.some(kind => !effective.has(kind)) && records.some(changesControls)) noteEffect(cause);
}

/** Whether earlier steps have set a timer like this one, and it has never changed any text or control. */
export const isHousekeeping = ({ kind, isFamiliar }: Timer): boolean =>
  isFamiliar && kind !== null && !effective.has(kind);
