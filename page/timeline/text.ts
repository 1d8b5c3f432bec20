// Reports text as it comes and goes, including text that no captured frame holds.

import { type Box, hasArea, overlap, pictured, viewport } from '../geometry.js';
import { reportableText } from '../secrets/finder.js';
import { isActing, noteChange, noteText } from '../settle.js';
import { cut, squeeze } from '../text.js';
import { now } from '../time.js';
import { isInside, onShadowRoot, parentOrHost } from '../tree.js';
import { areaOnScreen, blockOf, isScrolledAway, type Line, readLines } from './lines.js';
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
}

/** The delay before reading a change: less than the shortest toast, even on a machine too busy to draw frames. */
const CHECK_AFTER_MS = 8;
/** Blocks with more elements than this are read less often, so that the page stays quick. */
const SMALL_BLOCK = 600;
const LARGE_BLOCK = 60_000;
const REST_PER_MS_OF_READING = 5;
/** After this many ticks, a clock or counter is no longer reported. */
const TICKS_REPORTED = 3;
const LINE_LIMIT = 300;
const OFF_SCREEN_KEPT = 3;
/** The time by which a fade-in has begun to show. */
const FADE_MS = 40;

/** The text that each block last had, on screen or not. */
const texts = new WeakMap<Element, string>();
/** The blocks that were seen on screen. */
const onScreen = new Map<Element, Known>();
const dirty = new Set<Element>();
const dirtyAndLarge = new Set<Element>();
const offScreen: string[] = [];
let scheduled = false;
let largeScheduled = false;
let largeReadMs = 0;

const withoutDigits = (text: string): string => text.replace(/\d+/g, '0');

function reportable({ text, nodes }: Line): string {
  const isWhole = nodes.every(node => reportableText(node) === node.data);
  return cut(isWhole ? text : squeeze(nodes.map(reportableText).join('')), LINE_LIMIT);
}

function compare(blocks: Element[], lines: Map<Element, Line>): void {
  const at = now();
  const left: Known[] = [];
  const earlier = new Map<Element, Known>();
  for (const [owner, known] of onScreen) {
    const text = lines.get(owner)?.text;
    const wasRead = !owner.isConnected || text !== undefined || blocks.some(block => isInside(owner, block));
    if (!wasRead || text === known.text) continue;
    onScreen.delete(owner);
    texts.delete(owner);
    noteText(owner, '');
    earlier.set(owner, known);
    left.push(known);
  }
  const take = (wanted: (known: Known) => boolean): Known | undefined => {
    const position = left.findIndex(wanted);
    return position < 0 ? undefined : left.splice(position, 1)[0];
  };
  const shown: { text: string; area: Box }[] = [];
  for (const [owner, line] of lines) {
    const { text } = line;
    if (texts.get(owner) === text || !text) continue;
    texts.set(owner, text);
    // The same words in a new node are a re-render, which nobody sees.
    const redrawn = take(known => known.text === text);
    const area = areaOnScreen(owner, line);
    if (!area) {
      if (!redrawn && isActing() && offScreen.length < OFF_SCREEN_KEPT && isScrolledAway(owner))
        offScreen.push(reportable(line));
      continue;
    }
    const ticked =
      !redrawn && take(known => known === earlier.get(owner) && withoutDigits(known.text) === withoutDigits(text));
    const known = redrawn ?? { text, reported: reportable(line), since: at, ticks: ticked ? ticked.ticks + 1 : 0 };
    onScreen.set(owner, known);
    noteText(owner, text);
    if (!redrawn && known.ticks <= TICKS_REPORTED) shown.push({ text: known.reported, area: pictured(area) });
  }
  const gone = left.map(({ reported, since }) => ({ text: reported, duration_ms: Math.round(at - since) }));
  if (shown.length + gone.length > 0) report(at, { kind: 'text', shown, gone });
}

function read(elements: Set<Element>, limit: number): Element[] {
  const blocks = new Set([...elements].filter(element => element.isConnected).map(blockOf));
  elements.clear();
  const lines = new Map<Element, Line>();
  const drawn: Element[] = [];
  const done: Element[] = [];
  const tooLarge: Element[] = [];
  for (const block of blocks) {
    const found = readLines(block, limit, drawn);
    (found ? done : tooLarge).push(block);
    for (const [owner, line] of found ?? []) lines.set(owner, line);
  }
  compare(done, lines);
  reportSeen(lines, drawn);
  return tooLarge;
}

function checkLarge(): void {
  largeScheduled = false;
  const began = now();
  if (dirtyAndLarge.size > 0) read(dirtyAndLarge, LARGE_BLOCK);
  largeReadMs = now() - began;
}

/** Reports changed text in view at once. A large page is read late or never, and `never` must still see a toast. */
function reportSeenInView(elements: Set<Element>): void {
  if (document.readyState === 'loading') return;
  const screen = viewport();
  const inView = [...elements].filter(element => hasArea(overlap(element.getBoundingClientRect(), screen)));
  const lines = new Map<Element, Line>();
  const drawn: Element[] = [];
  for (const block of new Set(inView.map(blockOf))) {
    if (lines.has(block)) continue;
    for (const [owner, line] of readLines(block, SMALL_BLOCK, drawn) ?? []) lines.set(owner, line);
  }
  reportSeen(lines, [...new Set(drawn)]);
}

function check(): void {
  if (!scheduled) return;
  scheduled = false;
  // When very much changed, reading it all once is cheaper than reading each part.
  if (dirty.size > SMALL_BLOCK) {
    reportSeenInView(dirty);
    dirty.clear();
    dirty.add(document.documentElement);
  }
  for (const block of read(dirty, SMALL_BLOCK)) dirtyAndLarge.add(block);
  if (dirtyAndLarge.size === 0 || largeScheduled) return;
  largeScheduled = true;
  setTimeout(checkLarge, largeReadMs * REST_PER_MS_OF_READING);
}

function touch(node: Node | null): void {
  const element = node instanceof Element ? node : node instanceof ShadowRoot ? node.host : node && parentOrHost(node);
  if (element) dirty.add(element);
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(check);
  setTimeout(check, CHECK_AFTER_MS);
}

const observer = new MutationObserver(records => {
  noteChange();
  for (const { type, target, addedNodes, removedNodes } of records) {
    // Adding a toast to the body is no reason to read the whole body again.
    const rewritesLine = texts.has(target as Element) && removedNodes.length > 0;
    touch(type !== 'childList' || rewritesLine ? target : null);
    for (const node of addedNodes) touch(node);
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
  onShadowRoot(observe);
  touch(document.documentElement);
}

/** Reports text now, including what changed without a mutation, such as a tip shown by `:hover`. */
export function flushText(): void {
  touch(document.documentElement);
  check();
  reportSeenFields();
  // Reading a very large page after every action would cost more than it is worth.
  if (largeReadMs < 30) checkLarge();
}

/** The blocks whose text came on screen after `time` and is still there. */
export function blocksShownSince(time: number): Element[] {
  return [...onScreen].flatMap(([block, { since }]) => (since >= time && block.isConnected ? [block] : []));
}

/** The first few lines that an action has changed out of view, since this was last called. */
export function takeOffScreenText(): string[] {
  return offScreen.splice(0);
}
