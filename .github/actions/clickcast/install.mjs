import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execute, input, isOn } from './runner.mjs';

const SOURCE = fileURLToPath(new URL('../../..', import.meta.url));

function must({ ok, stderr }, what) {
  if (!ok) throw new Error(`Could not ${what}.\n${stderr.slice(-1000)}`);
}

function fromSource() {
  must(
    execute('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'], { cwd: SOURCE }),
    'fetch the dependencies',
  );
  must(execute('npm', ['run', 'build'], { cwd: SOURCE }), 'build clickcast, which needs Rust and a C++ compiler');
  return SOURCE;
}

function fromRegistry(version, folder) {
  // Versions before 0.5 are the Python tool's, and are not ours on npm.
  if (!/^\d+\.\d+\.\d+(-[\w.]+)?$/.test(version) || /^0\.[0-4]\./.test(version)) {
    throw new Error('The input `clickcast-version` must be an exact version from 0.5.0 on, or empty.');
  }
  const args = ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', `clickcast@${version}`];
  must(execute('npm', args), `install clickcast ${version}`);
  return join(folder, 'node_modules/clickcast');
}

/** Gives a function that runs clickcast, after installing it and a browser if the inputs ask for that. */
export function prepareClickcast(folder) {
  if (!isOn('install')) return (args, options) => execute('clickcast', args, options);
  const version = input('clickcast-version');
  const cli = join(version ? fromRegistry(version, folder) : fromSource(), 'dist/cli.js');
  const clickcast = (args, options) => execute(process.execPath, [cli, ...args], options);
  const engine = input('engine') || 'chromium';
  if (!clickcast(['doctor', `--engine=${engine}`], { quiet: true }).ok) {
    must(clickcast(['install', '--with-deps', '--', engine]), 'install a browser');
  }
  return clickcast;
}
