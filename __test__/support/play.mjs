// Runs steps against test pages through the command line.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { clickcast, scratch } from './cli.mjs';
import { serve } from './site.mjs';

export const readJson = path => JSON.parse(readFileSync(path, 'utf8'));

/** Serves `pages` (or one page's HTML), opens `/`, and runs `steps`. In the result, `steps` leaves out that goto. */
export async function play(t, pages, steps, { args = [], meta = {}, files = {}, env, open = true } = {}) {
  const site = await serve(t, typeof pages === 'string' ? { '/': pages } : pages);
  const scenario = {
    meta: { viewport: '640x480', fps: 4, dwell: 0, ...meta },
    steps: [...(open ? [{ goto: '{{ site }}/' }] : []), ...steps],
  };
  const cwd = scratch(t, { 'scenario.yml': JSON.stringify(scenario), ...files });
  const variables = ['--var', `site=${site.url}`, '--var', `other=${site.other}`];
  const result = await clickcast(['run', 'scenario.yml', ...variables, ...args], { cwd, env });
  const path = join(cwd, 'reel.gif.json');
  const sidecar = existsSync(path) ? readJson(path) : { steps: [], timeline: { events: [] } };
  const skipped = open ? 1 : 0;
  return {
    ...result,
    site,
    cwd,
    sidecar,
    told: site.told,
    steps: sidecar.steps.slice(skipped),
    /** The timeline's events of one kind, in one of `steps` or in all. */
    events: (kind, position) =>
      sidecar.timeline.events.filter(
        event => event.kind === kind && (position === undefined || event.step === position + skipped),
      ),
  };
}

/** A step that is expected to fail, soon and without ending the run. */
export const failing = step => ({ ...step, optional: true, timeout_ms: 300 });
