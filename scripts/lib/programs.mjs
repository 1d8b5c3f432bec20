// The system's programs that the tests use. A test file, or a helper of it, names its own in a line `// Needs: a, b`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { attempt, root } from './project.mjs';

/** Each program's Debian packages. */
const PACKAGES = {
  // Blender runs an orbit, and Xvfb is the screen for windows, which openbox manages and xdotool moves.
  blender: ['blender'],
  Xvfb: ['xvfb'],
  openbox: ['openbox'],
  xdotool: ['xdotool'],
  chromium: ['chromium'],
  'chromium-headless-shell': ['chromium-headless-shell'],
  firefox: ['firefox-esr'],
  WebKitWebDriver: ['webkit2gtk-driver'],
  ffmpeg: ['ffmpeg'],
  git: ['git'],
  openssl: ['openssl'],
  'c++': ['build-essential'],
  // It makes the H.264 and JPEG encoders faster.
  nasm: ['nasm'],
};
const FOR_THE_BUILD = ['c++', 'nasm'];
/** Captions need CJK and emoji fonts. */
const FONTS = ['fonts-liberation', 'fonts-noto-cjk', 'fonts-noto-color-emoji'];

/** The path of the first of these programs that is on the PATH. */
export function onPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const files = names.map(name => (process.platform === 'win32' ? `${name}.exe` : name));
  return files.flatMap(file => folders.map(folder => join(folder, file))).find(existsSync);
}

export const missingPrograms = () => Object.keys(PACKAGES).filter(program => !onPath([program]));

/**
 * Installs what is missing, on Debian alone. Anyone but root is asked by sudo, which needs a terminal.
 * What the build needs is there when this returns, and the rest when its promise resolves.
 */
export async function installPrograms() {
  if (!existsSync('/etc/os-release') || !/^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))) return;
  const lacks = name => attempt('dpkg', ['--status', name], { stdio: 'ignore' }).status !== 0;
  const missing = missingPrograms();
  const packages = [...missing.flatMap(program => PACKAGES[program]), ...FONTS.filter(lacks)];
  const isRoot = process.getuid() === 0;
  if (packages.length === 0 || !(isRoot || (onPath(['sudo']) && (process.stdin.isTTY || process.env.CI)))) return;
  console.log(`Installing for the tests: ${packages.join(' ')}`);
  const apt = (...args) => [
    isRoot ? 'env' : 'sudo',
    ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args],
    { stdio: ['inherit', 'ignore', 'inherit'] },
  ];
  const install = names => apt('install', '-y', '--no-install-recommends', ...names);
  attempt(...apt('update'));
  attempt(...install(FOR_THE_BUILD.filter(program => missing.includes(program)).flatMap(program => PACKAGES[program])));
  await once(spawn(...install(packages)), 'close');
}

export function programsNeededBy(testFile) {
  const [files, programs] = [new Set([resolve(root, testFile)]), new Set()];
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    for (const program of /^\/\/ Needs: (.*)/m.exec(source)?.[1].split(', ') ?? []) programs.add(program);
    for (const [, path] of source.matchAll(/^(?:import .*|\}) from '(\..*\.mjs)';$/gm)) {
      files.add(resolve(dirname(file), path));
    }
  }
  return [...programs];
}
