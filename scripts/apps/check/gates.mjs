// The two gates. Each runs a flow once, and gives `isGreen`, the `step` of the first change, and `lines` that say why.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { clickcast, timed } from '../../bench/measure.mjs';
import { binOf } from '../../lib/project.mjs';
import { flowVariables } from '../flows.mjs';
import { OURS } from '../run.mjs';

export const PEER = 'playwright';

const CONFIG = fileURLToPath(new URL('playwright.config.mjs', import.meta.url));
/** A red screenshot takes this long. Under load and for the baseline it has Playwright's default, to be fair to it. */
const [SHORT_TIMEOUT_MS, DEFAULT_TIMEOUT_MS] = [2000, 5000];

const ourEnvironment = ({ browser, env }) => ({ ...process.env, ...env, CLICKCAST_BROWSER_PATH: browser });

async function check(run) {
  const { flow, site, out, isUpdate } = run;
  const args = ['check', flow, ...flowVariables(site), '--json', '--out', out, ...(isUpdate ? ['--update'] : [])];
  const { seconds, stdout, stderr } = await clickcast(args, { codes: [0, 1], env: ourEnvironment(run) });
  if (!stdout.trim()) throw new Error(`clickcast check printed no result:\n${stderr}`);
  const [{ ok, error, pixels_checked: hasPixels, changes, warnings }] = JSON.parse(stdout).results;
  const lines = [
    ...(error ? [error.message ?? error] : []),
    ...changes.flatMap(change => [`step ${change.step}: ${change.title}`, ...change.lines.map(line => `  ${line}`)]),
    ...(warnings ?? []).map(warning => `warning: ${warning.message ?? warning}`),
  ];
  return { isGreen: ok, step: changes[0]?.step, lines, hasPixels, seconds };
}

async function toHaveScreenshot({ flow, site, out, browser, isUpdate, isLoaded }) {
  const run = {
    flow,
    out,
    browser,
    variables: { base_url: site.url, ...site.account },
    snapshots: join(dirname(flow), 'playwright-snapshots'),
    timeout: isUpdate || isLoaded ? DEFAULT_TIMEOUT_MS : SHORT_TIMEOUT_MS,
  };
  const command = [binOf('@playwright/test', 'playwright'), 'test', '--config', CONFIG];
  const { seconds } = await timed(process.execPath, [...command, `--update-snapshots=${isUpdate ? 'all' : 'none'}`], {
    codes: [0, 1],
    env: { ...process.env, APPS_RUN: JSON.stringify(run) },
  });
  const { suites, errors } = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  const { status, error, steps = [] } = suites[0]?.specs[0].tests[0].results[0] ?? {};
  const failed = steps.findIndex(step => step.error);
  const isGreen = status === 'passed';
  const message = stripVTControlCharacters((error ?? errors[0])?.message ?? '');
  if (!isGreen && failed < 0) throw new Error(`Playwright could not run ${flow}:\n${message}`);
  const reason = message.split('Call log:')[0].split('\n').filter(Boolean).slice(0, 5);
  const change = isGreen ? { lines: [] } : { step: failed, lines: [`step ${failed}:`, ...reason] };
  return { isGreen, ...change, hasPixels: true, seconds };
}

export const GATES = { [OURS]: check, [PEER]: toHaveScreenshot };

/** The seconds that `clickcast run` takes with its defaults. */
export async function timeRun(run) {
  const args = ['run', run.flow, ...flowVariables(run.site), '--out', join(run.out, 'reel.gif')];
  return (await clickcast(args, { env: ourEnvironment(run) })).seconds;
}
