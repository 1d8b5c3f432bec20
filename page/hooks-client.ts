// The isolated script's client for the hooks in the page's own world.

import { isStepped, now, useSteppedTime } from './time.js';
import { report } from './timeline/report.js';
import { ANSWER, type Given, HELLO, type Listening, LISTENS, QUESTION, type Questions } from './wire.js';
import { ADVANCE, ADVANCED, type Advanced, SHADOW_ROOT, SOCKET_BLOCKED, STEPPED, THROWN } from './wire.js';

const wire = document.createElement('div');
const probe = wire.appendChild(document.createComment(''));
let answer: string | undefined;

export function connectHooks(onShadowRoot: (root: ShadowRoot) => void): void {
  wire.addEventListener(ANSWER, event => (answer = (event as CustomEvent<string>).detail));
  wire.addEventListener(SHADOW_ROOT, () => onShadowRoot(probe.parentNode as ShadowRoot));
  wire.addEventListener(SOCKET_BLOCKED, event =>
    report(now(), { kind: 'socket_blocked', url: (event as CustomEvent<string>).detail }),
  );
  wire.addEventListener(THROWN, event =>
    report(now(), { kind: 'thrown', initiator: ask('initiator', (event as CustomEvent<number | null>).detail) }),
  );
  wire.addEventListener(STEPPED, () => useSteppedTime(ms => report(now(), { kind: 'needs_time', ms })));
  greetHooks();
}

/** No listener runs in a popup that the driver is still preparing, so there the greeting has to be repeated. */
export function greetHooks(): void {
  // Nor does one run on a node whose document has gone.
  document.adoptNode(wire);
  if (ask('idleMs') === undefined) dispatchEvent(new FocusEvent(HELLO, { relatedTarget: wire }));
}

/** Advances the stepped clock of the page's own scripts. */
export function advanceScripts(ms: number): Promise<Advanced> {
  if (!isStepped()) return Promise.resolve({ called: true, drew: false, nextMs: null });
  return new Promise(resolve => {
    const advanced = (event: Event): void => resolve(JSON.parse((event as CustomEvent<string>).detail) as Advanced);
    wire.addEventListener(ADVANCED, advanced, { once: true });
    wire.dispatchEvent(new CustomEvent(ADVANCE, { detail: ms }));
  });
}

/** Queries the hooks. Undefined if they could not run, as in a frame without scripts; null if the page broke them. */
export function ask<Name extends keyof Questions>(
  question: Name,
  given?: Given<Name>,
): Questions[Name] | null | undefined {
  answer = undefined;
  wire.dispatchEvent(new CustomEvent(QUESTION, { detail: JSON.stringify({ question, given }) }));
  return answer === undefined ? undefined : (JSON.parse(answer) as Questions[Name]);
}

export function listensFor(element: Element): Listening | undefined {
  answer = undefined;
  element.dispatchEvent(new Event(LISTENS));
  return (JSON.parse(answer ?? 'null') as Listening | null) ?? undefined;
}
