// The engine's recording of one page. Times are in seconds since 1970.
import { addon } from '../api/addon';
import { call } from '../api/call';
import type { PageInfo, PageItem } from '../generated/types';

export interface Recording {
  /** Items keep their order. A frame comes with its `image`. A failure is thrown by the next `flush`. */
  push(item: PageItem, image?: Buffer): void;
  /** Resolves to the recording's handle, when the engine has taken all that was pushed. */
  flush(): Promise<number>;
  release(): void;
}

export async function openRecording(page: PageInfo): Promise<Recording> {
  const id = await call('page_open', page);
  const lease = new (addon().Lease)(id);
  const items: PageItem[] = [];
  const images: Buffer[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  const send = () => call('page_push', { id, items: items.splice(0) }, { buffers: images.splice(0) });
  return {
    push(item, image) {
      if (image) images.push(image);
      if (items.push(item) > 1) return;
      sent = sent.then(send);
      sent.catch(() => (items.length = images.length = 0));
    },
    flush: () => sent.then(() => id),
    release: () => lease.release(),
  };
}
