// All that the command line prints goes through here, so no page or file can move the cursor.
import { basename, relative } from 'node:path';
import type { Notice } from '../generated/types';

// Controls other than tab and newline, the marks that reorder text, and invisible tags.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
// Commands that a CI runner executes when it finds them in a log, such as `::add-mask::` and `##vso[`.
const RUNNER_COMMAND = /(?<=^[ \t]*):(?=:[a-z][^\n]*::)|#(?=#(?:vso|teamcity)?\[)/gim;
const CLEAR_LINE = '\r\u001b[2K';
const NO_WRAP = '\u001b[?7l';
const WRAP = '\u001b[?7h';

const spelt = (character: string) =>
  character.replace(/[^]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Escapes control characters, in a form that is also valid inside JSON. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spelt).replace(RUNNER_COMMAND, spelt);
}

export function oneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

/** Escapes text and indents its later lines, so that quoted text cannot pass for a line of ours. */
function block(text: string): string {
  return printable(text.trimEnd()).replace(/\n(?=.)/g, '\n  ');
}

/** How this user starts clickcast, so that a suggested command works when pasted. */
function invocation(): string {
  const script = process.argv[1] ?? 'clickcast';
  if (basename(script) === 'clickcast') return script.includes('node_modules') ? 'npx clickcast' : 'clickcast';
  const near = relative('.', script);
  const path = near.startsWith('..') ? script : near;
  return `node ${/^[\w./:\\@+-]+$/.test(path) ? path : `"${path}"`}`;
}

export function withInvocation(text: string): string {
  return text.replace(/(?:npx )?\bclickcast(?= (?:install|doctor|config)\b)/g, invocation);
}

export class Terminal {
  verbosity = 0;
  readonly interactive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  readonly #animated = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  readonly #warned = new Set<string>();
  #progress: string | undefined;

  constructor() {
    // A reader such as `head` may close the pipe early, which is no reason to drop the work.
    for (const stream of [process.stdout, process.stderr]) {
      stream.on('error', (error: NodeJS.ErrnoException) => {
        if (error.code !== 'EPIPE') throw error;
      });
    }
  }

  /** One line of results. */
  result(line: string): void {
    this.#write(process.stdout, oneLine(line));
  }

  json(value: unknown): void {
    this.#write(process.stdout, printable(JSON.stringify(value, null, 2)));
  }

  /** A message for the person, on stderr. */
  say(text: string): void {
    this.#write(process.stderr, block(text));
  }

  warn(message: string): void {
    if (!this.#warned.has(message)) this.say(`⚠ ${message}`);
    this.#warned.add(message);
  }

  error({ message, hint }: { message: string; hint?: string | null | undefined }): void {
    const namesItsSubject = /^(scenario:|config:|step \d)/.test(message);
    this.say(`${namesItsSubject ? '' : 'error: '}${message}${hint ? `\n${withInvocation(hint)}` : ''}`);
  }

  notice(notice: Notice): void {
    switch (notice.kind) {
      case 'step': {
        const line = `[${notice.position}/${notice.total}] ${notice.caption}`;
        return this.verbosity > 0 ? this.say(oneLine(line)) : this.progress(line);
      }
      case 'rendering':
        return this.progress('Finishing the reel');
      case 'warning':
        return this.warn(notice.message);
      case 'info':
      case 'debug':
        if (this.verbosity >= (notice.kind === 'info' ? 1 : 2)) this.say(notice.message);
    }
  }

  /** Shows a line that the next one replaces, on a terminal only. */
  progress(line: string | undefined): void {
    if (!this.#animated || line === this.#progress) return;
    this.#progress = line;
    process.stderr.write(line === undefined ? CLEAR_LINE : `${CLEAR_LINE}${NO_WRAP}${oneLine(line)}${WRAP}`);
  }

  /** Asks a question whose default is yes. */
  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    this.progress(undefined);
    const { createInterface } = await import('node:readline');
    process.stderr.write(`${printable(question)} [Y/n] `);
    for await (const answer of createInterface({ input: process.stdin, signal })) {
      process.stdin.pause();
      return /^\s*(y|yes)?\s*$/i.test(answer);
    }
    process.stderr.write('\n');
    return false;
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    this.progress(undefined);
    stream.write(`${text}\n`);
  }
}
