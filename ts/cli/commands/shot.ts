import { call } from '../../api/call';
import type { ShotRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command } from '../command';
import { flagFor, gridFlags, pageFlags, verboseFlag } from '../flags';
import { kilobytes } from '../outcome';

export const shot: Command<ShotRequest> = {
  name: 'shot',
  summary: 'Take one screenshot of a page, as a PNG.',
  whenToUse: 'You need to judge how one page looks, and nothing has to be clicked.',
  examples: ['shot http://localhost:3000 --full-page --out home.png'],
  args: [{ usage: '<url>', field: 'url', help: 'The page to open.' }],
  flags: [
    flagFor('ShotRequest', 'out', { short: 'o', value: 'path' }),
    flagFor('ShotRequest', 'full_page'),
    flagFor('ShotRequest', 'wait', { value: 'what' }),
    verboseFlag,
    ...pageFlags,
    ...gridFlags,
  ],
  async run(request, context) {
    const { out, size_bytes } = await withBrowser(request.settings, context, () => call('shot', request, context));
    context.terminal.result(`✔ ${out} (${kilobytes(size_bytes)})`);
  },
};
