// Hands the command definitions to commander, and gathers what it parsed into each command's input.
import { Command as Parser, Option } from 'commander';
import type { Command, Flag } from './command';

export type Input = Record<string, unknown>;
type Chosen = (command: Command, input: Input) => Promise<void>;

export function addCommand(parent: Parser, command: Command, chosen: Chosen): void {
  const parser = parent.command(command.name).description(command.summary);
  if (command.passesLaterFlags) parser.passThroughOptions();
  for (const { usage, help } of command.args ?? []) parser.argument(usage, help);
  const readers = (command.flags ?? []).map(flag => [flag.field, addFlag(parser, flag)] as const);
  if (command.examples) {
    parser.addHelpText('after', ['\nExamples:', ...command.examples.map(line => `  clickcast ${line}`)].join('\n'));
  }
  for (const subcommand of command.subcommands ?? []) addCommand(parser, subcommand, chosen);
  if (!command.run) return;
  parser.action(() => {
    const input: Input = {};
    command.args?.forEach(({ field }, index) => place(input, field, parser.processedArgs[index]));
    for (const [field, read] of readers) place(input, field, read());
    return chosen(command, input);
  });
}

/** Adds a flag, and returns its value's reader. That checks the value, since commander's own errors would print it. */
function addFlag(parser: Parser, flag: Flag): () => unknown {
  const add = (usage: string, help: string, hidden: boolean) =>
    parser.addOption(new Option(usage, help).helpGroup(`${flag.group ?? 'Options'}:`).hideHelp(hidden));
  const usage = `${flag.short ? `-${flag.short}, ` : ''}--${flag.name}${flag.value ? ` <${flag.value}>` : ''}`;
  add(usage, flag.repeats && flag.value ? `${flag.help} Repeatable.` : flag.help, flag.negatable === 'show-off');
  if (flag.negatable) {
    const help = `Do not ${flag.help.charAt(0).toLowerCase()}${flag.help.slice(1)}`;
    add(`--no-${flag.name}`, help, flag.negatable === 'show-on');
  }

  const given: (string | boolean)[] = [];
  parser.on(`option:${flag.name}`, (text?: string) => given.push(text ?? true));
  parser.on(`option:no-${flag.name}`, () => given.push(false));
  return () => {
    if (given.length === 0) return undefined;
    if (flag.parse) return flag.parse(given.map(String));
    if (!flag.repeats) return given.at(-1);
    return flag.value ? given : given.length;
  };
}

function place(input: Input, field: string, value: unknown): void {
  if (value === undefined) return;
  const [key = field, ...rest] = field.split('.');
  if (rest.length === 0) input[key] = value;
  else place((input[key] ??= {}) as Input, rest.join('.'), value);
}
