// Announces calls that reach outside the page: to the clipboard, and to whatever needs a permission.

import { COPIED, COPYING, PERMISSION_NEEDED } from '../wire.js';
import { dispatch, wrap } from './wrap.js';

const NativeEvent = CustomEvent;
const NativeBlob = Blob;
const setNativeTimeout = setTimeout.bind(globalThis);

/** How long a PDF's URL outlives its revoking, so that a PDF which has just been opened can be saved. */
const PDF_URL_GRACE_MS = 30_000;

const announce = (type: string, detail = ''): void => dispatch(window, new NativeEvent(type, { detail }));

/** The result has the outcome of `writing`, so a failure that the page does not handle is still reported as one. */
function announceCopy(writing: Promise<void>, content: () => Promise<string>): Promise<void> {
  announce(COPYING);
  const failed = (): void => announce(COPIED);
  return writing.then(
    () => void content().then(detail => announce(COPIED, detail), failed),
    (error: unknown) => {
      failed();
      throw error;
    },
  );
}

async function contentOf([item]: ClipboardItem[]): Promise<string> {
  const text = item?.types.includes('text/plain') ? await (await item.getType('text/plain')).text() : '';
  return `${item?.types.join() ?? ''}\0${text}`;
}

function hookClipboard(): void {
  const clipboard = globalThis.Clipboard?.prototype;
  wrap<unknown, [string], Promise<void>>(clipboard, 'writeText', (write, args) =>
    announceCopy(write(...args), async () => `\0${args[0]}`),
  );
  wrap<unknown, [ClipboardItem[]], Promise<void>>(clipboard, 'write', (write, args) =>
    announceCopy(write(...args), () => contentOf(args[0])),
  );
}

function hookPermissions(): void {
  const calls: [object | undefined, string[], (first?: MediaStreamConstraints) => unknown[]][] = [
    [globalThis.Geolocation?.prototype, ['getCurrentPosition', 'watchPosition'], () => ['geolocation']],
    [globalThis.Notification, ['requestPermission'], () => ['notifications']],
    [globalThis.Clipboard?.prototype, ['read', 'readText'], () => ['clipboard']],
    [
      globalThis.MediaDevices?.prototype,
      ['getUserMedia'],
      wanted => [wanted?.video && 'camera', wanted?.audio && 'microphone'],
    ],
  ];
  for (const [owner, names, needs] of calls) {
    for (const name of names) {
      wrap<unknown, [MediaStreamConstraints?], unknown>(owner, name, (call, args) => {
        for (const permission of needs(args[0])) if (permission) announce(PERMISSION_NEEDED, String(permission));
        return call(...args);
      });
    }
  }
}

function hookPdfUrls(): void {
  const pdfs = new Set<string>();
  wrap<unknown, [unknown], string>(URL, 'createObjectURL', (create, args) => {
    const url = create(...args);
    if (args[0] instanceof NativeBlob && args[0].type === 'application/pdf') pdfs.add(url);
    return url;
  });
  wrap<unknown, [string], void>(URL, 'revokeObjectURL', (revoke, args) => {
    if (pdfs.delete(args[0])) setNativeTimeout(() => revoke(...args), PDF_URL_GRACE_MS);
    else revoke(...args);
  });
}

export function hookAccess(): void {
  hookClipboard();
  hookPermissions();
  hookPdfUrls();
}
