// Encodes the values that JSON cannot hold, as Playwright's storage-state files do.

export type Encoded =
  | string
  | number
  | boolean
  | { v: string }
  | { d: string }
  | { bi: string }
  | { r: { p: string; f: string } }
  | { ta: { b: string; k: string } }
  | { ab: { b: string } }
  | { a: Encoded[]; id: number }
  | { o: { k: string; v: Encoded }[]; id: number }
  | { ref: number };

const SPECIALS: Record<string, unknown> = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

const fromBase64 = (text: string): ArrayBuffer => Uint8Array.from(atob(text), letter => letter.charCodeAt(0)).buffer;

export function decode(value: Encoded, seen = new Map<number, unknown>()): unknown {
  if (typeof value !== 'object') return value;
  if ('v' in value) return SPECIALS[value.v];
  if ('d' in value) return new Date(value.d);
  if ('bi' in value) return BigInt(value.bi);
  if ('r' in value) return new RegExp(value.r.p, value.r.f);
  if ('ta' in value) return new TYPED_ARRAYS[value.ta.k as keyof typeof TYPED_ARRAYS](fromBase64(value.ta.b));
  if ('ab' in value) return fromBase64(value.ab.b);
  if ('ref' in value) return seen.get(value.ref);
  const container = 'a' in value ? [] : {};
  seen.set(value.id, container);
  const entries = 'a' in value ? value.a.map((v, k) => ({ k, v })) : value.o;
  return Object.assign(container, Object.fromEntries(entries.map(({ k, v }) => [k, decode(v, seen)])));
}

function toBase64(bytes: Uint8Array): string {
  // A view belongs to its buffer's realm, and may be unreadable from ours. A copy is not.
  return btoa(Array.from(new Uint8Array(bytes), byte => String.fromCharCode(byte)).join(''));
}

/** Checks a value's type. A database's values may belong to the page's realm, where `instanceof` does not hold. */
function isOf<T>(value: unknown, type: { name: string; prototype: T }): value is T {
  return Object.prototype.toString.call(value) === `[object ${type.name}]`;
}

export function encode(value: unknown, seen = new Map<unknown, number>()): Encoded {
  const special = Object.keys(SPECIALS).find(name => Object.is(SPECIALS[name], value));
  if (special) return { v: special };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value as Encoded;
  if (isOf(value, Date)) return { d: value.toJSON() };
  if (isOf(value, RegExp)) return { r: { p: value.source, f: value.flags } };
  if (isOf(value, ArrayBuffer)) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const [kind] = Object.entries(TYPED_ARRAYS).find(([, type]) => isOf<object>(value, type)) ?? [];
  if (kind && ArrayBuffer.isView(value))
    return { ta: { k: kind, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
  const earlier = seen.get(value);
  if (earlier) return { ref: earlier };
  const id = seen.size + 1;
  seen.set(value, id);
  if (Array.isArray(value)) return { a: value.map(item => encode(item, seen)), id };
  return { o: Object.entries(value as object).map(([k, v]) => ({ k, v: encode(v, seen) })), id };
}
