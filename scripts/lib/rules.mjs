// The project's own rules. Each returns the breaches that it finds.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { root, run } from './project.mjs';

/** What each part may import, besides itself. A folder of ts/ that is not named is a front end. */
const FRONT_END = ['ts/api', 'ts/generated', 'ts/install', 'schema', 'package.json'];
const TYPESCRIPT = {
  page: ['crates/model/src/secret/rules.json'],
  'ts/generated': [],
  'ts/api': ['ts/generated', 'schema', 'package.json'],
  'ts/install': ['ts/api'],
  'ts/cli': [...FRONT_END, 'ts/mcp'],
};
const CRATES = {
  model: [],
  media: ['model'],
  browser: ['model'],
  desktop: ['model'],
  files: ['media', 'model'],
  report: ['files', 'media', 'model'],
  session: ['browser', 'desktop', 'files', 'media', 'model', 'report'],
  playwright: ['browser', 'files', 'media', 'model', 'report', 'session'],
  agent: ['browser', 'files', 'media', 'model', 'report', 'session'],
  addon: ['agent', 'files', 'model', 'playwright', 'report', 'session'],
};

const cargo = args => run('cargo', args, { stdio: ['inherit', 'pipe', 'inherit'] });
const crates = () => JSON.parse(cargo(['metadata', '--no-deps', '--format-version=1'])).packages;

function partOf(path) {
  const names = relative(root, path).split(sep);
  return names.slice(0, { ts: 2, crates: Infinity }[names[0]] ?? 1).join('/');
}

export function importDirection() {
  const files = ['ts', 'page'].flatMap(folder =>
    readdirSync(join(root, folder), { recursive: true })
      .filter(name => name.endsWith('.ts'))
      .map(name => join(root, folder, name)),
  );
  const scripts = files.flatMap(file => {
    const allowed = [partOf(file), ...(TYPESCRIPT[partOf(file)] ?? FRONT_END)];
    return ts
      .preProcessFile(readFileSync(file, 'utf8'), true, true)
      .importedFiles.filter(
        ({ fileName }) => fileName.startsWith('.') && !allowed.includes(partOf(join(dirname(file), fileName))),
      )
      .map(({ fileName }) => `${relative(root, file)} may not import ${fileName}`);
  });
  const short = name => name.replace('clickcast-', '');
  const rust = crates().flatMap(({ name, dependencies }) =>
    dependencies
      .filter(dependency => dependency.path && !CRATES[short(name)]?.includes(short(dependency.name)))
      .map(dependency => `${name} may not depend on ${dependency.name}`),
  );
  return [...scripts, ...rust];
}

/** A test-only dependency that adds a feature to a shared one makes cargo compile that one twice. */
export function sameFeatures() {
  const tree = edges =>
    cargo(['tree', '--workspace', '--prefix=none', `--edges=${edges}`, '--format={p} [{f}]'])
      .replaceAll(' (*)', '')
      .split('\n');
  const forTests = new Set(tree('normal,build,dev'));
  const changed = [...new Set(tree('normal,build'))].filter(line => !forTests.has(line));
  return changed.map(line => `tests change the features of ${line}; turn the same ones on for the build`);
}

export function sameVersions() {
  const read = path => JSON.parse(readFileSync(join(root, path), 'utf8'));
  const { version } = read('package.json');
  const packages = readdirSync(join(root, 'npm')).map(folder => read(`npm/${folder}/package.json`));
  const others = [...crates(), ...packages, read('.claude-plugin/plugin.json')].filter(
    other => other.version !== version,
  );
  const { clickcast } = read('npm/clickcast-mcp/package.json').dependencies;
  if (clickcast !== version) others.push({ name: "clickcast-mcp's dependency", version: clickcast });
  return others.map(other => `${other.name} is at ${other.version}, and package.json at ${version}`);
}
