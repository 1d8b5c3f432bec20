// The web fonts that a picture should wait for.

/** Each font is waited for once, so one that never arrives delays only one step. */
const abandoned = new WeakSet<FontFace>();

/** The names of the fonts that are still loading. With `abandon`, they are not listed again. */
export function loadingFonts(abandon: boolean): string[] {
  if (document.fonts.status !== 'loading') return [];
  const fonts: FontFace[] = [];
  // Firefox's sandbox cannot use the set's iterator.
  document.fonts.forEach(font => fonts.push(font));
  // WebKit gives a font the status `error` once it draws the fallback, although the font is still loading.
  const status = fonts.some(font => font.status === 'loading') ? 'loading' : 'error';
  const loading = fonts.filter(font => font.status === status && !abandoned.has(font));
  if (abandon) for (const font of loading) abandoned.add(font);
  return loading.map(font => `the font ${font.family}`);
}
