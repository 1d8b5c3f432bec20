import { join, resolve } from 'node:path';
import type { FullConfig } from '@playwright/test/reporter';
import type { ReportOptions } from '../generated/types';
import type { ReporterOptions } from './index';

const NAMES = ['outputFolder', 'tests', 'format', 'redactPatterns', 'settings'];

export function resolveOptions(
  given: ReporterOptions & { configDir?: string },
  shard?: FullConfig['shard'],
): ReportOptions {
  // Playwright adds `configDir`, and names that begin with an underscore.
  const unknown = Object.keys(given).find(name => !NAMES.includes(name) && name !== 'configDir' && name[0] !== '_');
  if (unknown) throw new Error(`the reporter has no option "${unknown}". Its options are ${NAMES.join(', ')}.`);
  const { outputFolder = 'clickcast-report', configDir: base = process.cwd(), redactPatterns = [] } = given;
  if (typeof outputFolder !== 'string' || !outputFolder) throw new Error('the option outputFolder must be a path.');
  const folder = resolve(base, outputFolder);
  return {
    base,
    // Shards on one machine would otherwise replace each other's report.
    folder: shard ? join(folder, `shard-${shard.current}`) : folder,
    all_tests: oneOf('tests', given.tests, ['failures', 'all']) === 'all',
    format: oneOf('format', given.format, ['webp', 'gif', 'mp4']),
    redact_patterns: redactPatterns,
    settings: {},
  };
}

/** The first choice is the default. */
function oneOf<T extends string>(name: string, value: T | undefined, choices: [T, ...T[]]): T {
  if (value === undefined) return choices[0];
  if (choices.includes(value)) return value;
  throw new Error(`the option ${name} is ${JSON.stringify(value)}. Give one of ${choices.join(', ')}.`);
}
