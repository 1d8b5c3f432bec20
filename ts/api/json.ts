// Serialises requests for the core, refusing values that JSON would silently change.
import { usageError } from './error';

/** `JSON.stringify`, but NaN and Infinity are errors: they would become null, which the core reads as unset. */
export function toJson(value: unknown, { finite = true, indent = 0 } = {}): string {
  let name = 'the request';
  function replace(this: unknown, key: string, part: unknown): unknown {
    if (key && !Array.isArray(this)) name = key;
    if (finite && typeof part === 'number' && !Number.isFinite(part)) {
      throw usageError(`\`${name}\` must be a finite number, and is ${part}`);
    }
    // JSON can spell half of a surrogate pair, as in an emoji that was cut in two, but UTF-8 cannot hold it.
    return typeof part === 'string' ? part.toWellFormed() : part;
  }
  return JSON.stringify(value, replace, indent);
}
