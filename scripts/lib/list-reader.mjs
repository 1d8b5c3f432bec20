// Keeps what an agent knows of the page from the server's replies. Tests, `npm run apps` and the benchmarks share it.

const CONTROL = /^(?:([-+~]) )?\s*\[(\d+(?::\d+)?)\] (.*)$/;
const SUMMED_UP = /^[-~] \[([\d, -]+)\] (\d+ controls|covered|no longer covered)$/;

const expand = ranges =>
  ranges.split(', ').flatMap(range => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => String(first + step));
  });

export class ListReader {
  /** Each control's line in full, as in `button 'Delete' in 'Bob' disabled`, by its number. */
  controls = new Map();

  /** `partial` is for a search, which leaves the rest of the list as it was. */
  read(reply, { partial = false } = {}) {
    if (/^url: /m.test(reply) && !partial) this.controls.clear();
    for (const line of reply.split('\n')) {
      const [, ranges, news] = SUMMED_UP.exec(line) ?? [];
      const [, change, number, rest] = CONTROL.exec(line) ?? [];
      if (ranges) for (const each of expand(ranges)) this.#change(each, news);
      else if (change === '-') this.controls.delete(number);
      else if (number) this.controls.set(number, rest);
    }
  }

  #change(number, news) {
    if (news.endsWith('controls')) return void this.controls.delete(number);
    const ending = news === 'covered' ? ' covered$2' : '$2';
    this.controls.set(number, this.controls.get(number).replace(/( covered)?( <[A-Z,]+>)?$/, ending));
  }

  /** The numbers of the controls whose lines match. */
  numbers(pattern) {
    return [...this.controls].filter(([, line]) => pattern.test(line)).map(([number]) => number);
  }
}
