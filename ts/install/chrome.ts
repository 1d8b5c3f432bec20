// Downloads the stable release of Chrome for Testing.
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ClickcastError, messageOf } from '../api/error';
import { platformName } from '../api/platform';
import { unzip } from './unzip';

const INDEX_HOST = 'https://googlechromelabs.github.io/chrome-for-testing';
const ARCHIVE_HOST = 'https://storage.googleapis.com/chrome-for-testing-public';
const PLATFORMS: Record<string, string> = {
  'linux-x64-gnu': 'linux64',
  'linux-arm64-gnu': 'linux-arm64',
  'darwin-x64': 'mac-x64',
  'darwin-arm64': 'mac-arm64',
  'win32-x64-msvc': 'win64',
};

export interface DownloadOptions {
  folder: string;
  /** The full browser rather than the headless shell. */
  headful: boolean;
  signal: AbortSignal;
  progress(line: string): void;
}

export async function downloadChrome(options: DownloadOptions): Promise<{ version: string; executable: string }> {
  const platform = PLATFORMS[platformName()];
  if (!platform) throw new Error(`it is not built for ${platformName()}`);
  const mirror = process.env.CLICKCAST_DOWNLOAD_HOST?.replace(/\/+$/, '');
  const version = await stableVersion(mirror || INDEX_HOST, options.signal);
  const product = options.headful ? 'chrome' : 'chrome-headless-shell';
  const home = join(options.folder, product, version);
  const inside = join(`${product}-${platform}`, executableName(product));
  const installed = { version, executable: join(home, inside) };
  if (existsSync(installed.executable)) return installed;

  // Unpacked aside and then renamed, so that half a browser is never found.
  const staging = await makeStaging(options.folder, dirname(home));
  try {
    const [archive, unpacked] = [join(staging, 'browser.zip'), join(staging, 'unpacked')];
    await save(`${mirror || ARCHIVE_HOST}/${version}/${platform}/${product}-${platform}.zip`, archive, options);
    options.progress('Unpacking');
    await unzip(archive, unpacked, options.signal);
    if (!existsSync(join(unpacked, inside))) throw new Error(`the archive has no ${inside}`);
    if (!existsSync(installed.executable)) {
      await rm(home, { recursive: true, force: true });
      await rename(unpacked, home);
    }
    return installed;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

function executableName(product: string): string {
  if (process.platform === 'win32') return `${product}.exe`;
  const isApp = process.platform === 'darwin' && product === 'chrome';
  return isApp ? 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing' : product;
}

async function makeStaging(folder: string, productFolder: string): Promise<string> {
  try {
    await mkdir(productFolder, { recursive: true });
    return await mkdtemp(join(folder, '.download-'));
  } catch (error) {
    throw new ClickcastError('io', `cannot write ${folder}: ${messageOf(error)}`, 'Make that folder writable.');
  }
}

async function get(address: string, signal: AbortSignal) {
  // Node's own fetch ignores HTTPS_PROXY.
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || url.username || url.password)
    throw new Error('CLICKCAST_DOWNLOAD_HOST must be a URL without credentials');
  const proxied = Object.keys(process.env).some(name => /^https?_proxy$/i.test(name) && process.env[name]);
  const response = await fetch(url, { signal, ...(proxied && { dispatcher: new EnvHttpProxyAgent() }) });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${url.href} answered ${response.status}`);
}

async function stableVersion(host: string, signal: AbortSignal): Promise<string> {
  const response = await get(`${host}/last-known-good-versions.json`, signal);
  const index = (await response.json()) as { channels?: { Stable?: { version?: unknown } } } | null;
  const version = index?.channels?.Stable?.version;
  // Check the version's format, since it becomes a folder's name.
  if (typeof version !== 'string' || !/^\d+(\.\d+){3}$/.test(version))
    throw new Error('the index names no stable version');
  return version;
}

async function save(url: string, file: string, { signal, progress }: DownloadOptions): Promise<void> {
  const response = await get(url, signal);
  const total = Number(response.headers.get('content-length'));
  async function* chunks() {
    let received = 0;
    for await (const chunk of response.body ?? []) {
      received += chunk.length;
      progress(`Downloading Chrome for Testing: ${received >> 20}${total ? ` of ${total >> 20}` : ''} MB`);
      yield chunk;
    }
  }
  await pipeline(chunks, createWriteStream(file), { signal });
}
