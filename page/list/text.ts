// The list's text: what a person could read, less what the controls' lines already say.

import { visualProxyOf } from '../visual-proxy.js';
import { squeeze } from '../text.js';
import { lineage } from '../tree.js';
import { ownTextOf, shownName, VALUE_LIMIT } from './control.js';
import type { Named } from './identity.js';
import type { Line, Part, Run } from './lines.js';
import { itemAround, SEPARATOR } from './rows.js';

/** Past this many characters the end of the text may be cut, so dialogs and toasts go first. */
const CROWDED = 2000;
const CELL_BREAK = ' | ';

const runsOf = (line: Line): Run[] => line.parts.flatMap(part => part.runs);

function join(runs: Run[]): string {
  const text = runs.map(run => (run.preformatted ? run.text : run.text.replace(/\s+/g, ' '))).join('');
  if (!runs.some(run => run.preformatted)) return squeeze(text);
  const kept = text
    .replace(/[\u200b\u00ad\r]/g, '')
    .replaceAll('\u00a0', ' ')
    .trimEnd();
  return runs[0]?.preformatted ? kept : kept.trimStart();
}

/** The elements outside a control that give it its name or show its value. */
function captionsOf({ element }: Named): Element[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  return [...ids.map(id => root.getElementById(id)), visualProxyOf(element)].filter(
    caption => caption instanceof Element,
  );
}

/** Drops the columns that are empty in every row of a table, such as that of its checkboxes. */
function withoutEmptyColumns(rows: string[][]): string[][] {
  return rows.map(cells => cells.filter((_, column) => rows.some(row => row[column])));
}

/** The lines that can be read, and those that something lies over. */
export function textOf(lines: Line[], controls: Named[]): { text: string[]; coveredText: string[] } {
  const byElement = new Map(controls.map(control => [control.element, control]));
  // A button may borrow its name from a heading or a row, which still has to be read.
  const fields = controls.filter(({ role }) => role !== 'button' && role !== 'link');
  const byCaption = new Map(fields.flatMap(field => captionsOf(field).map(caption => [caption, field] as const)));
  const owners = new Map<Element, Named | undefined>();
  const ownerOf = ({ parent, control }: Run): Named | undefined => {
    const own = control && byElement.get(control);
    if (own) return own;
    // The innermost control may have been left out for the one around it.
    const around = (part: Element): Named | undefined =>
      byCaption.get(part) ?? (control && byElement.get(part)?.declared ? byElement.get(part) : undefined);
    if (!owners.has(parent) && (control || byCaption.size > 0))
      owners.set(parent, [...lineage(parent)].map(around).find(Boolean));
    return owners.get(parent);
  };

  const isLabel = (run: Run): boolean => {
    const owner = ownerOf(run);
    if (SEPARATOR.test(run.text)) return true;
    const value = owner?.role === 'combobox' ? (visualProxyOf(owner.element) ?? owner.element).textContent : '';
    return (
      owner !== undefined &&
      squeeze(`${value} ${ownTextOf(owner).slice(0, VALUE_LIMIT)} ${shownName(owner)}`)
        .toLowerCase()
        .includes(squeeze(run.text).toLowerCase())
    );
  };
  const isLink = (run: Run): boolean => ownerOf(run)?.role === 'link' && !SEPARATOR.test(run.text);
  const saysNothing = (part: Part | undefined): boolean => !part || part.runs.every(isLabel);

  /** A link is part of its sentence, and a button or label at either end is not. */
  const sentence = ({ runs }: Part): string => {
    const belongs = (run: Run): boolean => !isLabel(run) || isLink(run) || run.preformatted === true;
    return join(runs.slice(runs.findIndex(belongs), runs.findLastIndex(belongs) + 1));
  };

  // The link that heads an item of a list says what the item's other text is about.
  const titles = new Set<Part>();
  const titled = new Set<Element>();
  for (const part of lines.flatMap(line => (line.table ? [] : line.parts))) {
    const link = part.runs.find(run => isLink(run) && /\p{L}{2}/u.test(run.text));
    const item = link && itemAround(ownerOf(link)?.element ?? link.parent);
    if (item && !titled.has(item) && saysNothing(part)) titles.add(part);
    if (item) titled.add(item);
  }
  const isNews = (part: Part): boolean => !saysNothing(part) || titles.has(part);

  const sideBySide = (parts: Part[]): string => {
    const continues = (part: Part, at: number): boolean =>
      part.adjacent === true && part.runs.some(isLink) && !saysNothing(parts[at - 1]);
    const kept = parts.filter((part, at) => isNews(part) || continues(part, at));
    const gapBefore = (part: Part): string => (part.adjacent ? ' ' : CELL_BREAK);
    return kept.map((part, at) => (at > 0 ? gapBefore(part) : '') + sentence(part)).join('');
  };

  /** Columns keep their places. Only the actions at the end of a row are left to the controls' lines. */
  const cellsOf = ({ parts }: Line): string[] => {
    const isAction = (run: Run): boolean =>
      isLabel(run) && (SEPARATOR.test(run.text) || ownerOf(run)?.row.repeated === true);
    return parts.slice(0, parts.findLastIndex(({ runs }) => !runs.every(isAction)) + 1).map(({ runs }) => join(runs));
  };

  const hasNews = (line: Line): boolean => line.parts.length === 0 || line.parts.some(isNews);
  const tablesWithNews = new Set(lines.filter(hasNews).map(line => line.table));
  const news = lines.filter(line => hasNews(line) || (line.isHeader && tablesWithNews.has(line.table)));
  const rendered = new Map<Line, string>();
  for (const table of new Set(news.map(line => line.table))) {
    const rows = news.filter(line => line.table === table);
    const texts = table
      ? withoutEmptyColumns(rows.map(cellsOf)).map(cells => cells.join(CELL_BREAK))
      : rows.map(({ parts }) => sideBySide(parts));
    for (const [at, line] of rows.entries()) rendered.set(line, texts[at] ?? '');
  }
  const crowded = [...rendered.values()].reduce((sum, text) => sum + text.length, 0) > CROWDED;
  const ordered = crowded ? news.toSorted((a, b) => Number(b.floats) - Number(a.floats)) : news;
  const isCovered = (line: Line): boolean => line.parts.length > 0 && runsOf(line).every(run => run.covered);
  const textsOf = (some: Line[]): string[] =>
    some
      .filter((line, at) => rendered.get(line) || (line.parts.length === 0 && at > 0 && at < some.length - 1))
      .map(line => rendered.get(line) ?? '');
  return { text: textsOf(ordered.filter(line => !isCovered(line))), coveredText: textsOf(ordered.filter(isCovered)) };
}
