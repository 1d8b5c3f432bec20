// All of our script in one, for a driver that has no isolated world and hears no events. It lives in the page's own
// world, and the driver keeps asking it for news.

// The hooks come first: they listen for the other script's greeting.
import '../hooks/index.js';
import { held } from '../handles.js';
import { call } from '../index.js';
import { cover } from '../secrets/cover.js';
import { liftWith } from '../still.js';
import { callbacksRun, sleep } from '../time.js';
import { documentId, outbox } from './builtins.js';
import { flushConsole, watchConsole } from './console.js';
import { endVisit, greetParent, innerFrames, passOn, visit, watchFrames } from './frames.js';
import { isLeaving, watchLeaving } from './leaving.js';
import { mask } from './mask.js';
import { mendMouse } from './mouse.js';
import { inherit } from './outbox.js';
import { isFetching, watchResources } from './resources.js';
import { hideScrollbars } from './scrollbars.js';
import { guardWindows, lendPicker } from './windows.js';

interface Question {
  /** Take back the focus, which the driver moved by entering another frame. */
  refocus: boolean;
  /** The last report that the driver has had. */
  heard: string | null;
  frames: boolean;
  /** Work to begin, if it has a method or comes with a script, and to wait a moment for. */
  job: { id: number; method?: Parameters<typeof call>[0]; args: unknown[] } | null;
}

type Outcome = { value: unknown } | { thrown: string };

/** The driver takes one command at a time, so none may take long. */
const WAIT_MS = 20;
/** An outcome is kept until it is fetched, which for an abandoned job is never. */
const JOBS_KEPT = 200;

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
  { id, method, args }: NonNullable<Question['job']>,
  script?: () => unknown,
): Promise<Outcome | void> {
  const work = method ? (): unknown => call(method, args) : script;
  if (work && !jobs.has(id)) {
    if (jobs.size >= JOBS_KEPT) jobs.delete(jobs.keys().next().value as number);
    jobs.set(id, run(work));
  }
  return Promise.race([jobs.get(id), sleep(WAIT_MS)]);
}

async function exchange({ refocus, heard, frames, job }: Question, script?: () => unknown): Promise<string> {
  if (refocus) focus();
  endVisit();
  hideScrollbars();
  const outcome = job ? await outcomeOf(job, script) : undefined;
  outbox.splice(0, outbox.findIndex(({ id }) => id === heard) + 1);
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

/** False if no question could ever be heard here. */
function greet(): boolean {
  if (callbacksRun) greetParent(question => exchange(JSON.parse(question) as Question));
  return callbacksRun;
}

const NAME = Symbol.for('clickcast');
const isFirst = !(NAME in window);
if (isFirst) {
  Object.defineProperty(window, NAME, { value: { exchange, passOn, visit, greet, held, lendPicker, cover } });
}
if (isFirst && callbacksRun) {
  inherit();
  watchConsole();
  watchLeaving();
  watchFrames();
  watchResources();
  mendMouse();
  liftWith(mask);
  hideScrollbars();
  guardWindows();
  if (document.currentScript) greet();
}
document.currentScript?.remove();
