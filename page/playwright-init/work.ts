// Tells the hooks when an input begins and ends, since here someone else sends it.

import { ask } from '../hooks-client.js';

/** The events of one input, such as a click's, follow each other within this time. */
const INPUT_MS = 100;

let inputs = 0;

function inputBegan(): void {
  const input = ++inputs;
  // The matcher that waits has the timeout.
  ask('begin', { origin: 'input', timeoutMs: 0 });
  setTimeout(() => input === inputs && ask('endInput'), INPUT_MS);
}

export function watchWork(): void {
  for (const type of ['pointerdown', 'pointerup', 'keydown', 'beforeinput', 'wheel', 'drop']) {
    addEventListener(type, event => event.isTrusted && inputBegan());
  }
  // `selectOption` and `setInputFiles` make their events in a script.
  addEventListener('input', ({ target }) => {
    if (target instanceof HTMLElement && target.matches('select, input[type=file]')) inputBegan();
  });
}
