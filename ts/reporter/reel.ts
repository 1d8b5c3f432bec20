// One page's film, with the test's steps on it, made into a reel, a sheet and a sidecar.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Feed, openFeed } from '../api/feed';
import { settingsOf } from '../api/options';
import type { FedStep, FeedRequest } from '../generated/types';
import type { Filmed } from './adopt';
import { hideEchoesIn } from './echoes';
import type { Film } from './films';
import type { Settled } from './options';
import type { SecretsItem } from './secrets';
import type { Step } from './steps';
import type { Trace } from './trace';

/** What the reels of one attempt share. Times are epoch seconds. */
export interface Script {
  title: string;
  /** When the attempt began, which is time 0 in all its files. */
  zero: number;
  steps: Step[];
  errors: string[];
  secrets: SecretsItem;
  trace?: Trace;
  browser: string;
}

/** Clocks that are read a moment apart differ by about this many seconds. */
const SLACK = 0.003;

/** Lends out a feed that knows the attempt's secrets. */
export async function withFeed<T>(
  { zero, browser, secrets }: Pick<Script, 'zero' | 'browser' | 'secrets'>,
  screen: Pick<FeedRequest, 'viewport' | 'scale'> & Pick<Film, 'page'>,
  options: Settled,
  use: (feed: Feed) => Promise<T>,
): Promise<T> {
  const { viewport, scale } = screen;
  const sidecar = { redact_patterns: options.redactPatterns };
  const feed = await openFeed({ viewport, scale, started_at: zero, engine: browser, browser, lossy: true, sidecar });
  try {
    feed.push({ ...secrets, page: screen.page?.id });
    return await use(feed);
  } finally {
    feed.discard();
  }
}

/** The steps that ran while the page was open, but for those that the trace puts on another page. */
function stepsOn({ from, to, page }: Film, { steps, trace }: Script): Step[] {
  return steps.filter(step => {
    const calls =
      trace?.calls.filter(call => call.page && call.start >= step.start - SLACK && call.start < step.end) ?? [];
    if (page && calls.length > 0) return calls.some(call => call.page === page.id);
    return step.end >= from && step.start <= to;
  });
}

function fed({ action, caption, start, end, status, error }: Step): FedStep {
  const code = error === undefined ? undefined : codeOf(error);
  return { action, caption, start, end, status, error, error_code: code };
}

function codeOf(error: string): FedStep['error_code'] {
  if (error.includes('strict mode violation')) return 'selector_ambiguous';
  if (error.includes('net::ERR_')) return 'navigation_error';
  if (error.includes('element(s) not found')) return 'locator_missing';
  return /timeout (of )?\d+ms exceeded/i.test(error) ? 'timeout' : 'other';
}

/** `stem` is the reel's name in `folder`, without its extension. */
export function makeReel(film: Film, script: Script, folder: string, stem: string, options: Settled): Promise<Filmed> {
  return withFeed(script, film, options, async feed => {
    await film.play(feed);
    for (const { time, page, event } of script.trace?.happenings ?? []) {
      const isOwn = page ? page === film.page?.id : event.kind !== 'pointer';
      if (isOwn) feed.push({ kind: 'event', at: time, event });
    }
    const reel = `${stem}.${options.format}`;
    const { title, errors } = script;
    const steps = stepsOn(film, script).map(fed);
    const { warnings } = await feed.finish({
      out: join(folder, reel),
      title,
      steps,
      errors,
      settings: { ...settingsOf(options.settings), format: options.format },
    });
    const sidecar = await hideEchoesIn(join(folder, `${reel}.json`));
    const sheet = `${reel}.frames/sheet.jpg`;
    return {
      files: { reel, sidecar: `${reel}.json`, sheet: existsSync(join(folder, sheet)) ? sheet : undefined },
      sidecar,
      warnings,
    };
  });
}
