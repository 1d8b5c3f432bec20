import { call } from '../../api/call';
import type { DiffRequest } from '../../generated/types';
import type { Command } from '../command';
import { flagFor } from '../flags';

/** Formats a percentage. A changed digit is a few thousandths of a percent, which must not read as no change. */
const percent = (share: number) => `${share > 0 && share < 0.005 ? share.toPrecision(1) : share.toFixed(2)}%`;

export const diff: Command<DiffRequest> = {
  name: 'diff',
  summary: 'Compare the settled frames of two runs, and write a report.',
  whenToUse: 'A change should leave each step looking as it did, or you want to see where it did not.',
  examples: ['diff reel.gif.json baseline/reel.gif.json --fail-above 0'],
  args: [
    { usage: '<run>', field: 'run', help: "The new run's sidecar." },
    { usage: '<baseline>', field: 'baseline', help: 'The sidecar to hold it against.' },
  ],
  flags: [
    flagFor('DiffRequest', 'out', { short: 'o', value: 'dir' }),
    flagFor('DiffRequest', 'fail_above', { value: 'percent' }),
    flagFor('DiffRequest', 'threshold'),
    flagFor('DiffRequest', 'ignore', { value: 'x,y,w,h' }),
    flagFor('DiffRequest', 'exclude_overlays', {
      negatable: 'show-off',
      help: 'Also compare the overlays that Python clickcast draws into its frames.',
    }),
  ],
  async run(request, context) {
    const { terminal } = context;
    const { ok, out, summary, warnings } = await call('diff', request, context);
    for (const warning of warnings) terminal.warn(warning);
    for (const { run_index: index, label, changed_pct: share, left_out_pct: unseen, regions } of summary.steps) {
      const step = `step ${index} (${label ?? index})`;
      if (unseen === 100 && share === 0) {
        terminal.result(`✗ ${step}: nothing compared, 100% left out`);
        continue;
      }
      const mark = share > (request.fail_above ?? Infinity) ? '✗' : '·';
      const boxed = regions.length > 0 ? `, ${regions.length} region(s)` : '';
      const leftOut = unseen > 0 ? `, ${percent(unseen)} left out` : '';
      terminal.result(`${mark} ${step}: ${percent(share)} changed${boxed}${leftOut}`);
    }
    for (const { side, index, label, reason } of summary.unmatched_steps) {
      terminal.result(`! ${side} step ${index} (${label ?? index}): unmatched — ${reason}`);
    }
    const worst = Math.max(0, ...summary.steps.map(step => step.changed_pct));
    const maxLeftOut = Math.max(0, ...summary.steps.map(step => step.left_out_pct));
    const leftOut = maxLeftOut > 0 ? `; up to ${percent(maxLeftOut)} of a frame left out` : '';
    terminal.result(`worst step: ${percent(worst)} changed${leftOut}; wrote report to ${out}`);
    return ok ? 0 : 1;
  },
};
