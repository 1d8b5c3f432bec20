// Reads a Playwright locator, in JavaScript's or Python's spelling, into its calls. Nothing is evaluated.

import { invalid, regex } from './scanner.js';

export type Value = string | number | boolean | RegExp | Call[];

export interface Call {
  /** In JavaScript's spelling, as the keys of `options` are. */
  method: string;
  args: Value[];
  options: Map<string, Value>;
  /** The call as a selector of its own. */
  source: string;
}

const PAGE = /(?:await\s+)?(?:(?:this\.|self\.)?page\d*\s*\.\s*)?/y;
/** No CSS starts with a name and a bracket. */
const START = new RegExp(String.raw`^${PAGE.source}(?!text\()[a-z]\w*\(`, 'i');
const NAME = /[a-z_]\w*/iy;
const STRING = /r?(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`(?:\\.|[^`\\])*`/sy;
const REGEX = /\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([a-z]*)/y;
const ESCAPE = /\\(?:u\{([\da-f]{1,5}|10[\da-f]{4})\}|u([\da-f]{4})|x([\da-f]{2})|(.))/gis;
const CONTROL_CHARACTERS: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v', b: '\b' };
const PYTHON_FLAGS: Record<string, string> = { I: 'i', IGNORECASE: 'i', M: 'm', MULTILINE: 'm', S: 's', DOTALL: 's' };
/** In Python these have no brackets. */
const PROPERTIES = ['first', 'last', 'contentFrame', 'owner', 'visible'];

export const startsWithLocator = (source: string): boolean => START.test(source);

const camelCase = (name: string): string => name.replace(/_(.?)/g, (_, letter: string) => letter.toUpperCase());

class Reader {
  at = 0;
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  /** Takes what a sticky pattern matches next, after any white space. */
  take(pattern: RegExp): RegExpExecArray | null {
    while (/\s/.test(this.source.charAt(this.at))) this.at++;
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  require(pattern: RegExp, what: string): RegExpExecArray {
    const found = this.take(pattern);
    if (found) return found;
    const rest = this.source.slice(this.at);
    throw invalid(`expected ${what} at ${rest ? `character ${this.at + 1}` : 'its end'}`);
  }

  chain(): Call[] {
    this.take(PAGE);
    const calls = [this.call()];
    while (this.take(/\./y)) calls.push(this.call());
    return calls;
  }

  private call(): Call {
    const method = camelCase(this.require(NAME, 'a method such as getByRole')[0]);
    const call: Call = { method, args: [], options: new Map(), source: `${method}()` };
    const start = this.at;
    if (PROPERTIES.includes(method) && !this.take(/(?=\()/y)) return call;
    this.require(/\(/y, `( after ${method}`);
    this.list(/\)/y, ')', () => {
      const keyword = this.take(/(\w+)\s*=/y)?.[1];
      if (keyword) call.options.set(camelCase(keyword), this.value());
      else if (!this.take(/\{/y)) call.args.push(this.value());
      else {
        this.list(/\}/y, '}', () => {
          const [, , key = ''] = this.require(/(["']?)(\w+)\1\s*:/y, 'an option such as name:');
          call.options.set(key, this.value());
        });
      }
    });
    return { ...call, source: method + this.source.slice(start, this.at).trim() };
  }

  private list(end: RegExp, closer: string, item: () => void): void {
    while (!this.take(end)) {
      item();
      if (!this.take(/,/y)) return void this.require(end, `a comma or ${closer}`);
    }
  }

  private string(): string | undefined {
    const literal = this.take(STRING)?.[0];
    if (literal?.startsWith('r')) return literal.slice(2, -1);
    if (literal?.startsWith('`') && literal.includes('${')) throw invalid('it cannot fill in ${…}');
    return literal?.slice(1, -1).replace(ESCAPE, (_, long?: string, unit?: string, byte?: string, other = '') => {
      const hex = long ?? unit ?? byte;
      return hex ? String.fromCodePoint(parseInt(hex, 16)) : (CONTROL_CHARACTERS[other] ?? other);
    });
  }

  private pythonRegex(): RegExp {
    const pattern = this.string();
    if (pattern === undefined) throw invalid('re.compile() needs a text in quotes');
    let flags = '';
    while (this.take(/[,|]/y)) {
      const [, name = ''] = this.require(/re\.(IGNORECASE|MULTILINE|DOTALL|[IMS])\b/y, 'a flag such as re.IGNORECASE');
      flags += PYTHON_FLAGS[name];
    }
    this.require(/\)/y, ')');
    return regex(pattern, flags);
  }

  private value(): Value {
    const text = this.string();
    if (text !== undefined) return text;
    const [, pattern, flags] = this.take(REGEX) ?? [];
    if (pattern) return regex(pattern, flags);
    if (this.take(/re\.compile\(/y)) return this.pythonRegex();
    const word = this.take(/(?:-?\d+|true|false)\b/iy)?.[0].toLowerCase();
    if (word) return word === 'true' || (word !== 'false' && Number(word));
    if (startsWithLocator(this.source.slice(this.at))) return this.chain();
    throw invalid(
      /["'`]/.test(this.source.charAt(this.at))
        ? `${this.source.charAt(this.at)} is never closed`
        : `expected text in straight quotes, a /pattern/, a number, true, false or a locator at character ${this.at + 1}`,
    );
  }
}

/** The calls of the locator that `source` starts with, and its length up to the end or the next `>>`. */
export function readLocator(source: string): { calls: Call[]; length: number } {
  const reader = new Reader(source);
  const calls = reader.chain();
  reader.take(/;/y);
  reader.require(/$|(?=>>)/y, 'a dot, >> or the end');
  return { calls, length: reader.at };
}
