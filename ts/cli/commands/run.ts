import { call } from '../../api/call';
import { ClickcastError } from '../../api/error';
import type { Notice, RunRequest, ScenarioResult, SuiteRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command, Context } from '../command';
import { flagFor, gateFlags, logFlags, recordingFlags, verboseFlag } from '../flags';
import { completionEvent, kilobytes, reportProblems } from '../outcome';
import { serveFlag, variablesFlag, withServed } from '../scenarios';

interface Input extends Omit<RunRequest, 'scenario'>, Omit<SuiteRequest, 'runs'> {
  files: string[];
  serve?: string;
  emitEvents?: boolean;
}

async function runAll(
  { files, workers, junit, emitEvents, ...each }: Omit<Input, 'serve'>,
  context: Context,
): Promise<number> {
  const { terminal, signal } = context;
  const several = files.length > 1;
  function report({ scenario, outcome, error }: ScenarioResult): void {
    if (several) terminal.result(`${error ? '✗' : '✔'} ${scenario}`);
    if (!outcome) return several && error && error.code !== 'cancelled' ? terminal.error(error) : undefined;
    terminal.result(
      `${several ? '  reel:' : '✔'} ${outcome.out} (${kilobytes(outcome.size_bytes)}, ${outcome.frame_count} frames)`,
    );
    if (outcome.sidecar_path) terminal.result(`  sidecar: ${outcome.sidecar_path}`);
    if (outcome.vtt_path) terminal.result(`  captions: ${outcome.vtt_path}`);
    reportProblems(outcome, terminal);
    if (emitEvents) terminal.result(completionEvent(outcome));
  }
  const onNotice = (notice: Notice) => (notice.kind === 'ran' ? report(notice.result) : context.onNotice(notice));
  const runs = files.map(scenario => ({ ...each, scenario }));
  const { ok, results, wall_s } = await withBrowser(each.settings, context, async () => {
    const suite = await call('suite', { runs, workers, junit }, { signal, onNotice });
    const [first] = suite.results;
    if (!several && first?.error && !first.outcome) throw ClickcastError.of(first.error);
    return suite;
  });
  const passed = results.filter(result => !result.error).length;
  if (several) terminal.result(`${passed} of ${results.length} scenarios passed in ${wall_s.toFixed(1)} s`);
  return ok ? 0 : 1;
}

export const run: Command<Input> = {
  name: 'run',
  summary: 'Run scenarios, and write a reel and a sidecar for each.',
  whenToUse: 'You know the steps, and want to repeat them, record them or check them.',
  examples: [
    'run tour.yml --var base_url=http://localhost:3000',
    'run tour.yml --device "iPhone 15" --out tour.mp4',
    'run cart.yml search.yml --serve dist --workers 2 --out reels --junit junit.xml',
  ],
  args: [{ usage: '<file...>', field: 'files', help: 'The scenarios, in YAML.' }],
  flags: [
    flagFor('RunRequest', 'out', {
      short: 'o',
      value: 'path',
      help: "The reel's file, or a folder in which each scenario names its own. Default: the scenario's `meta.out`, or reel.gif.",
    }),
    flagFor('RunRequest', 'url', { value: 'url' }),
    variablesFlag,
    flagFor('RunRequest', 'save_recording', { value: 'dir' }),
    flagFor('RunRequest', 'save_state', { value: 'file' }),
    flagFor('RunRequest', 'save_har', { value: 'file' }),
    serveFlag,
    flagFor('SuiteRequest', 'workers'),
    flagFor('SuiteRequest', 'junit', { value: 'file' }),
    ...gateFlags('RunRequest'),
    ...logFlags,
    verboseFlag,
    ...recordingFlags,
  ],
  run: (input, context) => withServed(input, context, served => runAll(served, context)),
};
