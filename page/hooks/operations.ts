// Tracks what the browser does for a script off its thread: reading files, decoding images, hashing, compiling.
// Unlike a message to a socket, each of these is sure to end.

import { type Cause, creditEvents, currentCause, deeper, enter, noteAnswer, workEnded } from './cause.js';
import { listen, now, quietly, wrap, wrapSetter } from './wrap.js';

export interface Operation {
  name: string;
  since: number;
  cause: Cause;
}

type Callback = (...args: unknown[]) => unknown;

/** A chain of more frames and operations than this is a loop, such as one that decodes a video. */
const MAX_DEPTH = 40;
/** An idle callback may take 50 ms to come, so a loop of them has to be known after fewer rounds. */
const IDLE_DEPTH = 8;
const MAX_OPERATIONS = 500;

const FILE = 'reading a file';
const IMAGE = 'decoding an image';
const ENCODING = 'encoding an image';
const DATABASE = 'a database';
const TASK = 'a scheduled task';
export const IDLE = 'an idle callback';

/** The methods that return a promise, by the name of their interface. */
const PROMISES: [owner: string, name: string, methods: string][] = [
  ['Blob', FILE, 'text arrayBuffer bytes'],
  ['FileSystemFileHandle', FILE, 'getFile createWritable'],
  ['HTMLImageElement', IMAGE, 'decode'],
  ['ImageDecoder', IMAGE, 'decode'],
  ['OffscreenCanvas', ENCODING, 'convertToBlob'],
  ['BaseAudioContext', 'decoding audio', 'decodeAudioData'],
  ['SubtleCrypto', 'cryptography', 'digest encrypt decrypt sign verify deriveBits deriveKey'],
  ['SubtleCrypto', 'cryptography', 'generateKey importKey exportKey wrapKey unwrapKey'],
  ['CacheStorage', DATABASE, 'open match'],
  ['Cache', DATABASE, 'match put add addAll'],
  ['Scheduler', TASK, 'yield'],
];

const { apply } = Reflect;
const { then } = Promise.prototype;

/** The operations that have not ended. */
export const operations = new Set<Operation>();

/** Starts an operation. The function that it gives ends it, and credits the script that follows to its cause. */
function start(name: string, depth = 1): { cause: Cause; end: () => void; cancel: () => void } {
  const cause = deeper(currentCause(), depth);
  const operation = { name, cause, since: now() };
  if (!cause.looping && cause.depth <= MAX_DEPTH && operations.size < MAX_OPERATIONS) operations.add(operation);
  const cancel = (): boolean => operations.delete(operation);
  const end = (): void =>
    quietly(() => {
      if (cancel()) {
        workEnded(cause);
        if (name !== TASK && name !== IDLE) noteAnswer(cause);
      }
      enter(cause);
    });
  return { cause, end, cancel };
}

/** Returns a new promise, so that a rejection which the page ignores is still unhandled. */
export function trackPromise<T>(name: string, promise: Promise<T>): Promise<T> {
  const { end } = start(name);
  const resolved = (value: T): T => {
    end();
    return value;
  };
  const rejected = (reason: unknown): never => {
    end();
    throw reason;
  };
  return apply(then, promise, [resolved, rejected]) as Promise<T>;
}

function trackEvents(name: string, target: EventTarget, endings: string[]): () => void {
  const { cause, end, cancel } = start(name);
  let isOver = false;
  creditEvents(target, cause);
  const finish = (): void => {
    if (!isOver) end();
    isOver = true;
  };
  for (const type of endings) listen(target, type, finish, { once: true });
  return cancel;
}

function hookPromises(): void {
  const hook = (owner: object | undefined, name: string, methods: string): void => {
    for (const method of methods.split(' ')) {
      wrap<unknown, unknown[], Promise<unknown>>(owner, method, (call, args) => trackPromise(name, call(...args)));
    }
  };
  const prototypeOf = (name: string): object | undefined => Reflect.get(globalThis, name)?.prototype;
  for (const [owner, name, methods] of PROMISES) hook(prototypeOf(owner), name, methods);
  hook(window, IMAGE, 'createImageBitmap');
  hook(globalThis.WebAssembly, 'compiling WebAssembly', 'compile compileStreaming instantiate instantiateStreaming');

  type PostArgs = [Callback, { delay?: number }?];
  wrap<unknown, PostArgs, Promise<unknown>>(prototypeOf('Scheduler'), 'postTask', (post, [callback, ...rest]) => {
    if (typeof callback !== 'function') return post(callback, ...rest);
    const cause = deeper(currentCause(), 1);
    const run = (): unknown => {
      enter(cause);
      return callback();
    };
    return trackPromise(TASK, post(run, ...rest));
  });
  wrap<unknown, unknown[], ViewTransition>(Document.prototype, 'startViewTransition', (begin, args) => {
    const transition = begin(...args);
    // `ready` comes after the page has been updated. From then on the transition is a set of animations.
    const { end } = start('a view transition');
    apply(then, transition.ready, [end, end]);
    return transition;
  });
}

function hookCallbacks(): void {
  const idle = new Map<unknown, () => void>();
  wrap<unknown, unknown[], unknown>(window, 'requestIdleCallback', (request, [callback, ...rest]) => {
    if (typeof callback !== 'function') return request(callback, ...rest);
    const id = request(
      (deadline: unknown) => {
        quietly(() => idle.delete(id));
        end();
        return callback(deadline) as unknown;
      },
      ...rest,
    );
    const { end, cancel } = start(IDLE, IDLE_DEPTH);
    idle.set(id, cancel);
    return id;
  });
  wrap<unknown, [unknown], void>(window, 'cancelIdleCallback', (cancel, args) => {
    cancel(...args);
    idle.get(args[0])?.();
    idle.delete(args[0]);
  });
  wrap<unknown, unknown[], void>(HTMLCanvasElement.prototype, 'toBlob', (encode, [callback, ...rest]) => {
    if (typeof callback !== 'function') return encode(callback, ...rest);
    const encoded = (blob: unknown): unknown => {
      end();
      return callback(blob);
    };
    encode(encoded, ...rest);
    const { end } = start(ENCODING);
  });
}

function hookEvents(): void {
  const databaseCalls = [
    [IDBFactory.prototype, 'open', ['success', 'error', 'blocked']],
    [IDBDatabase.prototype, 'transaction', ['complete', 'abort']],
  ] as const;
  for (const [owner, name, endings] of databaseCalls) {
    wrap<unknown, unknown[], EventTarget>(owner, name, (call, args) => {
      const operation = call(...args);
      trackEvents(DATABASE, operation, [...endings]);
      return operation;
    });
  }
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    wrap<FileReader, unknown[], void>(FileReader.prototype, name, (read, args, reader) => {
      read(...args);
      trackEvents(FILE, reader, ['loadend']);
    });
  }
  // An image from the network is a request, which the core sees.
  const loading = new WeakMap<HTMLImageElement, () => void>();
  wrapSetter<HTMLImageElement>(HTMLImageElement.prototype, 'src', (image, source) => {
    loading.get(image)?.();
    if (typeof source !== 'string' || !/^(data|blob):/.test(source) || image.loading === 'lazy') return;
    // An image in a template's document never loads.
    if (image.ownerDocument === document) loading.set(image, trackEvents(IMAGE, image, ['load', 'error']));
  });
}

export function hookOperations(): void {
  hookPromises();
  hookCallbacks();
  hookEvents();
}
