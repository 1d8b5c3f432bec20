// Gives each control an id that is stable for the life of the document, though pages replace and reuse nodes.

import { editorSurfaceOf } from '../editors.js';
import { isEditable } from '../fields.js';
import type { Found } from './found.js';
import { bestName } from './names.js';
import { forgetRows, markOf, type Row, rowOf } from './rows.js';

export interface Named extends Found {
  name: string;
  row: Row;
}

interface Entry extends Omit<Named, 'element' | 'clip'> {
  id: number;
  /** Undefined once the node has been reused for another control. */
  element: WeakRef<Element> | undefined;
  route: string;
}

/** When this many similar controls change their labels at once, a virtual list has reused their nodes. */
const RELABELLED_TOGETHER = 3;
const ENTRY_LIMIT = 5000;

const entries = new Map<number, Entry>();
const byElement = new WeakMap<Element, Entry>();
let nextId = 1;

/** An editor has state of its own, so a page never reuses its node for another row. */
const isEditor = (element: Element): boolean =>
  isEditable(element) &&
  (element.matches('[role=textbox][aria-multiline=true]') || editorSurfaceOf(element) !== undefined);
const route = (): string => location.pathname + (/^#[/!]/.test(location.hash) ? location.hash : '');
const withoutDigits = (text: string): string => text.replace(/\d+/g, '0');
/** Typing into a row's field does not make it another row. */
const isRetyped = (entry: Entry, row: Row, piece: string): boolean =>
  row.isEdited === true && entry.row.values?.includes(piece) === true;
const inSameRow = (entry: Entry, row: Row): boolean => entry.row.key.every(piece => row.pieces.includes(piece));
const isAlike = (entry: Entry, control: Named): boolean =>
  entry.role === control.role &&
  entry.name === control.name &&
  inSameRow(entry, control.row) &&
  (entry.row.key.length > 0 || !control.row.repeated);

export function named(found: Found): Named {
  const isPane = found.role === 'pane';
  // A pane's text changes as it scrolls, and it is still the same pane.
  return {
    ...found,
    name: isPane ? '' : bestName(found.element, found.declared),
    row: isPane ? { pieces: [], key: [], repeated: false } : rowOf(found.element),
  };
}

function entryOf(element: Element): Entry | undefined {
  const entry = byElement.get(element);
  return entry?.element?.deref() === element ? entry : undefined;
}

/** Whether a control differs from its siblings only by a number in its label. */
function isInSeries({ element, name }: Named): boolean {
  const siblings = [element, element.parentElement].flatMap(at => [at?.previousElementSibling, at?.nextElementSibling]);
  return siblings.some(other => withoutDigits(other?.textContent?.trim() ?? '') === withoutDigits(name));
}

/** Whether a row whose key has changed is still about the same thing, as when its status or its age has changed. */
function isUpdated(entry: Entry, { row, name }: Named, controls: Named[], isOnlyRow: boolean): boolean {
  // Its own name says which row it is for.
  if (name === entry.name && entry.row.key.some(piece => /\p{L}{3}/u.test(piece) && name.includes(piece))) return true;
  if (controls.some(other => other.role === entry.role && other.row.repeated && inSameRow(entry, other.row)))
    return false;
  const isWords = (piece: string | undefined): boolean => /\p{L}{2}/u.test(piece ?? '');
  const stays = (piece: string | undefined): boolean => isWords(piece) && row.pieces.includes(piece ?? '');
  const isOwn = (piece: string): boolean =>
    controls.every(other => other.row.pieces.join() === row.pieces.join() || !other.row.pieces.includes(piece));
  return (
    entry.row.key.every(piece => row.pieces.includes(piece) || isRetyped(entry, row, piece)) ||
    stays(entry.row.key.at(-1)) ||
    (isOnlyRow && entry.row.pieces.some(piece => stays(piece) && isOwn(piece)))
  );
}

/** The entries whose nodes have been reused for other controls. */
function recycled(controls: Named[]): Set<Entry> {
  const pairs = controls.flatMap(control => [entryOf(control.element) ?? []].flat().map(entry => ({ control, entry })));
  const relabelled = pairs.filter(({ control, entry }) => control.name !== entry.name && entry.row.key.length === 0);
  const moved = relabelled.filter(({ control, entry }) => {
    const together = relabelled.filter(other => markOf(other.control.element) === markOf(control.element)).length;
    const swapped = (name: string, id: number): boolean =>
      [...entries.values()].some(
        other =>
          other.id !== id &&
          other.name === name &&
          other.role === control.role &&
          other.route === entry.route &&
          other.element !== undefined,
      );
    return (
      together >= RELABELLED_TOGETHER ||
      swapped(control.name, entry.id) ||
      controls.some(other => other.name === entry.name && other.role === entry.role)
    );
  });
  // Only one of several like rows can be mistaken for another.
  const inOtherText = pairs.filter(
    ({ control, entry }) =>
      (entry.row.repeated || control.row.repeated) && !isEditor(control.element) && !inSameRow(entry, control.row),
  );
  const isOnlyRow = new Set(inOtherText.map(({ entry }) => entry.row.key.join())).size === 1;
  const otherRow = inOtherText.filter(({ control, entry }) => !isUpdated(entry, control, controls, isOnlyRow));
  const renumbered = pairs.filter(
    ({ control, entry }) =>
      control.name !== entry.name && withoutDigits(control.name) === withoutDigits(entry.name) && isInSeries(control),
  );
  return new Set([...moved, ...otherRow, ...renumbered].map(({ entry }) => entry));
}

/** The off-screen nodes that were listed under a new control's name, and so may have been reused. */
function namesakesOutOfView(controls: Named[]): Named[] {
  const inView = new Set(controls.map(({ element }) => element));
  const newcomers = controls.filter(({ element, name }) => entryOf(element)?.name !== name);
  const names = new Set(newcomers.map(({ name }) => name));
  return [...entries.values()].flatMap(entry => {
    const element = names.has(entry.name) ? entry.element?.deref() : undefined;
    const wasOneOfThem =
      element?.isConnected && !inView.has(element) && newcomers.some(control => isAlike(entry, control));
    return wasOneOfThem ? [named({ element, role: entry.role, declared: entry.declared, clip: new DOMRect() })] : [];
  });
}

/** Gives each control its id: the one it had, that of the control whose place it took, or a new one. */
export function identify(controls: Named[]): number[] {
  for (const entry of recycled([...controls, ...namesakesOutOfView(controls)])) entry.element = undefined;
  const orphans = [...entries.values()].filter(
    entry => !entry.element?.deref()?.isConnected && entry.route === route(),
  );
  const strangers = controls.filter(control => !entryOf(control.element));
  const ids = controls.map(control => {
    const heirTo = (): Entry | undefined => {
      const latest = orphans.findLast(orphan => isAlike(orphan, control));
      return latest && strangers.filter(other => isAlike(latest, other)).length === 1 ? latest : undefined;
    };
    const earlier = entryOf(control.element) ?? heirTo();
    const { element, role, declared, name, row } = control;
    const key = earlier?.row.key.length && inSameRow(earlier, row) ? earlier.row.key : row.key;
    const entry = {
      id: earlier?.id ?? nextId++,
      element: new WeakRef(element),
      role,
      declared,
      name,
      row: { ...row, key, element: undefined },
      route: route(),
    };
    // Reinsert the entry, so that the map is in order of when each was last seen.
    entries.delete(entry.id);
    entries.set(entry.id, entry);
    byElement.set(element, entry);
    return entry.id;
  });
  for (const id of [...entries.keys()].slice(0, Math.max(0, entries.size - ENTRY_LIMIT))) entries.delete(id);
  return ids;
}

/** Whether a control is the listed one. Unlike `identify`, it needs all the row's text, as no one saw the change. */
function means(entry: Entry, control: Named): boolean {
  const pieces = control.row.pieces.map(withoutDigits);
  return (
    isAlike(entry, control) &&
    (!entry.row.repeated || entry.row.pieces.every(piece => pieces.includes(withoutDigits(piece))))
  );
}

function stillMeans(entry: Entry, element: Element): boolean {
  if (isEditor(element)) return true;
  forgetRows();
  const control = named({ element, role: entry.role, declared: entry.declared, clip: new DOMRect() });
  // A counter in a label may tick, unless the number is what distinguishes the control from its siblings.
  const ticked = !isInSeries(control) && withoutDigits(control.name) === withoutDigits(entry.name);
  const kept = (pieces: string[]): string[] => pieces.filter(piece => !isRetyped(entry, control.row, piece));
  const key = kept(entry.row.key).length > 0 || !control.row.isEdited ? kept(entry.row.key) : control.row.key;
  const listed = { ...entry, row: { ...entry.row, key, pieces: kept(entry.row.pieces) } };
  return means(listed, ticked ? { ...control, name: entry.name } : control);
}

export interface Followed {
  element: Element;
  /** Whether the element still is what was listed. */
  check: () => boolean;
}

/** The element that an id refers to now, or else a description of it. `search` finds the controls with a name. */
export function follow(id: number, search: (name: string) => Found[]): Followed | string {
  const entry = entries.get(id);
  if (!entry) return 'a control';
  let element = entry.element?.deref();
  if (!element?.isConnected || !stillMeans(entry, element)) {
    forgetRows();
    const heirs =
      entry.route === route()
        ? search(entry.name)
            .map(named)
            .filter(control => means(entry, control))
        : [];
    element = heirs.length === 1 ? heirs[0]?.element : undefined;
  }
  const [found, row] = [element, entry.row.key.join(' ')];
  return found
    ? { element: found, check: () => stillMeans(entry, found) }
    : `${entry.role} ${JSON.stringify(entry.name)}${row && ` in ${JSON.stringify(row)}`}`;
}
