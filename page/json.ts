const { stringify: native } = globalThis.JSON;
const { isArray } = globalThis.Array;

/** `JSON.stringify` for the page's own world, where old libraries give arrays a `toJSON` that returns a string. */
export function stringify(value: unknown): string {
  return native(value, function (this: Record<string, unknown>, key, part: unknown) {
    return isArray(this[key]) ? this[key] : part;
  });
}
