// Values on their way to the engine, which JSON must not change in silence.
import { ClickcastError } from './error';

/** JSON has no NaN or Infinity. They would become null, which the engine takes for an option that was left out. */
export function toJson(value: unknown, { finite = true, indent = 0 } = {}): string {
  let name = 'the request';
  function replace(this: unknown, key: string, part: unknown): unknown {
    if (key && !Array.isArray(this)) name = key;
    if (finite && typeof part === 'number' && !Number.isFinite(part)) {
      throw new ClickcastError('usage', `\`${name}\` must be a finite number, and is ${part}`);
    }
    // JSON can spell half of a surrogate pair, as in an emoji that was cut in two, but UTF-8 cannot hold it.
    return typeof part === 'string' ? part.toWellFormed() : part;
  }
  return JSON.stringify(value, replace, indent);
}
