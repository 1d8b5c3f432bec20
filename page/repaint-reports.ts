// Tells a driver that captures by screenshots when the page may look different, so that it can rest in between.

import { realNow } from './time.js';
import { report } from './timeline/report.js';
import { liveRoots, onNewRoot } from './tree.js';

/** Well under `ALERT` in screenshot_poller.rs, which covers the changes that are not reported. */
const MIN_GAP_MS = 50;
const WINDOW_EVENTS = ['pointermove', 'pointerdown', 'pointerup', 'keydown', 'keyup', 'input', 'focusin', 'resize'];
/** These do not leave a shadow root. */
const ROOT_EVENTS = ['animationstart', 'transitionstart', 'scroll', 'load', 'toggle'];

let reportedAt = -Infinity;

function reportRepaint(): void {
  if (realNow() - reportedAt < MIN_GAP_MS) return;
  reportedAt = realNow();
  report(reportedAt, { kind: 'repaint', has_media: liveRoots().some(root => root.querySelector('canvas, video')) });
}

function watch(root: Document | ShadowRoot): void {
  new MutationObserver(reportRepaint).observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  for (const type of ROOT_EVENTS) root.addEventListener(type, reportRepaint, true);
}

export function reportRepaints(): void {
  for (const type of WINDOW_EVENTS) addEventListener(type, reportRepaint, true);
  watch(document);
  onNewRoot(watch);
}
