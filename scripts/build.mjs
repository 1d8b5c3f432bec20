// Builds everything that runs: the page bundles, the addon and dist/. `--release` optimises the addon fully.
import { build as bundle } from 'esbuild';
import { pageBundles } from './bundle-page.mjs';
import { buildAddon } from './lib/addon.mjs';
import { bundleMcp } from './lib/bundle-mcp.mjs';
import { isMain, root, writeChanged } from './lib/project.mjs';

/** Leaves an import out of a bundle, to be loaded from `path` when it is needed. */
const apart = (filter, path) => ({
  name: path,
  setup: bundler => bundler.onResolve({ filter }, () => ({ path, external: true })),
});

export async function buildTypeScript() {
  const options = {
    absWorkingDir: root,
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // `require` spares the start of Node's ES module loader.
    supported: { 'dynamic-import': false },
  };
  const entryPoints = {
    cli: 'ts/cli/main.ts',
    'cli-full': 'ts/cli/full.ts',
    index: 'ts/api/index.ts',
    reporter: 'ts/reporter/index.ts',
    playwright: 'ts/playwright/index.ts',
  };
  await Promise.all([
    bundle({
      ...options,
      entryPoints,
      packages: 'external',
      plugins: [apart(/\/mcp\/index\.js$/, './mcp.js'), apart(/\.\/full\.js$/, './cli-full.js')],
    }),
    bundleMcp(options),
  ]);
}

export async function build(options) {
  writeChanged(await pageBundles());
  await buildAddon(options);
  await buildTypeScript();
}

if (isMain(import.meta)) await build({ release: process.argv.includes('--release') });
