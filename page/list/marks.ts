// Whether an item is ticked, where only its look says so.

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
