// An element's ARIA role, by WAI-ARIA and HTML-AAM. Where those give a field none, it has the one that Playwright gives.

import { parentOrHost } from './tree.js';

const KNOWN = new Set(
  `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid gridcell
  group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
  region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript
  superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
  treeitem`.split(/\s+/),
);

const TAGS_BY_ROLE = {
  article: 'article',
  blockquote: 'blockquote',
  button: 'button',
  caption: 'caption',
  code: 'code',
  complementary: 'aside',
  definition: 'dd',
  deletion: 'del',
  dialog: 'dialog',
  document: 'html',
  emphasis: 'em',
  figure: 'figure',
  group: 'details fieldset optgroup',
  heading: 'h1 h2 h3 h4 h5 h6',
  img: 'svg',
  insertion: 'ins',
  list: 'menu ol ul',
  listbox: 'datalist',
  listitem: 'li',
  main: 'main',
  mark: 'mark',
  math: 'math',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  paragraph: 'p',
  progressbar: 'progress',
  row: 'tr',
  rowgroup: 'tbody tfoot thead',
  search: 'search',
  separator: 'hr',
  status: 'output',
  strong: 'strong',
  subscript: 'sub',
  superscript: 'sup',
  table: 'table',
  term: 'dfn dt',
  textbox: 'textarea',
  time: 'time',
};
const BY_TAG = new Map(
  Object.entries(TAGS_BY_ROLE).flatMap(([role, tags]) => tags.split(' ').map(tag => [tag, role] as const)),
);
const BY_INPUT_TYPE: Record<string, string | null> = {
  button: 'button',
  checkbox: 'checkbox',
  file: 'button',
  hidden: null,
  image: 'button',
  number: 'spinbutton',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  submit: 'button',
};

/** The tags that `implicitRole` decides case by case, and the roles that each can get. */
const ROLES_BY_CONTEXT: [string, RegExp][] = [
  ['a, area', /link/],
  ['input, select', /box|button|radio|slider/],
  ['td, th', /cell|header/],
  ['footer, form, header, img, section', /banner|contentinfo|form|img|region/],
];

const NAMED = '[aria-label], [aria-labelledby]';
/** An element with any of these cannot give up its role. */
const KEEPS_ROLE = `${NAMED}, [aria-describedby], [aria-controls], [aria-current], [aria-details], [aria-live], [aria-owns],
  :is([tabindex], a[href], area[href], button, input, select, textarea):not(:disabled)`;
const SECTIONS = `:is(article, aside, main, nav, section):not([role]),
  [role=article], [role=complementary], [role=main], [role=navigation], [role=region]`;
/** The parts of a list or a table lose their roles with it. */
const OWNERS = new Map([
  ['li', 'ol, ul'],
  ...['dd', 'dt', 'div'].map(tag => [tag, 'dl, div'] as const),
  ...['tbody', 'tfoot', 'thead'].map(tag => [tag, 'table'] as const),
  ['tr', 'table, tbody, tfoot, thead'],
  ['td', 'tr'],
  ['th', 'tr'],
]);

export const isPresentational = (role: string | null): boolean => role === 'none' || role === 'presentation';

function explicitRole(element: Element): string | null {
  const tokens = element.getAttribute('role')?.split(/\s+/);
  return tokens?.find(token => KNOWN.has(token)) ?? null;
}

function ancestorMatching(element: Element, selector: string): Element | null {
  let ancestor = parentOrHost(element);
  while (ancestor && !ancestor.matches(selector)) ancestor = parentOrHost(ancestor);
  return ancestor;
}

function inputRole({ type, list }: HTMLInputElement): string | null {
  if (Object.hasOwn(BY_INPUT_TYPE, type)) return BY_INPUT_TYPE[type] ?? null;
  if (list && ['email', 'search', 'tel', 'text', 'url'].includes(type)) return 'combobox';
  return type === 'search' ? 'searchbox' : 'textbox';
}

function headerCellRole(cell: Element): string | null {
  const scope = cell.getAttribute('scope') ?? '';
  if (/^(row|col)/.test(scope)) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling];
  if (!neighbours.some(Boolean)) return (cell.closest('table')?.rows.length ?? 2) > 1 ? 'columnheader' : null;
  const holdsData = (other: Element | null): boolean =>
    other?.localName === 'td' && (other.childElementCount > 0 || other.textContent.trim() !== '');
  return neighbours.some(holdsData) ? 'rowheader' : 'columnheader';
}

function implicitRole(element: Element): string | null {
  const tag = element.localName;
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : null;
    case 'footer':
    case 'header':
      return ancestorMatching(element, SECTIONS) ? null : tag === 'header' ? 'banner' : 'contentinfo';
    case 'form':
    case 'section':
      return !element.matches(NAMED) ? null : tag === 'form' ? 'form' : 'region';
    case 'img':
      return element.getAttribute('alt') === '' && !element.getAttribute('title') && !element.matches(KEEPS_ROLE)
        ? 'presentation'
        : 'img';
    case 'input':
      return inputRole(element as HTMLInputElement);
    case 'select':
      return element.hasAttribute('multiple') || (element as HTMLSelectElement).size > 1 ? 'listbox' : 'combobox';
    case 'td':
      return ancestorMatching(element, 'table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      return headerCellRole(element);
    default:
      return BY_TAG.get(tag) ?? null;
  }
}

function inheritedRole(element: Element): string | null {
  const owners = OWNERS.get(element.localName);
  const parent = owners && parentOrHost(element);
  if (!parent || !parent.matches(owners)) return null;
  const role = explicitRole(parent);
  return isPresentational(role) && !parent.matches(KEEPS_ROLE) ? role : inheritedRole(parent);
}

/** CSS for all that may have a role, and for more. */
export function mayHaveRole(role: string): string {
  const tags = Object.hasOwn(TAGS_BY_ROLE, role) ? TAGS_BY_ROLE[role as keyof typeof TAGS_BY_ROLE].split(' ') : [];
  const byContext = ROLES_BY_CONTEXT.filter(([, roles]) => roles.test(role)).map(([css]) => css);
  return [...tags, ...byContext, '[role]'].join();
}

export function ariaRoleOf(element: Element): string | null {
  const explicit = explicitRole(element);
  if (explicit && !(isPresentational(explicit) && element.matches(KEEPS_ROLE))) return explicit;
  const implicit = implicitRole(element);
  return implicit && (inheritedRole(element) ?? implicit);
}
