// Speaks MCP for a toolbox. It is bundled apart, with the SDK, so that no other command loads either.
import { ProtocolError, ProtocolErrorCode, Server, type CallToolResult, type Tool } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { name, version } from '../../package.json';
import type { Toolbox } from '../api/tools';
import { withProgress } from './progress';
import { pushedRoots, requestedRoots } from './roots';

export interface ServeOptions {
  signal: AbortSignal;
  /** Hears of messages that could not be read or sent. */
  onError: (error: Error) => void;
}

// `McpServer` would add fields to each tool, and check arguments that the engine checks with better errors.
function newServer(toolbox: Toolbox, era: 'legacy' | 'modern'): Server {
  const server = new Server({ name, version }, { capabilities: { tools: {} }, instructions: toolbox.instructions });
  const rootsFor = era === 'legacy' ? pushedRoots(server) : requestedRoots();
  server.setRequestHandler('tools/list', () => ({ tools: toolbox.tools as Tool[] }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const input = params.arguments ?? {};
    const roots = await rootsFor(input, context);
    if (!Array.isArray(roots)) return roots;
    const calling = toolbox.call({ name: params.name, arguments: input, roots }, context.mcpReq.signal);
    const { content, isError } = await withProgress(context, calling);
    // The protocol counts an unknown tool among its own errors, and bad arguments among a tool's.
    if (!toolbox.names.includes(params.name)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        content.map(part => (part.type === 'text' ? part.text : '')).join(''),
      );
    }
    return { content, isError } as CallToolResult;
  });
  return server;
}

/** Serves over stdio until the client goes or `signal` aborts. */
export async function serve(toolbox: Toolbox, { signal, onError }: ServeOptions): Promise<void> {
  if (signal.aborted) return;
  const { promise: closed, transport } = watchedTransport();
  const connection = serveStdio(({ era }) => newServer(toolbox, era), { transport, onerror: onError });
  signal.addEventListener('abort', () => void connection.close(), { once: true });
  await closed;
}

/** The SDK closes its transport at the end of stdin and when stdout breaks, but tells only its own servers. */
function watchedTransport() {
  let onClosed: () => void;
  const promise = new Promise<void>(resolve => (onClosed = resolve));
  class Watched extends StdioServerTransport {
    override async close() {
      await super.close();
      // A paused pipe that the client still holds would keep the process alive.
      process.stdin.destroy();
      onClosed();
    }
  }
  return { promise, transport: new Watched() };
}
