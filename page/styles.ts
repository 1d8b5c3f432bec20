// The setting `css`. An adopted style sheet is no part of the DOM, and no Content Security Policy applies to it.

import { callbacksRun } from './time.js';
import { adoptedBy, liveRoots, onNewRoot } from './tree.js';
import { SCRIPT_WROTE } from './wire.js';

let isAdded = false;

export function addStyles(css: string): void {
  if (isAdded) return;
  isAdded = true;
  // A sheet belongs to the document that it was made in.
  const sheets = new WeakMap<Document, CSSStyleSheet>();
  const keepIn = (root: Document | ShadowRoot): void => {
    const own = sheets.get(document) ?? new CSSStyleSheet();
    if (!sheets.has(document)) own.replaceSync(css);
    sheets.set(document, own);
    const adopt = (): void => {
      if (adoptedBy(root).indexOf(own) < 0) adoptedBy(root).push(own);
    };
    adopt();
    // A page may replace the whole list.
    if (callbacksRun) root.addEventListener(SCRIPT_WROTE, adopt);
  };
  liveRoots().forEach(keepIn);
  onNewRoot(keepIn);
}
