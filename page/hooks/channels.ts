// Tracks channels, which can deliver data at any time or never: sockets, streams, workers and databases.

import type { ChannelKind } from '../wire.js';
import { type Cause, creditEvents, creditMessage, creditNobody, currentCause, isLatest } from './cause.js';
import { noteSent, workEnded } from './cause.js';
import { listen, now, wrap, wrapConstructor } from './wrap.js';

export interface Expected {
  /** What is expected, as in "a reply from a worker". */
  name: string;
  since: number;
  cause: Cause;
}

/** The channels that are open. */
export const channels = new Map<object, Expected & { kind: ChannelKind }>();
/** The oldest message of the latest sender to each worker, socket or database that has not replied. */
export const exchanges = new Map<EventTarget, Expected>();

/** The maximum entries of each map. No event says that an abandoned worker has gone, so the oldest are evicted. */
const MAX_ENTRIES = 200;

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
      // What the page sends as it connects is caused by the input. What the server sends later has no cause.
      if (cause.origin === 'input') creditEvents(connection, cause);
      else creditNobody(connection);
      const disown = (): void => creditNobody(connection);
      listen(connection, 'open', () => afterThisTask(disown), { once: true });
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
  });
  wrap<MessagePort, unknown[], void>(MessagePort.prototype, 'postMessage', (send, args, port) => {
    send(...args);
    const otherEnd = otherEnds.get(port);
    if (otherEnd) creditMessage(otherEnd);
    else if (channels.has(port)) noteSent(currentCause());
  });
}

function hookStorage(): void {
  const databaseCalls = [
    [IDBFactory.prototype, 'open'],
    [IDBDatabase.prototype, 'transaction'],
  ] as const;
  for (const [owner, name] of databaseCalls) {
    wrap<unknown, unknown[], EventTarget>(owner, name, (call, args) => {
      const operation = call(...args);
      awaitReply(operation, 'a database', name === 'open' ? ['success', 'error'] : ['complete', 'abort']);
      return operation;
    });
  }
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    wrap<FileReader, unknown[], void>(FileReader.prototype, name, (read, args, reader) => {
      read(...args);
      awaitReply(reader, 'READ a file', ['loadend']);
    });
  }
}

export function hookChannels(): void {
  hookConnections();
  hookWorkers();
  hookPorts();
  hookStorage();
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
