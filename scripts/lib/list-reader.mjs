// Keeps what an agent knows of the page from the server's replies. Tests, `npm run apps` and the benchmarks share it.

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const RANGES = String.raw`\[([\d, -]+)\]`;
const SUMMED_UP = new RegExp(`^(?:[-+~] )?${RANGES} (\\d+ controls|covered|no longer covered|as before)$`);
const ROW = new RegExp(`^(?:\\+ )?${RANGES} in (${QUOTED}): (.*)$`);
const CONTROLS = /^(?:([-+~]) )?\s*(\[\d+(?::\d+)?\] .*)$/;
/** One of the controls or options of a line. */
const MEMBER = new RegExp(String.raw`\[(\d+(?::\d+)?)\] ?((?:${QUOTED}|(?! \[\d|\s\(\d+ more;).)*)`, 'g');
const ROLE_AND_NAME = new RegExp(`^\\S+ (?:${QUOTED})`);

const expand = ranges =>
  ranges.split(', ').flatMap(range => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => String(first + step));
  });

/** The numbers and lines of the controls that share a line, each with its role. */
function membersOf(line) {
  let role = '';
  return [...line.matchAll(MEMBER)].map(([, number, words]) => {
    if (number.includes(':')) return [number, words];
    if (/^['"]/.test(words)) return [number, `${role} ${words}`];
    [role] = words.split(' ');
    return [number, words];
  });
}

export class ListReader {
  /** Each control's line in full, as in `button 'Delete' in 'Bob' disabled`, by its number. */
  controls = new Map();
  /** The same for every number that was ever sent. */
  #sent = new Map();
  #lastRow;

  /** `partial` is for a search, which leaves the rest of the list as it was. */
  read(reply, { partial = false } = {}) {
    if (/^url: /m.test(reply) && !partial) this.controls.clear();
    for (const line of reply.split('\n')) {
      const [summedUp, row, controls] = [SUMMED_UP, ROW, CONTROLS].map(pattern => pattern.exec(line));
      if (summedUp) for (const number of expand(summedUp[1])) this.#change(number, summedUp[2]);
      else if (row) this.#readRow(expand(row[1]), row[2], row[3]);
      else if (controls?.[1] === '-') this.#remove(membersOf(controls[2])[0][0]);
      else if (controls) for (const [number, words] of membersOf(controls[2])) this.#set(number, words);
    }
  }

  #set(number, words) {
    this.controls.set(number, words);
    this.#sent.set(number, words);
  }

  #remove(number) {
    for (const known of this.controls.keys()) if (known.split(':')[0] === number) this.controls.delete(known);
  }

  #readRow(numbers, quotedLabel, members) {
    const [, same, rest] = /^(the same(?:, but )?)?(.*)$/.exec(members);
    const [label, before] = [quotedLabel.slice(1, -1), this.#lastRow];
    const alike = same
      ? numbers.map((number, at) => [number, before.lines[at].replaceAll(before.label, () => label)])
      : [];
    const row = new Map([...alike, ...membersOf(rest)]);
    for (const [number, words] of row)
      this.#set(
        number,
        words.replace(ROLE_AND_NAME, start => (start.includes(label) ? start : `${start} in ${quotedLabel}`)),
      );
    this.#lastRow = { label, lines: [...row.values()] };
  }

  #change(number, news) {
    if (news.endsWith('controls')) return this.#remove(number);
    const ending = news === 'covered' ? ' covered$2' : '$2';
    if (!this.#sent.has(number)) return;
    this.#set(number, this.#sent.get(number).replace(/( covered)?( <[A-Z,]+>)?$/, ending));
    if (!this.#sent.get(number).endsWith('<SELECT>')) return;
    for (const [known, label] of this.#sent) if (known.startsWith(`${number}:`)) this.controls.set(known, label);
  }

  /** The numbers of the controls whose lines match. */
  numbers(pattern) {
    return [...this.controls].filter(([, line]) => pattern.test(line)).map(([number]) => number);
  }
}
