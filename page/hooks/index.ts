// Runs in the page's own world before its scripts, to see what the isolated script cannot:
// timers, requests, listeners and closed shadow roots. It adds no globals and changes no behaviour.

import { stringify } from '../json.js';
import { ANSWER, type Given, HELLO, QUESTION, type Questions, type Task, type Timer, type Work } from '../wire.js';
import { SHADOW_ROOT, SMOOTH_SCROLL, SOCKET_BLOCKED, THROWN } from '../wire.js';
import { hookAccess } from './access.js';
import { beginAction, type Cause, currentCause, endInputStep, idleMs, inputSentMs, isLatest } from './cause.js';
import { describeCause, hasInputSent, hasSent, isIncidental, unsentInput, watchInput } from './cause.js';
import { channels, exchanges, hookChannels } from './channels.js';
import { dismissDialogs } from './dialogs.js';
import { hookDrawing, mayRedraw } from './drawing.js';
import { readIgnoredBodies } from './ignored-bodies.js';
import { deliveredInitiators, describeInitiators, idOf, initiatorsOfRejection } from './initiators.js';
import { answerListens, hookListeners } from './listeners.js';
import { hookOperations, IDLE, operations } from './operations.js';
import { beginInput, disownEarlyRequests, dropped, hookRequests, nameOf, requests, wasAccepted } from './requests.js';
import { blockSockets, hookSockets } from './sockets.js';
import { hookTimers, type SetTimer, skipTimers, timers } from './timers.js';
import { resetTraffic, trafficOf } from './traffic.js';
import { dispatch, listen, now, quietly, wrap } from './wrap.js';
import { hookWrites } from './writes.js';

const { apply } = Reflect;
const { parse } = JSON;
const { appendChild } = Node.prototype;
const NativeEvent = CustomEvent;

let isConnected = false;
let validityChecks = 0;

function task({ cause, since }: { cause: Cause; since: number }): Task {
  const { origin, looping, repeatsSince, timeoutMs } = cause;
  const repeatingMs = repeatsSince === undefined ? null : now() - repeatsSince;
  const incidental = isIncidental(cause);
  return { origin, latest: isLatest(cause), ageMs: now() - since, looping, incidental, repeatingMs, timeoutMs };
}

function describeTimer(timer: SetTimer): Timer {
  const { cause, delay, dueAt, kind } = timer;
  const input = cause.looping ? unsentInput() : undefined;
  return {
    ...task(timer),
    delay,
    dueMs: dueAt - now(),
    mayFlush: input !== undefined && cause.action < input.cause.action && dueAt - delay < input.at,
    hasTicked: cause.looping && dueAt - (cause.repeatsSince ?? dueAt) > 1.5 * delay,
    polls: cause.looping && hasSent(cause),
    kind: kind?.id ?? null,
    isFamiliar: kind !== undefined && kind.firstAction < cause.action,
    firedIn: kind?.firedIn ?? -1,
  };
}

/** Whether the built-ins that the hooks use still work. If not, they would fail quietly and report no work. */
function builtInsWork(): boolean {
  const [key] = [1, 0].filter(each => each > 0);
  return new Map().set(key, 0).delete(1) && new Set().add(1).delete(1);
}

function listWork(): Work {
  if (!builtInsWork()) throw new Error('the page has broken built-ins');
  return {
    timers: [...timers.values()].map(describeTimer),
    requests: [...requests].map(request => {
      const { method, url, owed, overtaken = false, cause } = request;
      return { ...task(request), name: nameOf(request), method, url, owed, overtaken, firstHand: cause.firstHand };
    }),
    exchanges: [...exchanges.values()].map(exchange => ({ ...task(exchange), name: exchange.name })),
    operations: [...operations].map(operation => ({
      ...task(operation),
      name: operation.name,
      isIdleCallback: operation.name === IDLE,
    })),
    channels: [...channels].map(([key, channel]) => {
      return { ...task(channel), name: channel.name, kind: channel.kind, traffic: trafficOf(key) };
    }),
    idleMs: idleMs(),
    sentMs: inputSentMs(),
    hasSent: hasInputSent(),
    accepted: wasAccepted(),
  };
}

