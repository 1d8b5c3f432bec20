import type { WhatifOptions as Fields } from '../generated/options';
import type { WhatifOutcome } from '../generated/types';
import { call } from './call';
import { type BrowserOptions, fromOptions } from './options';
import { type Scenario, sourceOf } from './scenario';

export interface WhatifOptions extends BrowserOptions, Fields {}

/**
 * Runs a scenario once, and replays it with each data request slow, failed, cut off and empty. The server sees only the
 * first run. `ok` is false if anything was found.
 */
export async function whatif(scenario: string | Scenario, options: WhatifOptions = {}): Promise<WhatifOutcome> {
  const [request, calling] = fromOptions(options, given => [
    { ...given.fields('WhatifOptions'), settings: given.settings() },
    given.call(),
  ]);
  return call('whatif', { ...sourceOf(scenario, 'whatif'), ...request }, calling);
}
