// A page may repeat a secret key by key. Its first two characters are too short to look for, so they are known by
// their place: `You typed X`, while keys are being pressed, is hidden because `You typed «redacted»` follows.
import { readFile } from 'node:fs/promises';
import type { Event, Sidecar } from '../generated/types';
import { writeWhole } from './folder';
import { reworded, wordsIn } from './words';

/** On the clock of the events. */
interface Span {
  action: string;
  start: number;
  end: number;
}

const REDACTED = '«redacted»';
/** How long after a key the page may still be answering it, in seconds. */
const LAG = 0.5;
/** One or two characters, as they are or as an address spells them. */
const BEGINNING = /^(.{1,2}|.?(%[\da-f]{2}){1,8}.?)$/isu;

function isEchoOf(hidden: string, text: string): boolean {
  const parts = hidden.split(REDACTED);
  return parts.slice(1).some((_, position) => {
    const before = parts.slice(0, position + 1).join(REDACTED);
    const after = parts.slice(position + 1).join(REDACTED);
    const middle = text.slice(before.length, text.length - after.length);
    return text === before + middle + after && BEGINNING.test(middle);
  });
}

/** Gives a function that hides the echoes among `events`, which are in order of time and otherwise redacted. */
export function echoHider(events: Event[], steps: Span[]): (text: string) => string {
  const typing = steps.filter(({ action }) => action === 'type' || action === 'press');
  const isDuringTyping = ({ time }: Event) => typing.some(({ start, end }) => time >= start && time <= end + LAG);
  const later = new Set<string>();
  const echoes = new Map<string, string>();
  for (const event of events.toReversed()) {
    for (const text of wordsIn(event)) {
      const hidden = isDuringTyping(event) && [...later].find(each => isEchoOf(each, text));
      if (hidden) echoes.set(text, hidden);
      else if (text.includes(REDACTED)) later.add(text);
    }
  }
  // A finding's note quotes the text that was shown.
  const inQuotes = (text: string) =>
    [...echoes].reduce((rest, [echo, hidden]) => rest.split(`"${echo}"`).join(`"${hidden}"`), text);
  return text => echoes.get(text) ?? inQuotes(text);
}

/** Rewrites a sidecar if it has echoes, and gives it as it then is. */
export async function hideEchoesIn(path: string): Promise<Sidecar> {
  const sidecar = JSON.parse(await readFile(path, 'utf8')) as Sidecar;
  const events = sidecar.timeline?.events ?? [];
  const steps = events.flatMap(event => (event.kind === 'step' ? { ...event, start: event.time } : []));
  const hide = echoHider(events, steps);
  if (wordsIn(sidecar).every(text => hide(text) === text)) return sidecar;
  const hidden = reworded(sidecar, hide);
  await writeWhole(path, `${JSON.stringify(hidden, null, 2)}\n`);
  return hidden;
}
