import { addon } from './addon';
import { call, type CallOptions, type OutcomeOf, type RequestOf } from './call';

export type ToolsRequest = RequestOf<'tools_open'>;
export type ToolCall = Omit<RequestOf<'tools_call'>, 'id'>;

/** An agent's tools, which share one browser. It starts with the first call that needs it. */
export interface Toolbox extends Omit<OutcomeOf<'tools_open'>, 'id'> {
  /** Calls run in order, and `close` cancels those before it. A tool's failure is a reply like any other. */
  call(request: ToolCall, signal: AbortSignal): Promise<OutcomeOf<'tools_call'>>;
  /** The same for the words of a command line. */
  callWithWords(words: string[], roots: string[], signal: AbortSignal): Promise<OutcomeOf<'tools_call'>>;
  /** The list as the calls so far leave it. */
  controls(): Promise<OutcomeOf<'tools_controls'>>;
  /** Cancels what runs, and closes the browser. */
  close(): Promise<void>;
}

const CANCELLED: OutcomeOf<'tools_call'> = {
  content: [{ type: 'text', text: 'Failed: cancelled (error_code: cancelled)' }],
  isError: true,
  errorCode: 'cancelled',
};

export async function openTools(request: ToolsRequest, { onNotice }: Pick<CallOptions, 'onNotice'>): Promise<Toolbox> {
  const { id, ...listing } = await call('tools_open', request, { onNotice });
  // Queue the calls here: each gets its own thread, so those sent together would reach the core in any order.
  let line: Promise<unknown> = Promise.resolve();
  function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const done = line.then(work);
    line = done.catch(() => {});
    return done;
  }
  const lease = new (addon().Lease)(id);
  let closing = new AbortController();
  function inOrder(
    name: unknown,
    signal: AbortSignal,
    send: (options: CallOptions) => Promise<OutcomeOf<'tools_call'>>,
  ) {
    if (name === 'close') {
      closing.abort();
      closing = new AbortController();
    }
    const stop = AbortSignal.any([signal, closing.signal]);
    return inTurn(async () => (stop.aborted ? CANCELLED : send({ signal: stop, onNotice })));
  }
  return {
    ...listing,
    call: (tool, signal) =>
      inOrder(tool.name === 'more' ? tool.arguments.tool : tool.name, signal, options =>
        call('tools_call', { id, ...tool }, options),
      ),
    callWithWords: (words, roots, signal) =>
      inOrder(words[0], signal, options => call('tools_words', { id, words, roots }, options)),
    controls: () => inTurn(() => call('tools_controls', { id })),
    close: () =>
      call('tools_close', { id }, { onNotice })
        .finally(() => lease.release())
        .then(() => {}),
  };
}
