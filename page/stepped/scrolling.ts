// Smooth scrolling. The browser's runs on real time, so each one is made as a jump, undone, and replayed.

import { listen, wrap } from '../hooks/wrap.js';
import { noteDrawing } from './drawing.js';

type Position = Required<Pick<ScrollToOptions, 'left' | 'top'>>;
type Scroll = (...args: unknown[]) => unknown;

interface SmoothScroll {
  from: Position;
  to: Position;
  elapsedMs: number;
  durationMs: number;
  /** Snapping would pull each position on the way to the nearest stop. */
  noSnapping: Animation;
}

const MAX_DURATION_MS = 700;

const { scrollTo } = Element.prototype;
const scrolls = new Map<Element, SmoothScroll>();

const root = (): Element => document.scrollingElement ?? document.documentElement;
const positionOf = (pane: Element): Position => ({ left: pane.scrollLeft, top: pane.scrollTop });
const jumpTo = (pane: Element, to: Position): void => Reflect.apply(scrollTo, pane, [{ ...to, behavior: 'instant' }]);

function isSmooth(pane: Element, behavior: unknown): boolean {
  if (behavior === 'smooth' || behavior === 'instant') return behavior === 'smooth';
  return getComputedStyle(pane === root() ? document.documentElement : pane).scrollBehavior === 'smooth';
}

function stop(pane: Element): void {
  scrolls.get(pane)?.noSnapping.cancel();
  scrolls.delete(pane);
}

/** Calls `jump`, and then has each of the panes that it moved go there smoothly, if it should. */
function scrollPanes(panes: Element[], behavior: unknown, jump: () => unknown): unknown {
  const starts = panes.map(pane => [pane, positionOf(pane)] as const);
  const result = jump();
  for (const [pane, from] of starts) {
    const to = positionOf(pane);
    const distance = Math.hypot(to.left - from.left, to.top - from.top);
    if (distance === 0) continue;
    noteDrawing();
    stop(pane);
    if (!isSmooth(pane, behavior)) continue;
    const noSnapping = pane.animate({ scrollSnapType: ['none', 'none'] }, { fill: 'forwards' });
    const durationMs = Math.min(MAX_DURATION_MS, 200 + 12 * Math.sqrt(distance));
    scrolls.set(pane, { from, to, elapsedMs: 0, durationMs, noSnapping });
    jumpTo(pane, from);
  }
  return result;
}

function panesAround(element: Element): Element[] {
  const panes = new Set([root()]);
  for (let at: Element | undefined = element; at;) {
    panes.add(at);
    at = at.assignedSlot ?? at.parentElement ?? (at.parentNode as ShadowRoot | null)?.host;
  }
  return [...panes];
}

function scrollPane(pane: Element, scroll: Scroll, args: unknown[]): unknown {
  const options = (args.length > 1 ? { left: args[0], top: args[1] } : args[0]) as ScrollToOptions | undefined;
  return scrollPanes([pane], options?.behavior, () => scroll({ ...options, behavior: 'instant' }));
}

/** True if anything is still scrolling, or has just arrived. */
export function advanceScrolls(ms: number): boolean {
  const isScrolling = scrolls.size > 0;
  for (const [pane, scroll] of scrolls) {
    const done = Math.min(1, (scroll.elapsedMs += ms) / scroll.durationMs);
    const at = (side: keyof Position): number =>
      scroll.from[side] + (scroll.to[side] - scroll.from[side]) * done * done * (3 - 2 * done);
    jumpTo(pane, { left: at('left'), top: at('top') });
    if (done === 1) stop(pane);
  }
  return isScrolling;
}

function hookPositions(): void {
  for (const [property, side] of [
    ['scrollTop', 'top'],
    ['scrollLeft', 'left'],
  ] as const) {
    const descriptor = { ...Object.getOwnPropertyDescriptor(Element.prototype, property) };
    wrap<Element, [number], void>(descriptor, 'set', (set, [value], pane) => {
      const jump = (): void => jumpTo(pane, { ...positionOf(pane), [side]: value });
      scrollPanes([pane], undefined, isSmooth(pane, undefined) ? jump : () => set(value));
    });
    Object.defineProperty(Element.prototype, property, descriptor);
  }
}

export function hookScrolling(): void {
  for (const name of ['scroll', 'scrollTo', 'scrollBy']) {
    wrap<unknown, unknown[], unknown>(window, name, (scroll, args) => scrollPane(root(), scroll, args));
    wrap<Element, unknown[], unknown>(Element.prototype, name, (scroll, args, pane) => scrollPane(pane, scroll, args));
  }
  wrap<Element, unknown[], unknown>(Element.prototype, 'scrollIntoView', (scroll, [given], element) => {
    const options = (typeof given === 'object' ? given : { block: given === false ? 'end' : 'start' }) as ScrollOptions;
    return scrollPanes(panesAround(element), options?.behavior, () => scroll({ ...options, behavior: 'instant' }));
  });
  hookPositions();
  const { scrollIntoView } = Element.prototype;
  // The browser has begun its own scroll to the anchor, which a jump cancels.
  listen(window, 'hashchange', () => {
    const anchor = document.querySelector(':target');
    if (anchor && panesAround(anchor).some(pane => isSmooth(pane, undefined))) scrollIntoView.call(anchor);
  });
  listen(window, 'scrollend', event => scrolls.size > 0 && event.stopImmediatePropagation(), { capture: true });
}
