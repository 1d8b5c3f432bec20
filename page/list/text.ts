// The list's text: what a person could read, less what the controls' lines already say.

import { visualProxyOf } from '../visual-proxy.js';
import { squeeze } from '../text.js';
import { lineage } from '../tree.js';
import { NAME_LIMIT } from './control.js';
import type { Named } from './identity.js';
import { SEPARATOR } from './rows.js';
import { CELL_BREAK, type Run } from './walk.js';

/** Past this many characters the end of the text may be cut, so dialogs and toasts go first. */
const CROWDED = 2000;

const join = (runs: Run[]): string => squeeze(runs.map(({ text }) => text).join(''));

/** The elements outside a control that give it its name or show its value. */
function captionsOf({ element }: Named): Element[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  return [...ids.map(id => root.getElementById(id)), visualProxyOf(element)].filter(
    caption => caption instanceof Element,
  );
}

function cellsOf(line: Run[]): Run[][] {
  const cells: Run[][] = [[]];
  for (const run of line) {
    if (run.text === CELL_BREAK && !run.parent) cells.push([]);
    else cells.at(-1)?.push(run);
  }
  return cells;
}

export function textOf(lines: Run[][], controls: Named[]): string[] {
  const byElement = new Map(controls.map(control => [control.element, control]));
  // A button may borrow its name from a heading or a row, which still has to be read.
  const fields = controls.filter(({ role }) => role !== 'button' && role !== 'link');
  const byCaption = new Map(fields.flatMap(field => captionsOf(field).map(caption => [caption, field] as const)));
  const ownerOf = ({ control, parent }: Run): Named | undefined =>
    (control && byElement.get(control)) ??
    (byCaption.size > 0 ? [...lineage(parent ?? null)].map(part => byCaption.get(part)).find(Boolean) : undefined);

  const isLabel = (run: Run): boolean => {
    if (SEPARATOR.test(run.text)) return true;
    const owner = ownerOf(run);
    const value = owner?.role === 'combobox' ? (visualProxyOf(owner.element) ?? owner.element).textContent : '';
    return (
      owner !== undefined &&
      squeeze(`${value} ${owner.name.slice(0, NAME_LIMIT)}`)
        .toLowerCase()
        .includes(squeeze(run.text).toLowerCase())
    );
  };

  /** A link is part of its sentence, and a button or label at either end is not. */
  const sentence = (runs: Run[]): string => {
    const belongs = (run: Run): boolean =>
      !isLabel(run) || (ownerOf(run)?.role === 'link' && !SEPARATOR.test(run.text));
    return join(runs.slice(runs.findIndex(belongs), runs.findLastIndex(belongs) + 1));
  };

  /** Columns keep their places. Only the actions at the end of a row are left to the controls' lines. */
  const row = (cells: Run[][]): string => {
    const isAction = (run: Run): boolean =>
      isLabel(run) && (SEPARATOR.test(run.text) || ownerOf(run)?.row.repeated === true);
    return cells
      .slice(0, cells.findLastIndex(cell => !cell.every(isAction)) + 1)
      .map(join)
      .join(CELL_BREAK);
  };

  const news = lines.filter(line => !line.every(isLabel));
  const crowded = news.flat().reduce((sum, { text }) => sum + text.length, 0) > CROWDED;
  const ordered = crowded ? news.toSorted((a, b) => Number(b[0]?.floats) - Number(a[0]?.floats)) : news;
  return ordered.map(line => (cellsOf(line).length > 1 ? row(cellsOf(line)) : sentence(line))).filter(Boolean);
}
