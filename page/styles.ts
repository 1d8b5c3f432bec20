// The setting `css`. An adopted style sheet is no part of the DOM, and no Content Security Policy applies to it.

import { callbacksRun } from './time.js';
import { adoptedBy, liveRoots, onShadowRoot } from './tree.js';
import { SCRIPT_WROTE } from './wire.js';

let sheet: CSSStyleSheet | undefined;

export function addStyles(css: string): void {
  if (sheet) return;
  const own = (sheet = new CSSStyleSheet());
  own.replaceSync(css);
  const keepIn = (root: Document | ShadowRoot): void => {
    const adopt = (): void => {
      if (adoptedBy(root).indexOf(own) < 0) adoptedBy(root).push(own);
    };
    adopt();
    // A page may replace the whole list.
    if (callbacksRun) root.addEventListener(SCRIPT_WROTE, adopt);
  };
  liveRoots().forEach(keepIn);
  onShadowRoot(keepIn);
}
