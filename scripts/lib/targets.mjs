// Type-checks and lints the Rust for Windows, macOS and Arm Linux, from Linux. Nothing is linked or run.
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { TARGETS } from './packages.mjs';
import { onPath } from './programs.mjs';
import { attempt, fail, root, run } from './project.mjs';

const OTHERS = ['win32-x64-msvc', 'darwin-arm64', 'linux-arm64-gnu'].map(platform => TARGETS[platform]);
/** The newest Rust for which conda-forge has all three standard libraries. */
const CONDA_RUST = '1.94.0';
const FOLDER = join(root, '.cache/targets');

/** Build scripts compile C, which a check never links. This stands in for each compiler and archiver. */
const EMPTY_TOOL = `#!/bin/sh
for word; do
  case $word in
    -Fo* | -out:*) word=\${word#-Fo}; : >"\${word#-out:}" ;;
    *.o | *.a) [ -e "$word" ] || : >"$word" ;;
  esac
done
`;

/** The folder of a Rust that has the targets, or undefined if the machine's own has them. */
function toolchain() {
  const libraries = target => run('rustc', ['--print=target-libdir', `--target=${target}`], { stdio: 'pipe' }).trim();
  if (OTHERS.every(target => existsSync(libraries(target)))) return undefined;
  const prefix = join(FOLDER, `rust-${CONDA_RUST}`);
  if (existsSync(join(prefix, 'bin/cargo'))) return join(prefix, 'bin');
  if (!onPath(['micromamba'])) fail(`Run \`rustup target add ${OTHERS.join(' ')}\`, or install micromamba.`);
  const packages = ['rust', ...[TARGETS['linux-x64-gnu'], ...OTHERS].map(target => `rust-std-${target}`)];
  run('micromamba', [
    'create',
    '-qy',
    '--no-deps',
    '-p',
    prefix,
    '-c',
    'conda-forge',
    ...packages.map(name => `${name}=${CONDA_RUST}`),
  ]);
  return join(prefix, 'bin');
}

export function lintOtherTargets() {
  mkdirSync(FOLDER, { recursive: true });
  const tool = join(FOLDER, 'empty-tool');
  writeFileSync(tool, EMPTY_TOOL);
  chmodSync(tool, 0o755);
  const standIns = OTHERS.flatMap(target => ['CC', 'CXX', 'AR'].map(name => [`${name}_${target}`, tool]));
  const env = {
    ...process.env,
    ...Object.fromEntries(standIns),
    PATH: [toolchain(), process.env.PATH].filter(Boolean).join(delimiter),
    CARGO_TARGET_DIR: join(FOLDER, 'build'),
  };
  const targets = OTHERS.map(target => `--target=${target}`);
  return (
    attempt('cargo', ['clippy', '--workspace', '--keep-going', ...targets, '--', '--deny', 'warnings'], { env })
      .status === 0
  );
}
