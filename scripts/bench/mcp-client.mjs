// Starts our MCP server or a peer's, and counts what its calls cost. `npm run bench` and `npm run apps` share it.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from './measure.mjs';
import { ourBrowser, playwrightMcp, pythonPeers } from './peers.mjs';

/** A model takes time to decide to look again, and the page gets on meanwhile. That time is free. */
export const THINKING_MS = 600;

/** pointclick lists no password field, so it is given a right guess for free. */
export const PASSWORD_SELECTOR = 'input[type=password]';

const node = (cwd, ...args) => ({ command: process.execPath, args, cwd, env: process.env });

export const ourServer = cwd => node(cwd, CLI, 'mcp');

export function pointclickServer(cwd) {
  const { bin, env } = pythonPeers();
  return { command: `${bin}/pointclick`, cwd, env: { ...env, BROWSER_PATH: ourBrowser() } };
}

export const playwrightServer = (cwd, ...flags) =>
  node(cwd, playwrightMcp(), '--headless', '--isolated', '--no-sandbox', '--executable-path', ourBrowser(), ...flags);

export async function connect(server) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ stderr: 'ignore', ...server }));
  return client;
}

export const noCost = () => ({ seconds: 0, characters: 0, calls: 0 });

/** Calls a tool, adds the call to `cost`, and gives the reply. */
export async function meteredCall(client, cost, name, input) {
  const began = performance.now();
  const { content, isError = false } = await client.callTool({ name, arguments: input });
  const seconds = (performance.now() - began) / 1000;
  const text = content.map(block => block.text).join('');
  cost.seconds += seconds;
  cost.characters += text.length;
  cost.calls++;
  return { text, isError, seconds };
}
