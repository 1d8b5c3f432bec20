export type * from '../generated/options';
export type {
  AnalyzeOutcome,
  CheckOutcome,
  CheckResult,
  CompareOutcome,
  DiffOutcome,
  DiscoveredElement,
  ErrorCode,
  Event as TimelineEvent,
  Finding,
  ListedControl,
  Notice,
  Sidecar,
  Step,
  StepRecord,
  Timeline,
  WhatifFinding,
  WhatifOutcome,
} from '../generated/types';
export type { CallOptions } from './call';
export { check, type CheckOptions } from './check';
export { ClickcastError } from './error';
export { analyze, compare, loadSidecar, visualDiff } from './evidence';
export { discover, type DiscoverOptions, shot } from './look';
export type { BrowserOptions } from './options';
export type { Page, StepResult } from './page';
export { record, type RecordOptions } from './record';
export { Reel } from './reel';
export type { Assertions, AssertionsDiff, Run, RunError } from './result';
export { run, type RunOptions, type Scenario } from './scenario';
export { serveDir, type Served, type ServeOptions } from './serve';
export { openSession, type Operation, type Reply, type Session, type SessionOptions, type View } from './session';
export { whatif, type WhatifOptions } from './whatif';
