// A private X server, and real windows on it. `t` is anything with an `after`.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const missing = ['Xvfb', 'openbox', 'xdotool', 'ffplay'].filter(program => spawnSync(program, ['-help']).error);
export const needsX = { skip: missing.length > 0 && `needs ${missing.join(', ')}` };

/** Asks again until the answer is truthy, and gives it. */
export async function until(ask) {
  for (const end = Date.now() + 60e3; Date.now() < end; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`never true: ${ask}`);
}

export async function startScreen(t, args = []) {
  const options = ['-displayfd', '1', '-screen', '0', '1400x900x24', '-nolisten', 'tcp', '-noreset', ...args];
  const server = spawn('Xvfb', options, { stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => ['SIGTERM', 'SIGCONT'].forEach(signal => server.kill(signal)));
  const [number] = await once(createInterface(server.stdout), 'line');
  const env = { DISPLAY: `:${number}`, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: undefined };
  const xdotool = async (...words) =>
    (await promisify(execFile)('xdotool', words.map(String), { env: { ...process.env, ...env } })).stdout.trim();

  function launch(program, words, more = {}) {
    const child = spawn(program, words, { stdio: 'ignore', env: { ...process.env, ...env, ...more } });
    t.after(() => child.kill('SIGKILL'));
    return child;
  }

  async function manage() {
    launch('openbox', ['--sm-disable']);
    await until(() => xdotool('get_num_desktops').catch(() => false));
  }

  /** Shows one of ffmpeg's filter graphs in ffplay. */
  async function play(title, graph) {
    const software = { SDL_RENDER_DRIVER: 'software', SDL_FRAMEBUFFER_ACCELERATION: '0', SDL_AUDIODRIVER: 'dummy' };
    const child = launch('ffplay', ['-window_title', title, '-an', '-f', 'lavfi', graph], software);
    const id = await until(() => xdotool('search', '--onlyvisible', '--name', title).catch(() => false));
    return { child, id };
  }

  return { server, env, xdotool, launch, manage, play, open: (...what) => openWindow(t, number, ...what) };
}

const shorts = (...values) => Buffer.from(Int16Array.from(values).buffer);
const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const OPCODES = {
  createWindow: 1,
  mapWindow: 8,
  changeProperty: 18,
  getInputFocus: 43,
  createGC: 55,
  changeGC: 56,
  fill: 70,
};
const [WM_NAME, STRING, FOREGROUND, INPUT_OUTPUT] = [39, 31, 4, 1];

/** A window that has no background and is painted only when told, like a program that has frozen. */
async function openWindow(t, display, title, [x, y, width, height]) {
  const socket = connect(`/tmp/.X11-unix/X${display}`).on('error', () => {});
  t.after(() => socket.destroy());
  async function receive(length) {
    for (;;) {
      const bytes = socket.read(length);
      if (bytes) return bytes;
      await once(socket, 'readable');
    }
  }
  function send(name, detail, ...parts) {
    const body = Buffer.concat(parts);
    const padding = Buffer.alloc(-body.length & 3);
    socket.write(
      Buffer.concat([Buffer.of(OPCODES[name], detail), shorts(1 + Math.ceil(body.length / 4)), body, padding]),
    );
  }

  socket.write(shorts('l'.charCodeAt(0), 11, 0, 0, 0, 0));
  const setup = await receive((await receive(8)).readUInt16LE(6) * 4);
  const root = setup.readUInt32LE(32 + Math.ceil(setup.readUInt16LE(16) / 4) * 4 + setup[21] * 8);
  const [id, brush] = [1, 2].map(own => setup.readUInt32LE(4) + own);
  const name = Buffer.from(title);
  send('createWindow', 0, longs(id, root), shorts(x, y, width, height, 0, INPUT_OUTPUT), longs(0, 0));
  send('changeProperty', 0, longs(id, WM_NAME, STRING, 8, name.length), name);
  send('createGC', 0, longs(brush, id, 0));
  send('mapWindow', 0, longs(id));

  let turn = Promise.resolve();
  /** Fills each [colour, x, y, width, height], and resolves once the server has. */
  function paint(...boxes) {
    socket.cork();
    for (const [colour, ...box] of boxes) {
      send('changeGC', 0, longs(brush, FOREGROUND, colour));
      send('fill', 0, longs(id, brush), shorts(...(box.length > 0 ? box : [0, 0, 4000, 4000])));
    }
    send('getInputFocus', 0);
    socket.uncork();
    const REPLY = 1;
    return (turn = turn.then(async () => {
      while ((await receive(32))[0] !== REPLY);
    }));
  }
  await paint();
  return { id, paint, close: () => socket.destroy() };
}
