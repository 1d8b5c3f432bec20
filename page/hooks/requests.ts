// Tracks each fetch and XMLHttpRequest until it ends.

import { type Cause, creditEvents, currentCause, enter, isInputWork, isLatest, noteSent, workEnded } from './cause.js';
import { noteAnswer, unsentInput } from './cause.js';
import { channels, openChannel } from './channels.js';
import { noteResponse } from './ignored-bodies.js';
import { callSite, noteDelivery } from './initiators.js';
import { causeOfRequest, type Identity, identify, isKnownLongPoll, noteAnswered, noteInput } from './polls.js';
import { isRoutineWrite } from './polls.js';
import { trackPromise } from './operations.js';
import { listen, now, quietly, wrap, wrapConstructor } from './wrap.js';

export interface Started extends Identity {
  method: string;
  url: string;
  since: number;
  cause: Cause;
  /** An input caused the request, and the page is waiting for its response. */
  owed: boolean;
  status?: number;
  overtaken?: boolean;
  callSite?: Error | undefined;
}

/** A background request that has been open for this long is being held by the server. */
const HELD_MS = 1000;
const MAX_ANSWERS_KEPT = 32;
const ACCEPTED = 202;

/** The requests that have not ended. */
export const requests = new Set<Started>();
export const dropped: string[] = [];
let accepted = false;

const { apply } = Reflect;
const { then } = Promise.prototype;
const NativeRequest = Request;
/** The request behind each response and each body. */
const sources = new WeakMap<object, Started>();

export const nameOf = ({ method, url }: Started): string => `${method} ${url}`;

/** Whether a request of the latest input got HTTP 202, so that its result comes later. */
export const wasAccepted = (): boolean => accepted;

export function beginInput(): void {
  accepted = false;
  dropped.length = 0;
  noteInput([...requests].filter(({ owed, method, since }) => !owed && method === 'GET' && now() - since > HELD_MS));
}

/** Stops crediting the input with untraced requests that began while the step was still waiting for its element. */
export function disownEarlyRequests(): void {
  for (const request of requests) if (isLatest(request.cause) && !request.cause.traced) request.owed = false;
}

/** The cause of a request. A background timer's write that is not its usual one is from the latest input's outbox. */
function senderOf(method: string, identity: Identity): Cause {
  const cause = currentCause();
  if (method === 'GET' || !cause.looping) return cause;
  const input = unsentInput();
  const isQueued = input !== undefined && cause.action < input.cause.action;
  return !isRoutineWrite(identity, isQueued) && isQueued ? { ...input.cause, traced: true } : cause;
}

function start(verb: unknown, target: unknown, body: unknown, isBeacon = false): Started {
  const [method, url, since] = [String(verb ?? 'GET').toUpperCase(), String(target), now()];
  const identity = identify(method, url, body);
  const cause = causeOfRequest(senderOf(method, identity), identity, since);
  noteSent(cause);
  const owed = isInputWork(cause) && !isBeacon && !isKnownLongPoll(identity);
  return { ...identity, method, url, since, cause, owed, callSite: callSite() };
}

function answered(request: Started): Cause {
  const { cause, address, signature, status = 0, since } = request;
  const initiators = { request, at: now() };
  const answers = [...cause.answers.slice(-MAX_ANSWERS_KEPT), { address, signature, ok: status > 0 && status < 400 }];
  const repeatsSince = cause.repeatsSince ?? (cause.looping ? since : undefined);
  return {
    ...cause,
    firstHand: false,
    polls: cause.looping,
    hover: false,
    timerMs: 0,
    repeatsSince,
    answers,
    initiators,
  };
}

function end(request: Started): void {
  if (!requests.delete(request)) return;
  for (const open of requests) open.overtaken ||= open.since <= request.since;
  workEnded(request.cause);
  noteAnswer(request.cause);
  if (request.status === undefined) {
    if (request.owed) dropped.push(nameOf(request));
    return;
  }
  noteSent(request.cause);
  if (request.status < 400) noteAnswered(request);
  accepted ||= request.owed && request.status === ACCEPTED;
}

/** Tracks a request's promise. Returns a new one, so that a rejection which the page ignores is still unhandled. */
function track<T>(
  request: Started,
  promise: Promise<T>,
  onValue?: (value: T) => void,
  onError?: () => void,
): Promise<T> {
  requests.add(request);
  const resume = (): void => {
    quietly(() => end(request));
    quietly(() => enter(answered(request)));
  };
  const resolved = (value: T): T => {
    quietly(() => onValue?.(value));
    resume();
    return value;
  };
  const rejected = (reason: unknown): never => {
    resume();
    quietly(() => onError?.());
    throw reason;
  };
  return apply(then, promise, [resolved, rejected]) as Promise<T>;
}

