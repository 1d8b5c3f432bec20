// The system's package manager: for a browser itself, and for the libraries of a downloaded browser.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ClickcastError } from '../api/error';

export type Engine = 'chromium' | 'firefox' | 'webkit';

export interface SystemOptions {
  say(text: string): void;
  /** Whether this command line, which uses sudo, may be run. */
  allowSudo(command: string): Promise<boolean>;
}

type CommandLine = [program: string, ...args: string[]];

const APT_UPDATE: CommandLine = ['apt-get', 'update'];
const APT_FLAGS = ['-y', '--no-install-recommends'];

function onPath(program: string): boolean {
  const names = process.platform === 'win32' ? [`${program}.exe`] : [program];
  return (process.env.PATH ?? '').split(delimiter).some(folder => names.some(name => existsSync(join(folder, name))));
}

function isDistribution(id: string): boolean {
  return existsSync('/etc/os-release') && new RegExp(`^ID=${id}$`, 'm').test(readFileSync('/etc/os-release', 'utf8'));
}

const apt = (...packages: string[]): CommandLine[] => [
  APT_UPDATE,
  ['apt-get', 'install', ...APT_FLAGS, ...packages, 'fonts-liberation'],
];

/** What each package manager has to run, by its program. */
type Recipes = Record<string, CommandLine[] | false>;

function recipes(linux: string, cask: string, winget: string): Recipes {
  return {
    dnf: [['dnf', 'install', '-y', linux]],
    zypper: [['zypper', '--non-interactive', 'install', linux]],
    pacman: [['pacman', '-S', '--needed', '--noconfirm', linux]],
    apk: [['apk', 'add', linux]],
    brew: process.platform === 'darwin' && [['brew', 'install', '--cask', cask]],
    winget: [['winget', 'install', '--exact', '--id', winget]],
  };
}

/** How to get an engine, and what to tell someone who has none of those package managers. */
function sourcesOf(engine: Engine): { managers: Recipes; otherwise: string } {
  switch (engine) {
    case 'chromium':
      return {
        managers: {
          'apt-get': apt('chromium', ...(isDistribution('debian') ? ['chromium-headless-shell'] : [])),
          ...recipes('chromium', 'google-chrome', 'Google.Chrome'),
        },
        otherwise:
          'Install Chrome, Edge or Chromium, or set CLICKCAST_DOWNLOAD_HOST to a mirror of Chrome for Testing.',
      };
    case 'firefox':
      return {
        // Ubuntu has only a snap, which cannot read our profile.
        managers: {
          'apt-get': !isDistribution('ubuntu') && apt('firefox-esr'),
          ...recipes('firefox', 'firefox', 'Mozilla.Firefox'),
        },
        otherwise: "Install Mozilla's own package, and not a snap: https://www.mozilla.org/firefox/",
      };
    case 'webkit':
      return { managers: { 'apt-get': apt('webkit2gtk-driver', 'xvfb') }, otherwise: webkitAdvice() };
  }
}

function webkitAdvice(): string {
  if (process.platform === 'darwin') return 'Safari comes with its driver. Allow it once, with: safaridriver --enable';
  if (process.platform === 'win32') return 'There is no WebKit browser for Windows. Use WSL, or another engine.';
  return "Install the packages that hold WebKitGTK's WebKitWebDriver, and Xvfb.";
}

export async function installSystemBrowser(engine: Engine, options: SystemOptions): Promise<string> {
  const { managers, otherwise } = sourcesOf(engine);
  const commands = Object.entries(managers).find(([program, recipe]) => recipe && onPath(program))?.[1];
  if (!commands)
    throw new ClickcastError('browser_missing', `no package manager here can install ${engine}`, otherwise);
  await runAll(commands, options);
  return `the system's ${engine} is installed`;
}

/** Installs the Debian packages that a Linux archive lists in `deb.deps`. */
export async function installLibraries(executable: string, options: SystemOptions): Promise<void> {
  if (process.platform !== 'linux') return;
  const list = join(dirname(executable), 'deb.deps');
  if (!onPath('apt-get') || !existsSync(list))
    return options.say('⚠ --with-deps needs apt-get and a list of packages.');
  const needs = readFileSync(list, 'utf8')
    .split('\n')
    .map(line => line.trim())
    .filter(line => /^[a-z0-9]/.test(line));
  await runAll([APT_UPDATE, ['apt-get', 'satisfy', ...APT_FLAGS, needs.join(', ')]], options);
}

/** Checks that the browser starts. Only on Linux does it depend on libraries that may be missing. */
export function checkStarts(executable: string): void {
  if (process.platform !== 'linux') return;
  const { status, stderr, error } = spawnSync(executable, ['--version'], { encoding: 'utf8', timeout: 30_000 });
  if (status === 0) return;
  throw new ClickcastError(
    'launch_failed',
    `the browser is installed, but does not start: ${error?.message ?? stderr.trim()}`,
    'Run `clickcast install --with-deps` to add the libraries that it needs.',
  );
}

async function runAll(plain: CommandLine[], { say, allowSudo }: SystemOptions): Promise<void> {
  const needsSudo = process.platform === 'linux' && process.getuid?.() !== 0;
  const commands = plain.map((command): CommandLine => (needsSudo ? ['sudo', ...command] : command));
  const spelt = commands.map(words => words.map(word => (/^[\w.=-]+$/.test(word) ? word : `'${word}'`)).join(' '));
  const hint = `Run: ${spelt.join(' && ')}`;
  if (needsSudo && !(await allowSudo(spelt.join(' && ')))) {
    throw new ClickcastError('browser_missing', "installing the system's packages needs root", hint);
  }
  for (const [index, [program, ...args]] of commands.entries()) {
    say(`$ ${spelt[index]}`);
    // Their output goes to stderr, which leaves stdout to the result.
    const { status, error } = spawnSync(program, args, { stdio: ['inherit', 2, 2] });
    // One unreachable repository fails an update, yet the packages may still be had.
    if (status !== 0 && plain[index] !== APT_UPDATE) {
      throw new ClickcastError(
        'browser_missing',
        `${program} failed: ${error?.message ?? `exit code ${status}`}`,
        hint,
      );
    }
  }
}
