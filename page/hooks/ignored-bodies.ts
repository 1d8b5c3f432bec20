// Reads the bodies that a page ignores, since the browser tells a debugger of no body that nobody has read.

import { quietly } from './wrap.js';

const MAX_KEPT = 50;
const MAX_BYTES = 2 << 20;

const { apply } = Reflect;
const { clone } = Response.prototype;
const { getReader } = ReadableStream.prototype;
/** Held weakly, so that a response which the page has dropped still ends. */
let responses: WeakRef<Response>[] = [];

export function noteResponse(response: Response): void {
  responses = [...responses.slice(-MAX_KEPT), new WeakRef(response)];
}

async function drain(body: ReadableStream): Promise<void> {
  const reader = apply(getReader, body, []) as ReadableStreamDefaultReader<Uint8Array>;
  for (let bytes = 0; bytes < MAX_BYTES;) {
    const { done, value } = await reader.read();
    if (done) return;
    bytes += value.length;
  }
  await reader.cancel();
}

/** Each is read through a copy, so that the page can still read it later. True if there was any. */
export function readIgnoredBodies(): boolean {
  const alive = responses.splice(0).flatMap(held => held.deref() ?? []);
  const ignored = alive.filter(({ body, bodyUsed }) => body && !bodyUsed && !body.locked);
  for (const response of ignored)
    quietly(() => drain(apply(clone, response, []).body as ReadableStream).catch(() => {}));
  return ignored.length > 0;
}
