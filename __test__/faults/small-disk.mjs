// A real file system that can be filled or made read-only. It is mounted in a namespace of its own, so nobody else sees it.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { scratch } from '../support/cli.mjs';

const UNSHARE = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'small', tmpdir()]).status === 0;
export const needsMount = { skip: !canMount && 'needs user namespaces, to mount a small disk' };

export async function smallDisk(t) {
  const point = scratch(t);
  const script = 'mount -t tmpfs -o size=32m small "$0" && echo mounted && read -r line';
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, point], { stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => holder.kill());
  await once(holder.stdout, 'data');
  const path = `/proc/${holder.pid}/root${point}`;
  const ballast = join(path, 'ballast');
  const enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  return {
    path,
    /** Leaves this many bytes free. */
    fill(spare = 0) {
      rmSync(ballast, { force: true });
      const { bavail, bsize } = statfsSync(path);
      try {
        writeFileSync(ballast, Buffer.alloc(bavail * bsize - spare));
      } catch (error) {
        // Another writer took some of it meanwhile.
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(ballast),
    makeReadOnly: () => execFileSync('nsenter', [...enter, 'mount', '-o', 'remount,bind,ro', point]),
  };
}
