// What a fault may have left in a folder.
// Needs: ffmpeg
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';

const isPartial = name => name.includes('.clickcast-partial-');
const namesIn = folder => readdirSync(folder, { recursive: true }).toSorted();
const filesIn = folder => namesIn(folder).filter(name => statSync(join(folder, name)).isFile());

export const partialsIn = folder => namesIn(folder).filter(isPartial);

/** Every file's hash, by its path. */
export const contentsOf = folder =>
  Object.fromEntries(
    filesIn(folder).map(name => [
      name,
      createHash('sha1')
        .update(readFileSync(join(folder, name)))
        .digest('hex'),
    ]),
  );

const decodes = path => spawnSync('ffmpeg', ['-v', 'error', '-xerror', '-i', path, '-f', 'null', '-']).status === 0;
const WHOLE = {
  '.json': bytes => JSON.parse(bytes),
  '.png': bytes => bytes.subarray(-8, -4).toString() === 'IEND',
  '.jpg': bytes => bytes.readUInt16BE(bytes.length - 2) === 0xffd9,
  '.webp': bytes => bytes.readUInt32LE(4) === bytes.length - 8,
  '.gif': (bytes, path) => bytes.at(-1) === 0x3b && decodes(path),
  '.mp4': (_, path) => decodes(path),
};

/** The files that have their final names and are not whole. */
export function brokenIn(folder) {
  return filesIn(folder).filter(name => {
    try {
      const path = join(folder, name);
      return !isPartial(name) && extname(name) in WHOLE && !WHOLE[extname(name)](readFileSync(path), path);
    } catch {
      return true;
    }
  });
}
