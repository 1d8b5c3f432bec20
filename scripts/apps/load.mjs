import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';

/** It ends by itself if this process is killed. */
const BUSY_LOOP = 'for (const parent = process.ppid; ; ) process.kill(parent, 0);';

/** Keeps every core busy, and gives a function that ends that. */
export function startLoad() {
  const children = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', BUSY_LOOP]));
  return () => children.forEach(child => child.kill());
}
