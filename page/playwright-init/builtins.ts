// This script shares the page's world, where a test may fake the clock and a page may reuse a global's name.
// The bundler puts these exports in the place of the globals that they are named after.

import { stringify } from '../json.js';

const own = globalThis;

export const {
  Array,
  Element,
  HTMLElement,
  HTMLInputElement,
  Map,
  Math,
  Node,
  Promise,
  Set,
  ShadowRoot,
  Text,
  WeakRef,
} = own;
export const getComputedStyle = own.getComputedStyle.bind(own);
export const Date = { now: own.Date.now };
export const JSON = { stringify, parse: own.JSON.parse };
export const performance = { now: own.performance.now.bind(own.performance) };

const binding = Reflect.get(own, '__clickcastReport') as (json: string) => Promise<void>;
let latestReport: Promise<unknown> | undefined;

export function __clickcastReport(json: string): void {
  latestReport = binding(json).catch(() => {});
}

/** Resolves when the test has heard all that was reported so far. */
export const delivered = (): Promise<unknown> | undefined => latestReport;

/** An exception of ours must not pass for the page's, so it goes to the test, whose matchers then refuse to judge. */
export function guarded<Args extends unknown[]>(callback: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => {
    try {
      callback(...args);
    } catch (error) {
      __clickcastReport(JSON.stringify({ kind: 'fault', message: String(error) }));
    }
  };
}

const native = {
  setTimeout: own.setTimeout.bind(own),
  requestAnimationFrame: own.requestAnimationFrame.bind(own),
  addEventListener: own.addEventListener.bind(own),
};

export const setTimeout = (callback: () => void, ms: number): number => native.setTimeout(guarded(callback), ms);
export const requestAnimationFrame = (callback: () => void): number => native.requestAnimationFrame(guarded(callback));

const listeners: [type: string, listener: EventListener][] = [];
const LISTENING = { capture: true, passive: true };

export function addEventListener(type: string, listener: EventListener): void {
  const safe = guarded(listener);
  listeners.push([type, safe]);
  native.addEventListener(type, safe, LISTENING);
}

/** `document.open()`, which `setContent` calls, drops every listener. */
export function listenAgain(): void {
  for (const [type, listener] of listeners) native.addEventListener(type, listener, LISTENING);
}

function guardedObserver<Observer extends object>(observer: Observer): Observer {
  return new Proxy(observer, {
    construct: (target, [callback, options]) =>
      Reflect.construct(target as new () => object, [guarded(callback), options]),
  });
}

export const MutationObserver = guardedObserver(own.MutationObserver);
export const IntersectionObserver = guardedObserver(own.IntersectionObserver);
export const PerformanceObserver = guardedObserver(own.PerformanceObserver);
