// Video and audio stand still at a playback rate of 0, and play just as far as the clock advances. Seeking would be
// slower, and needs a server that answers range requests.

import { listen, now as realNow, wrapAccessor, wrapAfter } from '../hooks/wrap.js';

/** How much longer than the time it has to cover an element may take, as when it waits for data. */
const PLAY_TIMEOUT_MS = 150;

const setRealTimeout = setTimeout.bind(globalThis);
const realRate = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, 'playbackRate');
/** Each element's playback rate as the page knows it, and the seconds that it has yet to play. */
const tracked = new WeakMap<HTMLMediaElement, { rate: number; owed: number; isOurChange: boolean }>();
const playing = new Set<HTMLMediaElement>();

function setRealRate(element: HTMLMediaElement, rate: number): void {
  realRate?.set?.call(element, rate);
}

function track(element: HTMLMediaElement): void {
  playing.add(element);
  if (!tracked.has(element)) {
    const state = { rate: element.playbackRate, owed: 0, isOurChange: true };
    tracked.set(element, state);
    const hideOurs = (event: Event): void => {
      if (state.isOurChange) event.stopImmediatePropagation();
      state.isOurChange = true;
    };
    listen(element, 'ratechange', hideOurs, { capture: true });
  }
  setRealRate(element, 0);
}

async function play(element: HTMLMediaElement, ms: number): Promise<void> {
  const state = tracked.get(element);
  // A live stream has no playback rate.
  if (!state || element.srcObject instanceof MediaStream || element.readyState < element.HAVE_FUTURE_DATA) return;
  state.owed += (ms / 1000) * state.rate;
  const [from, deadline] = [element.currentTime, realNow() + ms + PLAY_TIMEOUT_MS];
  const isBehind = (): boolean => element.currentTime >= from && element.currentTime < from + state.owed;
  if (!isBehind()) return;
  setRealRate(element, state.rate);
  while (isBehind() && !element.paused && realNow() < deadline) await new Promise(end => setRealTimeout(end, 1));
  setRealRate(element, 0);
  // It runs a little too far, which the next frame makes up for. A loop or a seek starts afresh.
  const ahead = element.currentTime - from - state.owed;
  state.owed = ahead > 0 && ahead < 0.1 ? -ahead : 0;
}

/** Gives what is playing, if anything. */
export async function advanceMedia(ms: number): Promise<'video' | 'audio' | undefined> {
  for (const element of playing) if (element.paused) playing.delete(element);
  if (playing.size === 0) return undefined;
  const elements = [...playing];
  await Promise.all(elements.map(element => play(element, ms)));
  return elements.some(element => element instanceof HTMLVideoElement) ? 'video' : 'audio';
}

export function hookMedia(): void {
  const started = ({ target }: Event): void => void (target instanceof HTMLMediaElement && track(target));
  listen(window, 'play', started, { capture: true });
  // An element in a shadow root, or in no document, sends no event to the window.
  wrapAfter<HTMLMediaElement>(HTMLMediaElement.prototype, 'play', track);
  wrapAccessor<HTMLMediaElement, number>(HTMLMediaElement.prototype, 'playbackRate', {
    get: (rate, element) => tracked.get(element)?.rate ?? rate,
    set(rate, element) {
      const state = tracked.get(element);
      if (state) Object.assign(state, { rate, isOurChange: false });
      return state ? 0 : rate;
    },
  });
}
