// Console messages and exceptions, for a driver that is not told of them.

import { wrap } from '../hooks/wrap.js';
import { cut } from '../text.js';
import { outbox } from './builtins.js';
import { report } from './outbox.js';

const LEVELS = {
  debug: 'debug',
  log: 'log',
  table: 'log',
  dir: 'log',
  trace: 'log',
  info: 'info',
  warn: 'warning',
  error: 'error',
};
const MAX_CHARACTERS = 4000;
const MAX_PARTS = 5;
/** Past this many queued reports, only errors are kept, and those up to twice as many. */
const MAX_BACKLOG = 1000;

function brief(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  return Array.isArray(value) ? `Array(${value.length})` : (value.constructor?.name ?? 'Object');
}

function show(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  // Reading a getter would run the page's code.
  const parts = Object.keys(value)
    .slice(0, MAX_PARTS + 1)
    .map((key, position) => {
      const part = brief(Object.getOwnPropertyDescriptor(value, key)?.value);
      return position === MAX_PARTS ? '…' : Array.isArray(value) ? part : `${key}: ${part}`;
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

const omitted = { 'console errors': 0, 'console messages': 0 };

/** Error events that are not reported yet, since a page's handler may still cancel them. */
const raised: { event: Event; at: number; error: unknown; source: string | null }[] = [];

/** Reports pending exceptions and omissions. It must not be called while an event is being dispatched. */
export function flushConsole(): void {
  for (const { event, at, error, source } of raised.splice(0)) {
    if (!event.defaultPrevented && hasRoom('error'))
      report({ kind: 'exception', message: describe([error]), source }, at);
  }
  for (const what of ['console errors', 'console messages'] as const) {
    if (omitted[what] > 0) report({ kind: 'omitted', what, count: omitted[what] });
    omitted[what] = 0;
  }
}

function hasRoom(level: string): boolean {
  const room = outbox.length < MAX_BACKLOG * (level === 'error' ? 2 : 1);
  if (!room) omitted[level === 'error' ? 'console errors' : 'console messages']++;
  return room;
}

/** A value that cannot be read must not make the page's own call fail. */
function describe(parts: unknown[]): string {
  try {
    return cut(format(parts), MAX_CHARACTERS);
  } catch {
    return '(unreadable)';
  }
}

function log(level: string, parts: unknown[]): void {
  if (hasRoom(level)) report({ kind: 'console', level, text: describe(parts) });
}

function raise(event: Event, error: unknown, source: string | null): void {
  if (raised.length >= MAX_BACKLOG) omitted['console errors']++;
  else if (event.isTrusted) raised.push({ event, at: Date.now(), error, source });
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
  addEventListener('error', event =>
    raise(event, event.error ?? event.message, event.filename ? `${event.filename}:${event.lineno}` : null),
  );
  addEventListener('unhandledrejection', event => raise(event, event.reason, null));
  addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective, disposition }) => {
    // The browser asks for an icon that no page named.
    if (disposition === 'enforce' && !blockedURI.endsWith('/favicon.ico'))
      log('error', [`The Content Security Policy's ${effectiveDirective} refused ${blockedURI}`]);
  });
}
