// What the commands that take scenario files share.
import { usageError } from '../api/error';
import { serveDir } from '../api/serve';
import type { Context, Flag } from './command';
import { flagFor } from './flags';

function parseVariables(texts: string[]): Record<string, string> {
  const pairs = texts.map(text => {
    const split = text.indexOf('=');
    if (split < 1) throw usageError('--var needs a name and a value', 'Write it as --var name=VALUE.');
    return [text.slice(0, split).trim(), text.slice(split + 1)];
  });
  return Object.fromEntries(pairs);
}

export const variablesFlag = flagFor('RunRequest', 'variables', {
  name: 'var',
  value: 'name=value',
  parse: parseVariables,
});

export const serveFlag: Flag = {
  name: 'serve',
  value: 'dir',
  field: 'serve',
  help: 'Serve this folder on loopback, as the variable base_url.',
};

/** Runs `work` with the folder of `--serve` served, if one was given. */
export async function withServed<Input extends { serve?: string; variables?: Record<string, string> }>(
  { serve, ...input }: Input,
  context: Context,
  work: (input: Omit<Input, 'serve'>) => Promise<number>,
): Promise<number> {
  if (serve === undefined) return work(input);
  if (input.variables?.base_url !== undefined)
    throw usageError('--serve sets base_url, and so does --var', 'Leave one of them out.');
  const server = await serveDir(serve);
  try {
    const code = await work({ ...input, variables: { ...input.variables, base_url: server.url } });
    if (server.requests === 0 && code === 0)
      context.terminal.warn(`nothing was asked of ${serve}. Open its pages with a path, as in \`goto: /\``);
    return code;
  } finally {
    await server.close();
  }
}
