// What only the parser's commands and `browse`'s background process need. It is a bundle of its own, since Node would
// otherwise parse it before each `browse` command and each hook.
import { ClickcastError } from '../api/error';
import { report } from './program';
import { Terminal } from './terminal';

export { serve } from './browse/server';
export { record as logToFeedback } from './feedback/log';
export { main } from './program';

/** Prints an error of the other bundle, whose `ClickcastError` is another class, and gives the exit code. */
export function reportForeign(error: unknown): number {
  const { name, code, message, hint } = error as ClickcastError;
  return report(name === 'ClickcastError' ? new ClickcastError(code, message, hint) : error, new Terminal());
}
