// The tools that an agent gets over MCP, for a program.
import type { ListedControl, Operation } from '../generated/types';
import { ClickcastError } from './error';
import { type BrowserOptions, fromOptions } from './options';
import { openTools } from './tools';

export interface SessionOptions extends BrowserOptions {
  /** Folders that the session may read and write, besides the working folder. */
  allowPaths?: string[];
  /** The only origins that the browser may reach, such as `http://localhost:3000` or `https://*.example.com`. */
  allowOrigins?: string[];
  /** A TOML file of secrets that are typed as `{{ name }}`, each on the origins named for it. */
  secrets?: string;
}

/** What a model would be given. */
export interface Reply {
  text: string;
  images: { mimeType: string; data: Uint8Array }[];
}

/** `text` may have only the lines that changed. `controls` always has the whole list. */
export interface View extends Reply {
  controls: ListedControl[];
}

export type { Operation };

/** A browser that is driven by its numbered list. Calls run in order, and a failure rejects with a `ClickcastError`. */
export interface Session extends AsyncDisposable {
  /** Opens a URL, and lists the viewport. */
  navigate(url: string): Promise<View>;
  /** Lists the viewport again, or a `part` of the `full` page, or what mentions the words in `find`. */
  observe(options?: { full?: boolean; part?: number; find?: string }): Promise<View>;
  /** `target` is a number from the list, a selector or `x,y`. `text` is what to type, choose or press. */
  act(operation: Operation, target?: number | string, text?: string): Promise<View>;
  /** What happened since the last replay: one picture and a short timeline, or more with `max_images`. */
  replay(options?: {
    rubric?: string;
    since?: string;
    at?: string[];
    roi?: string;
    max_images?: number;
  }): Promise<Reply>;
  /** Saves what was done: as a scenario if the path ends in .yml, and otherwise as a reel with its sidecar. */
  save(
    path: string,
    options?: {
      /** Where a scenario starts: `navigate` for the last one, a mark, a step's number, or -N for the last N steps. */
      from?: string | number;
    },
  ): Promise<Reply>;
  /** Calls any tool of the MCP server, such as `evaluate`, `screenshot`, `upload` or `console`. */
  tool(name: string, args?: Record<string, unknown>): Promise<Reply>;
  close(): Promise<void>;
}

/** The browser starts with the first call that needs it. `signal` closes the session. */
export async function openSession(options: SessionOptions = {}): Promise<Session> {
  const [request, { signal = new AbortController().signal, onNotice }] = fromOptions(options, given => [
    {
      settings: given.settings(),
      allow_paths: given.take<string[]>('allowPaths'),
      allow_origins: given.take<string[]>('allowOrigins'),
      secrets: given.take<string>('secrets'),
    },
    given.call(),
  ]);
  if (signal.aborted) throw ClickcastError.cancelled(signal);
  const toolbox = await openTools(request, { onNotice });
  let closing: Promise<void> | undefined;
  const close = () => {
    signal.removeEventListener('abort', abandon);
    return (closing ??= toolbox.close());
  };
  const abandon = () => void close().catch(() => {});
  signal.addEventListener('abort', abandon);

  async function tool(name: string, args: Record<string, unknown> = {}): Promise<Reply> {
    const { content, isError, errorCode } = await toolbox.call({ name, arguments: args, roots: [] }, signal);
    const text = content.flatMap(part => (part.type === 'text' ? part.text : [])).join('\n');
    if (isError) {
      const [cause = '', ...rest] = text.split('\n');
      const message = cause.replace(/^\w+: | \(error_code: \w+\)$/g, '');
      throw new ClickcastError(errorCode ?? 'internal', message, rest.join('\n').trim() || undefined);
    }
    const images = content.flatMap(part =>
      part.type === 'image' ? { mimeType: part.mimeType, data: Buffer.from(part.data, 'base64') } : [],
    );
    return { text, images };
  }

  async function view(name: string, args: Record<string, unknown>): Promise<View> {
    const [reply, controls] = await Promise.all([tool(name, args), toolbox.controls()]);
    return { ...reply, controls };
  }

  return {
    navigate: url => view('navigate', { url }),
    observe: (args = {}) => view('observe', args),
    act: (operation, target, text) => view('act', { operation, target, text }),
    replay: (args = {}) => tool('replay', args),
    save: (path, args = {}) => tool('save', { ...args, path }),
    tool,
    close,
    [Symbol.asyncDispose]: close,
  };
}
