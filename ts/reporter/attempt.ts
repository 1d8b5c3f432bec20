// One attempt at a test, from what Playwright gave to its files and its entry in the report.
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Event } from '../generated/types';
import { adopt, type Filmed, hasOwnReel } from './adopt';
import { echoHider } from './echoes';
import type { Entry, Verdict } from './entry';
import { filmsOf } from './films';
import { notesOf } from './meanwhile';
import type { Settled } from './options';
import { type Attempt, hasFailed, type Location } from './playwright';
import { makeReel, type Script, withFeed } from './reel';
import type { SecretsItem } from './secrets';
import { messageOfError, stepsOf, usedPage } from './steps';
import { explain, oneLine, plain } from './text';
import type { Trace } from './trace';
import { reworded } from './words';

export interface Subject extends Attempt {
  trace?: Trace;
  secrets: SecretsItem;
  warnings: string[];
}

/** Of an attempt whose words are ready, and whose reels are still to be made. */
export interface Draft {
  subject: Subject;
  script: Script;
  entry: Entry;
  events: Event[];
}

const NO_SCREEN = { viewport: { width: 16, height: 16 }, scale: 1 };

function verdictOf(attempt: Attempt): Verdict {
  const { status } = attempt.result;
  if (!hasFailed(attempt)) return status === 'passed' ? 'passed' : 'failed as expected';
  if (attempt.test.outcome() === 'flaky') return 'flaky';
  return status === 'passed' ? 'passed unexpectedly' : status === 'timedOut' ? 'timed out' : 'failed';
}

function scriptOf({ test, result, trace, secrets }: Subject): Script {
  const use = test.parent.project()?.use;
  return {
    // The first three are the root's, the project's and the file's.
    title: plain(test.titlePath().slice(3).join(' › ')),
    zero: result.startTime.getTime() / 1000,
    steps: stepsOf(result),
    errors: result.errors.map(messageOfError),
    secrets,
    trace,
    browser: trace?.browser || (use?.browserName ?? use?.defaultBrowserType ?? 'unknown'),
  };
}

/** The file may be gone, or changed, where reports are merged. Playwright's own copy of the line is in an error. */
async function sourceLine({ result }: Attempt, { file, line }: Location): Promise<string> {
  const error = result.errors.find(({ location }) => location?.file === file && location.line === line);
  const quoted = /^> *\d+ \|(.*)$/m.exec(plain(error?.snippet ?? ''))?.[1];
  const text = quoted ?? (await readFile(file, 'utf8').catch(() => '')).split('\n')[line - 1];
  return plain(text ?? '').trim();
}

function folderName({ test, result }: Attempt, title: string): string {
  const words = [...(title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['test']).join('-')].slice(0, 40).join('');
  const hash = createHash('sha1').update(test.id).digest('hex').slice(0, 8);
  return [words.replace(/-$/, ''), hash, ...(result.retry ? [`retry${result.retry}`] : [])].join('-');
}

/** Redacts all that will be said of an attempt. */
export function draft(subject: Subject, options: Settled): Promise<Draft> {
  const { test, result, trace, warnings } = subject;
  const script = scriptOf(subject);
  const placeOf = ({ file, line }: Location) => `${relative(options.base, file)}:${line}`;
  return withFeed(script, NO_SCREEN, options, async feed => {
    const failing = script.steps.find(step => step.status === 'failed');
    const location = failing?.location ?? result.errors[0]?.location;
    const [title = '', project = ''] = await feed.redact([script.title, test.parent.project()?.name ?? '']);
    const [line = ''] = await feed.redact(location ? [await sourceLine(subject, location)] : [], 'source');
    const captions = await feed.redact(script.steps.map(step => step.caption));
    const entry: Entry = {
      name: folderName(subject, title),
      title,
      project,
      place: placeOf(test.location),
      verdict: verdictOf(subject),
      failed: hasFailed(subject),
      retry: result.retry,
      duration: result.duration / 1000,
      errors: await feed.redact(script.errors, 'error'),
      steps: script.steps.map(({ start, end, status }, position) => ({
        caption: captions[position] ?? '',
        start: start - script.zero,
        end: end - script.zero,
        status,
      })),
      source: location && { place: placeOf(location), line: oneLine(line, 300) },
      meanwhile: [],
      pages: [],
      warnings,
    };
    // What the fixture could not do, and where a scenario was stopped.
    const notes = (result.annotations ?? []).filter(({ type }) => type === 'clickcast');
    warnings.push(...(await feed.redact(notes.map(({ description = '' }) => plain(description)))));
    for (const { time, event } of trace?.happenings ?? []) feed.push({ kind: 'event', at: time, event });
    const events = await feed.events().catch(error => {
      warnings.push(`The trace's events cannot be read: ${explain(error)}`);
      return [];
    });
    const spans = script.steps.map(step => ({ ...step, start: step.start - script.zero, end: step.end - script.zero }));
    return { subject, script, entry, events: reworded(events, echoHider(events, spans)) };
  });
}

