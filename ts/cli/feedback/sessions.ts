// Feedback sessions on disk: `active.toml`, and a folder for each session.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { ClickcastError, messageOf } from '../../api/error';
import { activeFile, feedbackRoot } from './place';

export interface Session {
  session_id: string;
  label?: string;
  started_at: string;
  stopped_at?: string;
}

const ID = /^\d{8}T\d{6}Z-[\da-f]{8}$/;

export const sessionFile = (id: string, name: string): string => join(feedbackRoot(), id, name);

/** Reads a session file. Undefined if it is missing or damaged, so that `start` can always begin again. */
function read(file: string): Session | undefined {
  try {
    const { session_id, label, started_at, stopped_at } = parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
    if (typeof session_id !== 'string' || !ID.test(session_id) || typeof started_at !== 'string') return undefined;
    return {
      session_id,
      ...(label && { label: String(label) }),
      started_at,
      ...(stopped_at && { stopped_at: String(stopped_at) }),
    };
  } catch {
    return undefined;
  }
}

function write(file: string, session: Session): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const staged = `${file}.${process.pid}`;
    writeFileSync(staged, stringify(session), { mode: 0o600 });
    renameSync(staged, file);
  } catch (error) {
    const hint = 'Set CLICKCAST_FEEDBACK_ROOT to a folder that you can write.';
    throw new ClickcastError('io', `cannot write ${file}: ${messageOf(error)}`, hint);
  }
}

export const activeSession = (): Session | undefined => read(activeFile());

/** Lists the sessions, oldest first. */
export function allSessions(): Session[] {
  const ids = existsSync(feedbackRoot()) ? readdirSync(feedbackRoot()).filter(name => ID.test(name)) : [];
  const sessions = ids.flatMap(id => read(sessionFile(id, 'session.toml')) ?? []);
  return sessions.sort((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at));
}

export function startSession(label: string | undefined): Session {
  const started_at = new Date().toISOString();
  const session_id = `${started_at.replace(/[-:]|\.\d+/g, '')}-${randomBytes(4).toString('hex')}`;
  const session = { session_id, ...(label && { label }), started_at };
  write(sessionFile(session_id, 'session.toml'), session);
  write(activeFile(), session);
  return session;
}

export function stopSession(session: Session): void {
  write(sessionFile(session.session_id, 'session.toml'), { ...session, stopped_at: new Date().toISOString() });
  rmSync(activeFile(), { force: true });
}
