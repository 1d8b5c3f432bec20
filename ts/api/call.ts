import type { Api, Failure, Notice } from '../generated/types';
import { addon } from './addon';
import { ClickcastError } from './error';
import { toJson } from './json';

export type Method = keyof Api['methods'];
export type RequestOf<M extends Method> = Api['methods'][M]['request'];
export type OutcomeOf<M extends Method> = Api['methods'][M]['outcome'];

export interface CallOptions {
  /** Stops the call. A run that has begun still writes its reel. */
  signal?: AbortSignal;
  /** Receives progress and warnings while the call runs. */
  onNotice?: (notice: Notice) => void;
}

type Message<T> = { notice: Notice } | { result: T } | { error: Failure };

/** Calls a method of the Rust core. `buffers` are bytes that go with the request, such as frames. */
export async function call<M extends Method>(
  method: M,
  request: RequestOf<M>,
  { signal, onNotice, buffers }: CallOptions & { buffers?: Buffer[] } = {},
): Promise<OutcomeOf<M>> {
  if (signal?.aborted) throw ClickcastError.cancelled(signal);
  // A test's data was measured and not chosen, so a NaN in it must never fail the user's test.
  const json = toJson(request, { finite: method !== 'page_push' && method !== 'page_finish' });
  const running = new (addon().Call)(method, json, buffers);
  const cancel = () => running.cancel();
  signal?.addEventListener('abort', cancel);
  try {
    for (;;) {
      const message = JSON.parse(await running.next()) as Message<OutcomeOf<M>>;
      if ('result' in message) return message.result;
      if ('error' in message) throw ClickcastError.of(message.error);
      onNotice?.(message.notice);
    }
  } catch (error) {
    // If `onNotice` threw, nobody is left to wait for the work.
    cancel();
    throw error;
  } finally {
    signal?.removeEventListener('abort', cancel);
  }
}
