// What each matcher looks for in a timeline.
import type { Feed } from '../api/feed';
import type { Event } from '../generated/types';
import { echoHider } from '../reporter/echoes';
import { reworded } from '../reporter/words';

export interface Found {
  /** Seconds since the page opened, as in its sidecar. */
  time: number;
  what: string;
}

type Pattern = string | RegExp;

const QUOTED_CHARACTERS = 300;

const folded = (text: string): string => text.trim().replace(/\s+/g, ' ').toLowerCase();
const quoted = (text: string): string =>
  JSON.stringify(text.slice(0, QUOTED_CHARACTERS)) + (text.length > QUOTED_CHARACTERS ? '…' : '');
export const matches = (text: string, pattern: Pattern): boolean =>
  typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) >= 0;

/** The steps are not known until the test ends, so an echo of a secret's first keys is sought at every moment. */
const withoutEchoes = (events: Event[]): Event[] =>
  reworded(events, echoHider(events, [{ action: 'type', start: 0, end: Infinity }]));

/** Nothing was found among the events that were kept, and others were not kept. */
export class Unseen extends Error {}

export async function showings(feed: Feed, texts: string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const text of texts) {
    const time = await feed.firstSeen(text);
    if (time === null) continue;
    // The timeline cuts and leaves out, so it only adds detail.
    const events = withoutEchoes(await feed.events());
    const shown = events.find(event => event.kind === 'text_shown' && folded(event.text).includes(folded(text)));
    if (shown?.kind !== 'text_shown') found.push({ time, what: `${quoted(text)} was on screen` });
    else {
      const stay = shown.duration_ms == null ? '' : ` for ${Math.round(shown.duration_ms)} ms`;
      found.push({ time, what: `${quoted(shown.text)} was on screen${stay}` });
    }
  }
  return found;
}

/** `kinds` are the timeline's names for what it leaves out of a flood, which could have been anything. */
function search(events: Event[], kinds: string[], describe: (event: Event) => string | false): Found[] {
  const found = withoutEchoes(events).flatMap(event => {
    const what = describe(event);
    return what ? [{ time: event.time, what }] : [];
  });
  const leftOut = events.find(event => event.kind === 'omitted' && kinds.includes(event.what));
  if (found.length > 0 || leftOut?.kind !== 'omitted') return found;
  throw new Unseen(`there were ${leftOut.count} more ${leftOut.what}, too many to keep`);
}

export async function layoutShifts(feed: Feed, tolerance: number): Promise<Found[]> {
  return search(await feed.events(), ['layout shifts'], event => {
    if (event.kind !== 'layout_shift' || event.score <= tolerance) return false;
    return `${event.element} moved by ${event.dx}, ${event.dy} px, which scores ${event.score.toPrecision(2)}`;
  });
}

export async function consoleErrors(feed: Feed, ignore: Pattern[]): Promise<Found[]> {
  function describe(prefix: string, text: string, place?: string | null): string | false {
    const isIgnored = ignore.some(pattern => matches(text, pattern) || (place && matches(place, pattern)));
    return !isIgnored && `${prefix}${quoted(text)}${place ? ` (${place})` : ''}`;
  }
  return search(await feed.failures(), ['console errors', 'exceptions'], event => {
    if (event.kind === 'exception') return describe('uncaught ', event.message, event.source);
    return event.kind === 'console' && event.level === 'error' && describe('', event.text, event.url);
  });
}

export async function failedRequests(feed: Feed, ignore: Pattern[]): Promise<Found[]> {
  return search(await feed.failures(), ['failed requests'], event => {
    if (event.kind !== 'request' || ignore.some(pattern => matches(event.url, pattern))) return false;
    return `${[event.status, event.error].filter(Boolean).join(' ')} for ${event.method} ${event.url}`;
  });
}
