// Installs a browser. It is TypeScript because Node already has TLS, which would double the addon's build.
import { ClickcastError, messageOf } from '../api/error';
import { downloadChrome, type DownloadOptions } from './chrome';
import { type Engine, grantSandboxAccess, installLibraries, installSystemBrowser, type SystemOptions } from './system';

export interface InstallOptions extends DownloadOptions, SystemOptions {
  engine: Engine;
  /** Also install the system libraries that the browser needs. */
  withDeps: boolean;
}

export interface Installed {
  message: string;
  /** Known only for a download. */
  executable?: string;
}

/** Installs Chrome for Testing, or else the system's package. */
export async function install(options: InstallOptions): Promise<Installed> {
  if (options.engine !== 'chromium') return { message: await installSystemBrowser(options.engine, options) };
  let chrome;
  try {
    chrome = await downloadChrome(options);
  } catch (error) {
    // A `ClickcastError` is about our own folder, which installing from another source would not fix.
    if (options.signal.aborted || error instanceof ClickcastError) throw error;
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
    options.say(`Chrome for Testing could not be downloaded: ${messageOf(error)}${cause}`);
    return { message: await installSystemBrowser('chromium', options) };
  }
  if (options.withDeps) await installLibraries(chrome.executable, options);
  grantSandboxAccess(chrome.executable);
  return { message: `Chrome for Testing ${chrome.version} is at ${chrome.executable}`, executable: chrome.executable };
}
