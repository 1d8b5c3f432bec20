// Finds import cycles among each crate's top-level modules, which the compiler allows.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.mjs';

const withoutComments = source => source.replace(/\/\/.*/g, '');

/** The first name of each path that follows `prefix`, as `a` and `b` in `crate::{a::X, b}`. */
function namesAfter(prefix, source) {
  return [...source.matchAll(new RegExp(`(?<![\\w:])${prefix}(\\{[^;]*;|\\w+)`, 'g'))].flatMap(([, rest]) => {
    let depth = 0;
    const outer = [...rest].filter(sign => (sign === '{' ? ++depth : sign === '}' ? depth-- : depth) <= 1).join('');
    return outer.split(/[{,]/).flatMap(path => /^\s*(\w+)/.exec(path)?.[1] ?? []);
  });
}

/** For each top-level module, those that it imports. `files` are sources by their path under `src`. */
export function moduleGraph(files) {
  const exported = [...withoutComments(files['lib.rs']).matchAll(/^pub use (\w+)::([^;]+);/gm)];
  const homes = new Map(exported.flatMap(([, module, names]) => names.match(/\w+/g).map(name => [name, module])));
  const graph = new Map();
  for (const [path, whole] of Object.entries(files).filter(([path]) => path !== 'lib.rs')) {
    const [source] = withoutComments(whole).split(/^#\[cfg\(test\)\]\nmod \w+ \{/m);
    const depth = path.replace(/\/mod\.rs$/, '').split('/').length;
    const module = /^\w+/.exec(path)[0];
    const names = ['crate::', 'super::'.repeat(depth)].flatMap(prefix => namesAfter(prefix, source));
    const imported = names.map(name => homes.get(name) ?? name).filter(name => name !== module);
    graph.set(module, new Set([...(graph.get(module) ?? []), ...(path.endsWith('tests.rs') ? [] : imported)]));
  }
  return graph;
}

/** One cycle for each import that closes one. */
export function cyclesIn(graph) {
  const [cycles, done] = [[], new Set()];
  const visit = (module, path) => {
    if (path.includes(module)) return cycles.push([...path.slice(path.indexOf(module)), module]);
    if (done.has(module)) return;
    for (const next of graph.get(module) ?? []) visit(next, [...path, module]);
    done.add(module);
  };
  for (const module of graph.keys()) visit(module, []);
  return cycles;
}

export function moduleCycles() {
  const crates = ['.', ...readdirSync(join(root, 'crates')).map(name => `crates/${name}`)];
  return crates.flatMap(crate => {
    const folder = join(root, crate, 'src');
    if (!existsSync(folder)) return [];
    const paths = readdirSync(folder, { recursive: true }).filter(path => path.endsWith('.rs'));
    const files = paths.map(path => [path.replaceAll('\\', '/'), readFileSync(join(folder, path), 'utf8')]);
    const cycles = cyclesIn(moduleGraph(Object.fromEntries(files)));
    return cycles.map(cycle => `${crate}: these modules import each other: ${cycle.join(' -> ')}`);
  });
}
