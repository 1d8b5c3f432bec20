import { call } from '../../api/call';
import type { ExploreRequest } from '../../generated/types';
import { withBrowser } from '../browser';
import type { Command } from '../command';
import { flagFor, pageFlags, verboseFlag } from '../flags';
import { reportSkipped, tourFlags } from '../tour';

export const explore: Command<ExploreRequest> = {
  name: 'explore',
  summary: "Map a site's pages and states by clicking what is safe, without recording.",
  whenToUse: "You need a map of a site's pages and states, and no reel.",
  examples: ['explore http://localhost:3000 --max-pages 50 -N 200 --mermaid site.mmd'],
  args: [{ usage: '<url>', field: 'url', help: 'Where to begin.' }],
  flags: [
    flagFor('ExploreRequest', 'out', { short: 'o', value: 'path' }),
    flagFor('ExploreRequest', 'mermaid', { value: 'path' }),
    flagFor('ExploreRequest', 'per_page'),
    verboseFlag,
    ...tourFlags,
    ...pageFlags,
  ],
  async run(request, context) {
    const { terminal } = context;
    const { out, map, warnings } = await withBrowser(request.settings, context, () =>
      call('explore', request, context),
    );
    const graph = `${map.graph.nodes.length} nodes, ${map.graph.edges.length} edges`;
    terminal.result(`✔ ${out} (${graph}, ${map.pages.length} page(s) explored, wall ${map.wall_s.toFixed(1)}s)`);
    if (request.mermaid) terminal.result(`  mermaid: ${request.mermaid}`);
    reportSkipped(map, out, terminal);
    for (const warning of warnings) terminal.warn(warning);
  },
};
