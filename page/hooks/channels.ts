// Tracks channels, which can deliver data at any time or never: sockets, streams and workers.

import type { ChannelKind } from '../wire.js';
import {
  type Cause,
  creditEvents,
  creditMessage,
  creditNobody,
  currentCause,
  isLatest,
  watchMessages,
} from './cause.js';
import { noteSent, workEnded } from './cause.js';
import { noteMessageSent, watchTraffic } from './traffic.js';
import { listen, now, wrap, wrapConstructor } from './wrap.js';

export interface Expected {
  /** What is expected, as in "a reply from a worker". */
  name: string;
  since: number;
  cause: Cause;
}

/** The channels that are open. */
export const channels = new Map<object, Expected & { kind: ChannelKind }>();
/** The oldest message of the latest sender to each worker or socket that has not replied. */
export const exchanges = new Map<EventTarget, Expected>();

/** The maximum entries of each map. No event says that an abandoned worker has gone, so the oldest are evicted. */
const MAX_ENTRIES = 200;

/** In the URL or protocol of a development server's channel, which brings no result of a step. */
const HOT_RELOAD = /[-_/]hmr\b/;

const afterThisTask = setTimeout.bind(globalThis);

function add<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  if (map.size >= MAX_ENTRIES) map.delete(map.keys().next().value as Key);
  map.set(key, value);
}

export function openChannel(key: object, kind: ChannelKind, name: string, cause: Cause): void {
  add(channels, key, { kind, name, cause, since: now() });
  noteSent(cause);
}

function close(target: EventTarget): void {
  channels.delete(target);
  exchanges.delete(target);
}

function awaitReply(target: EventTarget, name: string, replies: string[]): void {
  const cause = currentCause();
  noteMessageSent(target, cause);
  const earlier = exchanges.get(target);
  if (cause.looping || (earlier && (isLatest(earlier.cause) || !isLatest(cause)))) return;
  add(exchanges, target, { name, cause, since: now() });
  if (earlier) return;
  const replied = (): void => {
    const exchange = exchanges.get(target);
    if (exchange && exchanges.delete(target)) workEnded(exchange.cause);
  };
  for (const type of replies) listen(target, type, replied, { once: true });
}

function hookConnections(): void {
  for (const [name, kind] of [
    ['WebSocket', 'socket'],
    ['EventSource', 'stream'],
  ] as const) {
    wrapConstructor<WebSocket | EventSource>(name, connection => {
      const cause = currentCause();
      openChannel(connection, kind, `a message from ${connection.url}`, cause);
      watchTraffic(connection);
      // What the page sends as it connects has the same cause. What the server sends later has none.
      creditEvents(connection, cause);
      const disown = (): void => creditNobody(connection);
      listen(connection, 'open', () => afterThisTask(disown), { once: true });
      const isHotReload = (): boolean => HOT_RELOAD.test(`${connection.url} ${(connection as WebSocket).protocol}`);
      listen(connection, 'open', () => isHotReload() && close(connection), { once: true });
      for (const type of ['close', 'error']) {
        listen(connection, type, () => {
          disown();
          if (connection.readyState === connection.CLOSED) close(connection);
        });
      }
    });
  }
  wrap<WebSocket, unknown[], void>(WebSocket.prototype, 'send', (send, args, socket) => {
    send(...args);
    noteSent(currentCause());
    awaitReply(socket, `a message from ${socket.url}`, ['message']);
  });
}

function hookWorkers(): void {
  const opened = (worker: EventTarget): void => {
    openChannel(worker, 'worker', 'a reply from a worker', currentCause());
    creditNobody(worker);
    // A service worker answers through another object.
    if (!('scriptURL' in worker)) watchTraffic(worker);
  };
  wrapConstructor<Worker>('Worker', opened);
  wrapConstructor<SharedWorker>('SharedWorker', ({ port }) => opened(port));
  wrap<Worker, unknown[], void>(Worker.prototype, 'postMessage', (send, args, worker) => {
    send(...args);
    noteSent(currentCause());
    awaitReply(worker, 'a reply from a worker', ['message', 'error']);
  });
  wrap<EventTarget, unknown[], void>(globalThis.ServiceWorker?.prototype, 'postMessage', (send, args, worker) => {
    send(...args);
    opened(worker);
  });
}

function hookPorts(): void {
  const otherEnds = new WeakMap<MessagePort, MessagePort>();
  wrapConstructor<MessageChannel>('MessageChannel', ({ port1, port2 }) => {
    otherEnds.set(port1, port2).set(port2, port1);
    [port1, port2].forEach(watchMessages);
  });
  wrap<MessagePort, unknown[], void>(MessagePort.prototype, 'postMessage', (send, args, port) => {
    send(...args);
    const otherEnd = otherEnds.get(port);
    if (otherEnd) creditMessage(otherEnd);
    else if (channels.has(port)) {
      noteSent(currentCause());
      noteMessageSent(port, currentCause());
    }
  });
}

export function hookChannels(): void {
  hookConnections();
  hookWorkers();
  hookPorts();
  const endings = [
    [WebSocket, 'close'],
    [EventSource, 'close'],
    [Worker, 'terminate'],
  ] as const;
  for (const [{ prototype }, name] of endings) {
    wrap<EventTarget, unknown[], void>(prototype, name, (end, args, target) => {
      end(...args);
      close(target);
    });
  }
}
