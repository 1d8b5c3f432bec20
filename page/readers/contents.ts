// A logged object's contents, as JSON within limits. No getter runs.

import { stringify } from '../json.js';

const MAX_DEPTH = 6;
const MAX_ITEMS = 30;
const MAX_VALUES = 300;
const MAX_TEXT = 2000;

export function contents(logged: unknown): string {
  let left = MAX_VALUES;

  function copy(value: unknown, path: unknown[]): unknown {
    left--;
    if (typeof value === 'string') return value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value;
    if (typeof value === 'function') return `function ${value.name}`;
    if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value;
    if (typeof value !== 'object' || value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (path.includes(value) || value === globalThis) return '[circular]';
    if (path.length >= MAX_DEPTH || left <= 0) return '…';
    const inner = (part: unknown): unknown => copy(part, [...path, value]);
    if (Array.isArray(value) || value instanceof Set) {
      const items = Array.isArray(value) ? value : [...value];
      const more = items.length > MAX_ITEMS ? [`… ${items.length - MAX_ITEMS} more`] : [];
      return [...items.slice(0, MAX_ITEMS).map(inner), ...more];
    }
    if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes`;
    const keys: unknown[] = value instanceof Map ? [...value.keys()] : Object.keys(value);
    const read = (key: unknown): unknown => {
      if (value instanceof Map) return inner(value.get(key));
      const property = Object.getOwnPropertyDescriptor(value, key as string);
      return property?.get ? '(getter)' : inner(property?.value);
    };
    const more = keys.length > MAX_ITEMS ? [['…', `${keys.length - MAX_ITEMS} more`]] : [];
    return Object.fromEntries([...keys.slice(0, MAX_ITEMS).map(key => [String(key), read(key)]), ...more]);
  }

  return stringify(copy(logged, []));
}
