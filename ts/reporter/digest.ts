// A failure in a page of Markdown, for an agent. Words from the test or the page are always set as code.
import type { Entry, PageFiles } from './entry';
import { mostTelling } from './meanwhile';
import { oneLine, seconds } from './text';

const LAST_STEPS = 8;
const NOTES = 12;
const ERRORS = 3;
const ERROR_LINES = 24;
const ERROR_WIDTH = 300;

const fenceFor = (text: string, least: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

function code(text: string, limit?: number): string {
  const line = oneLine(text, limit) || ' ';
  const pad = line.includes('`') ? ' ' : '';
  return [fenceFor(line, 1), line, fenceFor(line, 1)].join(pad);
}

const block = (text: string) => [fenceFor(text, 3), text, fenceFor(text, 3)].join('\n');

const section = (title: string, parts: string[], gap = '\n') =>
  parts.length ? [`## ${title}\n\n${parts.join(gap)}`] : [];

const more = (count: number, what: string) => (count > 0 ? [`(${count} more ${what})`] : []);

function shorten(error: string): string {
  const lines = error
    .trim()
    .split('\n')
    .filter(line => line.trim());
  const kept = lines
    .slice(0, ERROR_LINES)
    .map(line => (line.length > ERROR_WIDTH ? `${line.slice(0, ERROR_WIDTH)}…` : line));
  return [...kept, ...more(lines.length - ERROR_LINES, 'lines')].join('\n');
}

/** `folder` is the attempt's, as the reader should name it. */
export function digest(entry: Entry, folder: string): string {
  const { errors, steps, source, meanwhile } = entry;
  const failing = steps.findIndex(step => step.status === 'failed');
  const facts = [
    code(entry.place),
    ...(entry.project ? [`project ${code(entry.project)}`] : []),
    ...(entry.retry ? [`retry ${entry.retry}`] : []),
    seconds(entry.duration),
  ];
  const failingStep = steps[failing]
    ? [`Step ${failing}: ${code(steps[failing].caption)}${source ? ` at ${code(source.place)}` : ''}`]
    : [];
  const stepLines = steps.map(({ caption, start, end, status }, position) => {
    const outcome = {
      ok: '',
      failed: `, **failed** after ${seconds(end - start)}`,
      skipped: ', threw, and the test went on',
    };
    return `${position}. ${seconds(start)} ${code(caption)}${outcome[status]}`;
  });
  const notes = mostTelling(meanwhile, NOTES).map(
    ({ time, what, text, times }) => `- ${seconds(time)} ${what}${times > 1 ? ` (${times} times)` : ''}: ${code(text)}`,
  );
  const parts = [
    `# ${entry.verdict[0]?.toUpperCase()}${entry.verdict.slice(1)}: ${code(entry.title)}`,
    facts.join(', ') + (entry.verdict === 'flaky' ? '. It passed on a retry.' : ''),
    ...section(
      'Error',
      [...errors.slice(0, ERRORS).map(shorten).map(block), ...more(errors.length - ERRORS, 'errors')],
      '\n\n',
    ),
    ...section('Failing step', [...failingStep, ...(source?.line ? [block(source.line)] : [])], '\n\n'),
    ...section('Last steps', stepLines.slice(0, failing + 1 || undefined).slice(-LAST_STEPS)),
    ...section('Meanwhile', [...notes, ...more(meanwhile.length - NOTES, 'in the sidecar').map(line => `- ${line}`)]),
    ...section(
      'Files',
      entry.pages.flatMap((page, position) => files(page, entry.pages.length > 1 ? position + 1 : 0, folder)),
    ),
    ...section(
      'Notes',
      entry.warnings.map(warning => `- ${oneLine(warning, 400).replace(/[\\<[]/g, '\\$&')}`),
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}

function files({ reel, sheet, sidecar, url }: PageFiles, number: number, folder: string): string[] {
  const named = Object.entries({ 'Contact sheet (look at this first)': sheet, Reel: reel, Sidecar: sidecar });
  const lines = named.flatMap(([what, name]) => (name ? `- ${what}: ${code(`${folder}/${name}`, 1000)}` : []));
  return number ? [`- Page ${number}${url ? `, ${code(url)}` : ''}`, ...lines.map(line => `  ${line}`)] : lines;
}
