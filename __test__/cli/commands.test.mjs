// What the commands print around a real browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { ClickcastError, run } from 'clickcast';
import { clickcast, scratch, startClickcast } from '../support/cli.mjs';
import { needsTerminal, onTerminal } from '../support/terminal.mjs';

const OPEN = 'meta: { viewport: 320x240 }\nsteps:\n  - goto: "data:text/html,<button>Save</button>"\n';
const LONG = `${OPEN}  - wait: 600\n    label: Long wait\n`;

function pngSize(path) {
  const png = readFileSync(path);
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

test('run prints the reel, the sidecar and the event, and nothing else', async t => {
  const cwd = scratch(t, { 'tour.yml': `${OPEN}  - click: button\n` });
  const { code, stdout, stderr } = await clickcast(['run', 'tour.yml', '-o', 'new/a.gif', '--emit-events'], { cwd });
  assert.deepEqual([code, stderr], [0, '']);
  const [reel, sidecar, line, ...rest] = stdout.trimEnd().split('\n');
  const event = JSON.parse(line);
  assert.equal(reel, `✔ new/a.gif (${statSync(join(cwd, 'new/a.gif')).size >> 10} KB, ${event.frames} frames)`);
  assert.deepEqual([sidecar, rest], ['  sidecar: new/a.gif.json', []]);
  assert.ok(line.startsWith('{"event": "tour_complete", "gif_path": "new/a.gif", '));
  assert.deepEqual([event.ok, event.clicks, event.sidecar_path], [true, 1, 'new/a.gif.json']);
});

test('a failed step exits with 1, and a warning is printed once', async t => {
  const cwd = scratch(t, { 'tour.yml': `${OPEN}  - click: "#absent"\n    timeout_ms: 100\n    lable: x\n` });
  const { code, stdout, stderr } = await clickcast(['run', 'tour.yml', '--emit-events', '--no-sidecar'], { cwd });
  assert.match(stdout, /^✔ reel.gif .*\n\{.*"sidecar_path": null, "ok": false\}\n$/);
  assert.match(stderr, /^⚠ scenario: tour.yml:6: .*`label`\?\n! scenario failed at step 1\n.*#absent/s);
  assert.equal(stderr.split('⚠').length, 2);
  assert.deepEqual([code, existsSync(join(cwd, 'reel.gif.json'))], [1, false]);
});

test('run takes each setting from its first source', async t => {
  const cwd = scratch(t, { 'tour.yml': OPEN, 'clickcast.toml': 'viewport = "100x100"\nfps = 3\nformat = "webp"\n' });
  const env = { CLICKCAST_VIEWPORT: '200x200', CLICKCAST_FPS: '5' };
  const recorded = async (...flags) => {
    await clickcast(['run', 'tour.yml', ...flags], { cwd, env });
    const { viewport, media } = JSON.parse(readFileSync(join(cwd, 'reel.webp.json'), 'utf8'));
    return [viewport, media.fps, media.format];
  };
  assert.deepEqual(await recorded(), [[320, 240], 5, 'webp']);
  assert.deepEqual(await recorded('--viewport', '401X301', '--fps', '7'), [[401, 301], 7, 'webp']);
});

test('shot obeys the environment, and prints its size', async t => {
  const cwd = scratch(t);
  const { stdout } = await clickcast(['shot', 'data:text/html,Hi', '--wait', '0'], {
    cwd,
    env: { CLICKCAST_DEVICE: 'iPhone SE' },
  });
  assert.equal(stdout, `✔ shot.png (${statSync(join(cwd, 'shot.png')).size >> 10} KB)\n`);
  assert.deepEqual(pngSize(join(cwd, 'shot.png')), [640, 1136]);
});

test('SIGTERM ends a run with its reel', async t => {
  const server = createServer(() => {}).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const cwd = scratch(t, { 'tour.yml': `${OPEN}  - goto: http://127.0.0.1:${server.address().port}/\n` });
  const { child, finished } = startClickcast(['run', 'tour.yml'], { cwd });
  server.once('request', () => child.kill('SIGTERM'));
  const { code, stdout } = await finished;
  assert.match(stdout, /^✔ reel.gif /);
  assert.equal(code, 143);
});

test('a terminal shows progress, and Ctrl-C there still gives the reel', needsTerminal, async t => {
  const cwd = scratch(t, { 'tour.yml': LONG });
  const { code, shown } = await onTerminal(['run', 'tour.yml'], { cwd, replies: { '[2/2] Long wait': '\u0003' } });
  assert.match(shown, /✔ reel.gif .*sidecar: reel.gif.json.*interrupted/s);
  assert.equal(code, 130);
});

test('doctor starts the browser, and fails if it cannot', async () => {
  const healthy = await clickcast(['doctor', '--json']);
  const { ok, checks } = JSON.parse(healthy.stdout);
  assert.deepEqual([healthy.code, ok], [0, true]);
  assert.match(checks.find(({ name }) => name === 'engine.chromium').detail, /\d+\.\d+/);

  const broken = await clickcast(['doctor', '--browser-path', 'absent'], { env: { CLICKCAST_FFMPEG: 'absent' } });
  assert.match(broken.stdout, /✗ engine.chromium: .*absent/);
  assert.match(broken.stdout, /✗ ffmpeg \(optional\)/);
  assert.equal(broken.code, 1);
  assert.match((await clickcast(['doctor'], { env: { CLICKCAST_FPS: '0' } })).stdout, /✗ settings: CLICKCAST_FPS/);
});

test('the library rejects with a code and a hint, and stops on a signal', async t => {
  const folder = scratch(t, { 'tour.yml': LONG });
  const [scenario, out] = [join(folder, 'tour.yml'), join(folder, 'a.gif')];
  await assert.rejects(run(scenario, { out, typo: 1 }), { code: 'usage', message: /typo/ });
  await assert.rejects(
    run(scenario, { out, viewport: '1' }),
    error => error instanceof ClickcastError && /1280x800/.test(error.hint),
  );

  const controller = new AbortController();
  const onNotice = ({ position }) => position === 2 && controller.abort();
  await assert.rejects(run(scenario, { out, signal: controller.signal, onNotice }), {
    code: 'cancelled',
    reelPath: out,
  });
  assert.ok(existsSync(out));
});
