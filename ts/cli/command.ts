// Commands are plain data, so that parsing, help and anything else that describes them cannot disagree.
import type { CallOptions } from '../api/call';
import type { Terminal } from './terminal';

export interface Flag {
  /** Without its dashes. */
  name: string;
  short?: string;
  /** What its value is called in help. A flag without one is a switch. */
  value?: string;
  help: string;
  /** The heading under which help lists it. */
  group?: string;
  /** Where it goes in the command's input, such as `settings.fps`. */
  field: string;
  /** It may be given several times: values make a list, and a switch is counted. */
  repeats?: boolean;
  /** A switch with a `--no-` form, and which of the two help shows. */
  negatable?: 'show-on' | 'show-off';
  /** Turns the texts that were given into the field's value. */
  parse?: (texts: string[]) => unknown;
}

export interface Argument {
  /** As in help: `<file>`, or `[engine...]`. */
  usage: string;
  help: string;
  field: string;
}

export interface Context extends Required<CallOptions> {
  terminal: Terminal;
}

export interface Command<Input = never> {
  name: string;
  summary: string;
  /** When an agent should reach for it, in `skill`. */
  whenToUse?: string;
  examples?: string[];
  args?: Argument[];
  flags?: Flag[];
  /** Flags after its first argument are more arguments, and not its own. */
  passesLaterFlags?: boolean;
  subcommands?: Command[];
  /** Does the work, and gives the exit code if it is not 0. */
  run?: (input: Input, context: Context) => Promise<number | void>;
}
