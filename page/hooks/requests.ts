import { type Cause, creditEvents, currentCause, enter, isLatest, workEnded } from './cause.js';
import { listen, now, quietly, wrap } from './wrap.js';

interface Started {
  method: string;
  url: string;
  since: number;
  cause: Cause;
  overtaken?: boolean;
}

/** The requests that the latest action started. */
export const requests = new Set<Started>();
/** When the latest action last sent something to each worker, socket or database that has not replied. */
export const exchanges = new Map<EventTarget, number>();

const { apply } = Reflect;
const { then } = Promise.prototype;
const NativeRequest = Request;
const responses = new WeakMap<object, Started>();

function start(method: unknown, url: unknown): Started {
  return { method: String(method ?? 'GET').toUpperCase(), url: String(url), since: now(), cause: currentCause() };
}

const answered = (request: Started): Cause => ({ ...request.cause, firstHand: false });

function end(request: Started): void {
  if (!requests.delete(request)) return;
  for (const open of requests) open.overtaken ||= open.since <= request.since;
  workEnded(request.cause);
}

/** Returns a new promise, so that a rejection which the page ignores still counts as unhandled. */
function track<T>(request: Started, promise: Promise<T>, onValue?: (value: T) => void): Promise<T> {
  if (isLatest(request.cause)) requests.add(request);
  const resume = (): void => {
    quietly(() => end(request));
    enter(answered(request));
  };
  const resolved = (value: T): T => {
    resume();
    quietly(() => onValue?.(value));
    return value;
  };
  const rejected = (reason: unknown): never => {
    resume();
    throw reason;
  };
  return apply(then, promise, [resolved, rejected]) as Promise<T>;
}

function hookFetch(): void {
  wrap<unknown, [unknown, RequestInit?], Promise<Response>>(window, 'fetch', (send, args) => {
    const [input, init] = args;
    const given = input instanceof NativeRequest ? input : undefined;
    const request = start(init?.method ?? given?.method, given?.url ?? input);
    return track(request, send(...args), response => responses.set(response, request));
  });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    wrap<Response, [], Promise<unknown>>(Response.prototype, name, (read, _, response) => {
      const request = responses.get(response);
      return request ? track(request, read()) : read();
    });
  }
}

function hookXhr(): void {
  const opened = new WeakMap<XMLHttpRequest, [unknown, unknown]>();
  wrap<XMLHttpRequest, [unknown, unknown], void>(XMLHttpRequest.prototype, 'open', (open, args, xhr) => {
    open(...args);
    opened.set(xhr, args);
  });
  wrap<XMLHttpRequest, unknown[], void>(XMLHttpRequest.prototype, 'send', (send, args, xhr) => {
    const [method, url] = opened.get(xhr) ?? [];
    const request = start(method, url);
    creditEvents(xhr, answered(request));
    send(...args);
    // A synchronous request is over already.
    if (xhr.readyState === xhr.DONE || !isLatest(request.cause)) return;
    requests.add(request);
    listen(xhr, 'loadend', () => end(request), { once: true });
  });
}

function awaitReply(target: EventTarget, replies: string[]): void {
  const cause = currentCause();
  if (!isLatest(cause) || cause.looping || exchanges.has(target)) return;
  exchanges.set(target, now());
  const replied = (): void => {
    if (exchanges.delete(target)) workEnded(cause);
  };
  for (const type of replies) listen(target, type, replied, { once: true });
}

function hookExchanges(): void {
  for (const [owner, name] of [[Worker.prototype, 'postMessage'], [WebSocket.prototype, 'send']] as const) {
    wrap<EventTarget, unknown[], void>(owner, name, (send, args, target) => {
      send(...args);
      awaitReply(target, ['message']);
    });
  }
  const databaseCalls = [[IDBFactory.prototype, 'open'], [IDBDatabase.prototype, 'transaction']] as const;
  for (const [owner, name] of databaseCalls) {
    wrap<unknown, unknown[], EventTarget>(owner, name, (call, args) => {
      const operation = call(...args);
      awaitReply(operation, name === 'open' ? ['success', 'error'] : ['complete', 'abort']);
      return operation;
    });
  }
}

/** A page that is given a file usually reads it before it shows anything. */
function hookFileReads(): void {
  for (const name of ['text', 'arrayBuffer', 'bytes']) {
    wrap<Blob, [], Promise<unknown>>(Blob.prototype, name, read => track(start('READ', 'a file'), read()));
  }
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    wrap<FileReader, unknown[], void>(FileReader.prototype, name, (read, args, reader) => {
      read(...args);
      awaitReply(reader, ['loadend']);
    });
  }
}

export function hookRequests(): void {
  hookFetch();
  hookXhr();
  hookExchanges();
  hookFileReads();
}
