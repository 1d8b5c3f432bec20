// Gathers a page's text into lines as a person reads them: by block, by table row, and by what stands side by side.

import type { Box } from '../geometry.js';

/** A run of text, and the control that it is the label of. */
export interface Run {
  text: string;
  parent: Element;
  control?: Element | undefined;
  /** Its white space is shown as it is written. */
  preformatted?: boolean;
  /** Something opaque lies over it. */
  covered?: boolean;
}

/** The runs of one block. Several share a line if they stand side by side, or are the cells of a row. */
export interface Part {
  runs: Run[];
  /** It stands close after the part before it, as the next word would. */
  adjacent?: boolean;
}

export interface Line {
  parts: Part[];
  /** The table that it is a row of. */
  table?: Element | undefined;
  isHeader?: boolean;
  /** In a layer over the page, such as a dialog or a toast. */
  floats: boolean;
}

/** Where a run is written. */
export interface Setting {
  floats: boolean;
  inCell: boolean;
  /** The flex or grid container whose short items share a line where they stand side by side. */
  strip: Element | undefined;
}

const MIN_WORD_GAP = 3;
/** A gap wider than this sets two texts apart. */
const MAX_WORD_GAP = 24;

const areLevel = (one: Box, other: Box): boolean =>
  Math.abs(one.y + one.height / 2 - other.y - other.height / 2) < Math.max(one.height, other.height) / 2;

export class LineWriter {
  readonly lines: Line[] = [];
  #line: Line | undefined;
  #row: { element: Element | null; line: Line } | undefined;
  #last: { box: Box; strip: Element | undefined } | undefined;
  #blockEnded = false;

  /** A block begins or ends. */
  breakBlock(inCell: boolean): void {
    if (inCell) this.space();
    else this.#blockEnded = true;
  }

  /** A line break that the text itself has. `again` keeps an empty line. */
  newLine(keepEmpty: boolean, floats: boolean): void {
    if (keepEmpty && !this.#line && this.lines.at(-1)?.parts.length) this.lines.push({ parts: [], floats });
    this.#line = this.#last = undefined;
  }

  space(): void {
    const runs = this.#line?.parts.at(-1)?.runs;
    const last = runs?.at(-1);
    if (last && !last.text.endsWith(' ')) runs?.push({ ...last, text: ' ', preformatted: false });
  }

  beginCell(row: Element | null, table: Element | undefined, isHeader: boolean, floats: boolean): void {
    if (this.#row?.element !== row) {
      this.#row = { element: row, line: { parts: [], table, isHeader, floats } };
      this.lines.push(this.#row.line);
    }
    this.#line = this.#row.line;
    this.#line.parts.push({ runs: [] });
    this.#blockEnded = false;
  }

  endCell(): void {
    this.#line = this.#last = undefined;
  }

  /** Writes a popup on lines of its own, and then goes on with the line that it interrupted. */
  aside(write: () => void): void {
    const saved = [this.#line, this.#row, this.#last, this.#blockEnded] as const;
    this.#line = this.#row = this.#last = undefined;
    write();
    [this.#line, this.#row, this.#last, this.#blockEnded] = saved;
  }

  /** Writes a run as a block of its own. */
  writeLine(run: Run, setting: Setting, box: Box): void {
    this.breakBlock(setting.inCell);
    this.write(run, setting, box);
    this.breakBlock(setting.inCell);
  }

  /** `first` and `last` are the boxes of the run's first and last lines. */
  write(run: Run, { floats, inCell, strip }: Setting, first: Box, last = first): void {
    if (this.#blockEnded && !inCell) {
      const before = this.#last;
      if (this.#line && strip && before?.strip === strip && areLevel(before.box, first)) {
        const gap = Math.max(first.x - before.box.x - before.box.width, before.box.x - first.x - first.width);
        this.#line.parts.push({ runs: [], adjacent: gap <= MAX_WORD_GAP });
      } else this.#line = undefined;
    }
    // Margins set words apart as a space does.
    const gap = this.#last && areLevel(this.#last.box, first) ? first.x - this.#last.box.x - this.#last.box.width : 0;
    if (gap > MIN_WORD_GAP && !run.preformatted) this.space();
    if (!this.#line) this.lines.push((this.#line = { parts: [{ runs: [] }], floats }));
    this.#line.parts.at(-1)?.runs.push(run);
    [this.#last, this.#blockEnded] = [{ box: last, strip }, false];
  }
}
