// Console messages and exceptions, for a driver that is not told of them.

import { wrap } from '../hooks/wrap.js';
import { cut } from '../text.js';
import { outbox } from './builtins.js';
import { tell } from './outbox.js';

const LEVELS = { debug: 'debug', log: 'log', table: 'log', dir: 'log', trace: 'log', info: 'info', warn: 'warning', error: 'error' };
const CHARACTERS = 4000;
const PARTS_SHOWN = 5;
/** Past this many unheard reports, only errors are kept, and those up to twice as many. */
const BACKLOG = 1000;

function brief(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  return Array.isArray(value) ? `Array(${value.length})` : (value.constructor?.name ?? 'Object');
}

function show(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  // Reading a getter would run the page's code.
  const parts = Object.keys(value).slice(0, PARTS_SHOWN + 1).map((key, position) => {
    const part = brief(Object.getOwnPropertyDescriptor(value, key)?.value);
    return position === PARTS_SHOWN ? '…' : Array.isArray(value) ? part : `${key}: ${part}`;
  });
  return Array.isArray(value) ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

function format([first, ...rest]: unknown[]): string {
  const filled = show(first).replace(/%[sdifoOc]/g, mark => {
    if (rest.length === 0) return mark;
    const part = show(rest.shift());
    return mark === '%c' ? '' : part;
  });
  return [filled, ...rest.map(show)].join(' ');
}

let omitted = 0;

export function tellOmitted(): void {
  if (omitted > 0) tell({ kind: 'omitted', count: omitted });
  omitted = 0;
}

function hasRoom(level: string): boolean {
  const room = outbox.length < BACKLOG * (level === 'error' ? 2 : 1);
  if (!room) omitted++;
  return room;
}

function log(level: string, parts: unknown[]): void {
  try {
    if (hasRoom(level)) tell({ kind: 'console', level, text: cut(format(parts), CHARACTERS) });
  } catch {
    // A value that cannot be read must not make the page's own call fail.
    tell({ kind: 'console', level, text: '(unreadable)' });
  }
}

function thrown(error: unknown, source: string | null): void {
  if (hasRoom('error')) tell({ kind: 'exception', message: cut(show(error), CHARACTERS), source });
}

export function watchConsole(): void {
  for (const [name, level] of Object.entries(LEVELS)) {
    wrap<unknown, unknown[], void>(console, name, (write, parts) => {
      log(level, parts.length > 0 ? parts : ['']);
      write(...parts);
    });
  }
  wrap<unknown, unknown[], void>(console, 'assert', (write, [holds, ...parts]) => {
    if (!holds) log('error', parts.length > 0 ? parts : ['console.assert']);
    write(holds, ...parts);
  });
  // A handler of the page's may yet say that it has dealt with the error.
  const unlessHandled = (event: Event, report: () => void): unknown => setTimeout(() => event.defaultPrevented || report());
  addEventListener('error', event => {
    const source = event.filename ? `${event.filename}:${event.lineno}` : null;
    if (event.isTrusted) unlessHandled(event, () => thrown(event.error ?? event.message, source));
  });
  addEventListener('unhandledrejection', event => unlessHandled(event, () => thrown(event.reason, null)));
  addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective, disposition }) => {
    if (disposition === 'enforce') log('error', [`The Content Security Policy's ${effectiveDirective} refused ${blockedURI}`]);
  });
}
