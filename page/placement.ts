// Where a control stands in the page's layout. Landmarks decide where a page has them; elsewhere shape does.

import { DIALOGS, withoutRegion } from './appearance.js';
import type { Opens, Placement, Region } from './generated/api.js';
import { isVisible } from './geometry.js';
import { markOf, SEPARATOR, textsIn } from './list/rows.js';
import { closest, lineage } from './tree.js';

const MAIN = 'main, [role=main], article';
const NAVIGATION = 'nav, [role=navigation], [role=menubar]';
const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const ROWS = 'tr, [role=row], li, [role=listitem], article';
const MARGINS = `thead, [role=columnheader], [role=contentinfo], [rel~=next], [rel~=prev],
  [aria-label*=breadcrumb i], [aria-label*=pagina i]`;
const MARGIN_NAMES = /\b(breadcrumbs?|pagination|paginator|pager|footer)\b/;
const MENU_NAMES = /\b(nav|navbar|navigation|sidenav|sidebar|side bar|sider|drawer|menu|topbar|top bar|app bar|tabs)\b/;
const MAX_BAR_HEIGHT = 200;
const MAX_SIDEBAR_WIDTH = 420;
const MAX_ITEM_HEIGHT = 600;
const MIN_MENU_LINKS = 3;
const MIN_PROSE = 30;
const ITEM_LEVELS = 9;

let regions = new WeakMap<Element, Region | null>();
let titles = new WeakMap<Element, Element | undefined>();

/** Clears the caches, which are valid only while the page cannot change. */
export function forgetRegions(): void {
  [regions, titles] = [new WeakMap(), new WeakMap()];
}

