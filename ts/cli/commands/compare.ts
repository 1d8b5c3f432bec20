import { call } from '../../api/call';
import type { CompareRequest } from '../../generated/types';
import type { Command } from '../command';
import { flagFor, jsonFlag } from '../flags';

export const compare: Command<CompareRequest & { json?: boolean }> = {
  name: 'compare',
  summary: 'Show how two recordings or videos differ, timing apart.',
  whenToUse: 'You have footage from before and after a change.',
  examples: ['compare main.mp4 branch.mp4 --ignore 1100,0,180,40'],
  args: [
    { usage: '<before>', field: 'before', help: 'A recording, a video, a GIF or a folder of stills.' },
    { usage: '<after>', field: 'after', help: 'The one to hold against it.' },
  ],
  flags: [
    flagFor('CompareRequest', 'out', { short: 'o', value: 'dir' }),
    flagFor('CompareRequest', 'ignore', { value: 'x,y,w,h' }),
    flagFor('CompareRequest', 'roi', { value: 'x,y,w,h' }),
    flagFor('CompareRequest', 'align'),
    flagFor('CompareRequest', 'threshold'),
    flagFor('CompareRequest', 'slack', { value: 'seconds' }),
    flagFor('CompareRequest', 'samples'),
    ...(['before_from', 'before_to', 'after_from', 'after_to'] as const).map(key =>
      flagFor('CompareRequest', key, { value: 'time' }),
    ),
    flagFor('CompareRequest', 'fail_above', { value: 'percent' }),
    jsonFlag,
  ],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    const { ok, report, summary } = await call('compare', request, context);
    for (const warning of report.warnings) terminal.warn(warning);
    if (json) terminal.json(report);
    else {
      for (const line of summary.split('\n')) terminal.result(line);
      terminal.result(`Wrote ${[report.image, report.html, report.json].filter(Boolean).join(', ')}`);
    }
    return ok ? 0 : 1;
  },
};
