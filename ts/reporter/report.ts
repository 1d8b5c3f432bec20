// The whole report: which attempts are in it, their files, the index, and the lines for the terminal.
import { mkdir } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { call } from '../api/call';
import { accessOf } from './access';
import { hasOwnReel, ownTexts } from './adopt';
import { complete, type Draft, draft, type Subject } from './attempt';
import { digest } from './digest';
import type { Entry } from './entry';
import { DIGEST, INDEX, makeRoom, writeWhole } from './folder';
import type { ReporterOptions } from './index';
import { sweep } from './leftovers';
import { notesOf } from './meanwhile';
import { type Settled, settle } from './options';
import { indexPage } from './page';
import { type Attempt, attached, hasFailed, type Run, versionProblem } from './playwright';
import { secretsOf, withNewestTitles } from './secrets';
import { usedPage } from './steps';
import { counted, explain, oneLine } from './text';
import { readTrace } from './trace';

const LISTED_DIGESTS = 10;
const LISTED_WARNINGS = 3;
/** Each reel keeps about two cores busy. */
const AT_ONCE = Math.min(4, Math.ceil(availableParallelism() / 2));

/** Gives the lines to print. */
export async function writeReport(run: Run, given: ReporterOptions): Promise<string[]> {
  const problem = versionProblem(run.config.version);
  if (problem) throw new Error(problem);
  const options = settle(given, run.config);
  await sweep(tmpdir());
  const drafts: Draft[] = [];
  for (const subject of await chooseSubjects(run.attempts, options)) drafts.push(await draft(subject, options));
  const entries = drafts.map(({ entry }) => entry);
  await makeRoom(
    options.folder,
    entries.map(({ name }) => name),
  );

  const waiting = drafts.values();
  const work = async () => {
    for (const each of waiting) await writeAttempt(each, run, options);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const index = join(options.folder, INDEX);
  const summary = summaryOf(run);
  await writeWhole(index, indexPage(entries, summary));
  return entries.length ? linesFor(drafts, index, options) : [];
}

const isWanted = (attempt: Attempt, { tests }: Settled) =>
  hasFailed(attempt) ||
  (tests === 'all' && attempt.result.status !== 'skipped' && attempt.result.status !== 'interrupted');

/** Failures first, and then as they are in the files, whichever worker or shard ran them. */
function inOrder(a: Attempt, b: Attempt): number {
  const rank = ({ test }: Attempt) => ['unexpected', 'flaky', 'expected', 'skipped'].indexOf(test.outcome());
  const [here, there] = [a.test.location, b.test.location];
  const byPlace = here.file.localeCompare(there.file) || here.line - there.line;
  return rank(a) - rank(b) || byPlace || a.test.id.localeCompare(b.test.id) || a.result.retry - b.result.retry;
}

async function subjectOf(attempt: Attempt, options: Settled): Promise<Subject> {
  const warnings: string[] = [];
  const [path] = isWanted(attempt, options) ? attached(attempt.result, 'trace') : [];
  const unreadable = (error: unknown) => void warnings.push(`The trace ${path} cannot be read: ${explain(error)}`);
  const trace = path ? await readTrace(path).catch(unreadable) : undefined;
  const result = await withNewestTitles(attempt.result);
  const secrets = await secretsOf(attempt.result, {
    access: accessOf(attempt.test.parent.project()?.use ?? {}, result, trace?.headers),
    // The snapshots are large, and are needed only here.
    trace: trace && { calls: trace.calls, snapshots: trace.snapshots.splice(0) },
    sidecar: await ownTexts(result),
    has_video: attached(result, 'video').length > 0,
  });
  return { test: attempt.test, result, trace, secrets, warnings: [...warnings, ...secrets.secrets.warnings] };
}

async function chooseSubjects(attempts: Attempt[], options: Settled): Promise<Subject[]> {
  if (!attempts.some(attempt => isWanted(attempt, options))) return [];
  const subjects: Subject[] = [];
  for (const attempt of attempts) subjects.push(await subjectOf(attempt, options));
  const shared = await call('shared_secrets', { tests: subjects.map(({ secrets }) => secrets.secrets) });
  return subjects
    .filter(subject => isWanted(subject, options))
    .map(subject => ({ ...subject, secrets: { ...subject.secrets, shared } }))
    .sort(inOrder);
}

const hasFootage = ({ result }: Attempt) =>
  hasOwnReel(result) || attached(result, 'trace').length > 0 || attached(result, 'video').length > 0;

function advice({ tests }: Settled): string {
  const line = `use: { trace: '${tests === 'all' ? 'on' : 'retain-on-failure'}' }`;
  return `Playwright kept neither a trace nor a video, so there is no reel. Add this to its config: ${line}`;
}

/** With `trace: 'on-first-retry'`, the retry has the reel that the first attempt lacks. */
const filmedRetry = ({ test }: Attempt, { attempts }: Run, options: Settled) =>
  attempts.find(other => other.test === test && hasFootage(other) && isWanted(other, options))?.result.retry;

function whyNoReel(subject: Subject, run: Run, options: Settled): string {
  const retry = filmedRetry(subject, run, options);
  return retry ? `Playwright kept no trace or video of this attempt. Retry ${retry} has a reel.` : advice(options);
}

async function writeAttempt(drafted: Draft, run: Run, options: Settled): Promise<void> {
  const { entry, subject } = drafted;
  const folder = join(options.folder, entry.name);
  entry.meanwhile = await notesOf(drafted.events, []);
  if (!hasFootage(subject)) {
    if (usedPage(subject.result)) entry.warnings.push(whyNoReel(subject, run, options));
  } else if (run.status === 'interrupted') {
    entry.warnings.push('The run was interrupted, so no reel was made.');
  } else {
    await complete(drafted, options).catch(error => entry.warnings.push(`No reel was made: ${explain(error)}`));
  }
  if (!entry.failed) return;
  await mkdir(folder, { recursive: true });
  await writeWhole(join(folder, DIGEST), digest(entry, shown(folder)));
}

function summaryOf({ attempts, status, errors }: Run): string {
  const outcomes = [...new Set(attempts.map(({ test }) => test))].map(test => test.outcome());
  const names = { unexpected: 'failed', flaky: 'flaky', expected: 'passed', skipped: 'skipped' };
  const counts = Object.entries(names).flatMap(([outcome, name]) => {
    const count = outcomes.filter(each => each === outcome).length;
    return count ? `${count} ${name}` : [];
  });
  const endings: Record<string, string> = { timedout: 'The run timed out', interrupted: 'The run was interrupted' };
  const tests = outcomes.length ? `${counted(outcomes.length, 'test')}: ${counts.join(', ')}` : 'No test ran';
  const outside = errors > 0 && `Playwright's output has ${counted(errors, 'error')} outside the tests`;
  return [tests, endings[status] ?? outside].filter(Boolean).join('. ');
}

/** From the working folder, if it is inside that. */
function shown(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith('..') ? path : short;
}

function linesFor(drafts: Draft[], index: string, options: Settled): string[] {
  const entries: Entry[] = drafts.map(({ entry }) => entry);
  const reels = entries.flatMap(({ pages }) => pages).length;
  const digests = entries
    .filter(({ failed }) => failed)
    .map(({ name }) => `  ${shown(join(options.folder, name, DIGEST))}`);
  const filmed = new Set(drafts.filter(({ subject }) => hasFootage(subject)).map(({ subject }) => subject.test));
  const hasStandIn = ({ subject }: Draft) => !hasFootage(subject) && filmed.has(subject.test);
  const warnings = drafts.filter(each => !hasStandIn(each)).flatMap(({ entry }) => entry.warnings);
  return [
    ...[...new Set(warnings)].slice(0, LISTED_WARNINGS).map(warning => oneLine(warning, 400)),
    `${counted(reels, 'reel')} in ${shown(index)}`,
    ...digests.slice(0, LISTED_DIGESTS),
    ...(digests.length > LISTED_DIGESTS ? [`  and ${digests.length - LISTED_DIGESTS} more digests`] : []),
  ];
}
