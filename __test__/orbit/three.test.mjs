// The three.js script in our own browser, and the sheet of the session.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../support/mcp.mjs';
import { NAME, flyInPage, judge, scriptFor, serveScene, viewsOf } from './proof.mjs';

const SETTINGS = { azimuth_steps: 4, elevations: [30], hold_seconds: 0.8, lead_seconds: 0 };
const CAMERA =
  '[camera.position, camera.up, camera.near, camera.far, camera.zoom, Object.hasOwn(scene, "onBeforeRender") && scene.onBeforeRender.name]';

test('an orbit in a three.js page', async t => {
  const [site, server] = [await serveScene(t), await connect(t, { args: ['--viewport', '400x260', '--tools', 'qa'] })];
  const { call } = server;
  const planned = async settings =>
    (await scriptFor(server, { app: 'three', target: NAME, ...SETTINGS, ...settings })).script;
  await call('navigate', { url: site.url });
  await call('evaluate', { js: 'void (scene.onBeforeRender = function own() {})' });
  const camera = async () => (await call('evaluate', { js: CAMERA })).text.split('\n')[0];
  const before = await camera();
  assert.match(before, /"x":9.*own/);

  await t.test('each cell shows the view that it is labelled with, though the target moves', async () => {
    assert.match(await flyInPage(server, await planned()), /Showed 8 views/);
    const reply = await call('orbit_sheet');
    assert.match(reply.text, /of 8 views, by the script's lines/);
    assert.deepEqual(judge(reply, viewsOf(SETTINGS)), { right: [1, 2, 3, 4, 5, 6, 7, 8], wrong: [] }, reply.text);
    assert.equal(await camera(), before);
  });

  await t.test('an error puts the camera back, and the views after it are missing', async () => {
    await call('evaluate', {
      js: `{ const { log } = console; console.log = line => { if (/view=3/.test(line)) throw new Error('lost'); log(line); }; 0 }`,
    });
    assert.match(await flyInPage(server, await planned()), /Error: lost/);
    assert.equal(await camera(), before);
    const reply = await call('orbit_sheet');
    assert.match(reply.text, /last of 2 orbits[^]*Missing 3-8/);
    assert.deepEqual(judge(reply, viewsOf(SETTINGS)), { right: [1, 2], wrong: [] }, reply.text);
  });

  await t.test('a name that is not in the scene is an error at once', async () => {
    assert.match(
      (await call('evaluate', { js: await planned({ target: 'Nobody' }) })).text,
      /no object called "Nobody"/,
    );
  });
});
