import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { decode, probeClip, RED } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok } from '../support/replies.mjs';
import { needsX, startScreen, until } from './screen.mjs';

const [BLUE, GREEN, BLACK] = [
  [0, 0, 255],
  [0, 255, 0],
  [0, 0, 0],
];
const idOf = reply => /Recording (\S+):/.exec(reply)[1];

async function serve(t, screen) {
  const cwd = scratch(t, { 'game.log': '' });
  const env = { ...screen.env, CLICKCAST_HOME: join(cwd, 'store') };
  const server = await connect(t, { args: ['--tools', 'desktop,evidence'], cwd, env });
  let heard = '';
  async function progress() {
    const { text, images } = await server.call('progress');
    heard += text;
    return { seconds: Number(/recording ([\d.]+) s/.exec(text)[1]), picture: decode(images[0]) };
  }
  return {
    ...server,
    env,
    progress,
    sees: (colour, pixels) => until(async () => (await progress()).picture.count(colour) >= pixels * 0.9),
    async hears(news) {
      await until(async () => news.test(heard) || !(await progress()));
      heard = heard.slice(heard.search(news) + 1);
    },
  };
}

test('without --tools desktop the desktop cannot be reached', async t => {
  const { call } = await connect(t, { args: ['--tools', 'evidence,qa'] });
  assert.doesNotMatch(await ok(call('more')), /record_window|capture_status/);
  for (const tool of ['capture_status', 'sources', 'record_window']) {
    await failed(call('more', { tool }), /there is no tool called/);
    await assert.rejects(call(tool), /there is no tool called/);
  }
});

test('a covered window shows its own pixels, and never those over it', needsX, async t => {
  const screen = await startScreen(t);
  const window = await screen.open('Editor', [40, 40, 400, 300]);
  await window.paint([0x0000ff]);
  const cover = await screen.open('Editor notes\n! "secret"', [240, 0, 400, 400]);
  await cover.paint([0xff0000]);
  const { call, cwd, env, progress, sees, hears } = await serve(t, screen);

  assert.match(await ok(call('capture_status')), /^x11: ready; display :\d+, read through shared memory/);
  assert.match(
    await ok(call('sources')),
    /^0x\w+ window "Editor notes\\n! \\"secret\\"" 400x400\n0x\w+ window "Editor" 400x300$/,
  );
  await failed(call('record_window', { title: 'edit' }), /2 windows have "edit" in the title[^]*400x400[^]*400x300/);
  await failed(call('record_window', { title: 'Browser' }), /no window has "Browser"/);
  await failed(call('record_window', { title: 'Editor', crop: '500,0,10,10' }), /outside the 400x300 frame/);
  assert.match(await ok(call('recordings')), /^0 recordings/);

  const pointer = await screen.xdotool('getmouselocation');
  const started = await ok(call('record_window', { title: 'Editor' }));
  assert.match(started, /as 400x300 at 30 fps[^]*! the window is covered/);
  await failed(call('record_window', { title: 'Editor' }), /being recorded already/);
  const { picture } = await progress();
  assert.deepEqual(
    [BLUE, BLACK].map(colour => picture.count(colour) > 55_000),
    [true, true],
    'the covered half is black',
  );
  await clickcast(['capture', '--title', 'Editor', '--seconds', '0.1', '--out', 'second.gif'], { cwd, env });
  assert.equal(decode(readFileSync(join(cwd, 'second.gif'))).count(BLACK), 200 * 300, 'also for a second recorder');

  await ok(call('attach_log', { path: 'game.log' }));
  await ok(call('mark', { label: 'repaint' }));
  await window.paint([0x00ff00]);
  appendFileSync(join(cwd, 'game.log'), 'ERROR out of mana\n');
  await sees(GREEN, 400 * 300);
  assert.match(await ok(call('wait_until_stable', { seconds: 0.3 })), /^Stable/);
  assert.match(
    await ok(call('replay')),
    /Deserves a look[^]*window: the window is covered[^]*out of mana[^]*Timeline:[^]*mark 1 'repaint'/,
  );

  // The server fills the new pixmap from the screen, where the other window lies.
  await screen.xdotool('windowsize', '--sync', window.id, 600, 450);
  await hears(/! the window is now 600x450/);
  await sees(BLACK, 400 * 300);
  await window.paint([0x0000ff]);
  await sees(BLUE, 400 * 300);
  cover.close();
  await hears(/! the window is no longer covered/);
  window.close();
  await hears(/! the window closed/);
  await failed(call('mark', { label: 'late' }), /ended at/);
  assert.match(await ok(call('stop_recording')), /Kept \S+ complete/);
  assert.equal(
    await screen.xdotool('getmouselocation').then(now => now.split(' window')[0]),
    pointer.split(' window')[0],
  );

  const source = idOf(started);
  const { stdout } = await clickcast(['frames', source, '--count', '24', '--json'], { cwd, env });
  for (const { path } of JSON.parse(stdout).frames) assert.equal(decode(readFileSync(path)).count(RED), 0, path);
  assert.equal((await call('zoom', { source, at: 'repaint', cells: 'A1' })).images.length, 1);
  await ok(call('compare', { before: source, after: source }));
  await ok(call('clip', { source, path: 'clip.mp4' }));
  assert.equal((await clickcast(['render', source, '--out', 'reel.mp4'], { cwd, env })).code, 0);
  for (const name of ['clip.mp4', 'reel.mp4']) assert.equal(probeClip(join(cwd, name)).width, 400);
});

