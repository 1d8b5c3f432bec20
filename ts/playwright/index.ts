export { type ClickcastFixtures, test, watch } from './fixtures';
export {
  type ClickcastMatchers,
  expect,
  type IgnoreOptions,
  type ShiftOptions,
  type WaitOptions,
  type Watched,
} from './matchers';
export type { ClickcastOptions } from './options';
export { type ScenarioOptions, testScenarios } from './scenarios';
