import { call } from '../../api/call';
import type { WhatifRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command, Context } from '../command';
import { flagFor, jsonFlag, pageFlags, verboseFlag } from '../flags';
import { serveFlag, variablesFlag, withServed } from '../scenarios';

interface Input extends WhatifRequest {
  serve?: string;
  json?: boolean;
}

async function tryFaults({ json, ...request }: Omit<Input, 'serve'>, context: Context): Promise<number> {
  const { terminal } = context;
  const outcome = await withBrowser(request.settings, context, () => call('whatif', request, context));
  const [headline, ...details] = outcome.summary;
  if (json) terminal.json(outcome);
  else {
    terminal.result(`${outcome.ok ? '✔' : '✗'} ${request.scenario}: ${headline}`);
    for (const line of details) terminal.result(`  ${line}`);
    if (outcome.sheet) terminal.result(`  sheet: ${outcome.sheet}`);
    terminal.result(`  report${outcome.ok ? '' : ', with the [scenarios] beside it'}: ${outcome.report}`);
  }
  return outcome.ok ? 0 : 1;
}

export const whatif: Command<Input> = {
  name: 'whatif',
  summary: 'Run a scenario once, and replay it with each data request slow, failed, cut off and empty.',
  whenToUse: 'A flow works, and you want its unhappy paths: endless spinners, silent failures, NaN, double submits.',
  examples: ['whatif checkout.yml --var base_url=http://localhost:3000', 'whatif cart.yml --serve dist --budget 30'],
  args: [{ usage: '<file>', field: 'scenario', help: 'The scenario, in YAML.' }],
  flags: [
    flagFor('WhatifRequest', 'out', { short: 'o', value: 'dir' }),
    variablesFlag,
    serveFlag,
    flagFor('WhatifRequest', 'budget', { value: 'seconds' }),
    flagFor('WhatifRequest', 'workers'),
    flagFor('WhatifRequest', 'redact_patterns', { name: 'redact-pattern', value: 'regex' }),
    jsonFlag,
    verboseFlag,
    ...pageFlags,
  ],
  run: (input, context) => withServed(input, context, served => tryFaults(served, context)),
};
