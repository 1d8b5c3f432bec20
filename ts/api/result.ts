// What a finished run gives a program.
import type { ErrorCode, RunOutcome, Sidecar, Status, Timeline } from '../generated/types';
import { call } from './call';
import { usageError } from './error';

/** What should be the same in every run of a flow. Saved as JSON, it is a baseline. */
export interface Assertions {
  schema_version: number;
  step_count: number;
  /** Left out for Chromium. */
  engine?: string;
  steps: {
    action: string;
    label: string | null;
    status: Status;
    /** A count is null if the engine cannot see what it counts. */
    console_error_count: number | null;
    page_error_count: number | null;
    network_failed_count: number | null;
    skip_reason: string | null;
    error_code: string | null;
  }[];
}

export interface AssertionsDiff {
  /** One line for each difference from the baseline. */
  drift: string[];
  isClean: boolean;
}

export interface Run {
  /** False if a step failed and the callback caught that. */
  ok: boolean;
  reelPath: string;
  /** Null with `sidecar: false`. */
  sidecarPath: string | null;
  /** As the file has it, whether or not that was written. */
  sidecar: Sidecar & { timeline: Timeline };
  warnings: string[];
  assertions(): Promise<Assertions>;
  /** Holds the run against a file of earlier assertions. */
  assertionsDiff(baselinePath: string): Promise<AssertionsDiff>;
}

/** What an error from a recording gains, whether it is ours or the callback's own. */
export interface RunError extends Error {
  /** The callback's own error keeps its code. Without one, it gets `callback_error`. */
  code: ErrorCode | 'callback_error' | (string & {});
  reelPath: string;
  sidecarPath: string | null;
}

export function runOf(outcome: RunOutcome, sidecar: Sidecar): Run {
  const check = (baseline?: string) =>
    call('assertions', { sidecar: outcome.sidecar_path ?? '', content: { ...sidecar }, baseline });
  return {
    ok: outcome.ok,
    reelPath: outcome.out,
    sidecarPath: outcome.sidecar_path,
    sidecar: sidecar as Run['sidecar'],
    warnings: outcome.warnings,
    assertions: async () => JSON.parse((await check()).json) as Assertions,
    async assertionsDiff(baselinePath) {
      if (typeof baselinePath !== 'string') throw usageError('assertionsDiff needs the path of a baseline');
      const { drift } = await check(baselinePath);
      return { drift, isClean: drift.length === 0 };
    },
  };
}

/** Adds the run's paths to a thrown error. A value that cannot take them becomes the cause of a new error. */
export function withPaths(thrown: unknown, { out, sidecar_path }: RunOutcome): RunError {
  const isError = typeof thrown === 'object' && thrown !== null && 'message' in thrown && Object.isExtensible(thrown);
  const error = (isError ? thrown : new Error(String(thrown), { cause: thrown })) as RunError;
  if (!('code' in (error as object))) error.code = 'callback_error';
  return Object.assign(error, { reelPath: out, sidecarPath: sidecar_path });
}
