// Installs what a user gets. It makes a release build, unless BENCH_PACKAGES names a folder that is packed already.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildAddon } from '../lib/addon.mjs';
import { npm } from '../lib/packages.mjs';
import { root } from '../lib/project.mjs';
import { packOtherPlatforms, startRegistry } from '../lib/registry.mjs';
import { timed } from './measure.mjs';

const script = (name, args, options) => timed(process.execPath, [join(root, 'scripts', name), ...args], options);

/** Gives the folder of a new project, inside `folder`, that has installed clickcast-mcp. */
export async function installPacked(folder) {
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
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
  return cwd;
}
