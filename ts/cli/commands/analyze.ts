import { call } from '../../api/call';
import type { AnalyzeRequest } from '../../generated/types';
import type { Argument, Command } from '../command';
import { flagFor, jsonFlag } from '../flags';
import { count } from '../outcome';

export const sourceArgument: Argument = {
  usage: '<source>',
  field: 'source',
  help: 'A recording or its id, a video, a GIF or a folder of stills.',
};

export const analyze: Command<AnalyzeRequest & { json?: boolean }> = {
  name: 'analyze',
  summary: 'Find what happened in a recording or a video, and write key frames, a sheet and a page.',
  whenToUse: 'You have a video or a recording, and need to know what happened in it.',
  examples: ['analyze bug.mp4', 'analyze bug.mp4 --from 2 --to 5 --roi auto --json --out evidence'],
  args: [sourceArgument],
  flags: [
    flagFor('AnalyzeRequest', 'out', { short: 'o', value: 'folder' }),
    flagFor('AnalyzeRequest', 'from', { value: 'moment' }),
    flagFor('AnalyzeRequest', 'to', { value: 'moment' }),
    flagFor('AnalyzeRequest', 'roi', { value: 'region' }),
    flagFor('AnalyzeRequest', 'max_keyframes'),
    jsonFlag,
  ],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    terminal.progress('Analysing');
    const outcome = await call('analyze', request, context);
    if (json) return terminal.json(outcome);
    const { findings, start, end, region } = outcome;
    const { attention, timeline } = outcome;
    const flagged = new Set(attention);
    const rest = timeline.filter(line => !flagged.has(line));
    if (attention.length > 0) for (const line of ['Deserves a look:', ...attention]) terminal.result(line);
    if (attention.length > 0 && rest.length > 0) terminal.result('Timeline:');
    for (const line of rest) terminal.result(line);
    terminal.result(`✔ ${count(findings.length, 'finding')} from ${start.toFixed(2)} to ${end.toFixed(2)} s`);
    terminal.result(`  sheet: ${outcome.sheet}${region ? ` (cropped to ${region.join(',')})` : ''}`);
    terminal.result(`  page: ${outcome.page}`);
    for (const warning of outcome.warnings) terminal.warn(warning);
  },
};
