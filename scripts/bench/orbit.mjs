// The default orbit of 80 views. A view counts only if its cell on the sheet has the colour that proves it.
import { join } from 'node:path';
import { needsBlender, openBlender } from '../../__test__/orbit/blender.mjs';
import { NAME, flyInPage, judge, scriptFor, serveScene, viewsOf } from '../../__test__/orbit/proof.mjs';
import { connect } from '../../__test__/support/mcp.mjs';
import { bounded } from './measure.mjs';

const PATIENT = { timeout: 600_000 };

export default async function orbit(folder) {
  const cleanups = [];
  const scope = { after: cleanup => cleanups.push(cleanup) };
  try {
    return await measure(scope, folder);
  } finally {
    for (const cleanup of cleanups.toReversed()) await cleanup();
  }
}

async function measure(scope, folder) {
  const site = await serveScene(scope);
  const start = env =>
    connect(scope, {
      cwd: folder,
      args: ['--viewport', '960x600', '--tools', 'qa,evidence,desktop'],
      env: { CLICKCAST_HOME: join(folder, 'home'), ...env },
    });
  let server = await start();
  const [rows, views] = [[], viewsOf({})];
  let wrong = 0;

  async function sheet(what, expected, input) {
    const began = performance.now();
    const reply = await server.call('orbit_sheet', input, PATIENT);
    console.log(`${what}, ${((performance.now() - began) / 1000).toFixed(1)} s: ${reply.text.split('\nLabels')[0]}`);
    const verdict = judge(reply, expected);
    wrong += verdict.wrong.length;
    rows.push(bounded(what, verdict.right.length, 'views', { least: 80 }));
  }

  const { script, plan } = await scriptFor(server, { app: 'three', target: NAME });
  const scenes = [
    ['animated', views],
    ['round', views.map(view => ({ ...view, azimuth: 0 }))],
  ];
  for (const [scene, expected] of scenes) {
    await server.call('navigate', { url: `${site.url}/?${scene}` });
    await flyInPage(server, script);
    await server.call('act', { operation: 'WAIT', text: '1' });
    await sheet(`three.js, ${scene}, by lines`, expected, { out: scene });
    await server.call('clip', { path: `${scene}.mp4` }, PATIENT);
    await sheet(`three.js, ${scene}, MP4 by cuts`, expected, { source: `${scene}.mp4`, plan });
    await server.call('close');
  }

  if (needsBlender.skip) {
    console.log(`Left out: ${needsBlender.skip}`);
  } else {
    const { display, roi, fly, film } = await openBlender(scope, folder);
    server = await start({ DISPLAY: display });
    const planned = await scriptFor(server, { app: 'blender', target: NAME, log: 'orbit.log' });
    await server.call('record_window', { title: 'Blender', fps: 15 });
    await server.call('attach_log', { path: 'orbit.log' });
    const stop = await film();
    await fly(planned.script);
    await stop();
    await sheet('Blender, record_window by lines', views, { roi, out: 'blender' });
    await sheet('Blender, x11grab by cuts', views, { source: 'orbit.mp4', plan, roi });
  }
  return [...rows, bounded('Pictures under the wrong label', wrong, '', { most: 0 })];
}
