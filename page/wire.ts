// What passes between the hooks, which live in the page's own world, and the isolated script.
// The two share DOM nodes and nothing else, so they talk in events on a node that the page never sees.

/** Hands the hooks the private node, as `relatedTarget`. */
export const HELLO = 'clickcast:hello';
export const QUESTION = 'question';
export const ANSWER = 'answer';
/** Fired when a WebSocket message was blocked. The event's detail is the socket's URL. */
export const SOCKET_BLOCKED = 'socket-blocked';
/** Fired for an uncaught exception. The event's detail is the number of its initiators, or null. */
export const THROWN = 'thrown';
/** The probe node now sits in a new shadow root. */
export const SHADOW_ROOT = 'shadow-root';

/** The page's clock is stepped. */
export const STEPPED = 'stepped';
/** Advances that clock by the milliseconds in the event's detail. The answer's detail is an `Advanced`, as JSON. */
export const ADVANCE = 'advance';
export const ADVANCED = 'advanced';

export interface Advanced {
  /** A timer or an animation frame ran. */
  called: boolean;
  /** The picture may have changed without a mutation. */
  drew: boolean;
  /** The time until the page's scripts need the next tick. */
  nextMs: number | null;
}

/** Fired at the window when a script starts a smooth scroll. */
export const SMOOTH_SCROLL = 'clickcast:smooth-scroll';
/** Fired at a field whose value a script has set, and at a root whose adopted style sheets it has replaced. */
export const SCRIPT_WROTE = 'clickcast:script-wrote';
/** Sent to the window before an action, with the number of actions that have sent input. */
export const INPUT_BEGAN = 'clickcast:input-began';
/** Fired at the window. Its detail is the answer, a NUL, and the question. */
export const PROMPT_ANSWERED = 'clickcast:prompt-answered';
/** Fired at the window in place of the browser's dialog that the event's detail names. */
export const DIALOG_DISMISSED = 'clickcast:dialog-dismissed';
/** Fired at the window when a script begins to write to the clipboard. */
export const COPYING = 'clickcast:copying';
/** Fired at the window when it has. The detail is the media types, a NUL, and the text; or empty if it failed. */
export const COPIED = 'clickcast:copied';
/** Fired at the window when a script needs the permission that the event's detail names. */
export const PERMISSION_NEEDED = 'clickcast:permission-needed';
/** Fired at an element, to ask what it listens for. */
export const LISTENS = 'clickcast:listens';
export type Listening = 'click' | 'drop';

/** The timeout of a check's wait for work that may never reply: a socket, a stream, a worker or a timer. */
export const GRACE_MS = 3000;
/** A timer this long, or work this old, is an idle timeout or the like, and no result of a step. */
export const UNRELATED_AFTER_MS = 30_000;
/** URLs of polling protocols. A hint only: it shortens the wait for a request that no input caused. */
export const POLL_PROTOCOL_URL = /long-?_?poll|\/(poll(ing)?|cometd?)\/?($|\?)|\/cometd\/|transport=polling|\/sockjs/i;

/** What set work off: a step's input, the document's load, or neither, as with a message from a server. */
export type Origin = 'input' | 'load' | 'other';
export type ChannelKind = 'socket' | 'stream' | 'worker';

export interface Beginning {
  /** Null for a step that only waits or looks. */
  origin: Origin | null;
  timeoutMs: number;
}

export interface Task {
  origin: Origin;
  /** The latest action set it off. */
  latest: boolean;
  ageMs: number;
  /** It descends from a timer that repeats. */
  looping: boolean;
  /** The pointer set it off in passing, on its way to a press. A tooltip's delay is like this. */
  incidental: boolean;
  /** Time since it was first seen to repeat, by a timer or by a request. */
  repeatingMs: number | null;
  /** The timeout of the step that gave the input. */
  timeoutMs: number;
}

export interface Timer extends Task {
  delay: number;
  /** Time until it fires. */
  dueMs: number;
  /** It repeats in the background, and has not fired since the latest input. It may send what that input queued. */
  mayFlush: boolean;
  /** It repeats, and has fired. */
  hasTicked: boolean;
  /** It repeats, and has sent something. */
  polls: boolean;
  /** A number shared by the timers that have the same delay and code. Null if the code cannot be told. */
  kind: number | null;
  /** An earlier step set one of its kind. */
  isFamiliar: boolean;
  /** The action during which one of its kind last fired. */
  firedIn: number;
}

