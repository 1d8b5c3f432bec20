// A client gives up on a call after a minute or so. Some wait longer while they hear that the work goes on.
import type { ServerContext } from '@modelcontextprotocol/server';

const BEAT_SECONDS = 2;

/** Tells a client that asked for progress how many seconds `work` has taken, until it ends or is cancelled. */
export async function withProgress<T>(
  { mcpReq: { _meta: meta, notify, signal } }: ServerContext,
  work: Promise<T>,
): Promise<T> {
  const progressToken = meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const beat = setInterval(() => {
    progress += BEAT_SECONDS;
    // The transport reports its own failures.
    if (!signal.aborted)
      notify({ method: 'notifications/progress', params: { progressToken, progress } }).catch(() => {});
  }, BEAT_SECONDS * 1000);
  return work.finally(() => clearInterval(beat));
}
