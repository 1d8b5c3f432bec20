// Remembers which request or timer changed which elements, so that a text or a shift can name its cause.

import { now } from '../time.js';
import { lineage } from '../tree.js';

interface Change {
  initiators: number | null;
  at: number;
}

/** Text may fade in for this long after the change that added it. */
const MAX_TEXT_DELAY_MS = 1000;
/** A shift comes with the first frame after its change. */
const MAX_SHIFT_DELAY_MS = 120;
/** More changes at once are a new screen. */
const MAX_RECORDS = 200;
const MAX_RECENT = 20;

const changes = new WeakMap<Node, Change>();
let recent: Change[] = [];

export function noteInitiators(records: MutationRecord[], initiators: number | null): void {
  const change = { initiators, at: now() };
  recent = [...recent.slice(-MAX_RECENT), change];
  if (records.length > MAX_RECORDS) return;
  for (const { type, target, addedNodes } of records) {
    if (type !== 'childList') changes.set(target, change);
    else if (addedNodes.length <= MAX_RECORDS) addedNodes.forEach(node => changes.set(node, change));
  }
}

/** The initiators of the nearest change around a text that has just come on screen. */
export function initiatorsOfText(nodes: Text[], owner: Element): number | null {
  for (const node of [...nodes, ...lineage(nodes[0]?.parentElement ?? owner)]) {
    const change = changes.get(node);
    if (change && now() - change.at < MAX_TEXT_DELAY_MS) return change.initiators;
  }
  return null;
}

/** The initiators of the changes just before a shift, if they all have the same. */
export function initiatorsOfShift(at: number): number | null {
  const before = recent.filter(change => change.at <= at && at - change.at < MAX_SHIFT_DELAY_MS);
  const known = new Set(before.map(change => change.initiators));
  return known.size === 1 ? (before[0]?.initiators ?? null) : null;
}
