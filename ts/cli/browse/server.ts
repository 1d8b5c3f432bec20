// The process that keeps a `browse` session's browser between commands.
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { ClickcastError, messageOf } from '../../api/error';
import { openTools, type Toolbox } from '../../api/tools';
import { printable } from '../terminal';
import type { Answer, Question, Setup } from './client';
import type { Place } from './place';

export const IDLE_SECONDS = 1800;
const MAX_PICTURES = 100;
/** Pictures outlive their session by this long, since a reply has named them. */
const PICTURE_LIFE_MS = 24 * 3600 * 1000;
const OTHER_FLAGS = `Failed: this session is running with other flags (error_code: usage)
Leave them out, run \`clickcast browse close\` first, or name another --session.`;

/** False if another session has the place. */
async function listen(server: Server, socket: string): Promise<boolean> {
  const listening = () => once(server.listen(socket), 'listening').then(() => true);
  return listening().catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    const probe = connect(socket);
    const isAlive = await once(probe, 'connect').then(Boolean, () => false);
    probe.destroy();
    if (isAlive) return false;
    // A session that was killed has left its socket.
    rmSync(socket, { force: true });
    return listening();
  });
}

function removeOldPictures(parent: string): void {
  for (const entry of readdirSync(parent, { withFileTypes: true }).filter(each => each.isDirectory())) {
    const folder = join(parent, entry.name);
    const changed = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changed > PICTURE_LIFE_MS) rmSync(folder, { recursive: true, force: true });
  }
}

class Session {
  readonly #server = createServer(socket => this.#accept(socket));
  readonly #pictures: string[] = [];
  readonly #place: Place;
  readonly #setup: Setup;
  readonly #toolbox: Toolbox;
  readonly #warnings: string[];
  #commands = 0;
  /** No command has used a tool, so there is nothing to keep. */
  #isUnused = true;
  #idle: NodeJS.Timeout | undefined;

  constructor(place: Place, setup: Setup, toolbox: Toolbox, warnings: string[]) {
    [this.#place, this.#setup, this.#toolbox, this.#warnings] = [place, setup, toolbox, warnings];
  }

  async start(): Promise<void> {
    if (!(await listen(this.#server, this.#place.socket))) return this.#toolbox.close();
    removeOldPictures(dirname(this.#place.pictures));
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => this.#end());
    this.#waitForIdle();
  }

  #waitForIdle(): void {
    if (this.#commands > 0 || !this.#server.listening) return;
    this.#idle = setTimeout(() => this.#end(), (this.#setup.idle ?? IDLE_SECONDS) * 1000);
  }

  #end(): void {
    clearTimeout(this.#idle);
    this.#server.close();
    void this.#toolbox.close().catch(() => {});
  }

  #accept(socket: Socket): void {
    const hungUp = new AbortController();
    this.#commands++;
    clearTimeout(this.#idle);
    socket.on('error', () => {});
    socket.on('close', () => {
      hungUp.abort();
      this.#commands--;
      this.#waitForIdle();
    });
    const answer = async (line: string): Promise<void> => {
      const failed = (error: unknown): Answer => ({
        text: `Failed: ${messageOf(error)} (error_code: internal)`,
        code: 1,
      });
      const { text, code } = await this.#answer(line, hungUp.signal).catch(failed);
      socket.end(`${JSON.stringify({ text: printable(text), code })}\n`);
    };
    createInterface({ input: socket })
      .on('error', () => {})
      .once('line', line => void answer(line));
  }

  async #answer(line: string, signal: AbortSignal): Promise<Answer> {
    const { words, folder, setup } = JSON.parse(line) as Question;
    const closes = words[0] === 'close';
    if (setup && !closes && !isDeepStrictEqual(setup, this.#setup)) return { text: OTHER_FLAGS, code: 2 };
    this.#isUnused &&= words.length === 0;
    // The next command must start a session of its own, even while this one's browser is closing.
    const isLast = closes || (this.#isUnused && !setup);
    if (isLast) this.#server.close();
    const { content, isError, errorCode } = await this.#toolbox.callWithWords(words, [folder], signal);
    if (isLast) this.#end();
    const parts = content.map(part =>
      part.type === 'text' ? part.text : `picture: ${this.#save(part.data, part.mimeType)}`,
    );
    const text = [...this.#warnings.splice(0).map(warning => `! ${warning}`), ...parts].join('\n');
    return { text, code: isError ? 1 + Number(errorCode === 'usage') : 0 };
  }

  #save(base64: string, mimeType: string): string {
    const name = `${Date.now()}-${this.#pictures.length}.${mimeType === 'image/png' ? 'png' : 'jpg'}`;
    const path = join(this.#place.pictures, name);
    mkdirSync(this.#place.pictures, { recursive: true });
    writeFileSync(path, Buffer.from(base64, 'base64'));
    const outdated = this.#pictures[this.#pictures.push(path) - 1 - MAX_PICTURES];
    if (outdated) rmSync(outdated, { force: true });
    return path;
  }
}

/** Takes its place and flags from the command that started it, and tells that command how the start went. */
export async function serve(): Promise<void> {
  const [{ place, setup }] = (await once(process, 'message')) as [{ place: Place; setup: Setup }];
  const { idle: _, ...request } = setup;
  const warnings: string[] = [];
  let failure;
  try {
    const toolbox = await openTools(request, {
      onNotice: notice => notice.kind === 'warning' && warnings.push(notice.message),
    });
    await new Session(place, setup, toolbox, warnings).start();
  } catch (error) {
    const { code, message, hint } =
      error instanceof ClickcastError ? error : new ClickcastError('io', messageOf(error));
    failure = { code, message, hint };
  }
  process.send?.({ failure }, undefined, undefined, () => {});
}
