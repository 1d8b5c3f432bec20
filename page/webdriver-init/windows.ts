// Intercepts what would open a window of the browser's own: dialogs, menus, file pickers, downloads and popups.
// WebDriver reports these vaguely or not at all, and some of them would wait for a person for ever.

import { listen, wrap } from '../hooks/wrap.js';
import { random } from './builtins.js';
import { toBase64 } from './frames.js';
import { report } from './outbox.js';

/** WebDriver gives a dialog's text but not its kind, so the text ends in an invisible character that does. */
const DIALOG_MARKS = { alert: '\u2061', confirm: '\u2062', prompt: '\u2063' };
const MAX_DOWNLOAD_BYTES = 64 << 20;

let picker: HTMLInputElement | undefined;

/** Runs `action` where the browser's own would: after the page's listeners, unless they prevented it. */
function beforeDefault(event: Event, action: () => void): void {
  const path = event.bubbles ? event.composedPath() : event.composedPath().slice(0, 1);
  const over = new AbortController();
  const last = (seen: Event): void => {
    if (seen !== event || !(event.cancelBubble || seen.currentTarget === path.at(-1))) return;
    over.abort();
    if (!event.defaultPrevented) action();
  };
  for (const target of path) listen(target, event.type, last, { signal: over.signal });
  setTimeout(() => over.abort());
}

async function download(link: HTMLAnchorElement): Promise<void> {
  const id = String(random());
  const isFile = /^(data|blob):/.test(link.href);
  const name = link.download || (isFile ? '' : decodeURIComponent(link.pathname.split('/').at(-1) ?? ''));
  report({ kind: 'download_began', id, url: link.href.startsWith('data:') ? 'data:…' : link.href, name });
  let base64 = null;
  try {
    const response = await fetch(link.href);
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (response.ok && bytes.length <= MAX_DOWNLOAD_BYTES) base64 = toBase64(bytes);
  } finally {
    report({ kind: 'download_ended', id, base64 });
  }
}

function askForFiles(input: HTMLInputElement): void {
  picker = input;
  report({ kind: 'picker' });
}

function clicked(event: Event): void {
  const element = event
    .composedPath()
    .find(node => node instanceof Element && node.matches('a[href], input[type=file], button'));
  if (!element) return;
  beforeDefault(event, () => {
    if (element instanceof HTMLInputElement) {
      event.preventDefault();
      askForFiles(element);
    } else if (element instanceof HTMLAnchorElement) {
      const mayDownload = element.origin === location.origin || /^(data|blob):/.test(element.href);
      if (element.hasAttribute('download') && mayDownload) {
        event.preventDefault();
        download(element).catch(() => {});
      } else if (element.target === '_blank') report({ kind: 'popup', url: element.href });
    } else if (element instanceof HTMLButtonElement && element.type === 'submit' && element.form?.target === '_blank') {
      report({ kind: 'popup', url: new URL(element.form.getAttribute('action') ?? '', document.baseURI).href });
    }
  });
}

/** The input that last asked for files. WebDriver needs it in the document, where it stays until it has them. */
export function lendPicker(): HTMLInputElement | null {
  const input = picker;
  if (input && !input.isConnected) {
    const holder = document.documentElement.appendChild(document.createElement('div'));
    holder.hidden = true;
    holder.append(input);
    listen(input, 'input', () => setTimeout(() => [input, holder].forEach(node => node.remove())), { once: true });
  }
  return input ?? null;
}

export function guardWindows(): void {
  for (const [name, mark] of Object.entries(DIALOG_MARKS)) {
    wrap<unknown, unknown[], unknown>(window, name, (show, [message = '', ...rest]) => {
      const offered = name === 'prompt' ? String(rest[0] ?? '') : '';
      return show(`${String(message)}${mark}${offered}`, ...rest);
    });
  }
  wrap<unknown, unknown[], unknown>(window, 'open', (open, args) => {
    const opened = open(...args) as Window | null;
    const url = URL.parse(String(args[0] || 'about:blank'), document.baseURI)?.href ?? 'about:blank';
    if (opened && opened.top !== top) report({ kind: 'popup', url });
    return opened;
  });
  wrap(window, 'print', () => {});
  wrap<HTMLInputElement, [], void>(HTMLInputElement.prototype, 'showPicker', (show, _, input) =>
    input.type === 'file' ? askForFiles(input) : show(),
  );
  addEventListener('click', clicked, true);
  addEventListener('contextmenu', event => beforeDefault(event, () => event.preventDefault()), true);
  // A click on an element that is not in the document never reaches the window.
  for (const [owner, name] of [
    [HTMLElement.prototype, 'click'],
    [EventTarget.prototype, 'dispatchEvent'],
  ] as const) {
    wrap<unknown, unknown[], unknown>(owner, name, (send, args, target) => {
      if (target instanceof Element && !target.isConnected)
        listen(target, 'click', clicked, { capture: true, once: true });
      return send(...args);
    });
  }
}
