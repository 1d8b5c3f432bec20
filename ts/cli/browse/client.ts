// Sends one command to a `browse` session, which it starts if there is none.
import { connect } from 'node:net';
import { join } from 'node:path';
import { ClickcastError, usageError } from '../../api/error';
import type { ToolsRequest } from '../../api/tools';
import type { Failure } from '../../generated/types';
import { type Place, placeOf } from './place';

/** What a session is started with. */
export interface Setup extends Partial<ToolsRequest> {
  idle?: number;
}

export interface Question {
  words: string[];
  folder: string;
  /** Only if the command has flags of its own. */
  setup?: Setup | undefined;
}

export interface Answer {
  /** It is safe to print. */
  text: string;
  code: number;
}

const ABSENT = ['ENOENT', 'ECONNREFUSED'];

/** Takes `--session NAME` out of the words, wherever it stands before a `--`. */
export function takeSession(words: string[]): { session: string | undefined; rest: string[] } {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const at = words.slice(0, end).findIndex(word => word === '--session' || word.startsWith('--session='));
  if (at < 0) return { session: undefined, rest: words };
  const attached = words[at]?.slice('--session='.length);
  const session = attached || words[at + 1];
  if (!session) throw usageError('--session needs a name');
  return { session, rest: words.filter((_, position) => position !== at && (attached || position !== at + 1)) };
}

/** Undefined if no session listens there. */
function ask({ socket }: Place, question: Question, signal?: AbortSignal): Promise<Answer | undefined> {
  return new Promise((resolve, reject) => {
    const [connection, chunks] = [connect(socket), [] as Buffer[]];
    const ended = new ClickcastError(
      'browser_closed',
      'the session ended during the command',
      'navigate starts another.',
    );
    signal?.addEventListener('abort', () => connection.destroy());
    connection.write(`${JSON.stringify(question)}\n`);
    connection.on('data', chunk => chunks.push(chunk));
    connection.on('error', ({ code = '' }: NodeJS.ErrnoException) =>
      ABSENT.includes(code) ? resolve(undefined) : reject(ended),
    );
    connection.on('close', () => {
      const text = Buffer.concat(chunks).toString();
      if (text.endsWith('\n')) resolve(JSON.parse(text) as Answer);
      else reject(ended);
    });
  });
}

async function start(place: Place, setup: Setup): Promise<void> {
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [join(__dirname, 'cli.js'), '--browse-server'], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  // The flags may hold secrets, which an argument would show to every user.
  child.send({ place, setup });
  const failure = await new Promise<Failure | undefined>((resolve, reject) => {
    child.once('message', message => resolve((message as { failure?: Failure }).failure));
    child.once('error', reject);
    child.once('disconnect', () => reject(new ClickcastError('internal', 'the session did not start')));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (failure) throw ClickcastError.of(failure);
}

/** Prints the tool's reply, and gives the exit code. */
export async function browse(
  session: string | undefined,
  words: string[],
  setup?: Setup,
  signal?: AbortSignal,
): Promise<number> {
  const [place, question] = [placeOf(session), { words, folder: process.cwd(), setup }];
  let answer = await ask(place, question, signal);
  if (!answer && words[0] === 'close') answer = { text: 'closed', code: 0 };
  if (!answer) await start(place, setup ?? {});
  answer ??= await ask(place, question, signal);
  if (!answer) throw new ClickcastError('internal', 'the session ended as soon as it had started');
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => {}).write(`${answer.text}\n`);
  return answer.code;
}
