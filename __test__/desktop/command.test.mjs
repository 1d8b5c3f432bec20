import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch, startClickcast } from '../support/cli.mjs';
import { decode, probeClip, RED } from '../support/evidence.mjs';
import { needsX, startScreen, until } from './screen.mjs';

const firstFrame = path =>
  decode(execFileSync('ffmpeg', ['-v', 'error', '-i', path, '-frames:v', '1', '-f', 'apng', '-']));

/** Resolves once frames flow. */
async function begin(args, options) {
  const started = startClickcast(['capture', ...args], options);
  let said = '';
  started.child.stderr.on('data', chunk => (said += chunk));
  await until(() => said.includes('Recording'));
  return started;
}

test('capture writes clips of a moving window, at its own speed', needsX, async t => {
  const screen = await startScreen(t);
  const { id, child } = await screen.play('Spinning cube', 'testsrc2=640x360:30,drawbox=0:0:320:180:red:fill');
  const cwd = scratch(t, { 'app.log': '' });
  const options = { cwd, env: { ...screen.env, CLICKCAST_HOME: join(cwd, 'store') } };
  const run = (...args) => clickcast(args, options);

  const [listed] = JSON.parse((await run('capture', '--list', '--json')).stdout);
  const size = { width: 640, height: 360 };
  const handle = `0x${Number(id).toString(16)}`;
  assert.deepEqual(listed, { handle, kind: 'window', title: 'Spinning cube', app: 'ffplay', size, minimised: false });

  assert.match((await run('capture', '--title', 'CUBE', '--seconds', '1.5')).stdout, /^✔ clip.mp4 \(1.5 s, 640x360/);
  const { seconds, ...sides } = probeClip(join(cwd, 'clip.mp4'));
  assert.deepEqual([sides, seconds.toFixed(1)], [size, '1.5']);

  const shaping = ['--crop', '0,0,0.5,0.5', '--max-width', '160', '--fps', '10'];
  await run('capture', '--handle', handle, '--seconds', '1', '--buffer', '1', ...shaping, '--out', 'part.gif');
  assert.equal(firstFrame(join(cwd, 'part.gif')).count(RED), 160 * 90);

  const stopped = await begin(['--title', 'cube', '--out', 'stopped.webp'], options);
  stopped.child.kill('SIGINT');
  assert.equal((await stopped.finished).code, 130);
  assert.equal(readFileSync(join(cwd, 'stopped.webp')).toString('latin1', 8, 12), 'WEBP');
  assert.deepEqual(readdirSync(join(cwd, 'store/recordings')), []);

  const logged = await begin(
    ['--title', 'cube', '--save-recording', 'kept', '--log', 'app.log', '--log-pattern', 'shader'],
    options,
  );
  appendFileSync(join(cwd, 'app.log'), 'chatter\nERROR shader failed\n');
  child.kill('SIGKILL');
  const { code, stderr } = await logged.finished;
  assert.equal(code, 0);
  assert.match(stderr, /the window closed/);
  const analysis = (await run('analyze', 'kept')).stdout;
  assert.match(analysis, /shader failed/);
  assert.doesNotMatch(analysis, /chatter/);
});

test('a display of 16 bits without shared memory is read too', needsX, async t => {
  const screen = await startScreen(t, ['-screen', '0', '640x480x16', '-extension', 'MIT-SHM']);
  const RED_565 = 0xf800;
  await (await screen.open('Old', [10, 10, 101, 51])).paint([RED_565]);
  const options = { cwd: scratch(t), env: screen.env };
  await clickcast(['capture', '--title', 'Old', '--seconds', '0.2', '--out', 'old.gif'], options);
  assert.equal(firstFrame(join(options.cwd, 'old.gif')).count(RED), 101 * 51);
});

test('capture says why it cannot begin', needsX, async t => {
  const cwd = scratch(t);
  // One entry for any address: its family, and then four counted fields.
  const counted = text => Buffer.concat([Buffer.of(0, text.length), Buffer.from(text)]);
  const fields = ['', '', 'MIT-MAGIC-COOKIE-1', '0123456789abcdef'].map(counted);
  writeFileSync(join(cwd, 'cookie'), Buffer.concat([Buffer.of(255, 255), ...fields]));
  const locked = await startScreen(t, ['-auth', join(cwd, 'cookie')]);
  const bare = await startScreen(t, ['-extension', 'Composite']);
  const allowed = { ...locked.env, XAUTHORITY: join(cwd, 'cookie') };
  const nowhere = { ...locked.env, DISPLAY: undefined };
  const cases = [
    [[], { ...locked.env, XAUTHORITY: join(cwd, 'none') }, /refused permission[^]*XAUTHORITY/],
    [[], allowed, /no window is open/],
    [[], { ...allowed, WAYLAND_DISPLAY: 'wayland-test' }, /no window is open.*Xwayland/],
    [[], bare.env, /lacks the Composite/],
    [[], nowhere, /DISPLAY is not set/],
    [[], { ...nowhere, XDG_SESSION_TYPE: 'wayland' }, /this is a Wayland desktop/],
    [['--handle', '1'], allowed, /either its title or its handle/],
    [['--fps', '61'], allowed, /from 1 to 60/],
    [['--seconds', '0'], allowed, /above 0/],
    [['--seconds', '601'], allowed, /at most 600 seconds/],
    [['--out', 'clip.avi'], allowed, /\.mp4, \.gif or \.webp/],
    [['--log', 'cookie'], allowed, /--save-recording/],
  ];
  for (const [args, env, reason] of cases) {
    const { code, stderr } = await clickcast(['capture', '--title', 'Game', ...args], { cwd, env });
    assert.notEqual(code, 0);
    assert.match(stderr, reason);
  }
  assert.equal(existsSync(join(cwd, 'clip.mp4')), false);
});
