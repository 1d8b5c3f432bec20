import { call } from '../../api/call';
import type { DoctorRequest } from '../../generated/types';
import { feedbackUrls } from '../addresses';
import type { Command } from '../command';
import { jsonFlag, launchFlags } from '../flags';
import { withInvocation } from '../terminal';

export const doctor: Command<DoctorRequest & { json?: boolean }> = {
  name: 'doctor',
  summary: 'Check that this machine can record.',
  whenToUse: 'The browser does not start.',
  flags: [jsonFlag, ...launchFlags],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    const { ok, checks } = await call('doctor', request, context);
    checks.unshift({ name: 'node', ok: true, detail: process.versions.node, required: true });
    for (const check of checks) check.detail = withInvocation(check.detail);
    if (json) {
      terminal.json({ ok, checks, feedback: await feedbackUrls(context) });
    } else {
      for (const check of checks) {
        const [first, ...rest] = check.detail.split('\n');
        const optional = check.ok || check.required ? '' : ' (optional)';
        terminal.result(`  ${check.ok ? '✔' : '✗'} ${check.name}${optional}: ${first}`);
        for (const line of rest) terminal.result(`      ${line}`);
      }
      terminal.result(ok ? 'Ready to record.' : 'Not ready to record.');
    }
    return ok ? 0 : 1;
  },
};
