import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';

export const ENGINES = ['chromium', 'firefox', 'webkit'];
export const OTHER_ENGINES = ENGINES.slice(1);

const onPath = names =>
  names.flatMap(name => (process.env.PATH ?? '').split(delimiter).map(folder => join(folder, name))).find(existsSync);

export const FULL_CHROMIUM = onPath(['chromium', 'google-chrome', 'chromium-browser']);
const HEADLESS_SHELL = onPath(['chromium-headless-shell', 'chrome-headless-shell']);

/** The engines, and Chromium again as its headless shell. */
export const BROWSERS = [...ENGINES, ...(HEADLESS_SHELL ? ['shell'] : [])];

export const engineOf = browser => (browser === 'shell' ? 'chromium' : browser);

/** The environment that chooses one of `BROWSERS`. */
export const using = browser => ({
  CLICKCAST_ENGINE: engineOf(browser),
  ...(browser === 'shell' && { CLICKCAST_BROWSER_PATH: HEADLESS_SHELL }),
});

/** Gives a `test` that runs once on each of these engines. */
export const testOn = engines => (name, check) =>
  engines.forEach(engine => test(`${engine}: ${name}`, t => check(t, engine)));
