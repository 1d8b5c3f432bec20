// Runs the specs of this folder, and looks into what they leave.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { playwrightProject } from '../../support/playwright.mjs';
import { serve } from '../../support/site.mjs';
import { PAGES } from './pages.mjs';

export const source = name => readFileSync(new URL(name, import.meta.url), 'utf8');

export async function runProject(t, files, config, playwright) {
  const site = await serve(t, PAGES);
  const shared = {
    reporter: [['list'], ['clickcast/reporter', { format: 'gif', settings: { fps: 50, dwell: 0.1 } }]],
    use: { baseURL: site.url, viewport: { width: 560, height: 400 } },
    expect: { timeout: 60_000 },
    workers: 2,
  };
  const project = await playwrightProject(t, files, { ...shared, ...config }, playwright);
  const output = await project.run();
  const report = join(project.folder, 'clickcast-report');

  /** The report's folder for the test whose title's words are `words`, in the project `name`. */
  function attempt(words, name = '') {
    const folders = readdirSync(report)
      .filter(each => each.startsWith(`${words}-`))
      .map(each => join(report, each));
    const digestIn = folder => readFileSync(join(folder, 'digest.md'), 'utf8');
    const folder = folders.find(each => !name || digestIn(each).includes(`project \`${name}\``));
    const sidecar = () => JSON.parse(readFileSync(join(folder, 'reel.gif.json'), 'utf8'));
    return { folder, digest: digestIn(folder), sidecar };
  }
  return { ...output, folder: project.folder, report, attempt };
}

export const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter(name => pattern.test(name))
    .map(name => join(folder, name));

/** A file's text, less the checksums, times and ports whose digits now and then spell part of a secret. */
export function wordsIn(file) {
  const text = readFileSync(file, 'utf8').replaceAll(/(127\.0\.0\.1|localhost):\d+/g, '$1');
  const withoutNumbers = (_, value) => (typeof value === 'number' ? 0 : value);
  return file.endsWith('.json') ? JSON.stringify(JSON.parse(text), withoutNumbers, 1) : text;
}

const COLOURS = {
  cyan: (red, green, blue) => red < 70 && green > 190 && blue > 190 && Math.abs(green - blue) < 30,
  blue: (red, green, blue) => red < 70 && green < 70 && blue > 190,
  green: (red, green, blue) => red < 70 && green > 170 && blue < 70,
};

/** How many pixels of a colour all the frames of a reel, or the pictures of a glob, have. */
export function pixelsOf(colour, path) {
  const input = [...(path.includes('*') ? ['-pattern_type', 'glob'] : []), '-i', path];
  const args = ['-v', 'error', ...input, '-fps_mode', 'passthrough', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'];
  const rgb = execFileSync('ffmpeg', args, { maxBuffer: 1 << 30 });
  const isColour = COLOURS[colour];
  let pixels = 0;
  for (let at = 0; at < rgb.length; at += 3) if (isColour(rgb[at], rgb[at + 1], rgb[at + 2])) pixels++;
  return pixels;
}
