import { call } from '../../api/call';
import type { AutoRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command } from '../command';
import { flagFor, gateFlags, recordingFlags, verboseFlag } from '../flags';
import { completionEvent, kilobytes, reportProblems } from '../outcome';
import { reportSkipped, tourFlags } from '../tour';

export const auto: Command<AutoRequest & { emitEvents?: boolean }> = {
  name: 'auto',
  summary: 'Tour a site from a bare URL, clicking only what is safe, and write a reel and a sidecar.',
  whenToUse: 'You have only an address, and want to see what is there and what breaks.',
  examples: [
    'auto http://localhost:3000 --for-humans --out tour.mp4',
    'auto http://localhost:3000 --seed-url /pricing -N 6',
    'auto http://localhost:3000 --exclude /admin',
  ],
  args: [{ usage: '<url>', field: 'url', help: 'Where to begin.' }],
  flags: [
    flagFor('AutoRequest', 'out', { short: 'o', value: 'path' }),
    ...gateFlags('RunRequest'),
    verboseFlag,
    ...tourFlags,
    ...recordingFlags,
  ],
  async run({ emitEvents, ...request }, context) {
    const { terminal } = context;
    const outcome = await withBrowser(request.settings, context, () => call('auto', request, context));
    const { out, size_bytes, frame_count, duration_s, pages, clicks, wall_s, sidecar_path } = outcome;
    if (pages > 0) {
      const reel = `${kilobytes(size_bytes)}, ${frame_count} frames, ${duration_s.toFixed(1)}s reel`;
      terminal.result(`✔ ${out} (${reel}, ${pages} page(s), ${clicks} clicks, wall ${wall_s.toFixed(1)}s)`);
      if (sidecar_path) terminal.result(`  sidecar: ${sidecar_path}`);
      if (outcome.vtt_path) terminal.result(`  captions: ${outcome.vtt_path}`);
      reportSkipped(outcome, sidecar_path, terminal);
      for (const { id, message } of outcome.advisories) terminal.warn(`${message} [${id}]`);
    }
    reportProblems(outcome, terminal);
    if (emitEvents) terminal.result(completionEvent(outcome));
    return outcome.ok ? 0 : 1;
  },
};
