// The other engines are told to hide scrollbars. WebKit has no such setting.

const sheet = new CSSStyleSheet();
// In a layer, it yields to a page's own rules.
sheet.replaceSync('@layer { * { scrollbar-width: none } }');

/** Safe to repeat, and a page may have replaced the list. */
export function hideScrollbars(): void {
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
}
