// The API for reading recordings. The results have the keys of the JSON files that the commands write.
import type { AnalyzeOptions, CompareOptions, DiffOptions, FIELDS } from '../generated/options';
import type { AnalyzeOutcome, CompareOutcome, DiffOutcome, Sidecar } from '../generated/types';
import { call, type CallOptions } from './call';
import { fromOptions } from './options';

function parts(options: object, group: keyof typeof FIELDS): [object, CallOptions] {
  return fromOptions(options, given => [given.fields(group), given.call()]);
}

/** Reads a sidecar of ours or of Python clickcast's, and checks that it is one. */
export function loadSidecar(path: string): Promise<Sidecar> {
  return call('sidecar', { path });
}

/** Finds what happened in a recording, a video, a GIF or a folder of stills, and writes a sheet, stills and a page. */
export async function analyze(source: string, options: AnalyzeOptions & CallOptions = {}): Promise<AnalyzeOutcome> {
  const [fields, calling] = parts(options, 'AnalyzeOptions');
  return call('analyze', { ...fields, source }, calling);
}

/** Lines two recordings or videos up in time, and reports where they differ. */
export async function compare(
  before: string,
  after: string,
  options: CompareOptions & CallOptions = {},
): Promise<CompareOutcome> {
  const [fields, calling] = parts(options, 'CompareOptions');
  return call('compare', { ...fields, before, after }, calling);
}

/** Compares the settled frames of two runs, given as their sidecars' paths, and writes a report. */
export async function visualDiff(
  run: string,
  baseline: string,
  options: DiffOptions & CallOptions = {},
): Promise<DiffOutcome> {
  const [fields, calling] = parts(options, 'DiffOptions');
  return call('diff', { ...fields, run, baseline }, calling);
}
