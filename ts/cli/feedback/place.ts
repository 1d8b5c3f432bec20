// The feedback folder, and the check for an active session. Every command loads this file, so it holds no more.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export function feedbackRoot(): string {
  const { CLICKCAST_FEEDBACK_ROOT, XDG_STATE_HOME } = process.env;
  return CLICKCAST_FEEDBACK_ROOT || join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'clickcast', 'feedback');
}

export const activeFile = (): string => join(feedbackRoot(), 'active.toml');

/** Adds this invocation to the active session, if there is one. It never throws. */
export async function logInvocation(args: string[], exitCode: number): Promise<void> {
  try {
    if (args[0] !== 'feedback' && existsSync(activeFile())) (await import('../full.js')).logToFeedback(args, exitCode);
  } catch {
    // A log that cannot be written is no reason to fail the command, or to add to its output.
  }
}
