// Prepares a full-page screenshot: scrolls to the top, stretches the main pane, and loads lazy images.

import type { LeftOut } from './generated/api.js';
import { builtIn } from './forms.js';
import { overlap, textBoxes, viewport } from './geometry.js';
import { page, scrolls } from './scroll.js';
import { nextFrame, paintedFrame, sleep } from './time.js';
import { descendants, elementAt, isFrame, lineage, liveRoots } from './tree.js';

const IMAGE_TIMEOUT_MS = 3000;
/** The tallest picture that every engine can take, in device pixels, and the most pixels in one. */
const MAX_HEIGHT = 15_000;
const MAX_PIXELS = 50e6;
/** The shares of the viewport that the main pane has at least, and any other pane that is worth a note. */
const MAIN_SHARE = 0.25;
const NOTED_SHARE = 0.08;
const MIN_HIDDEN = 40;
const MAX_NOTES = 3;
const SAMPLES = [0.1, 0.3, 0.5, 0.7, 0.9];

let undo: (() => void)[] = [];

const hiddenIn = (pane: Element): number => pane.scrollHeight - pane.clientHeight;

function share(element: Element): number {
  const { width, height } = overlap(element.getBoundingClientRect(), viewport());
  return (width * height) / (innerWidth * innerHeight);
}

/** What an element scrolls: itself, or for a frame of the same origin, its document. */
function scrollerOf(element: Element): Element | undefined {
  if (isFrame(element)) return (element as HTMLIFrameElement).contentDocument?.scrollingElement ?? undefined;
  return element !== page() && scrolls(element, 'y') ? element : undefined;
}

const hiddenBy = (element: Element): number => [scrollerOf(element) ?? []].flat().map(hiddenIn)[0] ?? 0;

/** The panes on screen that hide something, the largest first. Hit tests leave out those behind a dialog. */
function panes(): Element[] {
  const hit = SAMPLES.flatMap(x => SAMPLES.flatMap(y => [...lineage(elementAt(x * innerWidth, y * innerHeight))]));
  return [...new Set(hit)].filter(element => hiddenBy(element) > 1).toSorted((a, b) => share(b) - share(a));
}

/** The pane that scrolls in place of the window. */
function mainPane(): Element | undefined {
  const [pane] = hiddenIn(page()) < innerHeight * MAIN_SHARE ? panes() : [];
  return pane && share(pane) >= MAIN_SHARE ? pane : undefined;
}

export const hasMainPane = (): boolean => mainPane() !== undefined;

function keepScrollPosition(scroller: Element): void {
  const [left, top] = [scroller.scrollLeft, scroller.scrollTop];
  undo.push(() => scroller.scrollTo({ left, top, behavior: 'instant' }));
}

/**
 * Makes the pane and all around it taller. A minimum height wins over flex, grid, insets and a maximum alike, and an
 * animation sets it without touching the document.
 */
function stretch(pane: Element, extra: number): void {
  const styles = [...lineage(pane)].map((element): [Element, Keyframe] => {
    const { height, position } = getComputedStyle(element);
    const style: Keyframe = { minHeight: `${(parseFloat(height) || 0) + extra}px` };
    // What is fixed would be cut off at the viewport, and what is placed from the bottom would stay there.
    if (position === 'fixed') style.position = 'absolute';
    if (element === document.documentElement)
      return [element, { minHeight: `${innerHeight + extra}px`, position: 'relative' }];
    return [element, style];
  });
  for (const [element, style] of styles) {
    const animation = element.animate([style, style], { fill: 'forwards' });
    undo.push(() => animation.cancel());
  }
}

/** The height at the bottom of a pane in which nothing is drawn. */
function blankBelow(pane: Element): number {
  const boxes = descendants(pane).flatMap(element =>
    element.matches('img, svg, canvas, video, iframe, input, textarea, select')
      ? [element.getBoundingClientRect()]
      : [...builtIn(element, 'childNodes')].filter(node => node instanceof Text && node.data.trim()).flatMap(textBoxes),
  );
  const bottom = boxes.reduce((lowest, box) => Math.max(lowest, box.y + box.height), -Infinity);
  return boxes.length > 0 ? pane.getBoundingClientRect().bottom - bottom : 0;
}

function leftOut(pane: Element, pixels: number, isVirtual: boolean): LeftOut {
  const mark = builtIn(pane, 'id') ? `#${builtIn(pane, 'id')}` : pane.classList[0] ? `.${pane.classList[0]}` : '';
  return { pane: pane.localName + mark, pixels: Math.round(pixels), is_virtual: isVirtual };
}

async function loadLazyImages(): Promise<void> {
  const lazy = liveRoots().flatMap(root => [...root.querySelectorAll<HTMLImageElement>('img[loading=lazy]')]);
  for (const image of lazy) image.loading = 'eager';
  await Promise.race([Promise.allSettled(lazy.map(image => image.decode())), sleep(IMAGE_TIMEOUT_MS)]);
}

/** Returns what the picture will not show. `leaveFullPage` puts the page back. */
export async function prepareFullPage(): Promise<LeftOut[]> {
  const [main, all] = [mainPane(), panes()];
  const noted = all.filter(pane => pane === main || share(pane) >= NOTED_SHARE);
  const [left, top] = [scrollX, scrollY];
  undo.push(() => scrollTo({ left, top, behavior: 'instant' }));
  // Panes beside the main one grow with it, and lose their positions too.
  if (main) for (const pane of all) keepScrollPosition(scrollerOf(pane) ?? pane);
  scrollTo({ left: 0, top: 0, behavior: 'instant' });
  await loadLazyImages();
  let blank = 0;
  if (main) {
    const tallest = Math.min(MAX_HEIGHT, MAX_PIXELS / (innerWidth * devicePixelRatio)) / devicePixelRatio;
    const screenful = main.clientHeight;
    scrollerOf(main)?.scrollTo({ top: 0, behavior: 'instant' });
    stretch(main, Math.max(0, Math.min(hiddenBy(main), tallest - page().scrollHeight)));
    // A virtual list may draw more rows once it has seen its new size.
    await paintedFrame().then(paintedFrame);
    blank = blankBelow(main);
    if (blank <= screenful) blank = 0;
  }
  await nextFrame();
  return noted
    .map(pane => leftOut(pane, hiddenBy(pane) + (pane === main ? blank : 0), pane === main && blank > 0))
    .filter(({ pixels }) => pixels >= MIN_HIDDEN)
    .slice(0, MAX_NOTES);
}

export async function leaveFullPage(): Promise<void> {
  for (const restore of undo.toReversed()) restore();
  undo = [];
  await paintedFrame();
}
