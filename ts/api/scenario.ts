import type { LogOptions, ScenarioOptions } from '../generated/options';
import { call } from './call';
import { ClickcastError, usageError } from './error';
import { loadSidecar } from './evidence';
import { toJson } from './json';
import { fromOptions, type RecordingOptions } from './options';
import { type Run, runOf, withPaths } from './result';

/** What a scenario file holds. */
export interface Scenario {
  meta?: Record<string, unknown>;
  steps: Record<string, unknown>[];
}

export interface RunOptions extends Omit<RecordingOptions, 'sidecar'>, ScenarioOptions, LogOptions {}

export function sourceOf(scenario: string | Scenario, caller: string): { scenario: string; text?: string } {
  if (!scenario) throw usageError(`${caller} needs a scenario, or the path of one`);
  return typeof scenario === 'string' ? { scenario } : { scenario: 'object', text: toJson(scenario, { indent: 1 }) };
}

/** Runs a scenario, given as its file or its content. It fails as `record` does. */
export async function run(scenario: string | Scenario, options: RunOptions = {}): Promise<Run> {
  const source = sourceOf(scenario, 'run');
  const [request, calling] = fromOptions(options, given => [
    {
      ...given.fields('ScenarioOptions'),
      settings: given.settings(),
      sidecar: given.fields('SidecarOptions'),
      logs: given.fields('LogOptions'),
    },
    given.call(),
  ]);
  const outcome = await call('run', { ...source, ...request }, calling);
  if (outcome.error) throw withPaths(ClickcastError.of(outcome.error), outcome);
  return runOf(outcome, await loadSidecar(outcome.sidecar_path ?? ''));
}
