// The size of what a user gets from the registry, and how fast it starts.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { firstList } from './mcp.mjs';
import { bounded, race, ratio, timed } from './measure.mjs';
import { installPacked } from './packed.mjs';

function megabytes(folder) {
  const files = readdirSync(folder, { recursive: true }).map(path => lstatSync(join(folder, path)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6;
}

export default async function packages(folder) {
  const cwd = await installPacked(folder);
  const server = { command: process.execPath, args: ['node_modules/clickcast-mcp/bin.js'], cwd, env: process.env };
  const starts = await race(
    21,
    () => firstList(server),
    () => timed(process.execPath, ['-e', '0']),
  );
  return [
    bounded('Installed size, with dependencies', megabytes(join(cwd, 'node_modules')), 'MB', { most: 60 }),
    ratio(
      'Installed `clickcast-mcp` to `tools/list`, beside `node -e 0`',
      ...starts.map(seconds => seconds * 1000),
      'ms',
      4,
    ),
  ];
}