test('under a window manager: minimising, a server that hangs, and one that goes', needsX, async t => {
  const screen = await startScreen(t);
  await screen.manage();
  const game = await screen.play('Game', 'color=blue:320x240:10,drawbox=0:0:40:40:lime:fill');
  const other = await screen.play('Other', 'color=red:100x100:1');
  await screen.xdotool('windowactivate', '--sync', other.id);
  const { call, sees, hears } = await serve(t, screen);
  assert.match(
    await ok(call('sources')),
    /^0x\w+ window "Other" of "ffplay" 100x100\n0x\w+ window "Game" of "ffplay" 320x240$/,
  );

  await ok(call('record_window', { handle: game.id }));
  await sees(BLUE, 320 * 240 - 1600);
  assert.equal(await screen.xdotool('getactivewindow'), other.id);
  await screen.xdotool('windowminimize', '--sync', game.id);
  await hears(/! the window is minimised/);
  assert.match(
    await ok(call('wait_until_stable', { seconds: 0.1 })),
    /The picture may be old: the window is minimised/,
  );
  assert.match(await ok(call('sources')), /"Game" .* \(minimised\)/);
  const refused = await clickcast(['capture', '--title', 'Game'], { env: screen.env });
  assert.match(refused.stderr, /\(minimised\) has no picture to record/);
  await screen.xdotool('windowactivate', '--sync', game.id);
  await hears(/! the window is shown again/);

  screen.server.kill('SIGSTOP');
  await hears(/! the capture has stalled/);
  screen.server.kill('SIGCONT');
  await hears(/! the capture goes on/);
  await sees(BLUE, 320 * 240 - 1600);

  screen.server.kill('SIGSTOP');
  await hears(/! the capture has stalled/);
  assert.match(await ok(call('stop_recording', { analyze: false })), /complete[^]*! \d+ of \d+ frames were dropped/);
  await failed(call('sources'), /does not answer/);
  screen.server.kill('SIGCONT');

  await ok(call('record_window', { title: 'Game' }));
  screen.server.kill();
  await hears(/! the capture failed: the X display ":\d+" has gone/);
  assert.match(await ok(call('stop_recording')), /Kept \S+ complete/);
});

test('a window that shrinks away from its crop is reported', needsX, async t => {
  const screen = await startScreen(t);
  const window = await screen.open('Panel', [0, 0, 400, 300]);
  await window.paint([0xff0000], [0x0000ff, 200, 100, 100, 80]);
  const { call, sees, hears } = await serve(t, screen);
  assert.match(await ok(call('record_window', { title: 'Panel', crop: '200,100,100,80' })), /as 100x80/);
  await screen.xdotool('windowsize', '--sync', window.id, 100, 100);
  await hears(/! the region 200,100,100,80 is outside the 100x100 frame/);
  await sees(BLUE, 100 * 80);
});

// What the analysis makes of a freeze, with and without such a break, is tested on exact times in crates/media.
test('a capture that stood still notes a break in filming, so that it is no hitch', needsX, async t => {
  const screen = await startScreen(t);
  const window = await screen.open('Slider', [0, 0, 640, 200]);
  await window.paint([0xffffff]);
  const { call, hears, sees, env } = await serve(t, screen);
  const id = idOf(await ok(call('record_window', { title: 'Slider', fps: 20 })));
  screen.server.kill('SIGSTOP');
  await hears(/! the capture has stalled/);
  const stalledAt = Number(/[\d.]+/.exec(await ok(call('mark', { label: 'stalled' })))[0]);
  screen.server.kill('SIGCONT');
  await window.paint([0x0000ff]);
  await sees(BLUE, 640 * 200);
  await ok(call('stop_recording', { analyze: false }));

  const segment = readFileSync(join(env.CLICKCAST_HOME, 'recordings', id, 'recording/000000.segment'), 'latin1');
  const breaks = segment.match(/\{"time"[^{}]*"film_break"[^{}]*\}/g).map(json => JSON.parse(json));
  assert.ok(
    breaks.some(({ time, end }) => time < stalledAt && stalledAt < end + 0.01),
    JSON.stringify({ breaks, stalledAt }),
  );
});

test('a buffer rolls on while the window is still, and survives kill -9', needsX, async t => {
  const screen = await startScreen(t);
  await (await screen.open('Still', [0, 0, 200, 100])).paint([0x0000ff]);
  const { call, cwd, env, transport } = await serve(t, screen);
  const source = idOf(await ok(call('record_window', { title: 'Still', buffer_seconds: 1 })));
  assert.equal(decode((await call('screenshot', { format: 'png' })).images[0]).count(BLUE), 200 * 100);
  const now = async () => Number(/[\d.]+/.exec(await ok(call('mark', { label: 'now' })))[0]);
  await until(async () => /has left the rolling recording/.test(await ok(call('replay', { since: 'start' }))));
  const [, copy] = /Kept (\S+) complete/.exec(await ok(call('keep_recording')));
  assert.equal(decode((await call('frames', { source: copy, at: 'end' })).images[0]).count(BLUE) > 15_000, true);
  await ok(call('recordings', { delete: copy }));
  const killedAt = await until(async () => (await now()) > 3 && now());
  process.kill(transport.pid, 'SIGKILL');

  const run = async (...args) => JSON.parse((await clickcast([...args, '--json'], { cwd, env })).stdout);
  await until(async () => (await run('recordings'))[0].status === 'interrupted');
  assert.equal((await run('recordings', 'recover', source))[0].status, 'recovered');
  const [first, last] = (await run('frames', source, '--at', 'start', '--at', 'end')).frames;
  assert.ok(first.time > 0 && last.time >= killedAt - 2, JSON.stringify({ first, last, killedAt }));
  assert.equal(decode(readFileSync(last.path)).count(BLUE), 200 * 100);
});
