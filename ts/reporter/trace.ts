// Reading a Playwright trace: each page's pictures, and what happened. Times here are epoch seconds.
import type { EventKind, Header, Snapshot } from '../generated/types';
import { withArchive } from './archive';
import { consoleEvent, inputEvents, pageEvent, requestEvent } from './trace-events';
import type { FrameSnapshot, Line, Point, Size } from './trace-format';

export interface Happening {
  time: number;
  /** None for a request that the test made itself. */
  page?: string;
  event: EventKind;
}

export interface TracedPage {
  id: string;
  opened: number;
  closed?: number;
  url?: string;
  viewport?: Size;
  /** Files in the trace. */
  frames: { time: number; name: string }[];
}

/** One call of Playwright's API. */
export interface Call {
  id: string;
  method: string;
  params: Record<string, unknown>;
  start: number;
  end?: number;
  failed?: boolean;
  page?: string;
  /** When its input was sent. */
  acted?: number;
  point?: Point;
  box?: Point & Size;
  /** The opening tag of its element. */
  element?: string;
}

export interface Trace {
  path: string;
  browser: string;
  /** Those that were sent, each once. */
  headers: Header[];
  snapshots: Snapshot[];
  /** In the order in which they opened. */
  pages: TracedPage[];
  calls: Call[];
  /** In order of time. */
  happenings: Happening[];
}

export function readTrace(path: string): Promise<Trace> {
  return withArchive(path, async archive => {
    const reader = new Reader();
    // `test.trace` has the steps, which a reporter is given anyway.
    const names = archive.names.filter(name => /^[^/]+\.(trace|network)$/.test(name) && name !== 'test.trace');
    for (const name of names) {
      for await (const line of archive.objects(name)) {
        try {
          reader.take(line as Line);
        } catch (cause) {
          throw new Error(`a line of ${name} is not as Playwright writes it`, { cause });
        }
      }
    }
    return { path, ...reader.finish() };
  });
}

/** One without a time would have the engine refuse them all. */
function inOrderOfTime<T extends { time: number }>(things: T[]): T[] {
  return things.filter(({ time }) => Number.isFinite(time)).sort((a, b) => a.time - b.time);
}

class Reader {
  readonly #pages = new Map<string, TracedPage>();
  readonly #calls = new Map<string, Call>();
  readonly #happenings: Happening[] = [];
  readonly #headers = new Map<string, Header>();
  readonly #snapshots: Snapshot[] = [];
  #browser = '';
  #viewport?: Size;
  /** The wall clock less the monotonic one, in milliseconds. */
  #offset = 0;

  take(line: Line): void {
    switch (line.type) {
      case 'context-options':
        this.#offset = line.wallTime - line.monotonicTime;
        this.#browser ||= line.browserName;
        this.#viewport = line.options?.viewport ?? undefined;
        break;
      case 'before': {
        const { callId: id, method, params, pageId: page } = line;
        this.#calls.set(id, { id, method, params: params ?? {}, page, start: this.#epoch(line.startTime) });
        break;
      }
      case 'input':
        this.#amend(line.callId, { point: line.point, box: line.box });
        break;
      case 'log': {
        const element = /^\s*locator resolved to (<.*)/s.exec(line.message)?.[1];
        if (element) this.#amend(line.callId, { element });
        if (/^\s*performing \w+/.test(line.message)) this.#amend(line.callId, { acted: this.#epoch(line.time) });
        break;
      }
      case 'after':
        this.#amend(line.callId, { end: this.#epoch(line.endTime), failed: Boolean(line.error) });
        break;
      case 'screencast-frame': {
        const page = this.#page(line.pageId, line.timestamp);
        const time = line.frameSwapWallTime ? line.frameSwapWallTime / 1000 : this.#epoch(line.timestamp);
        page.frames.push({ time, name: line.file ?? `resources/${line.sha1}` });
        page.viewport ??= { width: line.width, height: line.height };
        break;
      }
      case 'frame-snapshot': {
        const { callId, pageId, frameUrl: url, isMainFrame, timestamp } = line.snapshot;
        const page = this.#page(pageId, timestamp);
        this.#amend(callId, { page: pageId });
        this.#snapshots.push(snapshotOf(line.snapshot, this.#epoch(timestamp)));
        if (!isMainFrame || url === page.url || url === 'about:blank') break;
        page.url = url;
        this.#note(timestamp, pageId, { kind: 'navigation', url });
        break;
      }
      case 'console':
        this.#note(line.time, line.pageId, consoleEvent(line));
        break;
      case 'event': {
        const id = line.pageId ?? line.params.pageId;
        if (id && line.method === 'page') this.#page(id, line.time);
        if (id && line.method === 'pageClosed') this.#page(id, line.time).closed = this.#epoch(line.time);
        this.#note(line.time, id, pageEvent(line));
        break;
      }
      case 'resource-snapshot':
        this.#happenings.push(requestEvent(line.snapshot));
        for (const { name, value } of line.snapshot.request.headers ?? []) {
          this.#headers.set(`${name}: ${value}`, { name: String(name), value: String(value) });
        }
        break;
    }
  }

  finish(): Omit<Trace, 'path'> {
    const calls = [...this.#calls.values()].sort((a, b) => a.start - b.start);
    const pages = [...this.#pages.values()].sort((a, b) => a.opened - b.opened);
    for (const page of pages) page.frames = inOrderOfTime(page.frames);
    const happenings = inOrderOfTime([...this.#happenings, ...calls.flatMap(inputEvents)]);
    const snapshots = this.#snapshots.filter(({ time }) => Number.isFinite(time));
    return { browser: this.#browser, headers: [...this.#headers.values()], snapshots, pages, calls, happenings };
  }

  #epoch(monotonic: number): number {
    return (monotonic + this.#offset) / 1000;
  }

  #page(id: string, monotonic: number): TracedPage {
    const page = this.#pages.get(id) ?? { id, opened: this.#epoch(monotonic), viewport: this.#viewport, frames: [] };
    this.#pages.set(id, page);
    return page;
  }

  #amend(callId: string, news: Partial<Call>): void {
    const call = this.#calls.get(callId);
    if (call) Object.assign(call, news);
  }

  #note(monotonic: number, page: string | undefined, event: EventKind | undefined): void {
    if (event) this.#happenings.push({ time: this.#epoch(monotonic), page, event });
  }
}

function snapshotOf(given: FrameSnapshot, time: number): Snapshot {
  const { pageId, frameId, isMainFrame, callId, phase, snapshotName, viewport, html } = given;
  return {
    page: String(pageId),
    frame: String(frameId),
    is_main: Boolean(isMainFrame),
    call: String(callId),
    phase: String(phase ?? snapshotName),
    time,
    viewport: JSON.stringify(viewport ?? null),
    html: JSON.stringify(html ?? null),
  };
}
