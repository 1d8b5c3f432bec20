export const ENGINES = ['chromium', 'firefox', 'webkit'];
export const OTHER_ENGINES = ENGINES.slice(1);

/** The environment that chooses an engine. */
export const using = engine => ({ CLICKCAST_ENGINE: engine });
