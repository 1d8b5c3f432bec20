import { call } from '../../api/call';
import { expand } from '../../api/check';
import type { CheckRequest, CheckResult, Notice } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command, Context } from '../command';
import { flagFor, gateFlags, jsonFlag, pageFlags, verboseFlag } from '../flags';
import { serveFlag, variablesFlag, withServed } from '../scenarios';

interface Input extends CheckRequest {
  serve?: string;
  json?: boolean;
}

async function checkAll({ json, ...request }: Omit<Input, 'serve'>, context: Context): Promise<number> {
  const { terminal, signal } = context;
  function report({ scenario, ok, summary, report: page, error, warnings }: CheckResult): void {
    if (json || error?.code === 'browser_missing') return;
    const [headline = `not ${request.update ? 'updated' : 'checked'}`, ...details] = summary;
    terminal.result(`${ok ? '✔' : '✗'} ${scenario}: ${headline}`);
    for (const line of details) terminal.result(`  ${line}`);
    if (page) terminal.result(`  report: ${page}`);
    for (const warning of warnings) terminal.warn(warning);
    if (error && error.code !== 'cancelled') terminal.error(error);
  }
  const onNotice = (notice: Notice) => (notice.kind === 'checked' ? report(notice.result) : context.onNotice(notice));
  const outcome = await withBrowser(request.settings, context, () =>
    call('check', { ...request, scenarios: expand(request.scenarios) }, { signal, onNotice }),
  );
  const { ok, results, wall_s } = outcome;
  if (json) terminal.json(outcome);
  else if (results.length > 1) {
    const passed = results.filter(result => result.ok).length;
    terminal.result(`${passed} of ${results.length} scenarios passed in ${wall_s.toFixed(1)} s`);
  }
  if (!json && results.some(({ report: page, changes }) => page && !changes.some(change => change.failed)))
    terminal.result(
      'If that is intended, accept it with --update. If it varies, write {number} or {text} in the baseline.',
    );
  return ok ? 0 : 1;
}

export const check: Command<Input> = {
  name: 'check',
  summary: 'Hold scenarios against the baselines beside them, or record those.',
  whenToUse: 'A change should leave what a flow shows as it was: its text, its errors and its looks.',
  examples: [
    'check tour.yml --var base_url=http://localhost:3000 --update',
    'check cart.yml search.yml --serve dist --workers 2 --junit junit.xml',
  ],
  args: [{ usage: '<file...>', field: 'scenarios', help: 'The scenarios, in YAML: files, folders or globs.' }],
  flags: [
    flagFor('CheckRequest', 'update', { short: 'u' }),
    flagFor('CheckRequest', 'runs'),
    flagFor('CheckRequest', 'out', { short: 'o', value: 'dir' }),
    variablesFlag,
    serveFlag,
    flagFor('CheckRequest', 'workers'),
    flagFor('CheckRequest', 'junit', { value: 'file' }),
    ...gateFlags('CheckRequest'),
    flagFor('CheckRequest', 'redact_patterns', { name: 'redact-pattern', value: 'regex' }),
    jsonFlag,
    verboseFlag,
    ...pageFlags,
  ],
  run: (input, context) => withServed(input, context, served => checkAll(served, context)),
};
