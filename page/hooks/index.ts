// Runs in the page's own world before its scripts, to see what the isolated script cannot:
// timers, requests, listeners and closed shadow roots. It adds no globals and changes no behaviour.

import { stringify } from '../json.js';
import { ANSWER, HELLO, QUESTION, type Questions, SHADOW_ROOT, SMOOTH_SCROLL, SOCKET_BLOCKED } from '../wire.js';
import { beginAction, currentCause, idleMs, isLatest } from './cause.js';
import { dismissDialogs } from './dialogs.js';
import { hookDrawing, mayRedraw } from './drawing.js';
import { answerListens, hookListeners } from './listeners.js';
import { exchanges, hookRequests, requests } from './requests.js';
import { blockSockets, hookSockets } from './sockets.js';
import { hookTimers, timers } from './timers.js';
import { dispatch, listen, now, quietly, wrap } from './wrap.js';
import { hookWrites } from './writes.js';

const { apply } = Reflect;
const { appendChild } = Node.prototype;
const NativeEvent = CustomEvent;
const SOON_MS = 5000;

const delays = (looping: boolean): number[] =>
  [...timers.values()].filter(({ cause }) => isLatest(cause) && cause.looping === looping).map(timer => timer.delay);

const answers: { [Name in keyof Questions]: () => Questions[Name] } = {
  begin() {
    beginAction();
    for (const work of [requests, exchanges]) work.clear();
    return null;
  },
  blockSockets,
  dismissDialogs,
  mayRedraw,
  work: () => ({
    timers: delays(false),
    loops: delays(true),
    requests: [...requests].map(({ method, url, since, overtaken = false, cause: { firstHand, looping } }) => ({
      method,
      url,
      ageMs: now() - since,
      firstHand,
      looping,
      overtaken,
    })),
    exchanges: [...exchanges.values()].map(since => now() - since),
    idleMs: idleMs(),
  }),
  timerSet: () => [...timers.values()].some(({ delay, cause }) => !cause.looping && delay <= SOON_MS),
  background: () => !isLatest(currentCause()),
};

function hookScrolling(): void {
  for (const owner of [window, Element.prototype]) {
    for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']) {
      wrap<unknown, [ScrollOptions?], unknown>(owner, name, (scroll, args) => {
        if (args[0]?.behavior === 'smooth' && isLatest(currentCause())) dispatch(window, new NativeEvent(SMOOTH_SCROLL));
        return scroll(...args);
      });
    }
  }
}

function connect(hello: Event): void {
  const wire = (hello as FocusEvent).relatedTarget as Element;
  const probe = wire.firstChild;
  hookDrawing();
  hookTimers();
  hookRequests();
  hookSockets(url => dispatch(wire, new NativeEvent(SOCKET_BLOCKED, { detail: url })));
  hookListeners();
  hookScrolling();
  hookWrites();
  const answer = (value: unknown): void => dispatch(wire, new NativeEvent(ANSWER, { detail: quietly(() => stringify(value ?? null)) ?? 'null' }));
  listen(wire, QUESTION, event => answer(quietly<unknown>(answers[(event as CustomEvent<keyof Questions>).detail])));
  answerListens(window, answer);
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

listen(window, HELLO, connect, { once: true });
