// What `auto` and `explore` share.
import type { Blocked, LeftAlone } from '../generated/types';
import type { Flag } from './command';
import { flagFor } from './flags';
import { oneLine, type Terminal } from './terminal';

const LISTED = 10;

const option = (key: Parameters<typeof flagFor<'TourOptions'>>[1], more: Partial<Flag> = {}): Flag =>
  flagFor('TourOptions', key, { field: `tour.${key}`, group: 'Tour', ...more });

export const tourFlags = [
  option('max_steps', { short: 'N' }),
  option('max_pages'),
  option('max_duration', { value: 'seconds' }),
  option('click_timeout', { value: 'seconds' }),
  option('initial_wait', { value: 'seconds' }),
  option('traversal', { value: 'dfs|bfs' }),
  option('seed_urls', { name: 'seed-url', value: 'url' }),
  option('include', { value: 'pattern' }),
  option('exclude', { value: 'pattern' }),
  option('allow_destructive'),
];

/** Prints on stderr the controls that a tour skipped and the requests that it blocked. `file` has the whole list. */
export function reportSkipped(
  found: { left_alone: LeftAlone[]; blocked: Blocked[] },
  file: string | null,
  terminal: Terminal,
): void {
  const lists = [
    found.left_alone.map(({ role, name, why }) => `left alone: ${role} ${JSON.stringify(name)}, since ${why}`),
    found.blocked.map(({ method, url, why }) => `blocked: ${method} ${url}, since ${why}`),
  ];
  for (const lines of lists) {
    const shown = file ? lines.slice(0, LISTED) : lines;
    for (const line of shown) terminal.say(`· ${oneLine(line)}`);
    if (shown.length < lines.length) terminal.say(`· and ${lines.length - shown.length} more, in ${file}`);
  }
}
