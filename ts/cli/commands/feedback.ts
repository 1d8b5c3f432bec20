import { ClickcastError } from '../../api/error';
import type { Command } from '../command';
import { feedbackRoot } from '../feedback/place';
import { jsonFlag } from '../flags';

const sessions = () => import('../feedback/sessions');
const noSession = (message: string) =>
  new ClickcastError('invalid_input', message, '`feedback list` shows the sessions, and `feedback start` begins one.');

const start: Command<{ label?: string }> = {
  name: 'start',
  summary: 'Begin logging commands.',
  examples: ['feedback start --label "checkout work"'],
  flags: [{ name: 'label', value: 'text', field: 'label', help: 'What the session is for.' }],
  async run({ label }, { terminal }) {
    const { activeSession, startSession } = await sessions();
    const active = activeSession();
    terminal.result(`session started: ${(active ?? startSession(label)).session_id}`);
    terminal.result(active ? `  it has been active since ${active.started_at}` : `  kept in: ${feedbackRoot()}`);
  },
};

const stop: Command = {
  name: 'stop',
  summary: 'End the active session.',
  async run(_, { terminal }) {
    const { activeSession, stopSession } = await sessions();
    const active = activeSession();
    if (!active) throw noSession('no active session');
    stopSession(active);
    terminal.result(`session stopped: ${active.session_id}`);
  },
};

const status: Command = {
  name: 'status',
  summary: 'Say whether a session is active.',
  async run(_, { terminal }) {
    const active = (await sessions()).activeSession();
    terminal.result(active ? `active session: ${active.session_id}` : 'no active session');
    if (active) terminal.result(`  since ${active.started_at}  ${active.label ?? ''}`.trimEnd());
  },
};

const list: Command = {
  name: 'list',
  summary: 'List the sessions, the oldest first.',
  async run(_, { terminal }) {
    const { activeSession, allSessions } = await sessions();
    const [all, active] = [allSessions(), activeSession()];
    if (all.length === 0) terminal.result('no sessions');
    for (const { session_id, label = '' } of all) {
      terminal.result(`${session_id === active?.session_id ? '*' : ' '} ${session_id}  ${label}`.trimEnd());
    }
  },
};

const summary: Command<{ id?: string; json?: boolean }> = {
  name: 'summary',
  summary: 'Count the commands of a session, and those that failed.',
  flags: [
    { name: 'session', value: 'id', field: 'id', help: 'The session. Default: the active one, or the newest.' },
    jsonFlag,
  ],
  async run({ id, json }, { terminal }) {
    const { activeSession, allSessions } = await sessions();
    const all = allSessions();
    const session =
      id === undefined ? (activeSession() ?? all.at(-1)) : all.find(({ session_id }) => session_id === id);
    if (!session) throw noSession(id === undefined ? 'there are no sessions' : `there is no session ${id}`);
    const totals = (await import('../feedback/log')).summarise(session);
    if (json) return terminal.json(totals);
    terminal.result(`session ${totals.session_id}  ${totals.label ?? ''}`.trimEnd());
    terminal.result(`  ${totals.invocation_count} command(s), ${totals.failed_count} failed`);
    for (const { count, pattern } of totals.top_patterns) terminal.result(`  most used: ${pattern} (${count})`);
    for (const { count, pattern } of totals.failed_invocations) terminal.result(`  failed: ${pattern} (${count})`);
  },
};

export const feedback: Command = {
  name: 'feedback',
  summary: 'Keep a log, on this machine only, of the commands that you run.',
  whenToUse: 'The user wants to see which commands a piece of work needed, and which failed.',
  subcommands: [start, stop, status, list, summary],
};
