// Keeps the timeline of a page that Playwright drives. It is an init script in the page's own world, since nothing
// else that Playwright offers is in a popup or a cross-origin frame before their first script.

// The hooks come first: they listen for this script's greeting.
import '../hooks/index.js';
import type { Outstanding } from '../generated/api.js';
import { connectHooks } from '../hooks-client.js';
import { outstanding, watchLoad } from '../outstanding.js';
import { flushSecretValues, watchSecretValues } from '../secrets/values.js';
import { callbacksRun, now, paintedFrame } from '../time.js';
import { textInView } from '../timeline/seen.js';
import { flushShifts, watchShifts } from '../timeline/shifts.js';
import { flushText, watchText } from '../timeline/text.js';
import { addShadowRoot } from '../tree.js';
import { delivered, guarded, listenAgain } from './builtins.js';
import { watchInput } from './input.js';
import { addCovers, idOf, reportPositions, watchPositions } from './positions.js';
import { watchWork } from './work.js';

const CATCH_UP = Symbol.for('clickcast.catchUp');
const COVERS = Symbol.for('clickcast.covers');
const LOOK_EVERY_MS = 8;
const LOOK_FOR_MS = 10_000;

let watched: { document: Document; root: Element | null } | undefined;

/** A window keeps its script when `setContent` rewrites its document, and when its first, blank one is replaced. */
function followDocument(): void {
  const root = document.documentElement;
  const isSame = watched?.document === document && (!watched.root || watched.root === root);
  watched = { document, root };
  listenAgain();
  if (isSame) return;
  rewrites.observe(document, { childList: true });
  watchText();
  watchPositions();
  watchSecretValues();
}

const rewrites = new MutationObserver(followDocument);

/** No event says that a popup or a frame has its real document until that has been parsed. */
function awaitDocument(): void {
  followDocument();
  const isNew = location.href === 'about:blank' && (window !== top || opener) && now() < LOOK_FOR_MS;
  if (isNew) setTimeout(awaitDocument, LOOK_EVERY_MS);
}

interface Sight {
  text: string;
  seesShifts: boolean;
  /** False in a document whose scripts are disabled. */
  runs: boolean;
  work: Outstanding;
}

async function catchUp(): Promise<Sight> {
  // Work that ends while the frame is painted is still listed, so that the next look sees its result.
  const work = outstanding(true);
  if (callbacksRun) {
    followDocument();
    await paintedFrame();
    flushText();
    flushShifts();
    flushSecretValues();
    reportPositions();
    await delivered();
  }
  const seesShifts = PerformanceObserver.supportedEntryTypes.includes('layout-shift');
  return { text: textInView(), seesShifts, runs: callbacksRun, work };
}

function start(): void {
  Object.defineProperty(window, CATCH_UP, { value: catchUp });
  if (!callbacksRun) return;
  Object.defineProperty(window, COVERS, { value: { add: guarded(addCovers), idOf } });
  // First, so that the hooks know of an input before they hear its event.
  watchWork();
  connectHooks(guarded(addShadowRoot));
  watchLoad();
  watchInput();
  watchShifts();
  addEventListener('readystatechange', followDocument);
  awaitDocument();
}

if (!(CATCH_UP in window)) guarded(start)();
