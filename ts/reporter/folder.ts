// The report's folder, which may hold the user's files too.
import { lstat, mkdir, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sweep, temporaryIn } from './leftovers';

export const INDEX = 'index.html';
export const DIGEST = 'digest.md';
/** By which an index is known to be ours. */
export const SIGNATURE = '<meta name="generator" content="clickcast reporter">';

/** Lists the tests' folders, so that the next run removes those and no others. */
const MANIFEST = '.clickcast-report.json';
const TEST_FOLDER = /^[\p{L}\p{N}][\p{L}\p{N}-]*$/u;
const OUR_FILE = /^(\.clickcast-partial-.*|digest\.md|sheet(-\d+)?\.\w+|reel(-\d+)?\.(gif|webp|mp4)(\.json)?)$/;
const FRAMES_FOLDER = /^reel(-\d+)?\.(gif|webp|mp4)\.frames$/;
const OUR_FRAME = /^(step-\d+\.png|sheet\.jpg|\.clickcast-files\.json|\.clickcast-partial-.*)$/;

export async function writeWhole(path: string, content: string | Buffer): Promise<void> {
  const staged = temporaryIn(dirname(path));
  try {
    await writeFile(staged, content);
    await rename(staged, path);
  } finally {
    await rm(staged, { force: true });
  }
}

const notOurs = (path: string) =>
  new Error(`${path} is not clickcast's. Set the reporter's outputFolder to another folder.`);

/** Removes the last report from `folder`, and notes that `names` are about to be written. */
export async function makeRoom(folder: string, names: string[]): Promise<void> {
  await mkdir(folder, { recursive: true });
  const index = await readFile(join(folder, INDEX), 'utf8').catch(() => undefined);
  if (index !== undefined && !index.includes(SIGNATURE)) throw notOurs(join(folder, INDEX));
  const present = await readdir(folder);
  if (present.includes(DIGEST) && !present.includes(MANIFEST)) throw notOurs(join(folder, DIGEST));
  await sweep(folder);
  for (const name of await listed(folder)) await removeOurs(join(folder, name), OUR_FILE);
  await writeWhole(join(folder, MANIFEST), JSON.stringify(names));
}

async function listed(folder: string): Promise<string[]> {
  try {
    const names = JSON.parse(await readFile(join(folder, MANIFEST), 'utf8')) as unknown[];
    return names.filter((name): name is string => typeof name === 'string' && TEST_FOLDER.test(name));
  } catch {
    return [];
  }
}

async function removeOurs(folder: string, ours: RegExp): Promise<void> {
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) return;
  await sweep(folder);
  for (const name of await readdir(folder)) {
    if (FRAMES_FOLDER.test(name)) await removeOurs(join(folder, name), OUR_FRAME);
    else if (ours.test(name)) await rm(join(folder, name), { recursive: true });
  }
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}
