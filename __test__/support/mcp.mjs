// Starts the built MCP server under the SDK's client, away from the real user's settings.
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, isolatedEnv, scratch } from './cli.mjs';

const UNSET = { HEADED: undefined, POINTCLICK_CDP: undefined, POINTCLICK_STATE: undefined };

/**
 * Connects until the test ends. `roots` is a list of folders, or a function that gives one whenever the server asks.
 * `options` are the SDK client's.
 */
export async function connect(t, { args = [], cwd, env, roots, options } = {}) {
  const capabilities = roots ? { roots: { listChanged: true } } : {};
  const client = new Client({ name: 'test', version: '1.0.0' }, { capabilities, ...options });
  t.after(() => client.close());
  if (roots) {
    client.setRequestHandler('roots/list', async () => {
      const folders = typeof roots === 'function' ? await roots() : roots;
      return { roots: folders.map(folder => ({ uri: pathToFileURL(folder).href })) };
    });
  }
  cwd ??= scratch(t);
  const server = {
    command: process.execPath,
    args: [CLI, 'mcp', ...args],
    cwd,
    env: isolatedEnv({ ...UNSET, ...env }),
  };
  const transport = new StdioClientTransport(server);
  await client.connect(transport);

  async function call(name, input = {}, requestOptions = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, requestOptions);
    const blocks = type => content.filter(block => block.type === type);
    return {
      text: blocks('text')
        .map(block => block.text)
        .join('\n'),
      images: blocks('image').map(block => Buffer.from(block.data, 'base64')),
      isError,
    };
  }
  return { client, transport, cwd, call };
}
