// Plans, and sheets of lossy video that has no lines.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { decode } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { colourOf, judge, scriptFor, viewsOf } from './proof.mjs';

const PLAN = '8/-30,0,30,60,89/1,2.5/0.6';
const upTo = count => Array.from({ length: count }, (_, at) => at + 1);

/** Ten frames a second, with grain. A window opens, then come the script's signal and the views, of which some stall, and then another change. */
function film(path, views, { stalls = [], frames = Infinity } = {}) {
  const rest = [90, 90, 90];
  const shots = views.map((view, at) => [colourOf(view), (at % 3 ? 6 : 7) + (stalls.includes(at) ? 9 : 0)]);
  const signal = shots.length
    ? [
        [shots[0][0], 3],
        [rest, 13],
      ]
    : [];
  const colours = [[[0, 0, 0], 10], [rest, 13], ...signal, ...shots, [rest, 7], [[250, 250, 250], 10]].flatMap(
    ([colour, count]) => Array(count).fill(colour),
  );
  const input = Buffer.from(colours.slice(0, frames).flat());
  const from = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', '1x1', '-r', '10', '-i', '-'];
  execFileSync(
    'ffmpeg',
    [
      '-v',
      'error',
      ...from,
      '-vf',
      'scale=320:200,format=yuv420p,noise=alls=4:allf=t',
      '-preset',
      'ultrafast',
      '-crf',
      '28',
      '-g',
      '25',
      path,
    ],
    { input },
  );
}

test('orbits in video', async t => {
  const home = scratch(t);
  const server = await connect(t, { args: ['--tools', 'qa'], env: { CLICKCAST_HOME: home } });
  const { call, cwd } = server;
  const views = viewsOf({});

  await t.test('the default plan has 80 views, and bad settings are refused', async () => {
    assert.match((await call('orbit_plan')).text, /^80 views in 50 s[^]*views 73-80: elevation 89, zoom 2.5$/);
    assert.equal((await scriptFor(server, { app: 'roblox' })).plan, PLAN);
    for (const [settings, message] of [
      [{ azimuth_steps: 3 }, /azimuth_steps must be from 4 to 36/],
      [{ elevations: [] }, /elevations takes 1 to 8/],
      [{ elevations: [90] }, /elevations must be from -89 to 89/],
      [{ hold_seconds: 0 }, /hold_seconds/],
      [{ app: 'three', log: 'a.log' }, /only for Blender/],
      [{ app: 'blender', log: join(scratch(t), 'a.log') }, /outside/],
    ]) {
      await assert.rejects(scriptFor(server, settings), message);
    }
  });

  await t.test('all 80 views are found through stalls and other changes, within the limits of a reply', async () => {
    film(join(cwd, 'whole.mp4'), views, { stalls: [0, 30, 79] });
    const reply = await call('orbit_sheet', { source: 'whole.mp4', plan: PLAN });
    assert.match(reply.text, /^Found 80 of 80 views, by counting cuts/);
    assert.deepEqual(judge(reply, views), { right: upTo(80), wrong: [] });
    assert.equal(reply.images.length, 5);
    assert.ok(
      reply.text.length < 3600 && reply.images.map(decode).every(image => image.tokens <= 1750 && image.width <= 1568),
    );
    assert.deepEqual(readdirSync(home), []);
  });

  await t.test('a recording that ends early says what it lacks, and sheets that do not fit are saved', async () => {
    film(join(cwd, 'short.mp4'), views, { frames: 163 });
    const reply = await call('orbit_sheet', { source: 'short.mp4', plan: PLAN, max_images: 1 });
    assert.match(
      reply.text,
      /Inferred 1-20: counted from one end[^]*Missing 21-80[^]*Left out: the sheets from view 17 on/,
    );
    assert.deepEqual(judge(reply, views), { right: upTo(16), wrong: [] });
    const folder = /views.json: (.*)/.exec(reply.text)[1];
    assert.deepEqual(
      readdirSync(folder).filter(name => name.endsWith('.png')),
      ['views-001-016.png', 'views-017-032.png'],
    );
    const saved = JSON.parse(readFileSync(join(folder, 'views.json'), 'utf8')).views;
    assert.deepEqual(
      saved.slice(19, 21).map(view => [view.facing, view.status]),
      [
        ['back-right', 'inferred'],
        ['back', 'missing'],
      ],
    );
  });

  await t.test('views that look alike are inferred', async () => {
    const round = views.map(view => ({ ...view, azimuth: 0 }));
    film(join(cwd, 'round.mp4'), round);
    const reply = await call('orbit_sheet', { source: 'round.mp4', plan: PLAN });
    assert.match(reply.text, /^Found 10 of 80[^]*Inferred 2-8, 10-16.*look the same/);
    assert.deepEqual(judge(reply, round), { right: upTo(80), wrong: [] });
  });

  await t.test('nothing is guessed without a plan, or without an orbit', async () => {
    film(join(cwd, 'none.mp4'), []);
    assert.match((await call('orbit_sheet', { source: 'none.mp4' })).text, /^Failed: .*plan is needed/);
    assert.match((await call('orbit_sheet', { source: 'none.mp4', plan: '8/0' })).text, /^Failed: plan is not a code/);
    assert.match((await call('orbit_sheet', { source: 'none.mp4', plan: PLAN })).text, /^Failed: no orbit was found/);
  });
});
