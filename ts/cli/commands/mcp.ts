import { openTools, type ToolsRequest } from '../../api/tools';
import type { Command, Flag } from '../command';
import { flagFor, gridFlags, pageFlags, verboseFlag } from '../flags';

/** What the user allows an agent, over MCP or from a shell. */
export const grantFlags: Flag[] = [
  {
    name: 'tools',
    value: 'group,...',
    field: 'groups',
    repeats: true,
    help: "Also list these groups of tools: session, debug, evidence, qa, actions, and desktop, which lets the agent see other programs' windows.",
    parse: lists => lists.flatMap(list => list.toLowerCase().match(/[^,\s]+/g) ?? []),
  },
  {
    name: 'allow-path',
    value: 'path',
    field: 'allow_paths',
    repeats: true,
    help: "A folder or file that tools may read and write, dot files included, besides the client's project.",
  },
  flagFor('ToolsRequest', 'allow_origins', { name: 'allow-origin', value: 'origin' }),
  flagFor('ToolsRequest', 'secrets', { value: 'file' }),
];

export const mcp: Command<Partial<ToolsRequest>> = {
  name: 'mcp',
  summary: 'Give an agent a browser, as an MCP server on stdio.',
  whenToUse: 'You want to decide each action after seeing the last. The client starts it, so do not run it in a shell.',
  examples: ['mcp', 'mcp --tools session --state signed-in.json --allow-path ../fixtures'],
  flags: [...grantFlags, verboseFlag, ...pageFlags, ...gridFlags],
  async run(request, { terminal, signal, onNotice }) {
    const [toolbox, { serve }] = await Promise.all([openTools(request, { onNotice }), import('../../mcp/index.js')]);
    if (terminal.interactive) terminal.say('Waiting for an MCP client on stdin. Press Ctrl-C to stop.');
    // Some clients send SIGHUP to their server when they stop.
    const hangUp = new AbortController();
    process.on('SIGHUP', () => hangUp.abort());
    signal.addEventListener('abort', () => hangUp.abort());
    try {
      if (!signal.aborted)
        await serve(toolbox, { signal: hangUp.signal, onError: error => terminal.warn(error.message) });
    } finally {
      await toolbox.close();
    }
  },
};
