// The parts of Playwright's trace format that are read. Its times are milliseconds on a monotonic clock.

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

interface Source {
  url?: string;
  line?: number;
}

export interface Exchange {
  pageref?: string;
  startedDateTime: string;
  /** -1 if it never ended. */
  time: number;
  request: { method: string; url: string; headers?: { name: string; value: string }[] };
  response: { status: number; _failureText?: string };
  _resourceType?: string;
}

export interface PageEvent {
  type: 'event';
  method: string;
  time: number;
  pageId?: string;
  params: {
    pageId?: string;
    openerPageId?: string;
    type?: string;
    message?: string;
    url?: string;
    suggestedFilename?: string;
    error?: { error?: { name?: string; message?: string }; value?: unknown };
    location?: Source;
  };
}

export interface FrameSnapshot {
  callId: string;
  pageId: string;
  frameId: string;
  frameUrl: string;
  isMainFrame: boolean;
  timestamp: number;
  /** Newer traces have the first, and older ones the second. */
  phase?: string;
  snapshotName?: string;
  viewport?: Size;
  html?: unknown;
}

export type Line =
  | {
      type: 'context-options';
      wallTime: number;
      monotonicTime: number;
      options?: { viewport?: Size };
      browserName: string;
    }
  | {
      type: 'before';
      callId: string;
      startTime: number;
      class: string;
      method: string;
      pageId?: string;
      params?: Record<string, unknown>;
    }
  | { type: 'input'; callId: string; point?: Point; box?: Point & Size }
  | { type: 'log'; callId: string; time: number; message: string }
  | { type: 'after'; callId: string; endTime: number; error?: unknown }
  | { type: 'console'; messageType: string; text: string; location?: Source; time: number; pageId?: string }
  | ({
      type: 'screencast-frame';
      pageId: string;
      file?: string;
      sha1?: string;
      timestamp: number;
      frameSwapWallTime?: number;
    } & Size)
  | { type: 'frame-snapshot'; snapshot: FrameSnapshot }
  | { type: 'resource-snapshot'; snapshot: Exchange }
  | PageEvent;
