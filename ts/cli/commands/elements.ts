import { call } from '../../api/call';
import type { DiscoveredElement, ElementsRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command } from '../command';
import { flagFor, gridFlags, jsonFlag, pageFlags, verboseFlag } from '../flags';

function line({ role, text, selector, score, accessibility }: DiscoveredElement): string {
  const states = Object.entries(accessibility?.state ?? {}).filter(([, value]) => value !== null);
  const about = [
    `role=${accessibility?.role ?? ''}`,
    `name=${JSON.stringify(accessibility?.name ?? '')}`,
    states.length > 0 && `[${states.map(state => state.join('=')).join(',')}]`,
    accessibility?.grid_cell && `[cell=${accessibility.grid_cell.join(',')}]`,
  ];
  return `  [${role.padStart(10)}] ${(text || '<no name>').padEnd(40)}  ${selector}  (score=${score})  a11y(${about.filter(Boolean).join(' ')})`;
}

export const elements: Command<ElementsRequest & { json?: boolean }> = {
  name: 'elements',
  summary: "List a page's controls, each with a selector that matches it alone.",
  whenToUse: 'You need selectors for a scenario, or a step could not find its element.',
  examples: ['elements http://localhost:3000 --limit 50 --json'],
  args: [{ usage: '<url>', field: 'url', help: 'The page to open.' }],
  flags: [flagFor('ElementsRequest', 'limit'), jsonFlag, verboseFlag, ...pageFlags, ...gridFlags],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    const found = await withBrowser(request.settings, context, () => call('elements', request, context));
    if (json) return terminal.json(found);
    for (const text of [...found.map(line), '', `${found.length} elements`]) terminal.result(text);
  },
};
