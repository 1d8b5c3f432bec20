// The init script for classic WebDriver, which has no isolated world and no events. It bundles the hooks and the
// in-page script, runs in the page's own world, and is polled by the driver.

// The hooks come first: they listen for the other script's greeting.
import '../hooks/index.js';
import { maskAtRest } from '../animation-masks.js';
import { held } from '../handles.js';
import { call } from '../index.js';
import { reportRepaints } from '../repaint-reports.js';
import { cover } from '../secrets/cover.js';
import { liftWith } from '../still.js';
import { addStyles } from '../styles.js';
import { callbacksRun, sleep } from '../time.js';
import { documentId, outbox } from './builtins.js';
import { flushConsole, watchConsole } from './console.js';
import { endVisit, connectToParent, innerFrames, passOn, visit, watchFrames } from './frames.js';
import { isLeaving, watchLeaving } from './leaving.js';
import { correctMouse } from './mouse.js';
import { restoreOutbox } from './outbox.js';
import { isFetching, watchResources } from './resources.js';
import { hideScrollbars } from './scrollbars.js';
import { guardWindows, lendPicker } from './windows.js';

interface PollRequest {
  /** Take back the focus, which the driver moved by entering another frame. */
  refocus: boolean;
  /** The id of the last report that the driver received. */
  lastReport: string | null;
  frames: boolean;
  /** A job to wait briefly for. It is started first if it has a method or comes with a script. */
  job: { id: number; method?: Parameters<typeof call>[0]; args: unknown[] } | null;
}

type Outcome = { value: unknown } | { thrown: string };

/** The driver takes one command at a time, so none may take long. */
const WAIT_MS = 20;
/** An outcome is kept until it is fetched, which for an abandoned job is never. */
const MAX_JOBS = 200;

const jobs = new Map<number, Promise<Outcome>>();
// The driver may bring this script just before the relay's own element has run.
const late = document.querySelector('script:not([data-clickcast])') !== null;

async function run(work: () => unknown): Promise<Outcome> {
  try {
    return { value: (await work()) ?? null };
  } catch (error) {
    return { thrown: String(error) };
  }
}

async function outcomeOf(
  { id, method, args }: NonNullable<PollRequest['job']>,
  script?: () => unknown,
): Promise<Outcome | void> {
  const work = method ? (): unknown => call(method, args) : script;
  if (work && !jobs.has(id)) {
    if (jobs.size >= MAX_JOBS) jobs.delete(jobs.keys().next().value as number);
    jobs.set(id, run(work));
  }
  return Promise.race([jobs.get(id), sleep(WAIT_MS)]);
}

async function exchange({ refocus, lastReport, frames, job }: PollRequest, script?: () => unknown): Promise<string> {
  if (refocus) focus();
  endVisit();
  hideScrollbars();
  const outcome = job ? await outcomeOf(job, script) : undefined;
  outbox.splice(0, outbox.findIndex(({ id }) => id === lastReport) + 1);
  flushConsole();
  return JSON.stringify({
    document: documentId,
    url: location.href,
    ready: document.readyState,
    leaving: isLeaving(),
    fetching: isFetching(),
    late,
    size: { width: innerWidth, height: innerHeight },
    focused: document.hasFocus(),
    reports: outbox,
    frames: frames ? innerFrames() : null,
    outcome,
    knowsJob: job !== null && jobs.has(job.id),
  });
}

/** Connects to the parent frame. False if scripts are disabled here, so that no poll could arrive. */
function connect(): boolean {
  if (callbacksRun) connectToParent(request => exchange(JSON.parse(request) as PollRequest));
  return callbacksRun;
}

const NAME = Symbol.for('clickcast');
const isFirst = !(NAME in window);
if (isFirst) {
  Object.defineProperty(window, NAME, {
    value: { exchange, passOn, visit, connect, held, lendPicker, cover, addStyles },
  });
}
if (isFirst && callbacksRun) {
  restoreOutbox();
  watchConsole();
  watchLeaving();
  watchFrames();
  watchResources();
  correctMouse();
  reportRepaints();
  // WebKit never again draws an animation that was taken off its element.
  liftWith(maskAtRest);
  hideScrollbars();
  guardWindows();
  if (document.currentScript) connect();
}
document.currentScript?.remove();
