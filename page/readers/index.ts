// Functions that the core runs on the page's own objects, in the page's own world. They leave nothing behind.

import { component } from './component.js';
import { contents } from './contents.js';

/** The core wraps this bundle in a function that has this parameter. */
declare const readers: Record<string, unknown>;

readers['component'] = component;
readers['contents'] = contents;
