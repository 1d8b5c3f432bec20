const { stringify: native } = globalThis.JSON;
const { isArray } = globalThis.Array;

/** For the page's own world, where old libraries give every array a `toJSON` that turns it into a string. */
export function stringify(value: unknown): string {
  return native(value, function (this: Record<string, unknown>, key, part: unknown) {
    return isArray(this[key]) ? this[key] : part;
  });
}