const answers: { [Name in keyof Questions]: (given: Given<Name>) => Questions[Name] } = {
  begin(beginning) {
    beginAction(beginning);
    if (beginning.origin === 'input') beginInput();
    for (const channel of channels.keys()) resetTraffic(channel);
    return null;
  },
  endInput() {
    endInputStep();
    return null;
  },
  blockSockets,
  dismissDialogs,
  mayRedraw,
  work: listWork,
  dropped: () => dropped,
  idleMs,
  cause: describeCause,
  initiator: describeInitiators,
  readIgnoredBodies,
  skipTimers,
  awaitsAnswer: () => [...requests].some(({ owed, cause }) => owed && cause.traced && !cause.initiators?.timer),
  checkingValidity: () => validityChecks > 0,
};

function hookValidityChecks(): void {
  const owners = [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement, ElementInternals];
  for (const { prototype } of owners) {
    wrap<unknown, [], boolean>(prototype, 'checkValidity', check => {
      validityChecks++;
      try {
        return check();
      } finally {
        validityChecks--;
      }
    });
  }
}

function hookScrolling(): void {
  for (const owner of [window, Element.prototype]) {
    for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']) {
      wrap<unknown, [ScrollOptions?], unknown>(owner, name, (scroll, args) => {
        if (args[0]?.behavior === 'smooth' && isLatest(currentCause()))
          dispatch(window, new NativeEvent(SMOOTH_SCROLL));
        return scroll(...args);
      });
    }
  }
}

function connect(hello: Event): void {
  if (isConnected) return;
  isConnected = true;
  const wire = (hello as FocusEvent).relatedTarget as Element;
  const probe = wire.firstChild;
  // This comes before the browser's own report of the exception, which knows nothing of what led to it.
  const thrown = (id: number | null): void => dispatch(wire, new NativeEvent(THROWN, { detail: id }));
  const rejected = (): void => thrown(idOf(initiatorsOfRejection()));
  hookDrawing();
  hookTimers();
  // Chrome fires no `unhandledrejection` for a body that it could not parse.
  hookRequests(rejected);
  watchInput(disownEarlyRequests);
  hookChannels();
  hookOperations();
  hookSockets(url => dispatch(wire, new NativeEvent(SOCKET_BLOCKED, { detail: url })));
  hookListeners();
  hookScrolling();
  hookWrites();
  hookAccess();
  hookValidityChecks();
  const answer = (value: unknown): void =>
    dispatch(wire, new NativeEvent(ANSWER, { detail: quietly(() => stringify(value ?? null)) ?? 'null' }));
  listen(wire, QUESTION, event => {
    const asked = parse((event as CustomEvent<string>).detail) as { question: keyof Questions; given: never };
    answer(quietly<unknown>(() => answers[asked.question](asked.given)));
  });
  answerListens(window, answer);
  listen(window, 'error', () => thrown(idOf(currentCause().initiators ?? deliveredInitiators())));
  listen(window, 'unhandledrejection', rejected);
  // An event cannot carry a closed root to the other world, but a node that both hold can sit in it for a moment.
  const announce = (root: ShadowRoot): ShadowRoot => {
    apply(appendChild, root, [probe]);
    dispatch(wire, new NativeEvent(SHADOW_ROOT));
    apply(appendChild, wire, [probe]);
    answerListens(root, answer);
    return root;
  };
  wrap<Element, unknown[], ShadowRoot>(Element.prototype, 'attachShadow', (attach, args) => announce(attach(...args)));
  // This is how a component gets at a closed root that was declared in HTML.
  wrap<HTMLElement, [], ElementInternals>(HTMLElement.prototype, 'attachInternals', attach => {
    const internals = attach();
    if (internals.shadowRoot) announce(internals.shadowRoot);
    return internals;
  });
}

// Not `once`, which would also use up a greeting that comes while listeners cannot run.
listen(window, HELLO, connect);
