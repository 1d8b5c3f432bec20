// The clips and recordings that the evidence suite analyses. They are slow to make, so they are kept under .cache/.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { recordHealthy, recordPlanted } from '../apps/flows.mjs';
import { startApp } from '../apps/start.mjs';
import { fail, root } from '../lib/project.mjs';
import { CONTROLS, EVENTS, servePages } from './evidence-page.mjs';
import { clickcast, FFMPEG, ffmpeg, timed } from './measure.mjs';

const cache = join(root, '.cache/evidence');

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

async function generate(script, folder, args = []) {
  const python = await cached('python', async venv => {
    await timed(process.env.PYTHON ?? 'python3', ['-m', 'venv', venv]);
    await timed(join(venv, 'bin/python'), ['-m', 'pip', 'install', '--quiet', 'pillow>=10.1', 'numpy']);
  });
  const env = { ...process.env, FFMPEG };
  await timed(join(python, 'bin/python'), [join(root, 'scripts/bench', script), folder, ...args], { env });
}

/** One clip of each kind, or of each of `kinds`, with its ground truth. */
export async function syntheticClips(seed, kinds = []) {
  const args = ['--seed', String(seed), ...(kinds.length > 0 ? ['--kinds', kinds.join()] : [])];
  const folder = await cached(['synthetic', seed, ...kinds].join('-'), out => generate('evidence-clips.py', out, args));
  const truths = readdirSync(folder).filter(name => name.endsWith('.json'));
  return truths.map(name => ({
    path: join(folder, name.replace(/json$/, 'mp4')),
    ...JSON.parse(readFileSync(join(folder, name), 'utf8')),
  }));
}

/** The folder of the small clips. */
export const smallClips = () => cached('small', out => generate('evidence-small-clips.py', out));

/** Each folder that CLIPS names, with its clips and their labelled events. */
export function realClips() {
  return (process.env.CLIPS ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map(folder => {
      const labels = join(folder, 'labels.json');
      if (!existsSync(labels)) fail(`CLIPS names ${folder}, which has no labels.json. See docs/benchmarks.md.`);
      const entries = Object.entries(JSON.parse(readFileSync(labels, 'utf8')));
      return { folder, clips: entries.map(([name, { events }]) => ({ name, path: join(folder, name), events })) };
    });
}

/** Two recordings of a real app's flow, `healthy` and `planted`, and the `events` that were planted. */
export async function recordedApp(name, scratch) {
  const folder = await cached(`app-${name}`, async out => {
    const app = await startApp(name);
    try {
      await recordHealthy(name, app, join(out, 'healthy'), scratch);
      const events = await recordPlanted(name, app, join(out, 'planted'), scratch);
      writeFileSync(join(out, 'planted.json'), JSON.stringify(events));
    } finally {
      await app.stop();
    }
  });
  const events = JSON.parse(readFileSync(join(folder, 'planted.json'), 'utf8'));
  return { healthy: join(folder, 'healthy'), planted: join(folder, 'planted'), events };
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
