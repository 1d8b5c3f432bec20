// The Blender script, in a real window.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { needsBlender, openBlender } from './blender.mjs';
import { NAME, judge, scriptFor, viewsOf } from './proof.mjs';

test('Blender shows each view, logs it, and is left as it was', needsBlender, async t => {
  const cwd = scratch(t);
  const { display, roi, fly } = await openBlender(t, cwd);
  const server = await connect(t, {
    cwd,
    args: ['--tools', 'qa,desktop'],
    env: { DISPLAY: display, CLICKCAST_HOME: join(cwd, 'home') },
  });
  const settings = { azimuth_steps: 4, elevations: [30], hold_seconds: 1 };
  const { script } = await scriptFor(server, { app: 'blender', target: NAME, log: 'orbit.log', ...settings });
  for (const [tool, input] of [
    ['record_window', { title: 'Blender', fps: 15 }],
    ['attach_log', { path: 'orbit.log' }],
  ]) {
    const { isError, text } = await server.call(tool, input);
    assert.ok(!isError, text);
  }
  const { before, after } = await fly(script);
  assert.deepEqual(after, before);
  assert.match(
    readFileSync(join(cwd, 'orbit.log'), 'utf8'),
    /^(CLICKCAST_ORBIT view=\d t=[\d.]+ plan=4\/30\/1,2.5\/1\n){8}CLICKCAST_ORBIT done\n$/,
  );

  const reply = await server.call('orbit_sheet', { roi });
  assert.match(reply.text, /by the script's lines/);
  assert.deepEqual(judge(reply, viewsOf(settings)), { right: [1, 2, 3, 4, 5, 6, 7, 8], wrong: [] }, reply.text);
});
