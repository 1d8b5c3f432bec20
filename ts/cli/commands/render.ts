import { call } from '../../api/call';
import type { RenderRequest } from '../../generated/types';
import type { Command } from '../command';
import { flagFor, gridFlags, jsonFlag, reelFlags } from '../flags';
import { kilobytes } from '../outcome';

export const render: Command<RenderRequest & { json?: boolean }> = {
  name: 'render',
  summary: 'Make a reel from a kept recording, with no browser.',
  examples: ['render checkout.recording --out checkout.mp4 --fps 30'],
  args: [{ usage: '<recording>', field: 'source', help: "A recording's folder or id." }],
  flags: [flagFor('RenderRequest', 'out', { short: 'o', value: 'path' }), jsonFlag, ...reelFlags, ...gridFlags],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    terminal.progress('Rendering');
    const outcome = await call('render', request, context);
    if (json) return terminal.json(outcome);
    terminal.result(`✔ ${outcome.out} (${kilobytes(outcome.size_bytes)}, ${outcome.frame_count} frames)`);
    if (outcome.vtt_path) terminal.result(`  captions: ${outcome.vtt_path}`);
  },
};
