// Files and folders in the making. Node has no file locks, so each is named after its process, to tell one whose
// process was killed.
import { createHash, randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';

const NAME = /^\.clickcast-reporter-([0-9a-f]{8})-([1-9]\d*)-[0-9a-f]{12}$/;
/** A process of another machine or container cannot be asked, but none writes one file for this long. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

function pidNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}

/** Stands for where process ids mean what they do here. */
const place = () => createHash('sha256').update(`${hostname()} ${pidNamespace()}`).digest('hex').slice(0, 8);

/** A new path in `folder`, which a later `sweep` removes if this process dies first. */
export const temporaryIn = (folder: string) =>
  join(folder, `.clickcast-reporter-${place()}-${process.pid}-${randomBytes(6).toString('hex')}`);

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes what killed reporters left in `folder`. What cannot be removed waits for the next sweep. */
export async function sweep(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [, itsPlace, pid] = NAME.exec(name) ?? [];
    const found = pid && (await lstat(join(folder, name)).catch(() => undefined));
    if (!found || found.uid !== (process.getuid?.() ?? found.uid)) continue;
    const isAbandoned = itsPlace === place() ? hasEnded(Number(pid)) : Date.now() - found.mtimeMs > ABANDONED_MS;
    if (isAbandoned) await rm(join(folder, name), { recursive: true, force: true }).catch(() => {});
  }
}
