// Decoding with the ffmpeg that Playwright films with. It is built with little more than WebM in and PNG files out.
import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { temporaryIn } from './leftovers';

function browsersFolder(): string {
  const { PLAYWRIGHT_BROWSERS_PATH: given, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (given) return resolve(given === '0' ? 'node_modules/playwright-core/.local-browsers' : given);
  if (process.platform === 'darwin') return join(homedir(), 'Library/Caches/ms-playwright');
  if (process.platform === 'win32') return join(LOCALAPPDATA || join(homedir(), 'AppData/Local'), 'ms-playwright');
  return join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'ms-playwright');
}

let spare: Promise<string | undefined> | undefined;

/** Playwright's ffmpeg, if the engine would find no other. */
export function spareFfmpeg(): Promise<string | undefined> {
  if (process.env.CLICKCAST_FFMPEG) return Promise.resolve(undefined);
  return (spare ??= promisify(execFile)('ffmpeg', ['-version']).then(() => undefined, newestInstalled));
}

async function newestInstalled(): Promise<string | undefined> {
  const newestIn = async (folder: string, pattern: RegExp) => {
    const names = await readdir(folder).catch(() => []);
    const name = names
      .filter(each => pattern.test(each))
      .sort()
      .at(-1);
    return name && join(folder, name);
  };
  const build = await newestIn(browsersFolder(), /^ffmpeg-\d+$/);
  return build && newestIn(build, /^ffmpeg-(linux|mac|win)/);
}

/** Visits each frame of a video as a PNG, in order. */
export async function eachPng(
  ffmpeg: string,
  video: string,
  visit: (index: number, png: Buffer) => Promise<void>,
): Promise<void> {
  const folder = temporaryIn(tmpdir());
  await mkdir(folder, { mode: 0o700 });
  try {
    const input = ['-nostdin', '-loglevel', 'error', '-f', 'matroska', '-i', `file:${resolve(video)}`];
    const output = ['-fps_mode', 'passthrough', '-compression_level', '1', '%07d.png'];
    await promisify(execFile)(ffmpeg, [...input, ...output], { cwd: folder }).catch(() => {
      throw new Error(
        "Playwright's ffmpeg cannot decode the video. Install ffmpeg, or set CLICKCAST_FFMPEG to its path.",
      );
    });
    for (const [index, name] of (await readdir(folder)).sort().entries())
      await visit(index, await readFile(join(folder, name)));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
