// What the digest and the index say of one attempt. Every text in it is already redacted.
import type { DigestNote } from '../generated/types';
import type { Step } from './steps';

export type Verdict = 'failed' | 'timed out' | 'flaky' | 'passed' | 'failed as expected' | 'passed unexpectedly';

/** Names of files in the attempt's folder. */
export interface PageFiles {
  reel: string;
  sheet?: string;
  sidecar?: string;
  url?: string;
}

export interface Entry {
  /** Its folder in the report. */
  name: string;
  title: string;
  project: string;
  /** The test's file and line. */
  place: string;
  verdict: Verdict;
  failed: boolean;
  retry: number;
  duration: number;
  errors: string[];
  /** With times on the sidecar's clock. */
  steps: Pick<Step, 'caption' | 'start' | 'end' | 'status'>[];
  /** Where the first failed step is written. */
  source?: { place: string; line?: string };
  meanwhile: DigestNote[];
  pages: PageFiles[];
  /** What is missing or doubtful, and how to fix it. */
  warnings: string[];
}
