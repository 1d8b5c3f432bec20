// Dates and relative times as the page's own language writes them. The core knows the English and the numeric ones.

const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'year'] as const;
/** Numbers that between them take each plural form of most languages. */
const AMOUNTS = [1, 2, 3, 5, 11, 21];
const MAX_LENGTH = 40;

const shapeOf = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\p{Nd}+/gu, '0')
    .replace(/\s+/g, ' ');

const known = new Map<string, { numbered: Set<string>; named: Set<string> }>();

function shapesIn(language: string): { numbered: Set<string>; named: Set<string> } {
  const [numbered, named] = [new Set<string>(), new Set<string>()];
  try {
    for (const style of ['long', 'short'] as const) {
      const always = new Intl.RelativeTimeFormat(language, { style });
      const auto = new Intl.RelativeTimeFormat(language, { style, numeric: 'auto' });
      for (const unit of UNITS) {
        for (const amount of AMOUNTS)
          for (const sign of [1, -1]) numbered.add(shapeOf(always.format(sign * amount, unit)));
        for (const amount of [-1, 0, 1]) named.add(shapeOf(auto.format(amount, unit)));
      }
      for (const year of ['numeric', undefined] as const) {
        const format = new Intl.DateTimeFormat(language, { day: 'numeric', month: style, year });
        for (let month = 0; month < 12; month++) numbered.add(shapeOf(format.format(Date.UTC(2020, month, 15))));
      }
    }
  } catch {
    // A page may name a language that does not exist.
  }
  return { numbered, named };
}

/** Whether all of a text is one. On a control or in a cell, a word such as "Today" is more likely a label. */
export function isLocalTime(text: string, mayBeLabel: boolean): boolean {
  if (text.length > MAX_LENGTH) return false;
  const language = document.documentElement.lang || navigator.language;
  if (!known.has(language)) known.set(language, shapesIn(language));
  const [shapes, shape] = [known.get(language), shapeOf(text)];
  return shapes !== undefined && (shapes.numbered.has(shape) || (!mayBeLabel && shapes.named.has(shape)));
}
