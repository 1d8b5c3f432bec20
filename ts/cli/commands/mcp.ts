import { openTools, type ToolsRequest } from '../../api/tools';
import type { Command } from '../command';
import { gridFlags, pageFlags, verboseFlag } from '../flags';

export const mcp: Command<Partial<ToolsRequest>> = {
  name: 'mcp',
  summary: 'Give an agent a browser, as an MCP server on stdio.',
  whenToUse: 'You want to decide each action after seeing the last. The client starts it, so do not run it in a shell.',
  examples: ['mcp', 'mcp --tools session --state signed-in.json --allow-path ../fixtures'],
  flags: [
    {
      name: 'tools',
      value: 'group,...',
      field: 'groups',
      repeats: true,
      help: "Also list these groups of tools: session, evidence, qa, actions, and desktop, which lets the agent see other programs' windows.",
      parse: lists => lists.flatMap(list => list.toLowerCase().match(/[^,\s]+/g) ?? []),
    },
    {
      name: 'allow-path',
      value: 'path',
      field: 'allow_paths',
      repeats: true,
      help: "A folder or file that tools may read and write, dot files included, besides the client's project.",
    },
    verboseFlag,
    ...pageFlags,
    ...gridFlags,
  ],
  async run({ settings = {}, groups = [], allow_paths = [] }, { terminal, signal, onNotice }) {
    const [toolbox, { serve }] = await Promise.all([
      openTools({ settings, groups, allow_paths }, { onNotice }),
      import('../../mcp/index.js'),
    ]);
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
