import type { TestInfo } from '@playwright/test';
import type { PlainSettings } from '../api/options';
import { warn } from './attach';

/** The value of `clickcast` in a config's `use`, or in `test.use`. */
export interface ClickcastOptions {
  /** Which tests keep their reel, sheet and sidecar. Default: those that fail. */
  keep?: 'failures' | 'always' | 'never';
  /** The reel's format. Default: webp. */
  format?: 'webp' | 'gif' | 'mp4';
  /** Selectors of elements to cover in the pictures, beside the secrets that always are. */
  mask?: string[];
  /** The reel's settings, such as `{ forHumans: true }`. */
  settings?: PlainSettings;
}

export type ResolvedOptions = Required<ClickcastOptions>;

/** A mistake here is no reason to fail a test, so it gets a warning and the default. */
export function resolveOptions(given: ClickcastOptions, testInfo: TestInfo): ResolvedOptions {
  function oneOf<T extends string>(name: string, value: T | undefined, choices: [T, ...T[]]): T {
    if (value !== undefined && choices.includes(value)) return value;
    if (value !== undefined)
      warn(testInfo, `the option ${name} is ${JSON.stringify(value)}. Give one of ${choices.join(', ')}.`);
    return choices[0];
  }
  const isObject = typeof given === 'object' && given !== null;
  if (!isObject) warn(testInfo, "the option clickcast must be an object, such as { keep: 'always' }.");
  const { keep, format, mask = [], settings = {}, ...unknown } = isObject ? given : {};
  for (const name of Object.keys(unknown)) {
    warn(testInfo, `there is no option "${name}". The options are keep, format, mask and settings.`);
  }
  return {
    keep: oneOf('keep', keep, ['failures', 'always', 'never']),
    format: oneOf('format', format, ['webp', 'gif', 'mp4']),
    mask: [mask, settings?.mask ?? []].flat(),
    settings,
  };
}

export function isKept({ keep }: ResolvedOptions, { status, expectedStatus }: TestInfo): boolean {
  if (keep === 'never' || status === 'skipped' || status === 'interrupted') return false;
  return keep === 'always' || status !== expectedStatus;
}
