import { test } from 'node:test';
import { onPath } from '../../scripts/lib/programs.mjs';

export const ENGINES = ['chromium', 'firefox', 'webkit'];
export const OTHER_ENGINES = ENGINES.slice(1);

const PROGRAMS = { firefox: ['firefox'], webkit: ['WebKitWebDriver', 'Xvfb'], shell: ['chromium-headless-shell'] };

/** A test's options, which skip it if the machine lacks this browser. */
export function needsBrowser(browser) {
  const missing = (PROGRAMS[browser] ?? []).filter(program => !onPath([program]));
  return { skip: missing.length > 0 && `needs ${missing.join(', ')}` };
}

const FULL_CHROMIUM = onPath(['chromium', 'google-chrome', 'chromium-browser']);
export const HEADLESS_SHELL = onPath(PROGRAMS.shell);

/** In these folders the browser only provides material, so they use the shell, which starts in half the time. */
const SHELL_FOLDERS = /__test__[\\/](agents|cli|docs|evidence|packages|review)[\\/]/;
/** Left to itself, clickcast would always prefer the headless shell, which most users do not have. */
export const DEFAULT_CHROMIUM = (SHELL_FOLDERS.test(process.argv[1]) && HEADLESS_SHELL) || FULL_CHROMIUM;

/** The engines, and Chromium again as its headless shell. */
export const BROWSERS = [...ENGINES, 'shell'];

export const engineOf = browser => (browser === 'shell' ? 'chromium' : browser);

/** The environment that chooses one of `BROWSERS`. */
export const using = browser => ({
  CLICKCAST_ENGINE: engineOf(browser),
  ...(browser === 'shell' && { CLICKCAST_BROWSER_PATH: HEADLESS_SHELL }),
});

/** Gives a `test` that runs once on each of these engines. */
export const testOn = engines => (name, check) =>
  engines.forEach(engine => test(`${engine}: ${name}`, needsBrowser(engine), t => check(t, engine)));

/** As `using`, with half the pixels where every frame is a screenshot, which is most of what those engines cost. */
export const usingSmall = browser => ({
  ...using(browser),
  ...(OTHER_ENGINES.includes(browser) && { CLICKCAST_VIEWPORT: '900x560' }),
});
