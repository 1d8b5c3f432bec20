// What a user gets from the registry. It makes a release build, unless BENCH_PACKAGES names a folder that is packed already.
import { cpSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildAddon } from '../lib/addon.mjs';
import { npm } from '../lib/packages.mjs';
import { packOtherPlatforms, startRegistry } from '../lib/registry.mjs';
import { root } from '../lib/project.mjs';
import { firstList } from './mcp.mjs';
import { bounded, race, ratio, timed } from './measure.mjs';

const script = (name, args, options) => timed(process.execPath, [join(root, 'scripts', name), ...args], options);

function megabytes(folder) {
  const files = readdirSync(folder, { recursive: true }).map(path => lstatSync(join(folder, path)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6;
}

async function install(folder, cwd) {
  const tarballs = join(folder, 'tarballs');
  if (process.env.BENCH_PACKAGES) {
    cpSync(process.env.BENCH_PACKAGES, tarballs, { recursive: true });
  } else {
    await script('pack.mjs', ['--out', tarballs]);
    // The other suites measure the checkout's usual build.
    await buildAddon();
  }
  packOtherPlatforms(tarballs);
  const registry = await startRegistry(join(folder, 'registry'));
  try {
    const env = { ...process.env, ...registry.env };
    await script('publish.mjs', ['--from', tarballs], { env });
    writeFileSync(join(cwd, 'package.json'), '{}');
    npm(['install', '--ignore-scripts', 'clickcast-mcp'], { cwd, env });
  } finally {
    registry.close();
  }
}

export default async function packages(folder) {
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
  await install(folder, cwd);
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
