// Bundles the in-page TypeScript into the scripts that crates/browser and the Playwright fixture embed.
import { build } from 'esbuild';
import { isMain, root, writeChanged } from './lib/project.mjs';

export const BUNDLES = {
  'crates/browser/src/generated/page.js': 'page/index.ts',
  'crates/browser/src/generated/hooks.js': 'page/hooks/index.ts',
  'crates/browser/src/generated/readers.js': 'page/readers/index.ts',
  'crates/browser/src/generated/repeatable.js': 'page/repeatable/index.ts',
  'crates/browser/src/generated/stepped.js': 'page/stepped/index.ts',
  'crates/browser/src/generated/webdriver-init.js': 'page/webdriver-init/index.ts',
  'ts/generated/playwright-init.json': 'page/playwright-init/index.ts',
};
/** Modules whose exports take the place of globals, by entry. */
const INJECTED = {
  'page/playwright-init/index.ts': ['page/playwright-init/builtins.ts'],
  'page/webdriver-init/index.ts': ['page/webdriver-init/builtins.ts'],
};

/** The text of each bundle, by its path. */
export async function pageBundles() {
  const bundles = Object.entries(BUNDLES).map(async ([path, entry]) => {
    const { outputFiles } = await build({
      absWorkingDir: root,
      entryPoints: [entry],
      inject: INJECTED[entry],
      bundle: true,
      minify: true,
      legalComments: 'none',
      format: 'iife',
      target: 'es2022',
      // One line, so that a document into which webdriver-init is injected keeps its line numbers.
      supported: { 'template-literal': false },
      write: false,
    });
    // webdriver-init goes into documents of any encoding, and the bundler leaves regular expressions as they are.
    const text = outputFiles[0].text.replace(
      /[\u0080-\uffff]/g,
      each => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    return [path, path.endsWith('.json') ? `${JSON.stringify(text)}\n` : text];
  });
  return Object.fromEntries(await Promise.all(bundles));
}

if (isMain(import.meta)) writeChanged(await pageBundles());
