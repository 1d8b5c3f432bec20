// The first step: records, and runs the gates. Failures go into the result, so that the last step can report them.
import { cpSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { prepareClickcast } from './install.mjs';
import { input, rawInput, readJson, setOutputs } from './runner.mjs';

const folder = mkdtempSync(join(process.env.RUNNER_TEMP, 'clickcast-'));
const artifact = join(folder, 'artifact');
const out = input('out') || 'reel.gif';

const flag = (name, value) => (value ? [`--${name}=${value}`] : []);

function variableFlags() {
  const lines = rawInput('vars').split(/\r?\n/);
  return lines.flatMap((line, index) => {
    if (!line.trim()) return [];
    if (line.trim().indexOf('=') < 1) throw new Error(`Line ${index + 1} of the input \`vars\` is not KEY=VALUE.`);
    return flag('var', line.trimStart());
  });
}

function scenarioFlags() {
  // The default must not override a scenario's own engine.
  return [...(input('engine') === 'chromium' ? [] : flag('engine', input('engine'))), ...variableFlags()];
}

function recordingArguments() {
  const common = [`--out=${out}`, '--emit-events', '--'];
  if (input('scenario')) return ['run', ...scenarioFlags(), ...common, input('scenario')];
  if (input('url')) return ['auto', ...flag('engine', input('engine')), ...common, input('url')];
  if (!input('check')) throw new Error('Give the input `check`, `scenario` or `url`.');
}

function checkGateInputs() {
  for (const name of ['baseline', 'baseline-sidecar']) {
    if (input(name) && !input('scenario') && !input('url')) {
      throw new Error(`The input \`${name}\` needs \`scenario\` or \`url\`.`);
    }
    if (input(name) && resolve(input(name)) === `${resolve(out)}.json`) {
      throw new Error(`The run would overwrite \`${name}\`. Choose another \`out\`.`);
    }
  }
  if (input('diff-fail-above') && !input('baseline-sidecar')) {
    throw new Error('The input `diff-fail-above` needs `baseline-sidecar`.');
  }
}

/** The paths come from the run's last line, because a file that exists may be an earlier run's. */
function record(clickcast, args) {
  const { ok, stdout, stderr } = clickcast(args);
  const lastLine = stdout.trimEnd().split('\n').at(-1);
  const error = ok ? undefined : stderr || 'The run failed.';
  if (!lastLine.startsWith('{')) return { error: error ?? 'The run wrote no reel.' };
  const { gif_path: reel, sidecar_path: sidecar } = JSON.parse(lastLine);
  mkdirSync(artifact, { recursive: true });
  for (const path of [reel, sidecar, sidecar.replace(/\.json$/, '.frames')].filter(existsSync)) {
    cpSync(path, join(artifact, basename(path)), { recursive: true });
  }
  return { error, reel, sidecar };
}

function check(clickcast) {
  const scenarios = input('check').split(/\s*\n\s*/);
  const flags = ['--json', `--out=${join(artifact, 'check')}`, ...scenarioFlags()];
  const { ok, stdout, stderr } = clickcast(['check', ...flags, '--', ...scenarios]);
  return { passed: ok, results: stdout.trim() ? JSON.parse(stdout).results : undefined, error: stderr };
}

function assertions(clickcast, sidecar) {
  const { ok, stdout, stderr } = clickcast(['assertions', '--json', `--baseline=${input('baseline')}`, '--', sidecar]);
  return stdout.trim() ? { passed: ok, drift: JSON.parse(stdout).drift } : { passed: false, error: stderr };
}

function diff(clickcast, sidecar) {
  const report = join(folder, 'artifact', `${basename(sidecar, '.json')}.diff`);
  const limits = [...flag('threshold', input('diff-threshold')), ...flag('fail-above', input('diff-fail-above'))];
  const { ok, stderr } = clickcast(['diff', `--out=${report}`, ...limits, '--', sidecar, input('baseline-sidecar')]);
  const summary = join(report, 'summary.json');
  if (!existsSync(summary)) return { passed: false, error: stderr };
  const worst = Math.max(0, ...readJson(summary).steps.map(step => step.changed_pct));
  return { passed: ok, summary, worst, limit: input('diff-fail-above') };
}

const result = { out };
try {
  const args = recordingArguments();
  checkGateInputs();
  const clickcast = prepareClickcast(join(folder, 'install'));
  if (input('check')) result.check = check(clickcast);
  if (args) Object.assign(result, record(clickcast, args));
  if (!result.error && input('baseline')) result.assertions = assertions(clickcast, result.sidecar);
  if (!result.error && input('baseline-sidecar')) result.diff = diff(clickcast, result.sidecar);
} catch (error) {
  result.error = error.message;
}

writeFileSync(join(folder, 'result.json'), JSON.stringify(result));
setOutputs({
  'sidecar-path': result.sidecar,
  'reel-path': result.reel,
  'check-passed': result.check?.passed,
  'assertions-passed': result.assertions?.passed,
  'diff-passed': result.diff?.passed,
  'diff-summary-path': result.diff?.summary,
  'diff-worst-pct': result.diff?.worst,
  'result-path': join(folder, 'result.json'),
  'artifact-name': basename(folder),
  'artifact-path': existsSync(artifact) ? artifact : '',
});
