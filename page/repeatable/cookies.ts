// The browser expires cookies by the real clock, so an expiry that a script gives is moved from the page's clock to it.

import { wrap } from '../hooks/wrap.js';

const NativeDate = Date;
const { max, min } = Math;
/** A browser ignores an expiry whose year has five digits. */
const LATEST_MS = Date.UTC(9999, 0);
const EXPIRES = /(;\s*expires\s*=)([^;]*)/gi;

export function shiftCookies(offsetMs: number): void {
  const real = (pageMs: number): number => min(max(pageMs - offsetMs, 0), LATEST_MS);
  const shiftAttribute = (whole: string, name: string, date: string): string => {
    const pageMs = NativeDate.parse(date);
    return Number.isNaN(pageMs) ? whole : name + new NativeDate(real(pageMs)).toUTCString();
  };
  const descriptor = globalThis.Document && Reflect.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  if (descriptor) {
    wrap<Document, [unknown], void>(descriptor, 'set', (set, [text]) =>
      set(String(text).replace(EXPIRES, shiftAttribute)),
    );
    Reflect.defineProperty(Document.prototype, 'cookie', descriptor);
  }
  const store = Reflect.get(globalThis, 'CookieStore') as { prototype: object } | undefined;
  wrap<unknown, [{ expires?: unknown }?], unknown>(store?.prototype, 'set', (set, args) => {
    const [cookie] = args;
    return cookie?.expires ? set({ ...cookie, expires: real(Number(cookie.expires)) }) : set(...args);
  });
}