export interface NamedTask extends Task {
  name: string;
}

export interface OpenRequest extends NamedTask {
  method: string;
  url: string;
  /** An input caused the request, and the page is waiting for its response. */
  owed: boolean;
  /** Set off by the input itself, rather than by a load or by the response to another request. */
  firstHand: boolean;
  /** A request that began later has had its response. */
  overtaken: boolean;
}

/** The messages that a channel has carried during the latest step. */
export interface Traffic {
  /** Time since the step first sent something. */
  sentMs: number | null;
  connecting: boolean;
  messages: number;
  /** A burst of messages is one answer. */
  answers: number;
  /** Time since the first message, and since the last. */
  firstMs: number;
  lastMs: number;
  /** The median time between answers. */
  gapMs: number;
  /** Whether the messages have named a state such as "busy", and another one since. */
  state: 'busy' | 'done' | null;
  /** Messages were flowing unasked before the step began. */
  isFeed: boolean;
  /** How many answers the last input that wrote to it got. */
  earlierAnswers: number | null;
}

export interface Channel extends NamedTask {
  kind: ChannelKind;
  /** Null for a response's body, whose pieces are not seen. */
  traffic: Traffic | null;
}

/** What caused the script that is running, and so the change that it has just made. */
export interface ChangeCause {
  /** The latest action did not cause it. */
  background: boolean;
  /** The number of the latest action. */
  action: number;
  origin: Origin;
  /** The longest delay among the timers that led to it since the last response. */
  timerMs: number;
  /** The kinds of all the timers that led to it. */
  timerKinds: number[];
  /** A move of the pointer caused it. */
  hover: boolean;
  /** Time since a request, a channel or an operation last gave the page something that it was waiting for. */
  answeredMs: number;
  /** The number of the request and timer that led to it, for the question `initiator`. Null if there is none. */
  initiators: number | null;
}

/** The request and the timer that led to a script. */
export interface Initiator {
  request: { method: string; url: string; status: number | null } | null;
  timerMs: number | null;
  /** Where the timer was set, and then where the request was sent. */
  stack: string;
}

/** All the work that has not ended. */
export interface Work {
  timers: Timer[];
  requests: OpenRequest[];
  /** The messages to a worker or a socket that have had no reply. */
  exchanges: NamedTask[];
  /** What the browser is reading, decoding or computing for the page. */
  operations: (NamedTask & { isIdleCallback: boolean })[];
  channels: Channel[];
  /** Time since a piece of the latest action's work that does not repeat last ended. */
  idleMs: number;
  /** Time since an input last sent something to a server or a worker, or had a response. */
  sentMs: number | null;
  /** The latest input has sent something. */
  hasSent: boolean;
  /** A server has answered the latest input with 202, so the result comes later. */
  accepted: boolean;
}

export interface Questions {
  /** An action is about to happen: what runs already is background from now on. */
  begin: null;
  /** The step that gave the latest input is over. */
  endInput: null;
  /** From now on, actions send nothing on a WebSocket. */
  blockSockets: null;
  /** From now on, a call that would open a modal dialog of the browser's fails. */
  dismissDialogs: null;
  /** Whether a script could be animating a canvas. */
  mayRedraw: boolean;
  work: Work;
  /** The requests of inputs that have ended without a response since the latest input began. */
  dropped: string[];
  idleMs: number;
  cause: ChangeCause;
  /** Whether the script now running is inside `checkValidity()`. */
  checkingValidity: boolean;
  initiator: Initiator | null;
  readIgnoredBodies: boolean;
  skipTimers: boolean;
  /** Whether a request is open that an input sent at once, and that the page has not said it will ignore. */
  awaitsAnswer: boolean;
}

interface Givens {
  begin: Beginning;
  initiator: number | null;
  skipTimers: boolean;
}

/** What is given with a question. */
export type Given<Name> = Name extends keyof Givens ? Givens[Name] : undefined;
