// Reels that a test made itself, with `clickcast/playwright`, and attached.
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { Feed } from '../api/feed';
import type { RedactedTexts, Sidecar } from '../generated/types';
import type { PageFiles } from './entry';
import { writeWhole } from './folder';
import type { Attachment, TestResult } from './playwright';
import { reworded, wordsIn } from './words';

export interface Filmed {
  files: PageFiles;
  sidecar?: Sidecar;
  warnings?: string[];
}

const REEL = /^clickcast-reel(-\d+)?$/;
/** After `merge-reports`, a file's name has nothing of its old one. */
const EXTENSIONS: Record<string, string> = {
  'image/gif': '.gif',
  'image/webp': '.webp',
  'video/mp4': '.mp4',
  'image/jpeg': '.jpg',
  'image/png': '.png',
};

export const hasOwnReel = (result: TestResult) => result.attachments.some(({ name }) => REEL.test(name));

const contentOf = async ({ body, path }: Attachment) => body ?? readFile(path ?? '');

const sidecarIn = async (attachment: Attachment) => JSON.parse(String(await contentOf(attachment))) as Sidecar;

/** The words of the first page's sidecar, which has every step. `adopt` reports a sidecar that cannot be read. */
export async function ownTexts({ attachments }: TestResult): Promise<RedactedTexts | undefined> {
  const attachment = attachments.find(({ name }) => name === 'clickcast-sidecar');
  if (!attachment) return undefined;
  return sidecarIn(attachment)
    .then(({ steps, errors = [] }) => ({ captions: steps.flatMap(({ label }) => label ?? []), errors }))
    .catch(() => undefined);
}

/** A test knows neither the reporter's patterns nor what other tests typed. */
async function redacted(sidecar: Sidecar, feed: Feed): Promise<Sidecar> {
  const words = wordsIn(sidecar);
  const hidden = new Map((await feed.redact(words)).map((text, position) => [words[position], text]));
  return reworded(sidecar, text => hidden.get(text) ?? '');
}

/** Copies them into `folder`, since Playwright removes its own at the next run. */
export async function adopt({ attachments }: TestResult, folder: string, feed: Feed): Promise<Filmed[]> {
  async function copy(attachment: Attachment, stem: string): Promise<string> {
    const name = stem + (EXTENSIONS[attachment.contentType] ?? extname(attachment.path ?? ''));
    await writeWhole(join(folder, name), await contentOf(attachment));
    return name;
  }

  const filmed: Filmed[] = [];
  for (const reel of attachments.filter(({ name }) => REEL.test(name))) {
    const suffix = REEL.exec(reel.name)?.[1] ?? '';
    const [sheet, json] = ['sheet', 'sidecar'].map(kind =>
      attachments.find(({ name }) => name === `clickcast-${kind}${suffix}`),
    );
    const files: PageFiles = {
      reel: await copy(reel, `reel${suffix}`),
      sheet: sheet && (await copy(sheet, `sheet${suffix}`)),
    };
    const sidecar = json && (await redacted(await sidecarIn(json), feed));
    if (sidecar) {
      // The steps' own frames are not attached.
      for (const step of sidecar.steps ?? []) step.frames = [];
      sidecar.media.path = join(folder, files.reel);
      files.sidecar = `${files.reel}.json`;
      await writeWhole(join(folder, files.sidecar), JSON.stringify(sidecar, null, 2));
    }
    filmed.push({ files, sidecar });
  }
  return filmed;
}
