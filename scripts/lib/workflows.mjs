// Lints the workflows and the action with actionlint's WebAssembly build, which `npm ci` brings to any machine.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLinter } from 'actionlint';
import { parse, stringify } from 'yaml';
import { root } from './project.mjs';

const ACTION = '.github/actions/clickcast/action.yml';
/** GitHub's runners that are newer than this build of actionlint. */
const NEWER_RUNNERS = ['ubuntu-24.04', 'ubuntu-24.04-arm', 'macos-15', 'macos-15-intel'];
const read = path => readFileSync(join(root, path), 'utf8');

/** actionlint reads only workflows, so the action's steps and outputs become those of a job. */
export function actionAsWorkflow() {
  const action = parse(read(ACTION));
  const mapped = (object, change) =>
    Object.fromEntries(Object.entries(object).map(([name, one]) => [name, change(one)]));
  const inputs = mapped(action.inputs, ({ description }) => ({ description, type: 'string' }));
  const outputs = mapped(action.outputs, ({ value }) => value);
  return stringify({
    on: { workflow_call: { inputs } },
    jobs: { action: { 'runs-on': 'ubuntu-latest', outputs, steps: action.runs.steps } },
  });
}

export async function workflowFaults() {
  const paths = readdirSync(join(root, '.github/workflows')).map(name => `.github/workflows/${name}`);
  const faults = [];
  for (const [path, text] of [...paths.map(path => [path, read(path)]), [ACTION, actionAsWorkflow()]]) {
    const lint = await createLinter();
    faults.push(...lint(text, path).map(({ message }) => `${path}: ${message}`));
  }
  return faults.filter(fault => !NEWER_RUNNERS.some(label => fault.includes(`label "${label}" is unknown`)));
}
