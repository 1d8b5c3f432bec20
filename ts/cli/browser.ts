// Getting a browser onto the machine: for `install`, and for any command that finds none.
import { call } from '../api/call';
import { ClickcastError } from '../api/error';
import type { Engine, Options } from '../generated/types';
import type { Context } from './command';

export const ENGINES: Engine[] = ['chromium', 'firefox', 'webkit'];
const OFFERS: Record<Engine, string> = {
  chromium: 'Chrome for Testing',
  firefox: 'Firefox',
  webkit: "WebKit's driver",
};

export interface InstallRequest {
  settings?: Options | undefined;
  /** System packages may be installed without asking. */
  withDeps?: boolean | undefined;
}

export async function installBrowser(
  { settings, withDeps = false }: InstallRequest,
  context: Context,
): Promise<string> {
  const { terminal, signal } = context;
  const { install } = await import('../install');
  const { engine, folder, headful } = await call('install_target', { settings }, context);
  const { message, executable } = await install({
    engine,
    folder,
    headful,
    withDeps,
    signal,
    progress: line => terminal.progress(line),
    say: text => terminal.say(text),
    allow: async command => withDeps || (terminal.interactive && terminal.confirm(`Run \`${command}\`?`, signal)),
  });
  if (engine !== 'chromium') return `✔ ${message}`;
  // Only a launch shows that the browser has its libraries, and that the system allows its sandbox. It opens no
  // window, since an image is often built without a display.
  const windowless = { headful: false, ...(headful && executable && { browser_path: executable }) };
  const { checks } = await call('doctor', { settings: { ...settings, ...windowless } }, context);
  const { ok, detail = '' } = checks.find(({ name }) => name === 'engine.chromium') ?? {};
  if (!ok) throw new ClickcastError('launch_failed', `${message}, but no browser starts`, detail);
  return executable && detail.endsWith(executable) ? `✔ ${message}` : `✔ ${message}\n  The browser in use is ${detail}`;
}

/** Does the work. If it finds no browser, offers on a terminal to install one, and tries once more. */
export async function withBrowser<T>(
  settings: Options | undefined,
  context: Context,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { terminal, signal } = context;
    if (!(error instanceof ClickcastError && error.code === 'browser_missing' && terminal.interactive)) throw error;
    // A scenario may have chosen the engine, so only the error knows which is missing.
    const engine = ENGINES.find(name => error.hint?.includes(`install ${name}`)) ?? 'chromium';
    if (!(await terminal.confirm(`No browser was found. Install ${OFFERS[engine]} now?`, signal))) throw error;
    terminal.say(await installBrowser({ settings: { headful: settings?.headful, engine } }, context));
    return work();
  }
}
