// Packs clickcast, clickcast-mcp and this machine's platform package. See docs/install.md.
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './build.mjs';
import { platformName } from './lib/addon.mjs';
import { addonNotices, distNotices } from './lib/notices.mjs';
import {
  DEFAULT_FOLDER,
  manifestIn,
  NOTICES,
  npm,
  packagesFor,
  platforms,
  repositoryAddress,
  tarballIn,
  version,
} from './lib/packages.mjs';
import { fail, root, temporaryFolder } from './lib/project.mjs';

const { values } = parseArgs({
  options: { out: { type: 'string', default: DEFAULT_FOLDER }, 'no-build': { type: 'boolean' } },
});
const out = resolve(values.out);
const platform = await platformName();
if (!platforms.includes(platform)) fail(`There is no package for ${platform}. There are: ${platforms.join(', ')}`);

// First, so that a licence that we cannot ship is found before the long build.
const notices = { addon: await addonNotices(platform), dist: await distNotices() };
if (!values['no-build']) await build({ release: true });
const staging = temporaryFolder();

/** Makes a package's folder, from its manifest and from paths in the checkout. */
function stage(manifest, paths) {
  const folder = join(staging, manifest.name);
  mkdirSync(folder);
  for (const path of [...paths, 'LICENSE']) {
    if (!existsSync(join(root, path))) fail(`${path} is missing. Run \`npm run build\`, or leave out --no-build.`);
    cpSync(join(root, path), join(folder, path.startsWith('npm/') ? basename(path) : path), { recursive: true });
  }
  // npm checks a package's provenance against this field.
  const address = repositoryAddress();
  const repository = address && { type: 'git', url: `git+${address}.git` };
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify({ repository, ...manifest }, null, 2)}\n`);
  return folder;
}

function stagePlatform() {
  const manifest = manifestIn(join(root, 'npm', platform));
  const folder = stage(manifest, [manifest.main]);
  writeFileSync(join(folder, NOTICES), notices.addon);
  writeFileSync(
    join(folder, 'README.md'),
    `# ${manifest.name}\n\n${manifest.description}. Install \`clickcast\` instead.\n`,
  );
  return folder;
}

/** The checkout's manifest builds from source. The registry's has no scripts, and takes the addon from a platform package. */
function stageMain() {
  const manifest = manifestIn(root);
  for (const field of ['private', 'scripts', 'devDependencies']) delete manifest[field];
  const expanded = path =>
    path.startsWith('*') ? readdirSync(root).filter(name => name.endsWith(path.slice(1))) : path;
  manifest.files = manifest.files.filter(path => path !== '*.node').flatMap(expanded);
  manifest.optionalDependencies = Object.fromEntries(platforms.map(name => [`clickcast-${name}`, version]));
  const folder = stage({ ...manifest, files: [...manifest.files, NOTICES] }, [...manifest.files, 'README.md']);
  writeFileSync(join(folder, NOTICES), notices.dist);
  return folder;
}

function stageMcp() {
  const manifest = manifestIn(join(root, 'npm/clickcast-mcp'));
  return stage(
    manifest,
    [...manifest.files, 'README.md'].map(path => `npm/clickcast-mcp/${path}`),
  );
}

mkdirSync(out, { recursive: true });
npm(['pack', '--pack-destination', out, stagePlatform(), stageMain(), stageMcp()], { cwd: staging });
for (const name of packagesFor([platform])) console.log(tarballIn(out, name));