function hookFetch(onUnreadableBody: () => void): void {
  wrap<unknown, [unknown, RequestInit?], Promise<Response>>(window, 'fetch', (send, args) => {
    const [input, init] = args;
    const given = input instanceof NativeRequest ? input : undefined;
    // These options say that the page does not wait for the response, or cannot read it.
    const isBeacon = Boolean(init?.keepalive ?? given?.keepalive) || (init?.mode ?? given?.mode) === 'no-cors';
    const request = start(init?.method ?? given?.method, given?.url ?? input, init?.body ?? given, isBeacon);
    return track(request, send(...args), response => {
      request.status = response.status;
      sources.set(response, request);
      noteResponse(response);
      if (response.body) sources.set(response.body, request);
    });
  });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    wrap<Response, [], Promise<unknown>>(Response.prototype, name, (read, _, response) => {
      const request = sources.get(response);
      return request ? track(request, read(), undefined, onUnreadableBody) : trackPromise('reading a response', read());
    });
  }
  wrap<Response, [], Response>(Response.prototype, 'clone', (clone, _, response) => {
    const [copy, request] = [clone(), sources.get(response)];
    for (const part of [copy, copy.body, response.body]) if (request && part) sources.set(part, request);
    return copy;
  });
  wrap<unknown, unknown[], boolean>(Navigator.prototype, 'sendBeacon', (send, args) => {
    noteSent(currentCause());
    return send(...args);
  });
}

function openStream(key: object, request: Started): void {
  openChannel(key, 'stream', `more of ${nameOf(request)}`, request.cause);
}

/** Tracks a response body that the page reads piece by piece as a stream, which need never end. */
function hookBodyStreams(): void {
  const { prototype } = ReadableStream;
  const openUntil = (stream: object, ended: Promise<unknown>): void => {
    const request = sources.get(stream);
    if (!request) return;
    openStream(stream, request);
    const close = (): unknown => quietly(() => channels.delete(stream));
    apply(then, ended, [close, close]);
  };
  wrap<object, unknown[], object>(prototype, 'pipeThrough', (pipe, args, stream) => {
    const [piped, request] = [pipe(...args), sources.get(stream)];
    if (request) sources.set(piped, request);
    return piped;
  });
  wrap<object, unknown[], ReadableStreamDefaultReader>(prototype, 'getReader', (get, args, stream) => {
    const reader = get(...args);
    openUntil(stream, reader.closed);
    return reader;
  });
  wrap<object, unknown[], Promise<void>>(prototype, 'pipeTo', (pipe, args, stream) => {
    const piped = pipe(...args);
    if (!sources.has(stream)) return piped;
    openUntil(stream, piped);
    // A new promise, as in `track`.
    return apply(then, piped, []) as Promise<void>;
  });
  for (const name of ['values', Symbol.asyncIterator]) {
    wrap<object, unknown[], object>(prototype, name, (iterate, args, stream) => {
      const [iterator, request] = [iterate(...args), sources.get(stream)];
      if (!request) return iterator;
      openStream(stream, request);
      const close = (): unknown => quietly(() => channels.delete(stream));
      for (const step of ['next', 'return']) {
        wrap<object, unknown[], Promise<IteratorResult<unknown>>>(iterator, step, (take, passed) => {
          const taken = take(...passed);
          apply(then, taken, [({ done }: IteratorResult<unknown>) => done && close(), close]);
          return taken;
        });
      }
      return iterator;
    });
  }
}

const XHR_EVENTS = ['readystatechange', 'load', 'error', 'timeout', 'loadend'];

function hookXhr(): void {
  const opened = new WeakMap<XMLHttpRequest, [unknown, unknown]>();
  wrap<XMLHttpRequest, [unknown, unknown], void>(XMLHttpRequest.prototype, 'open', (open, args, xhr) => {
    open(...args);
    opened.set(xhr, args);
    // Reopening an XHR drops its request without an event.
    const earlier = sources.get(xhr);
    if (earlier) end(earlier);
  });
  wrap<XMLHttpRequest, unknown[], void>(XMLHttpRequest.prototype, 'send', (send, args, xhr) => {
    const [method, url] = opened.get(xhr) ?? [];
    const request = start(method, url, args[0]);
    creditEvents(xhr, answered(request));
    send(...args);
    // A synchronous request is over already.
    if (xhr.readyState === xhr.DONE) return;
    requests.add(request);
    const isReused = sources.has(xhr);
    sources.set(xhr, request);
    if (isReused) return;
    listen(xhr, 'readystatechange', () => xhrChanged(xhr));
  });
  // An XHR calls its listeners in the order in which they came, and these must come before the page's.
  wrapConstructor<XMLHttpRequest>('XMLHttpRequest', xhr => {
    const delivered = (event: Event): void => {
      if (xhr.readyState > xhr.OPENED) noteDelivery(event, { request: sources.get(xhr), at: now() });
    };
    for (const type of XHR_EVENTS) listen(xhr, type, delivered);
  });
}

function xhrChanged(xhr: XMLHttpRequest): void {
  const request = sources.get(xhr);
  if (!request || !requests.has(request)) return;
  if (xhr.status > 0) request.status = xhr.status;
  creditEvents(xhr, answered(request));
  // The response has begun, and may be a stream.
  if (xhr.readyState === xhr.LOADING) request.owed = false;
  if (xhr.readyState === xhr.DONE) end(request);
}

/** Tracks a file that is read as a stream, as a response's body is. */
function hookFileStreams(): void {
  wrap<Blob, [], object>(Blob.prototype, 'stream', open => {
    const [stream, method, url] = [open(), 'READ', 'a file'];
    sources.set(stream, {
      address: url,
      signature: url,
      method,
      url,
      since: now(),
      cause: currentCause(),
      owed: false,
    });
    return stream;
  });
}

export function hookRequests(onUnreadableBody: () => void): void {
  hookFetch(onUnreadableBody);
  hookBodyStreams();
  hookXhr();
  hookFileStreams();
}
