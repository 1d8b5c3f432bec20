import { call } from '../../api/call';
import type { Command } from '../command';

/** It prints nothing and never fails, since it follows every action of another tool. */
export async function markAction(): Promise<void> {
  try {
    if ((await call('recordings_running', {})).length === 0 || process.stdin.isTTY) return;
    const { text } = await import('node:stream/consumers');
    await call('hook', { event: await text(process.stdin), began: performance.timeOrigin / 1000 });
  } catch {
    // The action is left unmarked.
  }
}

export const hook: Command<object> = {
  name: 'hook',
  summary: "Mark another tool's browser action on the running recordings, from a Claude Code hook's event on stdin.",
  whenToUse: 'Never by hand: the plugin runs it.',
  run: markAction,
};
