import { usageError } from '../../api/error';
import { browse as send, type Setup, takeSession } from '../browse/client';
import { IDLE_SECONDS } from '../browse/server';
import type { Command } from '../command';
import { pageFlags } from '../flags';
import { grantFlags } from './mcp';

const MAX_IDLE_SECONDS = 86_400;

function parseIdle(texts: string[]): number {
  const seconds = Number(texts.at(-1));
  if (seconds >= 1 && seconds <= MAX_IDLE_SECONDS) return seconds;
  throw usageError(`--idle must be a number from 1 to ${MAX_IDLE_SECONDS}`);
}

export const browse: Command<Setup & { session?: string; words?: string[] }> = {
  name: 'browse',
  summary: "Use the MCP server's tools from a shell, on a browser that is kept between commands.",
  whenToUse:
    'You want to decide each action after seeing the last, and have no MCP tools. Without a tool it lists them.',
  examples: [
    'browse navigate http://localhost:3000',
    'browse act TYPE 3 "blue kettle"',
    'browse --session admin --state admin.json navigate http://localhost:3000',
    'browse close',
  ],
  args: [
    {
      usage: '[tool-and-arguments...]',
      field: 'words',
      help: 'A tool, and its arguments in order or as --name value.',
    },
  ],
  passesLaterFlags: true,
  flags: [
    { name: 'session', value: 'name', field: 'session', help: "Use this session. Default: the working folder's." },
    {
      name: 'idle',
      value: 'seconds',
      field: 'idle',
      parse: parseIdle,
      help: `End the session after this long without a command. Default: ${IDLE_SECONDS}.`,
    },
    ...grantFlags,
    ...pageFlags,
  ],
  run({ session, words = [], ...setup }, { signal }) {
    const later = takeSession(words);
    return send(session ?? later.session, later.rest, Object.keys(setup).length > 0 ? setup : undefined, signal);
  },
};
