import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';

/** The scenarios that a file, a folder or a glob stands for. Relative paths start at `folder`. */
export function scenarioFiles(pattern: string, folder = '.'): string[] {
  const path = resolve(folder, pattern);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return [pattern];
  const [glob, cwd] = found ? ['**/*.{yml,yaml}', path] : [pattern, folder];
  const files = globSync(glob, { cwd, expandDirectories: false, ignore: ['**/node_modules/**'] }).sort();
  return found ? files.map(file => join(pattern, file)) : files;
}
