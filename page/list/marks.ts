// What only an element's look says: that an item is ticked, or how full a bar is.

import { nameOf } from '../aria.js';
import { rangeOf } from '../sliders.js';

const ITEMS = 'a, li, button, label, div, span, [role]';
const PICTURES = 'svg, img, i, [class*=icon], [class*=check], [class*=tick]';
const MAX_MARK_SIZE = 28;
const SIBLINGS = 6;
const TICK_CLASS = /(^|[\s_-])(checked|ticked)($|\s)/i;
const TICK_PICTURE = /(^|[\s_#/-])(check|checkmark|tick)(ed)?(icon)?($|[\s._-])/i;
const TICK_GLYPH = /^"[✓✔☑]/;

/** The items in which the mark has been seen hidden, and their attributes then. */
const seenUnticked = new WeakMap<Element, string>();

function markIn(item: Element): Element | undefined {
  return [...item.querySelectorAll(PICTURES)].slice(0, 4).find(picture => {
    const { width, height } = picture.getBoundingClientRect();
    return width <= MAX_MARK_SIZE && height <= MAX_MARK_SIZE && !picture.textContent.trim();
  });
}

const shows = (mark: Element): boolean =>
  mark.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && mark.getBoundingClientRect().width > 0;

/** What tells a real tick from a mark that only shows under the pointer. */
const attributesOf = (item: Element, mark: Element): string =>
  [item, mark, mark.parentElement]
    .flatMap(part => ['class', 'style', 'hidden', 'data-state'].map(name => part?.getAttribute(name)))
    .join();

const looksLikeTick = (mark: Element): boolean =>
  [mark, mark.firstElementChild].some(part =>
    ['class', 'data-icon', 'data-testid', 'href', 'src'].some(name =>
      TICK_PICTURE.test(part?.getAttribute(name) ?? ''),
    ),
  );

export function isTicked(item: Element): boolean {
  if (!item.matches(ITEMS) || item.matches('[aria-checked], [aria-pressed], [aria-expanded]')) return false;
  if (TICK_CLASS.test(item.getAttribute('class') ?? '') || item.matches('[data-state=checked]')) return true;
  const inList = item.closest('[role=listbox], [role=menu]') !== null;
  if (inList && ['::before', '::after'].some(pseudo => TICK_GLYPH.test(getComputedStyle(item, pseudo).content)))
    return true;
  const mark = item.childElementCount > 0 && item.textContent.trim() ? markIn(item) : undefined;
  if (!mark || mark.closest('a, button, [role=button]') !== item.closest('a, button, [role=button]')) return false;
  const own = attributesOf(item, mark);
  if (!shows(mark)) return (seenUnticked.set(item, own), false);
  if (!inList && !looksLikeTick(mark)) return false;
  const others = [...(item.parentElement?.children ?? [])].filter(
    other => other !== item && other.localName === item.localName,
  );
  const isUnticked = (other: Element): boolean => {
    const twin = markIn(other);
    return twin ? !shows(twin) && attributesOf(other, twin) !== own : inList && looksLikeTick(mark);
  };
  return (seenUnticked.get(item) ?? own) !== own || others.slice(0, SIBLINGS).some(isUnticked);
}

/** The words for a progress bar or a meter that shows no figure of its own. */
export function levelOf(bar: Element): string | undefined {
  const isNative = bar instanceof HTMLMeterElement || (bar instanceof HTMLProgressElement && bar.position >= 0);
  if (!isNative && !(bar.matches('[role=progressbar], [role=meter]') && bar.hasAttribute('aria-valuenow')))
    return undefined;
  if (!isNative && /\d/.test(bar.textContent)) return undefined;
  const [min, max] = isNative ? ['min' in bar ? bar.min : 0, bar.max] : rangeOf(bar);
  const value = isNative ? bar.value : Number(bar.getAttribute('aria-valuenow'));
  const level = bar.getAttribute('aria-valuetext') ?? `${Math.round((100 * (value - min)) / (max - min || 1))}%`;
  return `${nameOf(bar) || (bar.matches('meter, [role=meter]') ? 'meter' : 'progress')}: ${level}`;
}
