import type { CheckOptions as Fields } from '../generated/options';
import type { CheckOutcome, CheckResult } from '../generated/types';
import { call } from './call';
import { ClickcastError } from './error';
import { type BrowserOptions, fromOptions } from './options';
import { scenarioFiles } from './scenario-files';

export interface CheckOptions extends BrowserOptions, Fields {}

/** Why a scenario did not pass: what stopped it, or else what changed. */
export function failureOf({ scenario, summary, report, error }: CheckResult): ClickcastError {
  const hint = [...summary.slice(1), ...(report ? [`report: ${report}`] : [])].join('\n');
  return ClickcastError.of(error ?? { code: 'expectation_failed', message: `${scenario}: ${summary[0]}`, hint });
}

/** A pattern that matches nothing stays, for the error to name it. */
export function expand(patterns: string[]): string[] {
  const filesOf = (pattern: string): string[] => {
    const files = typeof pattern === 'string' && pattern ? scenarioFiles(pattern) : [];
    return files.length > 0 ? files : [pattern];
  };
  return [...new Set(patterns.flatMap(filesOf))];
}

/** Holds scenario files against their baselines, or with `update` records those. `ok` says whether all passed. */
export async function check(scenarios: string | string[], options: CheckOptions = {}): Promise<CheckOutcome> {
  const [request, calling] = fromOptions(options, given => [
    { ...given.fields('CheckOptions'), settings: given.settings() },
    given.call(),
  ]);
  return call('check', { ...request, scenarios: expand([scenarios].flat()) }, calling);
}
