// WebDriver moves the focus into every frame that it runs a script in. So the driver asks only the main frame, and
// each frame passes polls on to those inside it. They are encrypted, since a page must not read another origin's.

import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { held, hold } from '../handles.js';
import { sleep } from '../time.js';
import { isFrame, liveRoots, onNewRoot } from '../tree.js';

/** This document's key, from the driver. The lock is public, and tells the driver which key it gave. */
declare const __clickcastSeal: { lock: string; key: number[] };

type Answer = string | null;

interface InnerFrame {
  lock: string;
  port: MessagePort;
  waiting: Map<number, (answer: Answer) => void>;
}

const NONCE_BYTES = 12;
/** How long to wait for a frame, which may have gone without notice. */
const TIMEOUT_MS = 1500;

const inners = new WeakMap<object, InnerFrame>();
/** Frames that have loaded a document. One that has not connected by then has no script of ours. */
const loaded = new WeakSet<object>();
let asked = 0;
/** The driver has gone into a frame, and the page is not to hear of the focus leaving and coming back. */
let isVisiting = false;

const windowOf = (owner: Element): object => (owner as HTMLIFrameElement).contentWindow ?? {};
const owners = (): Element[] => liveRoots().flatMap(root => [...root.querySelectorAll('iframe, frame')]);

function seal(text: string): string {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const sealed = chacha20poly1305(Uint8Array.from(__clickcastSeal.key), nonce).encrypt(new TextEncoder().encode(text));
  return `${toBase64(nonce)}${toBase64(sealed)}`;
}

function unseal(text: string): string {
  const bytes = Uint8Array.from(atob(text), character => character.charCodeAt(0));
  const cipher = chacha20poly1305(Uint8Array.from(__clickcastSeal.key), bytes.slice(0, NONCE_BYTES));
  return new TextDecoder().decode(cipher.decrypt(bytes.slice(NONCE_BYTES)));
}

export function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 0x4000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x4000));
  return btoa(binary);
}

/** The frames that can be asked, and with no lock those that are in sight and have yet to be given our script. */
export function innerFrames(): { handle: number; lock: string | null }[] {
  const lacksScript = (owner: Element): boolean =>
    loaded.has(windowOf(owner)) && owner.clientWidth > 1 && owner.clientHeight > 1;
  const known = owners().filter(owner => inners.has(windowOf(owner)) || lacksScript(owner));
  return known.map(owner => ({ handle: hold(owner), lock: inners.get(windowOf(owner))?.lock ?? null }));
}

/** The element of a frame that the driver is about to enter. A frame without our script is entered once. */
export function visit(handle: number): Element {
  loaded.delete(windowOf(held(handle)));
  isVisiting = true;
  return held(handle);
}

export function endVisit(): void {
  isVisiting = false;
}

/** `path` has the handle of each frame on the way. */
export async function passOn([handle = 0, ...path]: number[], sealed: string): Promise<Answer> {
  const inner = inners.get(windowOf(held(handle)));
  if (!inner) return null;
  const id = asked++;
  const answered = new Promise<Answer>(resolve => inner.waiting.set(id, resolve));
  inner.port.postMessage([id, path, sealed]);
  // After a long task, the answer may be right behind the timer.
  const answer = await Promise.race([
    answered,
    sleep(TIMEOUT_MS)
      .then(() => sleep(TIMEOUT_MS / 10))
      .then(() => null),
  ]);
  inner.waiting.delete(id);
  return answer;
}

function acceptConnection(event: MessageEvent): void {
  const {
    data,
    source,
    ports: [port],
  } = event;
  if (typeof data?.clickcastLock !== 'string' || !source || !port) return;
  event.stopImmediatePropagation();
  const inner: InnerFrame = { lock: data.clickcastLock, port, waiting: new Map() };
  inners.set(source, inner);
  port.addEventListener('message', ({ data: answer }: MessageEvent<[number, Answer] | null>) => {
    if (answer) return inner.waiting.get(answer[0])?.(answer[1]);
    for (const resolve of inner.waiting.values()) resolve(null);
    if (inners.get(source) !== inner) return;
    inners.delete(source);
    loaded.delete(source);
  });
  port.start();
}

export function connectToParent(answer: (request: string) => Promise<string>): void {
  if (window === top) return;
  const { port1: port, port2 } = new MessageChannel();
  port.addEventListener('message', async ({ data: [id, path, sealed] }: MessageEvent<[number, number[], string]>) => {
    const reply = async (): Promise<Answer> =>
      path.length > 0 ? passOn(path, sealed) : seal(await answer(unseal(sealed)));
    port.postMessage([id, await reply().catch(() => null)]);
  });
  port.start();
  addEventListener('pagehide', () => port.postMessage(null));
  parent.postMessage({ clickcastLock: __clickcastSeal.lock }, '*', [port2]);
}

export function watchFrames(): void {
  const noteLoad = ({ target }: Event): unknown =>
    target instanceof Element && isFrame(target) && loaded.add(windowOf(target));
  const watchRoot = (root: Node): void => root.addEventListener('load', noteLoad, true);
  addEventListener('message', acceptConnection, true);
  for (const type of ['blur', 'focus']) {
    addEventListener(type, event => isVisiting && event.target === window && event.stopImmediatePropagation(), true);
  }
  watchRoot(document);
  onNewRoot(watchRoot);
  for (const owner of owners()) loaded.add(windowOf(owner));
}
