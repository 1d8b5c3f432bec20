// What passes between the hooks, which live in the page's own world, and the isolated script.
// The two share DOM nodes and nothing else, so they talk in events on a node that the page never sees.

/** Hands the hooks the private node, as `relatedTarget`. */
export const HELLO = 'clickcast:hello';
export const QUESTION = 'question';
export const ANSWER = 'answer';
/** A message to the socket whose address is the event's detail was not sent. */
export const SOCKET_BLOCKED = 'socket-blocked';
/** The probe node now sits in a new shadow root. */
export const SHADOW_ROOT = 'shadow-root';

/** Fired at the window when a script starts one. */
export const SMOOTH_SCROLL = 'clickcast:smooth-scroll';
/** Fired at a field whose value a script has set, and at a root whose adopted style sheets it has replaced. */
export const SCRIPT_WROTE = 'clickcast:script-wrote';
/** Fired at the window. Its detail is the answer, a NUL, and the question. */
export const PROMPT_ANSWERED = 'clickcast:prompt-answered';
/** Fired at the window in place of the browser's dialog that the event's detail names. */
export const DIALOG_DISMISSED = 'clickcast:dialog-dismissed';
/** Fired at an element, to ask what it listens for. */
export const LISTENS = 'clickcast:listens';
export type Listening = 'click' | 'drop';

export interface OpenRequest {
  method: string;
  url: string;
  ageMs: number;
  /** Set off by the input itself, rather than by a load or by the answer to another request. */
  firstHand: boolean;
  /** Set off by something that repeats. */
  looping: boolean;
  /** A request that began later has had its answer. */
  overtaken: boolean;
}

/** The unfinished work that the latest action, or the load, set off. */
export interface Work {
  /** The delay of each timer. */
  timers: number[];
  /** The period of each timer that repeats. */
  loops: number[];
  requests: OpenRequest[];
  /** The age of each message to a worker, socket or database that has had no reply. */
  exchanges: number[];
  /** Time since a piece of work that does not repeat last ended. */
  idleMs: number;
}

export interface Questions {
  /** An action is about to happen: what runs already is background from now on. */
  begin: null;
  /** From now on, actions send nothing on a WebSocket. */
  blockSockets: null;
  /** From now on, a call that would open a modal dialog of the browser's fails. */
  dismissDialogs: null;
  /** Whether a script could be animating a canvas. */
  mayRedraw: boolean;
  work: Work;
  /** Whether any timer that does not repeat is due soon, whatever set it. */
  timerSet: boolean;
  /** Whether the script now running is background. */
  background: boolean;
}
