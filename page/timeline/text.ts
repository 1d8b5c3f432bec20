// Reports text as it comes and goes, including text that no captured frame holds.

import { noteText } from '../busy.js';
import { type Box, pictured, viewport } from '../geometry.js';
import { ask } from '../hooks-client.js';
import { withoutNested } from '../mutations.js';
import { reportableText } from '../secrets/finder.js';
import { isActing, noteChange, UNKNOWN_CAUSE } from '../settle.js';
import { cut, squeeze } from '../text.js';
import { now, realNow } from '../time.js';
import { noteEffect, noteMutations } from '../timer-effects.js';
import { lineage, onNewRoot, parentOrHost } from '../tree.js';
import type { ChangeCause } from '../wire.js';
import {
  areDeferredUnmoved,
  deferIfFar,
  hasDeferred,
  isDeferred,
  isRested,
  noteChangeTo,
  restMs,
  takeArrived,
} from './deferred.js';
import { initiatorsOfText, noteInitiators } from './initiators.js';
import { areaOnScreen, blockOf, isScrolledAway, type Line, readLines } from './lines.js';
import { type Appearance, isAlert, isRoutineText, kindOf, noteTextChanged, overlaps } from './notice.js';
import { report } from './report.js';
import { watchView, reportSeen, reportSeenFields } from './seen.js';
import { watchValidation } from './validation.js';

interface Known {
  text: string;
  /** The text as it was reported. */
  reported: string;
  since: number;
  /** How many times in a row only its digits changed. */
  ticks: number;
  appearance: Appearance;
  initiators: number | null;
}

/** The delay before reading a change: less than the shortest toast, even on a machine too busy to draw frames. */
const CHECK_AFTER_MS = 8;
const MAX_CHECK_AFTER_MS = 100;
const FEW_ELEMENTS = 50;
/** Blocks with more elements than this are read less often, so that the page stays quick. */
const SMALL_BLOCK = 600;
/** Of more changed elements than this, those off screen are read only once they come into view. */
const MANY_CHANGES = 100;
const LARGE_BLOCK = 60_000;
const MIN_ARRIVAL_MS = 100;
const REST_PER_MS_OF_READING = 5;
/** After this many ticks, a clock or counter is no longer reported. */
const TICKS_REPORTED = 3;
const LINE_LIMIT = 300;
/** Text that stays longer is content, whose cause nobody asks for. */
const MAX_MESSAGE_MS = 10_000;
/** More lines than this that change out of view are content, and no message. */
const OFF_SCREEN_KEPT = 3;
const OFF_SCREEN_CHECKED = 30;
/** The time by which a fade-in has begun to show. */
const FADE_MS = 40;

/** The text that each block last had, on screen or not. */
const texts = new WeakMap<Element, string>();
/** The blocks that were seen on screen. */
const onScreen = new Map<Element, Known>();
const dirty = new Set<Element>();
const dirtyAndLarge = new Set<Element>();
const offScreen: { text: string; isAlert: boolean }[] = [];
/** Lines on screen that the latest action has shown, by their block. */
const shownByAction = new Set<Element>();
/** The cause of the changes that have yet to be read. The latest action outranks background work. */
let changeCause = UNKNOWN_CAUSE;
let largeCause = UNKNOWN_CAUSE;
let isCauseFresh = false;
let scheduled = false;
let checks = 0;
let layoutMs = 0;
let arrivalsScheduled = false;
let largeScheduled = false;
let largeReadMs = 0;

const withoutDigits = (text: string): string => text.replace(/\d+/g, '0');

function reportable({ text, nodes }: Line): string {
  const isWhole = nodes.every(node => reportableText(node) === node.data);
  return cut(isWhole ? text : squeeze(nodes.map(reportableText).join('')), LINE_LIMIT);
}

function noteOffScreen(owner: Element, line: Line): void {
  if (!isActing() || offScreen.length >= OFF_SCREEN_CHECKED || !isScrolledAway(owner)) return;
  offScreen.push({ text: reportable(line), isAlert: isAlert(owner, line.nodes[0]) });
}

/** Takes the lines that have changed or gone off the list of those on screen. */
function takeLeft(blocks: Set<Element>, lines: Map<Element, Line>): Map<Element, Known> {
  const wasRead = (owner: Element): boolean => {
    for (const at of lineage(owner)) {
      if (blocks.has(at)) return true;
      if (isDeferred(at)) break;
    }
    return false;
  };
  const left = new Map<Element, Known>();
  for (const [owner, known] of onScreen) {
    const text = lines.get(owner)?.text;
    if (text === known.text || (text === undefined && owner.isConnected && !wasRead(owner))) continue;
    onScreen.delete(owner);
    texts.delete(owner);
    shownByAction.delete(owner);
    left.set(owner, known);
  }
  return left;
}

