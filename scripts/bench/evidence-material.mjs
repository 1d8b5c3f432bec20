// The clips and recordings that the evidence suite analyses. They are slow to make, so they are kept under .cache/.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { CONTROLS, EVENTS, servePages } from './evidence-page.mjs';
import { clickcast, timed } from './measure.mjs';

const cache = join(root, '.cache/evidence');

export const FFMPEG = process.env.CLICKCAST_FFMPEG || 'ffmpeg';
export const ffmpeg = args => timed(FFMPEG, ['-v', 'error', '-nostdin', '-y', ...args]);

/** A folder that `make` fills once. One that it did not finish is made again. */
async function cached(name, make) {
  const folder = join(cache, name);
  if (!existsSync(folder)) {
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    await make(partial);
    renameSync(partial, folder);
  }
  return folder;
}

async function generate(folder, args) {
  const python = await cached('python', async venv => {
    await timed(process.env.PYTHON ?? 'python3', ['-m', 'venv', venv]);
    await timed(join(venv, 'bin/python'), ['-m', 'pip', 'install', '--quiet', 'pillow>=10.1', 'numpy']);
  });
  const script = join(root, 'scripts/bench/evidence-clips.py');
  await timed(join(python, 'bin/python'), [script, folder, ...args], { env: { ...process.env, FFMPEG } });
}

/** One clip of each kind, with its ground truth. */
export async function syntheticClips(seed) {
  const folder = await cached(`synthetic-${seed}`, out => generate(out, ['--seed', String(seed)]));
  const truths = readdirSync(folder).filter(name => name.endsWith('.json'));
  return truths.map(name => ({
    path: join(folder, name.replace(/json$/, 'mp4')),
    ...JSON.parse(readFileSync(join(folder, name), 'utf8')),
  }));
}

/** A minute that holds one clip of each kind and more, and the same ten times over. */
export async function longClips(clips) {
  const folder = await cached('long', async out => {
    const list = join(out, 'list.txt');
    writeFileSync(
      list,
      [...clips, ...clips]
        .slice(0, 15)
        .map(({ path }) => `file '${path.replaceAll("'", "'\\''")}'\n`)
        .join(''),
    );
    await ffmpeg(['-f', 'concat', '-safe', '0', '-i', list, '-c', 'copy', join(out, 'short.mp4')]);
    await ffmpeg(['-stream_loop', '9', '-i', join(out, 'short.mp4'), '-c', 'copy', join(out, 'long.mp4')]);
  });
  return [join(folder, 'short.mp4'), join(folder, 'long.mp4')];
}

async function run(cwd, steps, args = []) {
  writeFileSync(join(cwd, 'steps.yml'), JSON.stringify({ meta: { viewport: '1280x800', fps: 1 }, steps }));
  await clickcast(['run', 'steps.yml', '--out', 'reel.mp4', '--no-overlays', ...args], { cwd });
}

/** The recording as Playwright would keep it, but at 30 frames a second. */
async function encodeVp8(folder) {
  const stills = join(folder, 'stills');
  const { frames } = JSON.parse(
    (await clickcast(['frames', join(folder, 'recording'), '--count', '1000', '--json', '--out', stills])).stdout,
  );
  const entry = ({ path, time }, at) =>
    `file '${path.slice(stills.length + 1)}'\noption framerate 1000\nduration ${(frames[at + 1]?.time ?? time + 0.5) - time}\n`;
  writeFileSync(join(stills, 'list.txt'), [...frames, frames.at(-1)].map(entry).join(''));
  const codec = '-c:v vp8 -qmin 0 -qmax 50 -crf 8 -deadline realtime -speed 8 -b:v 1M -threads 1'.split(' ');
  await ffmpeg([
    '-f',
    'concat',
    '-safe',
    '0',
    '-i',
    join(stills, 'list.txt'),
    '-vf',
    'fps=30,format=yuv420p',
    ...codec,
    join(folder, 'vp8.webm'),
  ]);
  rmSync(stills, { recursive: true });
}

/** For each kind: its recording, that as VP8, and the event's box with pictures of the page before and during it. */
export async function recordedPages(seed) {
  const server = await servePages();
  try {
    const held = await cached(`held-${seed}`, cwd =>
      run(
        cwd,
        EVENTS.flatMap(kind => ['before', 'during'].map(hold => ({ goto: `${server.url}/${kind}/${seed}/${hold}` }))),
      ),
    );
    const { steps, timeline } = JSON.parse(readFileSync(join(held, 'reel.mp4.json'), 'utf8'));
    const boxes = timeline.events.filter(event => event.kind === 'console').map(event => JSON.parse(event.text));
    const pages = [];
    for (const [at, kind] of [...EVENTS, ...CONTROLS].entries()) {
      const folder = await cached(`page-${kind}-${seed}`, async cwd => {
        await run(
          cwd,
          [{ goto: `${server.url}/${kind}/${seed}` }, { wait: 3.2 }],
          ['--save-recording', 'recording', '--no-sidecar'],
        );
        await encodeVp8(cwd);
      });
      const [before, during] = steps.slice(at * 2, at * 2 + 2).map(step => join(held, step.frames.at(-1)));
      const box = boxes.find(told => told.kind === kind)?.box;
      pages.push({ kind, seed, raw: join(folder, 'recording'), vp8: join(folder, 'vp8.webm'), before, during, box });
    }
    return pages;
  } finally {
    server.close();
  }
}
