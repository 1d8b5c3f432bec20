// Runs in the page's own world, before the hooks, when the clock is stepped. The page's time then stands still until
// the isolated script advances it.

import { dispatch, listen } from '../hooks/wrap.js';
import { stringify } from '../json.js';
import { ADVANCE, ADVANCED, type Advanced, HELLO, STEPPED } from '../wire.js';
import { hookDrawing, takeDrawing } from './drawing.js';
import { advanceMedia, hookMedia } from './media.js';
import { advanceScrolls, hookScrolling } from './scrolling.js';
import { hookTime, isHooked } from './time.js';
import { hookTimers, nextCallbackMs, runCallbacks } from './timers.js';

const NativeEvent = CustomEvent;

async function advance(ms: number): Promise<Advanced> {
  const media = await advanceMedia(ms);
  const scrolled = advanceScrolls(ms);
  const called = await runCallbacks(ms);
  const drew = takeDrawing(called) || scrolled || media === 'video';
  return { called, drew, nextMs: media || scrolled ? 0 : nextCallbackMs() };
}

function connect(hello: Event): void {
  const wire = (hello as FocusEvent).relatedTarget as Element;
  const answer = (result: Advanced): void => dispatch(wire, new NativeEvent(ADVANCED, { detail: stringify(result) }));
  const failed = (): void => answer({ called: true, drew: false, nextMs: 0 });
  listen(wire, ADVANCE, event => void advance((event as CustomEvent<number>).detail).then(answer, failed));
  dispatch(wire, new NativeEvent(STEPPED));
}

if (!isHooked()) {
  hookTime();
  hookTimers();
  hookDrawing();
  hookMedia();
  hookScrolling();
  listen(window, HELLO, connect);
}
