// The files that are installed beside the code, read when they are needed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export function readInstalled(path: string): string {
  return readFileSync(join(__dirname, '..', path), 'utf8').replace(/^\uFEFF/, '');
}

/** The issue tracker's URL, or an empty string. */
export function trackerUrl(): string {
  const { bugs } = JSON.parse(readInstalled('package.json')) as { bugs?: string | { url?: string } };
  return (typeof bugs === 'string' ? bugs : bugs?.url) ?? '';
}
