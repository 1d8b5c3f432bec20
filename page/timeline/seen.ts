// Reports every line that comes on screen, whole, for gates. The timeline truncates and omits text; a gate may not.

import { type Box, hasArea, overlap, viewport } from '../geometry.js';
import { squeeze } from '../text.js';
import { callbacksRun, now } from '../time.js';
import { liveRoots, parentOrHost } from '../tree.js';
import { generatedText } from './generated.js';
import { areaOnScreen, type Line, readLines } from './lines.js';
import { report } from './report.js';

/** The maximum lines to observe, since each costs a little in every frame. The rest are checked when scrolling ends. */
const MAX_WATCHED = 2000;
const FEW_LINES = 200;
const FIELDS =
  'input:not([type=password], [type=checkbox], [type=radio], [type=range], [type=color]), textarea, select, [contenteditable]';
const DRAWN = { opacityProperty: true, visibilityProperty: true };

const told = new WeakMap<Element, string>();
const toldGenerated = new WeakMap<Element, string>();
/** Lines that have yet to come into view. */
const waiting = new Map<Element, Line>();
let watcher: IntersectionObserver | undefined;
/** Only the browser knows whether a frame is in view, and it says so a moment after the frame has loaded. */
let frameInView = window === top || !callbacksRun;

function tell(texts: string[]): void {
  if (texts.length > 0) report(now(), { kind: 'seen', text: texts.join(' ') });
}

function isClipped(element: Element, area: Box): boolean {
  for (
    let at: Element | null = element;
    at && at !== document.body && at !== document.documentElement;
    at = parentOrHost(at)
  ) {
    const { overflow, position, display } = getComputedStyle(at);
    const clips = overflow !== 'visible' && display !== 'contents' && display !== 'inline';
    if (clips && !hasArea(overlap(area, at.getBoundingClientRect()))) return true;
    if (position === 'fixed') break;
  }
  return false;
}

function isInView(owner: Element, line: Line): boolean {
  const area = frameInView && areaOnScreen(owner, line);
  return Boolean(area && !isClipped(owner, area));
}

function forget(owner: Element): void {
  if (waiting.delete(owner)) watcher?.unobserve(owner);
}

function arrive(owners: Iterable<Element>, inView: (owner: Element, line: Line) => unknown): void {
  const texts: string[] = [];
  for (const owner of owners) {
    const line = waiting.get(owner);
    if (!line || !owner.isConnected) forget(owner);
    else if (inView(owner, line) && (line.nodes[0]?.parentElement ?? owner).checkVisibility(DRAWN)) {
      forget(owner);
      told.set(owner, line.text);
      texts.push(line.text);
    }
  }
  tell(texts);
}

function generatedInView(drawn: Element[], lines: Map<Element, Line>): [Element, string][] {
  const generated = frameInView ? generatedText(drawn, lines) : [];
  return generated.flatMap(([element, text, area]) => (isClipped(element, area) ? [] : [[element, text]]));
}

/** Reports which of these newly read lines are in view, and watches the rest. `drawn` is their drawn elements. */
export function reportSeen(lines: Map<Element, Line>, drawn: Element[]): void {
  for (const [element, text] of generatedInView(drawn, lines)) {
    if (toldGenerated.get(element) !== text) tell([text]);
    toldGenerated.set(element, text);
  }
  // Measuring a long page again after every action would slow it, so there we rely on the observer.
  const isSmall = lines.size <= FEW_LINES;
  if (waiting.size >= MAX_WATCHED && lines.size * 10 > waiting.size) {
    for (const owner of waiting.keys()) if (!owner.isConnected) forget(owner);
  }
  const texts: string[] = [];
  for (const [owner, line] of lines) {
    if (told.get(owner) === line.text) forget(owner);
    else if ((isSmall || waiting.get(owner)?.text !== line.text) && isInView(owner, line)) {
      forget(owner);
      told.set(owner, line.text);
      texts.push(line.text);
    } else {
      if (waiting.size < MAX_WATCHED && !waiting.has(owner)) watcher?.observe(owner);
      waiting.set(owner, line);
    }
  }
  tell(texts);
}

function shownIn(field: Element): string {
  if (field instanceof HTMLSelectElement)
    return [...(field.multiple || field.size > 1 ? field.options : field.selectedOptions)]
      .map(option => option.label)
      .join(' ');
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)
    return field.value || field.placeholder;
  return (field as HTMLElement).innerText ?? '';
}

function fieldsInView(): [Element, string][] {
  const fields = frameInView ? liveRoots().flatMap(root => [...root.querySelectorAll(FIELDS)]) : [];
  return fields.flatMap(field => {
    const area = overlap(field.getBoundingClientRect(), viewport());
    return area.width > 1 && area.height > 1 && field.checkVisibility(DRAWN) && !isClipped(field, area)
      ? [[field, squeeze(shownIn(field))]]
      : [];
  });
}

/** Reports the values of the fields in view. A value changes without a mutation, so this runs when a step ends. */
export function reportSeenFields(): void {
  for (const [field, text] of fieldsInView()) {
    if (text && told.get(field) !== text) tell([text]);
    told.set(field, text);
  }
}

/** All the text on screen now, however large the page is. */
export function textInView(): string {
  // `document.open()` leaves a document without a root element.
  if (!document.documentElement) return '';
  const drawn: Element[] = [];
  const all = readLines(document.documentElement, Infinity, drawn) ?? new Map<Element, Line>();
  const lines = [...all].filter(([owner, line]) => isInView(owner, line));
  const others = [...fieldsInView(), ...generatedInView(drawn, all)];
  return [lines.map(([, line]) => line.text).join(' '), ...others.map(([, text]) => text)].join('\n');
}

export function watchView(): void {
  const sweep = (): void => arrive([...waiting.keys()], isInView);
  watcher = new IntersectionObserver(
    entries =>
      arrive(
        entries.filter(entry => hasArea(entry.intersectionRect)).map(entry => entry.target),
        areaOnScreen,
      ),
    { threshold: [0, 0.01, 0.5, 1] },
  );
  addEventListener('scrollend', sweep, true);
  if (window === top) return;
  const frame = new IntersectionObserver(entries => {
    const entry = entries.at(-1);
    // The frame may have another document by now.
    if (entry?.target !== document.documentElement) return;
    frameInView = entry.isIntersecting && innerWidth > 1 && innerHeight > 1;
    sweep();
  });
  const watchFrame = (): void => frame.observe(document.documentElement);
  if (document.documentElement) watchFrame();
  else addEventListener('DOMContentLoaded', watchFrame);
}
