import { test } from 'node:test';

export const ENGINES = ['chromium', 'firefox', 'webkit'];
export const OTHER_ENGINES = ENGINES.slice(1);

/** The environment that chooses an engine. */
export const using = engine => ({ CLICKCAST_ENGINE: engine });

/** Gives a `test` that runs once on each of these engines. */
export const testOn = engines => (name, check) => engines.forEach(engine => test(`${engine}: ${name}`, t => check(t, engine)));
