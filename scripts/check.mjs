// Every check but the tests. It runs them all, and then names those that failed. `targets` runs only by name.
import { stages } from './generate.mjs';
import { moduleCycles } from './lib/cycles.mjs';
import { noticeFaults } from './lib/notices.mjs';
import { attempt, binOf, fail, isCurrent, SCRIPTS } from './lib/project.mjs';
import { importDirection, sameFeatures, sameVersions } from './lib/rules.mjs';
import { lintOtherTargets } from './lib/targets.mjs';
import { workflowFaults } from './lib/workflows.mjs';

const tool =
  (program, ...args) =>
  () =>
    attempt(program, args).status === 0;

const rule = findBreaches => async () => {
  const breaches = await findBreaches();
  for (const breach of breaches) console.error(breach);
  return breaches.length === 0;
};

async function staleFiles() {
  const stale = [];
  for (const stage of stages)
    stale.push(...Object.entries(await stage()).filter(([path, text]) => !isCurrent(path, text)));
  return stale.map(([path]) => `${path} is stale: run \`npm run generate\``);
}

const checks = {
  rustfmt: tool('cargo', 'fmt', '--all', '--check'),
  oxfmt: tool(process.execPath, binOf('oxfmt'), '--check', SCRIPTS),
  oxlint: tool(process.execPath, binOf('oxlint'), '--deny-warnings'),
  tsc: tool(process.execPath, binOf('typescript', 'tsc'), '--project', '.'),
  'tsc-page': tool(process.execPath, binOf('typescript', 'tsc'), '--project', 'page'),
  imports: rule(importDirection),
  cycles: rule(moduleCycles),
  features: rule(sameFeatures),
  versions: rule(sameVersions),
  actionlint: rule(workflowFaults),
  notices: rule(noticeFaults),
  generated: rule(staleFiles),
  clippy: tool('cargo', 'clippy', '--workspace', '--all-targets', '--', '--deny', 'warnings'),
  targets: lintOtherTargets,
};

const asked = process.argv.slice(2);
const unknown = asked.find(name => !(name in checks));
if (unknown) fail(`There is no check called ${unknown}. The checks are: ${Object.keys(checks).join(', ')}`);

const failed = [];
for (const name of asked.length > 0 ? asked : Object.keys(checks).filter(each => each !== 'targets')) {
  console.log(`> ${name}`);
  if (!(await checks[name]())) failed.push(name);
}
if (failed.length > 0) fail(`Failed: ${failed.join(', ')}`);
