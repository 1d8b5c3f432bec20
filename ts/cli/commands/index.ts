import type { Command } from '../command';
import { analyze } from './analyze';
import { assertions } from './assertions';
import { browse } from './browse';
import { capture } from './capture';
import { check } from './check';
import { compare } from './compare';
import { auto } from './auto';
import { config } from './config';
import { diff } from './diff';
import { doctor } from './doctor';
import { feedback } from './feedback';
import { frames } from './frames';
import { elements } from './elements';
import { explore } from './explore';
import { hook } from './hook';
import { init } from './init';
import { install } from './install';
import { mcp } from './mcp';
import { mark } from './mark';
import { recordings } from './recordings';
import { render } from './render';
import { reportBug } from './report-bug';
import { run } from './run';
import { shot } from './shot';
import { skill } from './skill';
import { whatif } from './whatif';

/** Every command, in the order of help. A command imports anything slow to load inside its `run`. */
export const commands: Command[] = [
  auto,
  run,
  check,
  whatif,
  shot,
  init,
  elements,
  explore,
  assertions,
  diff,
  mcp,
  browse,
  capture,
  analyze,
  frames,
  compare,
  render,
  mark,
  hook,
  recordings,
  doctor,
  install,
  config,
  reportBug,
  feedback,
  skill,
];
