// Stops what would open one of the browser's own dialogs. Without a window, such a dialog cannot be seen or closed,
// and the tab takes no input while it is open.

import { ask } from './hooks-client.js';
import { callbacksRun } from './time.js';
import { DIALOG_DISMISSED } from './wire.js';

/** The Chromium driver puts this function into the isolated world. */
declare const __clickcastDismissed: (json: string) => void;
declare const navigation: EventTarget | undefined;

let browserSchemes: string[] = [];

function opensApp(url: string): boolean {
  const scheme = /^([a-z][a-z\d+.-]*):/.exec(url)?.[1];
  return scheme !== undefined && !browserSchemes.includes(scheme);
}

const report = (dialog: string, message = ''): void => __clickcastDismissed(JSON.stringify({ dialog, message }));

function cancel(event: Event, url: string): void {
  if (event.defaultPrevented || !event.cancelable || !opensApp(url)) return;
  event.preventDefault();
  report('externalapp', url);
}

/** Cancels a click on a link to an app. It may target another frame, whose `navigate` does not fire across origins. */
function cancelLink(click: Event): void {
  const path = click.composedPath();
  const link = path.find(node => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
  if (!link || !opensApp(link.href)) return;
  // Runs after the page's own listeners, wherever they stop the event.
  const atEnd = (event: Event): void => {
    if (event === click && (event.cancelBubble || event.currentTarget === window)) cancel(event, link.href);
  };
  for (const node of path) node.addEventListener('click', atEnd, { once: true });
}

/** Detaches and reinserts a frame: the browser opens its dialog a moment later, and only if the frame still exists. */
function recreate(frame: Element): void {
  frame.removeAttribute('src');
  frame.replaceWith(frame);
}

export function recreateOwnFrame(): void {
  if (frameElement) recreate(frameElement);
}

/** Stops new frames whose URL would open an app. A frame's first navigation fires no `navigate` event. */
function cancelFrames(records: MutationRecord[]): void {
  if (window.length === 0) return;
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'attributes' ? [target] : addedNodes) {
      if (!(node instanceof Element)) continue;
      const inner = Element.prototype.querySelectorAll.call(node, 'iframe[src]');
      for (const frame of [node, ...inner]) {
        if (frame instanceof HTMLIFrameElement && opensApp(frame.src)) recreate(frame);
      }
    }
  }
}

/** Starts suppressing the browser's dialogs. `schemes` are the URL schemes that the browser opens itself. */
export function dismissBrowserDialogs(schemes: string[]): void {
  if (!callbacksRun || browserSchemes.length > 0) return;
  browserSchemes = schemes;
  addEventListener('click', cancelLink, true);
  if (typeof navigation === 'object') {
    navigation.addEventListener('navigate', event => {
      cancel(event, (event as Event & { destination: { url: string } }).destination.url);
    });
  }
  new MutationObserver(cancelFrames).observe(document, { childList: true, subtree: true, attributeFilter: ['src'] });
  addEventListener(DIALOG_DISMISSED, event => report(String((event as CustomEvent).detail)));
  ask('dismissDialogs');
}
