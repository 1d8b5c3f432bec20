// Where a `browse` session listens. Every `browse` command loads this file, so it needs no slow module.
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { ClickcastError } from '../../api/error';

export interface Place {
  /** A socket's path, or on Windows a pipe's name. */
  socket: string;
  /** The folder for the session's pictures. */
  pictures: string;
}

/** macOS allows a socket's path 104 bytes, of which ours takes this many after the temporary folder. */
const MAX_TEMPORARY_LENGTH = 50;

/** FNV-1a. Loading `node:crypto` would take longer than the rest of the command. */
function hash(text: string): string {
  let value = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) value = BigInt.asUintN(64, (value ^ BigInt(byte)) * 0x100000001b3n);
  return value.toString(36);
}

/** A folder that only this user can enter. On Windows the temporary folder is one already. */
function privateFolder(): string {
  const user = process.getuid?.();
  const parent = user !== undefined && Buffer.byteLength(tmpdir()) > MAX_TEMPORARY_LENGTH ? '/tmp' : tmpdir();
  const folder = join(parent, `clickcast.browse.${user ?? 'user'}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || (user !== undefined && (found.uid !== user || (found.mode & 0o077) !== 0))) {
    throw new ClickcastError('io', `others could reach a session in ${folder}`, 'Remove that folder, or set TMPDIR.');
  }
  return folder;
}

/** Any user can make a pipe of any name, so ours has a part that only this user knows. */
function pipeName(folder: string, id: string): string {
  const file = join(folder, 'pipe-key');
  if (!existsSync(file)) writeFileSync(file, crypto.randomUUID());
  return `\\\\.\\pipe\\clickcast-${readFileSync(file, 'utf8')}-${id}`;
}

/** A session with a name is the same from every folder. One without belongs to the working folder. */
export function placeOf(name: string | undefined): Place {
  const folder = privateFolder();
  const id = hash(JSON.stringify([version, process.env.CLICKCAST_HOME, name ?? { folder: process.cwd() }]));
  const socket = process.platform === 'win32' ? pipeName(folder, id) : join(folder, `${id}.sock`);
  return { socket, pictures: join(folder, id) };
}
