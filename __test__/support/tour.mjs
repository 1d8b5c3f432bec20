// Runs `auto` or `explore` on test pages, and reads what it clicked and the edges that it found.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { clickcast, scratch } from './cli.mjs';
import { readJson } from './play.mjs';
import { serve } from './site.mjs';

export async function tour(t, command, pages, args = []) {
  const [site, cwd] = [await serve(t, pages), scratch(t)];
  const result = await clickcast([command, `${site.url}/`, '--viewport', '640x480', ...args], { cwd });
  const path = join(cwd, command === 'auto' ? 'reel.gif.json' : 'explore.json');
  const file = existsSync(path) ? readJson(path) : undefined;
  const name = id => {
    const node = file.graph.nodes.find(other => other.id === id);
    return node.url.replace(site.url, '') + (node.dom_signature ? '*' : '');
  };
  const edges = file?.graph?.edges.map(
    ({ from, to, selector }) => `${name(from)} ${/name="(.*?)"/.exec(selector)[1]} ${name(to)}`,
  );
  const clicked = file?.steps?.filter(step => step.action === 'click').map(step => step.label);
  return { ...result, site, cwd, file, edges, clicked };
}
