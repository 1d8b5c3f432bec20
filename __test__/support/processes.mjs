// The processes that descend from one that a test started. It reads /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { getPriority } from 'node:os';

/** Nothing, once it has ended. Its start time tells it from a later process with the same number. */
function describe(pid) {
  try {
    const [state, parent, ...rest] = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1).split(' ');
    const command = readFileSync(`/proc/${pid}/cmdline`, 'latin1').replaceAll('\0', ' ');
    return state === 'Z' ? undefined : { pid: Number(pid), parent: Number(parent), started: rest[17], command };
  } catch {
    return undefined;
  }
}

/** Parents come before their children. */
export function descendants(pid) {
  const all = readdirSync('/proc')
    .filter(name => /^\d+$/.test(name))
    .map(describe)
    .filter(Boolean);
  const below = parent => all.filter(each => each.parent === parent).flatMap(child => [child, ...below(child.pid)]);
  return below(pid);
}

/** The nice value of each thread. Nothing, once the process or one of its threads has ended. */
export function threadPriorities({ pid }) {
  try {
    return readdirSync(`/proc/${pid}/task`).map(thread => getPriority(Number(thread)));
  } catch {
    return [];
  }
}

export const parentOf = ({ pid }) => describe(describe(pid).parent);

export const isRunning = ({ pid, started }) => describe(pid)?.started === started;

/** Whether it was still there to be killed. */
export function kill(found) {
  try {
    return isRunning(found) && process.kill(found.pid, 'SIGKILL');
  } catch {
    return false;
  }
}
