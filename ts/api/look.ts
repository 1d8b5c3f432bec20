// `discover` and `shot`: calls that open one page and record nothing.
import type { PictureOptions } from '../generated/options';
import type { DiscoveredElement, Notice } from '../generated/types';
import { call, type CallOptions } from './call';
import { type BrowserOptions, fromOptions } from './options';

export interface DiscoverOptions extends BrowserOptions {
  /** How many to list. Default: 20. */
  limit?: number;
}

/** Emits warnings on the process if there is no `onNotice`, since these results have no field for them. */
function heard(calling: CallOptions): CallOptions {
  const emit = (notice: Notice) => notice.kind === 'warning' && process.emitWarning(notice.message, 'ClickcastWarning');
  return { ...calling, onNotice: calling.onNotice ?? emit };
}

/** A page's controls, the most prominent first, each with a selector that matches it alone. */
export async function discover(url: string, options: DiscoverOptions = {}): Promise<DiscoveredElement[]> {
  const [request, calling] = fromOptions(options, given => [
    { url, limit: given.take<number>('limit'), settings: given.settings() },
    given.call(),
  ]);
  return call('elements', request, heard(calling));
}

/** Saves one screenshot of a page, and resolves to its path. */
export async function shot(url: string, options: BrowserOptions & PictureOptions = {}): Promise<string> {
  const [request, calling] = fromOptions(options, given => [
    { url, ...given.fields('PictureOptions'), settings: given.settings() },
    given.call(),
  ]);
  return (await call('shot', request, heard(calling))).out;
}
