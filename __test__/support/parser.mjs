// Checks a command line without running it.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { CLI, scratch } from './cli.mjs';

const ROOT = join(CLI, '../..');

/** The real definitions and parser, with nothing run. */
export async function loadParser(t) {
  const outfile = join(scratch(t), 'parser.cjs');
  const contents = `export { commands } from './ts/cli/commands'; export { addCommand } from './ts/cli/parser';
    export { Command as Parser } from 'commander';`;
  const define = { 'import.meta.url': JSON.stringify(import.meta.url) };
  await build({
    stdin: { contents, resolveDir: ROOT },
    outfile,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
    define,
  });
  const { commands, addCommand, Parser } = createRequire(import.meta.url)(outfile);
  async function parses(line) {
    const parser = new Parser().enablePositionalOptions().exitOverride();
    let chosen = false;
    for (const command of commands) addCommand(parser, command, async () => void (chosen = true));
    const words = line.replace(/ [>|#] .*/, '').match(/(?:"[^"]*"|'[^']*'|\S)+/g);
    await parser.parseAsync(
      words.map(word => word.replace(/(["'])(.*?)\1/g, '$2')),
      { from: 'user' },
    );
    assert.ok(chosen);
  }
  return { commands, parses };
}
