// Redacts a command line. A value is hidden unless it is plainly a file name, a number or a word of ours.
import type { Command } from '../command';

const REDACTED = '«redacted»';
const PLAIN = /^[\p{L}\p{N}_./\\~,+ -]{1,200}$/u;
const TOKEN = /eyJ|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
/** Flags and arguments whose values are private, whatever they look like. */
const PRIVATE = new Set(['proxy', 'cdp', 'redact-pattern', 'note', 'label', 'value']);
const NAMED: Record<string, RegExp> = { header: /^[\w-]{1,40}\s*:\s*/, var: /^\w{1,40}=/ };

function masked(name: string | undefined, value: string): string {
  if (name === undefined || PRIVATE.has(name)) return REDACTED;
  const named = NAMED[name];
  if (named) return TOKEN.test(named.exec(value)?.[0] ?? '') ? REDACTED : `${named.exec(value)?.[0] ?? ''}${REDACTED}`;
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) {
    const { origin, href } = new URL(value);
    if (!TOKEN.test(origin)) return href === `${origin}/` ? origin : `${origin}/${REDACTED}`;
  }
  // Without its scheme a URL looks like a path, and a path can hold a token.
  return name !== 'url' && PLAIN.test(value) && !TOKEN.test(value) ? value : REDACTED;
}

/** Redacts arguments. If the line was not `understood`, any value may be in the wrong place, so all are hidden. */
export function withoutSecrets(args: string[], commands: Command[], understood: boolean): string[] {
  let command: Command = { name: '', summary: '', subcommands: commands };
  let position = 0;
  let flagsEnded = false;
  let awaited: string | undefined;
  const value = (name: string | undefined, text: string) => masked(understood ? name : undefined, text);

  const long = (arg: string): string => {
    const [, name = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    const flag = command.flags?.find(flag => flag.name === name || `no-${flag.name}` === name);
    if (!flag && !/^[a-z-]{1,30}$/.test(name)) return REDACTED;
    if (attached !== undefined) return `--${name}=${value(flag?.name, attached)}`;
    if (flag?.value) awaited = flag.name;
    return arg;
  };

  const short = (arg: string): string => {
    for (let end = 2; end <= arg.length; end++) {
      const flag = command.flags?.find(({ short }) => short === arg[end - 1]);
      if (!flag) return arg.length === 2 ? arg : REDACTED;
      if (flag.value && end < arg.length) return `${arg.slice(0, end)}${value(flag.name, arg.slice(end))}`;
      if (flag.value) awaited = flag.name;
    }
    return arg;
  };

  return args.map(arg => {
    if (awaited) {
      const name = awaited;
      awaited = undefined;
      return value(name, arg);
    }
    if (!flagsEnded && arg.startsWith('-')) {
      flagsEnded = arg === '--';
      return flagsEnded ? arg : (arg.startsWith('--') ? long : short)(arg);
    }
    const subcommand = position === 0 && command.subcommands?.find(({ name }) => name === arg);
    // What follows may be text to type, even if it looks like a flag.
    flagsEnded ||= !subcommand && command.passesLaterFlags === true;
    if (!subcommand) return value(command.args?.[position++]?.field, arg);
    command = subcommand;
    return arg;
  });
}