/** Without a cause, the lines have only been scrolled into view, which is no change of text. */
function compare(blocks: Set<Element>, lines: Map<Element, Line>, cause: ChangeCause | undefined): void {
  const by = cause ?? { ...UNKNOWN_CAUSE, background: true };
  const at = now();
  const left = takeLeft(blocks, lines);
  const leftOwners = [...left.keys()];
  const ownersByText = new Map<string, Element[]>();
  for (const [owner, { text }] of left) ownersByText.set(text, [...(ownersByText.get(text) ?? []), owner]);
  const take = (owner: Element | undefined): Known | undefined => {
    const known = owner && left.get(owner);
    if (owner) left.delete(owner);
    return known;
  };
  const shown: { text: string; area: Box }[] = [];
  const fresh: { owner: Element; text: string; area: Box; isTick: boolean }[] = [];
  for (const [owner, line] of lines) {
    const { text } = line;
    if (texts.get(owner) === text || !text) continue;
    texts.set(owner, text);
    // The same words in a new node are a re-render, which nobody sees.
    const redrawn = take(ownersByText.get(text)?.shift());
    const area = cause || redrawn ? areaOnScreen(owner, line) : undefined;
    if (redrawn && area) onScreen.set(owner, redrawn);
    if (!redrawn && !area && !by.background) noteOffScreen(owner, line);
    if (redrawn || !area) continue;
    const earlier = left.get(owner);
    const ticked = earlier && withoutDigits(earlier.text) === withoutDigits(text) ? take(owner) : undefined;
    const appearance = ticked?.appearance ?? {
      kind: kindOf(owner, line.nodes[0], by),
      area,
      url: location.href,
      action: by.action,
      replaced: [...left.values()].filter(known => overlaps(known.appearance.area, area)).map(known => known.text),
    };
    const [ticks, initiators] = [ticked ? ticked.ticks + 1 : 0, initiatorsOfText(line.nodes, owner)];
    const known = { text, reported: reportable(line), since: at, ticks, appearance, initiators };
    onScreen.set(owner, known);
    if (known.ticks > TICKS_REPORTED && by.background) continue;
    fresh.push({ owner, text, area, isTick: ticked !== undefined });
    if (known.ticks <= TICKS_REPORTED) shown.push({ text: known.reported, area: pictured(area) });
  }
  const isOwn = !by.background && !by.hover && fresh.length + left.size > 0;
  noteText(leftOwners, fresh, isOwn, by.timerMs);
  if (isOwn) for (const { owner } of fresh) shownByAction.add(owner);
  const gone = [...left.values()].map(({ text, reported, since, appearance, initiators }) => {
    const routine = isRoutineText(text, at - since, appearance, fresh, by);
    const isMessage = !routine && initiators !== null && at - since < MAX_MESSAGE_MS && left.size < FEW_ELEMENTS;
    return {
      text: reported,
      duration_ms: Math.round(at - since),
      routine,
      initiator: isMessage ? ask('initiator', initiators) : null,
    };
  });
  if (shown.length + gone.length === 0) return;
  noteEffect(by);
  if (!by.background) noteTextChanged(at, by, gone.length === 0);
  report(at, { kind: 'text', shown, gone });
}

function read(elements: Set<Element>, limit: number, by?: ChangeCause, isMany = false): Element[] {
  const screen = viewport();
  const skips = (element: Element): boolean => deferIfFar(element, screen);
  const isWanted = (element: Element): boolean => element.isConnected && !(isMany && skips(element));
  const blocks = new Set([...elements].filter(isWanted).map(blockOf));
  elements.clear();
  const lines = new Map<Element, Line>();
  const drawn: Element[] = [];
  const done: Element[] = [];
  const tooLarge: Element[] = [];
  for (const block of blocks) {
    const found = readLines(block, limit, drawn, skips);
    (found ? done : tooLarge).push(block);
    for (const [owner, line] of found ?? []) lines.set(owner, line);
  }
  compare(new Set(done), lines, by);
  reportSeen(lines, drawn);
  return tooLarge;
}

function checkLarge(): void {
  largeScheduled = false;
  const began = realNow();
  if (dirtyAndLarge.size > 0) read(dirtyAndLarge, LARGE_BLOCK, largeCause);
  largeReadMs = realNow() - began;
}

function readArrived(): void {
  const arrived = takeArrived();
  if (arrived.size > 0) read(arrived, LARGE_BLOCK);
}

/** Any change may have moved a deferred element into view. */
function scheduleArrivals(): void {
  if (arrivalsScheduled || !hasDeferred()) return;
  arrivalsScheduled = true;
  const run = (): void => {
    arrivalsScheduled = false;
    readArrived();
  };
  setTimeout(run, Math.max(MIN_ARRIVAL_MS, restMs()));
}

