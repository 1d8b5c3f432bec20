// What we add to Playwright's report.
import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { TestInfo } from '@playwright/test';

const CONTENT_TYPES: Record<string, string> = {
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.mp4': 'video/mp4',
  '.jpg': 'image/jpeg',
  '.json': 'application/json',
};

/** What sets the files of a test's second and later pages apart. */
export const suffixOf = (position: number): string => (position === 0 ? '' : `-${position + 1}`);

/** Attaches a reel and the files beside it where they are, so that the sidecar's paths stay true. */
export function attachReel(testInfo: TestInfo, reel: string, suffix = ''): void {
  const files = { reel, sheet: join(`${reel}.frames`, 'sheet.jpg'), sidecar: `${reel}.json` };
  for (const [kind, path] of Object.entries(files)) {
    const contentType = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
    if (existsSync(path)) testInfo.attachments.push({ name: `clickcast-${kind}${suffix}`, path, contentType });
  }
}

export function warn(testInfo: TestInfo, description: string): void {
  if (testInfo.annotations.some(note => note.type === 'clickcast' && note.description === description)) return;
  testInfo.annotations.push({ type: 'clickcast', description });
  console.error(`clickcast: ${description}`);
}