const namesOf = (element: Element): string =>
  `${element.getAttribute('id') ?? ''} ${element.getAttribute('class') ?? ''}`
    // A utility class such as `top-(--navbar-height)` only mentions a menu.
    .replace(/\S*[:([]\S*/g, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();

/** Whether it is a row of links along the top of the page, or a column of them down its side, and nothing else. */
function isBareMenu(element: Element, box: DOMRect): boolean {
  const isBar = box.top + scrollY < MAX_BAR_HEIGHT / 2 && box.height <= MAX_BAR_HEIGHT / 2;
  const isColumn = box.right < innerWidth / 3;
  if (!(isBar || isColumn) || element.matches('p') || closest(element, MAIN)) return false;
  const links = [...element.querySelectorAll('a[href]')].map(link => link.getBoundingClientRect());
  const [first] = links;
  if (!first || links.length < MIN_MENU_LINKS) return false;
  const isLinedUp = links.every(link => (isColumn ? link.top >= first.top : link.top < first.bottom));
  return (
    isLinedUp &&
    textsIn(element, holder => !holder.closest('a, button')).filter(text => !SEPARATOR.test(text)).length <= 1
  );
}

/** Whether it is an editor's File and Edit menus, whose entries are commands and not places. */
function isCommandBar(element: Element): boolean {
  if (!element.matches('[role=menubar]') || element.querySelector('a[href]') || closest(element, 'nav, aside'))
    return false;
  return [...element.querySelectorAll(':scope > [role=menuitem]')].every(item => item.hasAttribute('aria-haspopup'));
}

/** The region that this element itself makes of all that is in it, if it makes one. */
function regionMadeBy(element: Element): Region | null {
  if (element.matches('html, body, main, [role=main]')) return null;
  if (element.matches(MARGINS) || isCommandBar(element)) return 'margin';
  const [box, names] = [element.getBoundingClientRect(), namesOf(element)];
  const isLow = box.height <= MAX_BAR_HEIGHT;
  if (element.matches('footer') || (MARGIN_NAMES.test(names) && box.height < innerHeight / 2)) return 'margin';
  const isInMain = closest(element, MAIN) !== undefined;
  const menu = isInMain ? 'page_menu' : 'site_menu';
  if (element.matches(NAVIGATION)) return menu;
  const isColumn = !isLow && box.width <= MAX_SIDEBAR_WIDTH;
  if (element.matches('aside, [role=complementary]') || (isColumn && MENU_NAMES.test(names))) {
    const isTrailing =
      getComputedStyle(element).direction === 'rtl' ? box.right < innerWidth / 2 : box.left > innerWidth / 2;
    if (box.width <= MAX_SIDEBAR_WIDTH)
      return isTrailing && !closest(element, `${NAVIGATION}, header`) ? 'margin' : menu;
  }
  const isBanner =
    element.matches('header, [role=banner], #header') && !isInMain && box.top + scrollY < MAX_BAR_HEIGHT / 2;
  const isNamed = MENU_NAMES.test(names) && !element.matches('a, button');
  return (isLow && (isBanner || isNamed)) || isBareMenu(element, box) ? menu : null;
}

function cachedRegion(element: Element): Region | null {
  if (!regions.has(element)) regions.set(element, regionMadeBy(element));
  return regions.get(element) ?? null;
}

/** The outermost row or card around a control. Its neighbours are built alike, or its markup calls it a row. */
function itemOf(element: Element): Element | undefined {
  const isTwin = (around: Element, other: Element | null): boolean =>
    other !== null &&
    markOf(other) === markOf(around) &&
    [...other.children].slice(0, 2).map(markOf).join() === [...around.children].slice(0, 2).map(markOf).join() &&
    (around === element ? around.childElementCount > 1 : other.querySelector(CSS.escape(element.localName)) !== null);
  const isItem = (around: Element): boolean =>
    (around.matches(ROWS) ||
      [around.previousElementSibling, around.nextElementSibling].some(other => isTwin(around, other))) &&
    around.getBoundingClientRect().height <= MAX_ITEM_HEIGHT &&
    // A panel that holds a list is no item of it.
    !around.querySelector('table, h1');
  const items = [...lineage(element)].slice(0, ITEM_LEVELS).filter(isItem);
  return items.find(item => item.matches('tr, [role=row]')) ?? items.at(-1);
}

/** An item's main link: the first of those that have words in the largest type. */
function titleOf(item: Element): Element | undefined {
  if (!titles.has(item)) {
    const size = (link: Element): number => parseFloat(getComputedStyle(link.querySelector(HEADINGS) ?? link).fontSize);
    const links = [...item.querySelectorAll('a[href]')].filter(link => link.textContent.trim() && isVisible(link));
    const [first, next] = links.toSorted((a, b) => size(b) - size(a));
    // In a title such as "owner / project", the first link is only the item's parent.
    const isParent =
      first &&
      next &&
      size(first) === size(next) &&
      next.getAttribute('href')?.startsWith(`${first.getAttribute('href')}/`) &&
      next.parentElement === first.parentElement;
    titles.set(item, isParent ? next : first);
  }
  return titles.get(item);
}

function regionOf(element: Element, link: Element | undefined): Region {
  const around = [...lineage(element)].map(cachedRegion);
  if (around.includes('margin')) return 'margin';
  const menu = around.find(Boolean);
  if (menu) return menu;
  const paragraph = link?.closest('p');
  if (link && paragraph && paragraph.textContent.length - link.textContent.length > MIN_PROSE) return 'prose';
  const item = itemOf(element);
  if (!item) return 'content';
  const isWhole = item === element || (link ? link.contains(item) : item.textContent === element.textContent);
  const isTitle = isWhole
    ? link !== undefined || !element.matches('button, summary, input')
    : link !== undefined && titleOf(item) === link;
  return isTitle ? 'item_title' : isWhole ? 'content' : 'item_detail';
}

function opensOf(element: Element): Opens | null {
  const popup = element.getAttribute('aria-haspopup') ?? 'false';
  if (popup === 'dialog') return 'panel';
  if (popup !== 'false' || element.matches('[role=combobox], [role=menu], [class*=dropdown i]:not(a[href])'))
    return 'popup';
  return element.matches('summary, [aria-expanded], [popovertarget], [commandfor]') ? 'panel' : null;
}

function isTranslation(element: Element): boolean {
  const own = withoutRegion(document.documentElement.lang);
  const alternates = [...document.querySelectorAll<HTMLLinkElement>('link[rel=alternate][hreflang]')];
  const isForeign = (language: string | null): boolean => Boolean(language) && withoutRegion(language ?? '') !== own;
  const translates = (choice: Element): boolean =>
    (own !== '' && isForeign(choice.getAttribute('lang')) && !closest(choice, 'article')) ||
    isForeign(choice.getAttribute('hreflang')) ||
    alternates.some(
      ({ href, hreflang }) =>
        href === (choice as HTMLAnchorElement).href && hreflang !== 'x-default' && isForeign(hreflang),
    );
  if (element.matches('a[href]:not([href="#"])')) return translates(element);
  const list = document.getElementById(element.getAttribute('aria-controls') ?? '') ?? element.nextElementSibling;
  const choices = [element, list].flatMap(part => [...(part?.querySelectorAll('a, button') ?? [])]);
  return translates(element) || (choices.length > 1 && choices.filter(translates).length >= choices.length / 2);
}

function isAnchor(link: Element | undefined): boolean {
  if (!(link instanceof HTMLAnchorElement) || link.href.split('#')[0] !== location.href.split('#')[0]) return false;
  const target = document.getElementById(link.hash.slice(1));
  return target !== null && target.checkVisibility();
}

/** Text for screen readers is clipped to a pixel, a collapsed sidebar's is transparent, and a glyph is no word. */
function hasText(element: Element): boolean {
  const shows = (holder: Element): boolean =>
    !holder.closest('svg, [class*=material-icons], [class*=material-symbols]') &&
    holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    holder.getBoundingClientRect().width > 2;
  return element instanceof HTMLInputElement || textsIn(element, shows).some(text => /\p{L}/u.test(text));
}

function shortNameOf(element: Element): string | null {
  const cells = element.matches('tr, [role=row]') ? [...element.children] : [];
  const titled = element.querySelector(HEADINGS) ?? cells.find(cell => /\p{L}/u.test(cell.textContent)) ?? element;
  const isBadge = (holder: Element): boolean =>
    holder !== titled && /^[\s(]*[\d.,]+[k+]?[\s)]*$/.test(holder.textContent);
  const [all, words] = [textsIn(element), textsIn(titled, holder => !isBadge(holder))];
  return words.length > 0 && words.length < all.length ? words.join(' ').replace(/ ([.,:])(?= |$)/g, '$1') : null;
}

export function placementOf(element: Element, link: Element | undefined): Placement {
  return {
    region: regionOf(element, link),
    inDialog: closest(element, DIALOGS) !== undefined,
    inForm: closest(element, 'form[method=post i]') !== undefined,
    level: [...lineage(element)].filter(around => around.matches('li, [role=treeitem]')).length,
    opens: opensOf(element),
    hasText: hasText(element),
    hasImage: element.querySelector('img, [class*=avatar i]') !== null,
    isHeading: (element.querySelector(HEADINGS) ?? element.closest(HEADINGS)) !== null,
    shortName: shortNameOf(element),
    isCurrent: element.matches(
      '[aria-current]:not([aria-current=false]), [aria-selected=true], .active, .active > :only-child',
    ),
    isToggle: element.matches('[aria-pressed], [aria-checked], [type=checkbox], [type=radio]'),
    isAnchor: isAnchor(link),
    opensTab: link?.getAttribute('target') === '_blank',
    isTranslation: isTranslation(element),
  };
}