/** Takes out the elements whose parent has changed too. The parser adds each element by itself. */
function takeNested(elements: Set<Element>): Set<Element> {
  const nested = new Set([...elements].filter(element => elements.has(parentOrHost(element) as Element)));
  for (const element of nested) elements.delete(element);
  return nested;
}

/** Reads what has changed, if anything has. */
export function checkText(): void {
  if (!scheduled) return;
  scheduled = isCauseFresh = false;
  checks++;
  const began = realNow();
  document.documentElement?.getBoundingClientRect();
  layoutMs = realNow() - began;
  const isMany = dirty.size > MANY_CHANGES;
  const nested = isMany ? takeNested(dirty) : undefined;
  const tooLarge = read(dirty, SMALL_BLOCK, changeCause, isMany);
  // A large block is read late or never, and a toast inside it must still be seen.
  if (nested && tooLarge.length > 0 && document.readyState !== 'loading') read(nested, FEW_ELEMENTS, changeCause, true);
  for (const block of tooLarge) {
    if (dirtyAndLarge.size === 0 || !changeCause.background) largeCause = changeCause;
    dirtyAndLarge.add(block);
  }
  scheduleArrivals();
  if (dirtyAndLarge.size === 0 || largeScheduled) return;
  largeScheduled = true;
  setTimeout(checkLarge, largeReadMs * REST_PER_MS_OF_READING);
}

function touch(node: Node | null): void {
  const element = node instanceof Element ? node : node instanceof ShadowRoot ? node.host : node && parentOrHost(node);
  if (element) {
    dirty.add(element);
    noteChangeTo(element);
  }
  scheduleCheck();
}

function scheduleCheck(): void {
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(checkText);
  // Reading forces a layout, which is wasted if the page changes again before its next frame.
  if (document.readyState === 'loading' && layoutMs > MAX_CHECK_AFTER_MS / REST_PER_MS_OF_READING) return;
  const [earlier, delay] = [checks, Math.min(MAX_CHECK_AFTER_MS, layoutMs * REST_PER_MS_OF_READING)];
  setTimeout(() => checks === earlier && checkText(), Math.max(CHECK_AFTER_MS, delay));
}

function noteCause(latest: ChangeCause): void {
  const timerKinds = [...new Set([...(isCauseFresh ? changeCause.timerKinds : []), ...latest.timerKinds])];
  if (!isCauseFresh || changeCause.background || changeCause.hover) changeCause = latest;
  changeCause = { ...changeCause, timerKinds };
  isCauseFresh = true;
}

const observer = new MutationObserver(records => {
  const cause = noteChange();
  noteCause(cause);
  noteMutations(records, cause);
  noteInitiators(records, cause.initiators);
  for (const record of withoutNested(records)) {
    const { target } = record;
    if (record.type !== 'childList') {
      touch(target);
      continue;
    }
    // Adding a toast to the body is no reason to read the whole body again.
    touch(texts.has(target as Element) && record.removedNodes.length > 0 ? target : null);
    const added = record.addedNodes;
    for (let at = 0; at < added.length; at++) touch(added[at] as Node);
  }
});

function observe(root: Document | ShadowRoot): void {
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  watchValidation(root);
  const later = ({ target }: Event): unknown => setTimeout(() => touch(target as Node), FADE_MS);
  for (const type of ['transitionstart', 'animationstart']) root.addEventListener(type, later, true);
  for (const type of ['transitionend', 'animationend', 'toggle']) {
    root.addEventListener(type, ({ target }) => touch(target as Node), true);
  }
}

export function watchText(): void {
  observe(document);
  watchView();
  addEventListener('scroll', () => (isRested() ? readArrived() : scheduleArrivals()), true);
  for (const type of ['scrollend', 'resize']) addEventListener(type, readArrived, true);
  onNewRoot(observe);
  touch(document.documentElement);
}

/** Reports text now, including what changed without a mutation, such as a tip shown by `:hover`. */
export function flushText(): void {
  if (!areDeferredUnmoved()) readArrived();
  if (document.documentElement) dirty.add(document.documentElement);
  scheduleCheck();
  checkText();
  reportSeenFields();
  // Reading a very large page after every action would cost more than it is worth.
  if (largeReadMs < 30) checkLarge();
}

/** The blocks whose text came on screen after `time` and is still there. */
export function blocksShownSince(time: number): Element[] {
  return [...onScreen].flatMap(([block, { since }]) => (since >= time && block.isConnected ? [block] : []));
}

/** The errors that an action has shown out of view since this was last called, or its only result if that is there. */
export function takeOffScreenText(): string[] {
  const isOnlyResult = shownByAction.size === 0 && offScreen.length <= OFF_SCREEN_KEPT;
  shownByAction.clear();
  const lines = offScreen.splice(0).filter(line => line.isAlert || isOnlyResult);
  return lines.slice(0, OFF_SCREEN_KEPT).map(line => line.text);
}
