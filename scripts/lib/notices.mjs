// The licence notices of all that is compiled or bundled into clickcast.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLES } from '../bundle-page.mjs';
import { MCP_ENTRY } from './bundle-mcp.mjs';
import { licencesOf } from './licences.mjs';
import { manifestIn, platforms, TARGETS } from './packages.mjs';
import { root, run } from './project.mjs';

const PREFACE = `clickcast holds the work of others, which is listed here with its licences.
The source of each part is at the address given, and in its language's package registry.`;

const CODECS = `This software is based in part on the work of the Independent JPEG Group.

OpenH264's licence covers its code, but not the patents on H.264. This build is not one of Cisco's,
so Cisco pays no royalties for it.`;

const LICENCE_FILE = /^(licen[cs]e|unlicense|copying|copyright|notice|patents)/i;

/** The C and C++ libraries inside crates, whose own licence fields do not speak for them. */
const VENDORED = {
  'libwebp-sys': { name: 'libwebp', licence: 'BSD-3-Clause', folder: 'vendor' },
  'openh264-sys2': { name: 'OpenH264', licence: 'BSD-2-Clause', folder: 'upstream' },
};

const output = (program, ...args) => run(program, args, { stdio: ['inherit', 'pipe', 'inherit'] });

/** At any depth, since crates keep the notices of vendored code and data beside them. */
function licenceFiles(folder) {
  return readdirSync(folder, { recursive: true })
    .filter(
      path => LICENCE_FILE.test(basename(path)) && !/(^|[\\/])(tests?|node_modules)[\\/]|\.(rs|[cm]?js)$/.test(path),
    )
    .filter(path => !/GPL/.test(basename(path)))
    .map(path => join(folder, path))
    .filter(path => statSync(path).isFile())
    .toSorted();
}

function crates(target) {
  const tree = output(
    'cargo',
    'tree',
    '--locked',
    `--target=${target}`,
    '--edges=normal,no-proc-macro',
    '--prefix=none',
    '--format={p}',
  );
  const linked = new Set(tree.match(/^\S+ \S+/gm));
  const { packages } = JSON.parse(
    output('cargo', 'metadata', '--locked', '--format-version=1', `--filter-platform=${target}`),
  );
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .flatMap(({ name, version, license, authors, repository, manifest_path }) => {
      const folder = dirname(manifest_path);
      const crate = {
        name: `${name} ${version}`,
        licence: license,
        authors,
        address: repository,
        files: licenceFiles(folder),
      };
      const library = VENDORED[name];
      if (!library) return [crate];
      const files = licenceFiles(join(folder, library.folder));
      if (files.length === 0) throw new Error(`${name} no longer has ${library.name}'s licence in ${library.folder}/.`);
      return [
        { ...crate, files: crate.files.filter(file => !files.includes(file)) },
        { name: `${library.name}, in ${crate.name}`, licence: library.licence, address: repository, files },
      ];
    });
}

async function scripts(entryPoints) {
  const options = { absWorkingDir: root, bundle: true, platform: 'node', outdir: 'dist', write: false, metafile: true };
  const { outputs } = (await build({ ...options, entryPoints })).metafile;
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = inputs.flatMap(path => {
    const folder = /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    return folder ? [folder, ...inlinedIn(path)] : [];
  });
  return [...new Set(folders)].toSorted().map(path => {
    const folder = join(root, path);
    if (!existsSync(folder))
      throw new Error(`${path} is inside a bundled package. Add it to devDependencies, for its licence.`);
    const { name, license, homepage } = manifestIn(folder);
    return { name, licence: license, address: homepage, files: licenceFiles(folder) };
  });
}

/** The MCP SDK has other packages inside its files. It marks where they came from, but leaves out their licences. */
function inlinedIn(path) {
  const marks = readFileSync(join(root, path), 'utf8').matchAll(/^\/\/#region .*(node_modules\/(@[^/]+\/)?[^/]+)/gm);
  return Array.from(marks, mark => mark[1]);
}

const OTHERS = [
  {
    name: 'The Rust standard library',
    licence: 'MIT OR Apache-2.0',
    authors: ['The Rust Project Developers'],
    address: 'https://github.com/rust-lang/rust',
    files: [],
  },
  {
    name: 'The Inter typeface',
    licence: 'OFL-1.1',
    address: 'https://github.com/rsms/inter',
    files: [join(root, 'crates/media/assets/Inter-LICENSE.txt')],
  },
];

/** A part that came without its licence's text gets the standard one, under its authors' names. */
function textsOf(part) {
  const licences = licencesOf(part);
  if (part.files.length > 0) return part.files.map(file => readFileSync(file, 'utf8'));
  const holders = part.authors?.join(', ') || `the authors of ${part.name}`;
  return licences.map(licence => {
    const standard = join(root, `scripts/licences/${licence}.txt`);
    if (!existsSync(standard))
      throw new Error(`${part.name} has no licence file. Put the standard text in ${standard}.`);
    return `Copyright (c) ${holders}\n\n${readFileSync(standard, 'utf8')}`;
  });
}

function notices(prefaces, parts) {
  // Most parts share their texts, so each is printed once and referred to by number.
  const numbered = new Map();
  const numberOf = text => {
    const words = text.trim().split(/\s+/).join(' ');
    if (!numbered.has(words))
      numbered.set(words, { number: numbered.size + 1, text: text.replaceAll('\r', '').trimEnd() });
    return numbered.get(words).number;
  };
  const entries = parts.map(part => {
    const references = [...new Set(textsOf(part).map(numberOf))].map(number => `[${number}]`).join(' ');
    return [`${part.name}: ${part.licence} ${references}`, part.address].filter(Boolean).join('\n  ');
  });
  const texts = [...numbered.values()].map(({ number, text }) => `${`[${number}] `.padEnd(80, '-')}\n\n${text}`);
  return `${[...prefaces, entries.join('\n'), ...texts].join('\n\n')}\n`;
}

/** For the addon as it is linked on a platform. */
export const addonNotices = async platform =>
  notices([PREFACE, CODECS], [...OTHERS, ...crates(TARGETS[platform]), ...(await scripts(Object.values(BUNDLES)))]);

/** For dist/, where only the MCP server has packages bundled into it. */
export const distNotices = async () => notices([PREFACE], await scripts([MCP_ENTRY]));

/** What would keep any platform's package from being packed. */
export async function noticeFaults() {
  const faults = [];
  for (const platform of platforms)
    await addonNotices(platform).catch(error => faults.push(`${platform}: ${error.message}`));
  return faults;
}
