// Installs an app's pinned packages from the registries, under .cache/apps.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onPath } from '../lib/programs.mjs';
import { attempt, root } from '../lib/project.mjs';

/** A folder of the cache that is named after what it is made from, so that a new pin or seed gets a new one. */
export function cacheFolder(name, source) {
  const cache = join(root, '.cache/apps');
  mkdirSync(cache, { recursive: true });
  // Python's scripts hold their absolute path, which must not depend on the checkout that shares the cache.
  return join(realpathSync(cache), `${name}-${createHash('sha256').update(source).digest('hex').slice(0, 8)}`);
}

function check(program, args) {
  const { status } = attempt(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}`);
}

const REGISTRIES = {
  conda: {
    bin: 'bin',
    install(folder, packages) {
      const micromamba = onPath(['micromamba']);
      if (!micromamba) {
        throw new Error(
          `${packages.join(' ')} comes from conda-forge, and micromamba is not on the PATH. ` +
            'Install it from https://mamba.readthedocs.io, or name the other apps.',
        );
      }
      check(micromamba, ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', ...packages]);
    },
  },
  pip: {
    bin: 'bin',
    install(folder, packages) {
      check(process.env.PYTHON ?? 'python3', ['-m', 'venv', folder]);
      check(join(folder, 'bin/pip'), [
        'install',
        '--quiet',
        '--disable-pip-version-check',
        '--no-compile',
        ...packages,
      ]);
    },
  },
  npm: {
    bin: 'node_modules/.bin',
    install(folder, packages) {
      check('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts', ...packages]);
    },
  },
};

/** Gives the folder of the app's commands. */
export function install(name, { registry, packages }) {
  const folder = cacheFolder(name, packages.join(' '));
  const marker = join(folder, 'installed');
  if (!existsSync(marker)) {
    console.error(`Installing ${packages.join(' ')}`);
    rmSync(folder, { recursive: true, force: true });
    REGISTRIES[registry].install(folder, packages);
    writeFileSync(marker, `${packages.join('\n')}\n`);
  }
  return join(folder, REGISTRIES[registry].bin);
}
