// A recording that another program's driver feeds. Times that go in are in seconds since 1970.
import type { Event, FeedEnding, FeedItem, FeedRequest, RunOutcome, TextKind } from '../generated/types';
import { addon } from './addon';
import { call, type CallOptions } from './call';

export interface Feed {
  /** Items keep their order. A failure is thrown by the next call that returns a promise. */
  push(item: FeedItem): void;
  /** Resolves when the engine has taken all that was pushed. */
  flush(): Promise<void>;
  /** The timeline so far, redacted, in seconds since the start. */
  events(): Promise<Event[]>;
  /** The console errors, exceptions and failed requests so far, with those that the timeline leaves out of a flood. */
  failures(): Promise<Event[]>;
  /** Seconds from the start to when this text was first on screen. */
  firstSeen(text: string): Promise<number | null>;
  redact(texts: string[], kind?: TextKind): Promise<string[]>;
  /** Writes the reel and the sidecar, and ends the feed. */
  finish(ending: FeedEnding, options?: CallOptions): Promise<RunOutcome>;
  discard(): void;
}

export async function openFeed(request: FeedRequest): Promise<Feed> {
  const id = await call('feed_open', request);
  const lease = new (addon().Lease)(id);
  let waiting: FeedItem[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  const send = () => call('feed_push', { id, items: waiting.splice(0) });
  const flush = async () => void (await sent);
  return {
    push(item) {
      if (waiting.push(item) > 1) return;
      sent = sent.then(send);
      sent.catch(() => (waiting = []));
    },
    flush,
    events: () => flush().then(() => call('feed_events', { id })),
    failures: () => flush().then(() => call('feed_failures', { id })),
    firstSeen: text => flush().then(() => call('feed_first_seen', { id, text })),
    redact: (texts, kind = 'plain') => flush().then(() => call('feed_redact', { id, texts, kind })),
    finish: (ending, options) =>
      flush()
        .then(() => call('feed_finish', { id, ending }, options))
        .finally(() => lease.release()),
    discard: () => lease.release(),
  };
}