async function film({ subject, script }: Draft, folder: string, options: Settled): Promise<Filmed[]> {
  const { result, trace, warnings } = subject;
  if (hasOwnReel(result)) return withFeed(script, NO_SCREEN, options, feed => adopt(result, folder, feed));
  const filmed: Filmed[] = [];
  const pages = await filmsOf(result, trace, warnings);
  for (const [position, films] of pages.entries()) {
    for (const each of films) {
      try {
        filmed.push(await makeReel(each, script, folder, position ? `reel-${position + 1}` : 'reel', options));
        break;
      } catch (error) {
        const outcome = each === films.at(-1) ? 'No reel was made' : "The reel has only the trace's frames";
        warnings.push(`${outcome}: ${explain(error)}`);
      }
    }
  }
  if (pages.length === 0 && trace && usedPage(result)) {
    warnings.push('The trace holds no pictures. They need its option `screenshots: true`.');
  }
  return filmed;
}

/** A scenario's steps are not Playwright's, which knows only that the test threw. */
function withOwnSteps(steps: Entry['steps'], events: Event[]): Entry['steps'] {
  const own = events.flatMap(event =>
    event.kind === 'step' ? { caption: event.caption, start: event.time, end: event.end, status: event.status } : [],
  );
  const last = own.at(-1);
  if (!last) return steps;
  if (own.some(({ status }) => status === 'failed')) return own;
  const failures = steps.filter(({ status }) => status === 'failed');
  return [...own, ...failures.map(step => ({ ...step, start: last.end, end: Math.max(last.end, step.end) }))];
}

/** Makes the reels, and adds to the entry what they showed. */
export async function complete(drafted: Draft, options: Settled): Promise<void> {
  const { entry, subject, script } = drafted;
  const folder = join(options.folder, entry.name);
  await mkdir(folder, { recursive: true });
  const filmed = await film(drafted, folder, options);
  subject.warnings.push(...new Set(filmed.flatMap(({ warnings }) => warnings ?? [])));
  const sidecars = filmed.flatMap(({ sidecar }) => sidecar ?? []);
  // A sidecar that the test made has a clock of its own. The first one's is used throughout.
  const [zero = script.zero, ...zeros] = sidecars.map(sidecar => Date.parse(sidecar.started_at) / 1000);
  for (const step of entry.steps) {
    step.start = Math.max(0, step.start + script.zero - zero);
    step.end = Math.max(0, step.end + script.zero - zero);
  }
  const timelines = sidecars.map(({ timeline }, position) => {
    const late = (zeros[position - 1] ?? zero) - zero;
    const events = timeline?.events.map(event => ({ ...event, time: event.time + late })) ?? [];
    const findings =
      timeline?.findings?.map(found => ({ ...found, start: found.start + late, end: found.end + late })) ?? [];
    return { events, findings };
  });
  const events = hasOwnReel(subject.result) ? timelines.flatMap(timeline => timeline.events) : drafted.events;
  if (hasOwnReel(subject.result) && !usedPage(subject.result)) entry.steps = withOwnSteps(entry.steps, events);
  entry.meanwhile = await notesOf(
    events,
    timelines.flatMap(timeline => timeline.findings),
  );
  entry.pages = filmed.map(({ files, sidecar }) => ({ ...files, url: sidecar?.steps?.at(-1)?.page_state?.url_after }));
}
