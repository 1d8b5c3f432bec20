// The Node API, in this process and in a user's project, away from the real user's settings.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isolatedEnv, scratch } from './cli.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const env = isolatedEnv();
for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;

export const CHECKOUT = `<title>Checkout</title><input id=email><input id=pin type=password>
  <button id=pay onclick="toast.textContent = 'Card declined'; setTimeout(() => { toast.textContent = ''; done.textContent = 'Paid by ' + email.value }, 120)">Pay</button>
  <p id=toast></p><p id=done></p>`;

/** A folder with these files, in which `clickcast` and the named packages are installed. */
export function project(t, files, packages = []) {
  const folder = scratch(t, files);
  mkdirSync(join(folder, 'node_modules/@types'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/clickcast'));
  for (const name of packages) symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  return folder;
}

/** Runs Node until it ends by itself. */
export function node(args, cwd, more = {}) {
  const { NODE_TEST_CONTEXT: _, ...own } = isolatedEnv(more);
  return new Promise(resolve => {
    execFile(process.execPath, args, { cwd, env: own }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
