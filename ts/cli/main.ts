#!/usr/bin/env node
import { version } from '../../package.json';

const args = process.argv.slice(2);

/** A `browse` command without flags of its own. Undefined for any other, which needs the parser. */
async function browseQuickly(): Promise<number | undefined> {
  const { browse, takeSession } = await import('./browse/client');
  try {
    const { session, rest } = takeSession(args.slice(1));
    if (rest[0]?.startsWith('-')) return undefined;
    return await browse(session, rest);
  } catch (error) {
    return (await import('./full.js')).reportForeign(error);
  }
}

// Loading the commands costs more than all the rest of those that are run before each action, or that only print.
async function run(): Promise<number | void> {
  const only = args.length === 1 ? args[0] : undefined;
  if (only === '--version' || only === '-V') return void process.stdout.write(`${version}\n`);
  if (only === 'hook') return (await import('./commands/hook')).markAction();
  if (only === '--browse-server' && process.send) return (await import('./full.js')).serve();
  const code = args[0] === 'browse' ? await browseQuickly() : undefined;
  if (code === undefined) return (await import('./full.js')).main(args);
  await (await import('./feedback/place')).logInvocation(args, code);
  return code;
}

void run().then(code => (process.exitCode = code ?? 0));
