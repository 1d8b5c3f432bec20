// Records an app's flow, healthy or with faults planted. See docs/apps.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { clickcast } from '../bench/measure.mjs';
import { root } from '../lib/project.mjs';
import { plantedEvents } from './planted-events.mjs';
import { PLANTS, plantScript, withWaits } from './plants.mjs';
import { startProxy } from './proxy.mjs';

export const flowPath = name => join(root, 'scripts/apps/flows', `${name}.yml`);

/** The flags that fill a flow's variables. */
export function flowVariables({ url, account }) {
  return Object.entries({ base_url: url, ...account }).flatMap(([name, value]) => ['--var', `${name}=${value}`]);
}

/** Gives the run's timeline. The reel is not used, so it is the cheapest there is. */
async function record(scenario, app, recording, scratch) {
  const reel = join(scratch, 'reel.mp4');
  const output = ['--save-recording', recording, '--out', reel, '--fps', '1', '--no-overlays'];
  await clickcast(['run', scenario, ...flowVariables(app), ...output]);
  return JSON.parse(readFileSync(`${reel}.json`, 'utf8')).timeline;
}

/** Records the flow of the started `app` into the new folder `recording`. Other files go to `scratch`. */
export const recordHealthy = (name, app, recording, scratch) => record(flowPath(name), app, recording, scratch);

/** The same with the app's plants, whose events it gives. */
export async function recordPlanted(name, app, recording, scratch) {
  const plants = PLANTS[name];
  const flow = parse(readFileSync(flowPath(name), 'utf8'));
  const scenario = join(scratch, `${name}.yml`);
  writeFileSync(scenario, stringify({ ...flow, steps: withWaits(flow.steps, plants) }));
  const proxy = await startProxy(app.url, { script: plantScript(plants) });
  const timeline = await record(scenario, { ...app, url: proxy.url }, recording, scratch).finally(proxy.close);
  const events = await plantedEvents(recording, timeline, scratch);
  const absent = plants.find(({ kind }) => !events.some(event => event.kind === kind));
  if (absent) throw new Error(`Step ${absent.trigger.step} of ${name} set off no ${absent.kind}. Check its trigger.`);
  return events;
}
