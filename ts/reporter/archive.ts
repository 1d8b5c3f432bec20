import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type Entry, open, type Options, type ZipFile } from 'yauzl';

/** A zip file, read in place. */
export interface Archive {
  names: string[];
  has(name: string): boolean;
  bytes(name: string): Promise<Buffer>;
  /** The objects in a file of JSON lines. A line that was cut short, as by a crash, is passed over. */
  objects(name: string): AsyncIterable<object>;
}

/** Of a file that is read whole, and of a line. A small zip can hold gigabytes. */
const MAX_MB = 128;

export async function withArchive<T>(path: string, use: (archive: Archive) => Promise<T>): Promise<T> {
  const zip = await promisify<string, Options, ZipFile>(open)(path, { autoClose: false });
  try {
    const entries = new Map<string, Entry>();
    await new Promise((resolve, reject) => {
      zip.on('entry', (entry: Entry) => entries.set(entry.fileName, entry));
      zip.on('end', resolve).on('error', reject);
    });
    const stream = async (name: string) => {
      const entry = entries.get(name);
      if (!entry) throw new Error(`it lacks ${name}`);
      return promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
    };
    return await use({
      names: [...entries.keys()],
      has: name => entries.has(name),
      async bytes(name) {
        if ((entries.get(name)?.uncompressedSize ?? 0) > MAX_MB << 20) throw tooLarge(name);
        return buffer(await stream(name));
      },
      async *objects(name) {
        let unended = '';
        for await (const chunk of (await stream(name)).setEncoding('utf8') as AsyncIterable<string>) {
          const [first = '', ...more] = chunk.split('\n');
          const lines = [unended + first, ...more];
          unended = lines.pop() ?? '';
          if (unended.length > MAX_MB << 20) throw tooLarge(`a line of ${name}`);
          yield* lines.flatMap(parsed);
        }
        yield* parsed(unended);
      },
    });
  } finally {
    zip.close();
  }
}

const tooLarge = (what: string) => new Error(`${what} is over the limit of ${MAX_MB} MB`);

function parsed(line: string): object[] {
  try {
    const value: unknown = JSON.parse(line);
    return value && typeof value === 'object' ? [value] : [];
  } catch {
    return [];
  }
}
