import { call } from '../../api/call';
import type { InitRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command } from '../command';
import { flagFor, pageFlags } from '../flags';

export const init: Command<InitRequest> = {
  name: 'init',
  summary: 'Write a scenario to start from.',
  whenToUse: 'You are starting a scenario file.',
  examples: ['init tour.yml --url http://localhost:3000 --from-auto'],
  args: [{ usage: '[path]', field: 'path', help: 'The file to write. Default: tour.yml.' }],
  flags: [
    flagFor('InitRequest', 'url', { value: 'url' }),
    flagFor('InitRequest', 'name'),
    flagFor('InitRequest', 'out', { value: 'path' }),
    flagFor('InitRequest', 'from_auto'),
    flagFor('InitRequest', 'force'),
    ...pageFlags,
  ],
  async run(request, context) {
    const path = await withBrowser(request.settings, context, () => call('init', request, context));
    context.terminal.result(`✔ wrote ${path}`);
  },
};
