// The system's package manager: for a browser itself, and for the libraries of a downloaded browser.
import { spawnSync } from 'node:child_process';
import { accessSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ClickcastError } from '../api/error';

export type Engine = 'chromium' | 'firefox' | 'webkit';

export interface SystemOptions {
  say(text: string): void;
  /** Whether this command line, which installs system packages, may be run. */
  allow(command: string): Promise<boolean>;
}

type CommandLine = [program: string, ...args: string[]];

const APT_UPDATE: CommandLine = ['apt-get', 'update'];
const APT_FLAGS = ['-y', '--no-install-recommends'];

/** `existsSync` is false for one of Windows' app aliases, which `winget` is. */
function exists(path: string): boolean {
  try {
    accessSync(path);
    return true;
  } catch {
    return false;
  }
}

function onPath(program: string): boolean {
  const name = process.platform === 'win32' ? `${program}.exe` : program;
  return (process.env.PATH ?? '').split(delimiter).some(folder => exists(join(folder, name)));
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
          // Ubuntu's package only fetches a snap, which a container cannot run.
          'apt-get':
            !isDistribution('ubuntu') &&
            apt('chromium', ...(isDistribution('debian') ? ['chromium-headless-shell'] : [])),
          ...recipes('chromium', 'google-chrome', 'Google.Chrome'),
        },
        otherwise:
          'Install Chrome from https://www.google.com/chrome/, or set CLICKCAST_DOWNLOAD_HOST to a mirror of Chrome for Testing.',
      };
    case 'firefox':
      return {
        // Ubuntu has only a snap.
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

/** On Windows the full browser's sandbox cannot read its own files until its installer has given it access. */
export function grantSandboxAccess(executable: string): void {
  const [folder, setup] = [dirname(executable), join(dirname(executable), 'setup.exe')];
  if (process.platform === 'win32' && existsSync(setup))
    spawnSync(setup, [`--configure-browser-in-directory=${folder}`]);
}

async function runAll(plain: CommandLine[], { say, allow }: SystemOptions): Promise<void> {
  const needsSudo = process.platform === 'linux' && process.getuid?.() !== 0;
  const commands = plain.map((command): CommandLine => (needsSudo ? ['sudo', ...command] : command));
  const spelt = commands.map(words => words.map(word => (/^[\w.=-]+$/.test(word) ? word : `'${word}'`)).join(' '));
  const hint = `Run: ${spelt.join(' && ')}`;
  if (!(await allow(spelt.join(' && ')))) {
    const consent = `${hint}\nOr add --with-deps to have that run.`;
    throw new ClickcastError('browser_missing', 'system packages are installed only if you agree', consent);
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
