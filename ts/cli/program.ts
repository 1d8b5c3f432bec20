import { constants } from 'node:os';
import { Command as Parser, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { ClickcastError, messageOf } from '../api/error';
import type { Command } from './command';
import { commands } from './commands';
import { logInvocation } from './feedback/place';
import { addCommand, type Input } from './parser';
import { printable, Terminal } from './terminal';

const FAILED = 1;
const USAGE = 2;

/** Runs the command line, and gives the exit code. */
export async function main(args: string[]): Promise<number> {
  const code = await parseAndRun(args);
  await logInvocation(args, code);
  return code;
}

async function parseAndRun(args: string[]): Promise<number> {
  const terminal = new Terminal();
  const parser = new Parser('clickcast')
    .description(description)
    .version(version, '-V, --version', 'Print the version.')
    .helpOption('-h, --help', 'Print help.')
    .helpCommand(false)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({ outputError: (text, write) => write(printable(withoutValue(text))) })
    .exitOverride();
  if (args.length === 0) parser.configureOutput({ writeErr: text => process.stdout.write(text) });

  let code = 0;
  for (const command of commands) {
    addCommand(parser, command, async (chosen, input) => {
      code = await execute(chosen, input, terminal);
    });
  }
  try {
    await parser.parseAsync(args, { from: 'user' });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE;
    return report(error, terminal);
  }
}

/** Removes the value from an unknown option's error, since a misspelt `--flag=value` may hold a secret. */
function withoutValue(message: string): string {
  return message.replace(/^(error: unknown option '[^=]*)=.*'/s, "$1'");
}

export function report(error: unknown, terminal: Terminal): number {
  const failure = error instanceof ClickcastError ? error : new ClickcastError('internal', messageOf(error));
  terminal.error(failure);
  return failure.code === 'usage' ? USAGE : FAILED;
}

async function execute(command: Command, { verbose, ...input }: Input, terminal: Terminal): Promise<number> {
  terminal.verbosity = Number(verbose ?? 0);
  const interruption = watchSignals(terminal);
  const { signal } = interruption;
  try {
    const code = await command.run?.(input as never, { terminal, signal, onNotice: notice => terminal.notice(notice) });
    return interruption.exitCode() ?? code ?? 0;
  } catch (error) {
    // After a signal, report only an I/O error, such as a reel that could not be written.
    const stopped = signal.aborted && !(error instanceof ClickcastError && error.code === 'io');
    const code = stopped ? FAILED : report(error, terminal);
    return interruption.exitCode() ?? code;
  } finally {
    terminal.progress(undefined);
    interruption.stop();
  }
}

/** Handles SIGINT and SIGTERM. The first asks the command to finish what it has; a later one ends the process. */
function watchSignals(terminal: Terminal) {
  const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
  // npm passes a terminal's Ctrl-C on to its child, which therefore gets it twice.
  const ECHO_MS = 500;
  const controller = new AbortController();
  let first: { code: number; time: number } | undefined;
  const onSignal = (name: NodeJS.Signals) => {
    if (!first) {
      first = { code: 128 + constants.signals[name], time: performance.now() };
      terminal.progress('Stopping. Press Ctrl-C again to quit at once.');
      controller.abort();
    } else if (performance.now() - first.time > ECHO_MS) {
      terminal.progress(undefined);
      stop();
      process.kill(process.pid, name);
    }
  };
  const stop = () => SIGNALS.forEach(name => process.off(name, onSignal));
  SIGNALS.forEach(name => process.on(name, onSignal));
  return { signal: controller.signal, exitCode: () => first?.code, stop };
}
