// Builds a Debian package from the tarballs that `npm run pack` made, and puts it beside them.
import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { platformName } from './lib/addon.mjs';
import { DEFAULT_FOLDER, manifestIn, NOTICES, packagesFor, tarballIn, version } from './lib/packages.mjs';
import { fail, root, run, temporaryFolder } from './lib/project.mjs';

const ARCHITECTURES = { 'linux-x64-gnu': 'amd64', 'linux-arm64-gnu': 'arm64' };

const { values } = parseArgs({ options: { from: { type: 'string', default: DEFAULT_FOLDER } } });
const from = resolve(values.from);
const platform = await platformName();
const architecture = ARCHITECTURES[platform] ?? fail(`A .deb is built on ${Object.keys(ARCHITECTURES).join(' or ')}.`);

const tree = temporaryFolder();
function folder(path) {
  mkdirSync(join(tree, path), { recursive: true });
  return join(tree, path);
}
const home = folder('usr/lib/clickcast');
const installed = name => folder(`usr/lib/clickcast/node_modules/${name}`);
const native = installed(`clickcast-${platform}`);

function addPackages() {
  for (const name of packagesFor([platform])) {
    run('tar', ['-xzf', tarballIn(from, name), '--strip-components=1', '-C', installed(name)]);
  }
  // Dependencies come from the checkout, at their locked versions.
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  for (const [path, { dev, devOptional }] of Object.entries(packages)) {
    if (path && !dev && !devOptional) cpSync(join(root, path), join(home, path), { recursive: true });
  }
}

function addCommand(name) {
  const script = join(installed(name), manifestIn(installed(name)).bin[name]);
  // The Node that the package depends on, rather than whichever is first on the path.
  writeFileSync(script, readFileSync(script, 'utf8').replace('#!/usr/bin/env node', '#!/usr/bin/node'));
  chmodSync(script, 0o755);
  const bin = folder('usr/bin');
  symlinkSync(relative(bin, script), join(bin, name));
}

/** The newest glibc whose symbols the addon asks for. */
function glibcNeeded() {
  const addon = readFileSync(join(native, manifestIn(native).main), 'latin1');
  return `2.${Math.max(...Array.from(addon.matchAll(/GLIBC_2\.(\d+)/g), match => Number(match[1])))}`;
}

// In Debian's order of versions, it is `~` that marks a pre-release.
const debVersion = version.replace('-', '~');

function control() {
  const { DEBFULLNAME = 'The clickcast authors', DEBEMAIL } = process.env;
  const kilobytes = parseInt(run('du', ['-sk', join(tree, 'usr')], { stdio: 'pipe' }));
  return `Package: clickcast
Version: ${debVersion}
Architecture: ${architecture}
Maintainer: ${DEBFULLNAME}${DEBEMAIL ? ` <${DEBEMAIL}>` : ''}
Installed-Size: ${kilobytes}
Depends: nodejs (>= 20), libc6 (>= ${glibcNeeded()}), libgcc-s1, libstdc++6
Recommends: chromium | google-chrome-stable | microsoft-edge-stable
Suggests: ffmpeg
Section: devel
Priority: optional
Description: browser recorder for people and agents
 ${manifestIn(root).description}.
`;
}

addPackages();
addCommand('clickcast');
addCommand('clickcast-mcp');
const docs = folder('usr/share/doc/clickcast');
copyFileSync(join(native, 'LICENSE'), join(docs, 'copyright'));
const notices = [native, installed('clickcast')].map(path => readFileSync(join(path, NOTICES), 'utf8'));
writeFileSync(join(docs, NOTICES), notices.join('\n'));
writeFileSync(join(folder('DEBIAN'), 'control'), control());
run('chmod', ['-R', 'u=rwX,go=rX', tree]);

const deb = join(from, `clickcast_${debVersion}_${architecture}.deb`);
run('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z6', '--build', tree, deb], {
  stdio: ['inherit', 'ignore', 'inherit'],
});
console.log(deb);
