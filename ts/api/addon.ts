import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { ClickcastError, messageOf } from './error';
import { trackerUrl } from './installation';
import { platformName, PREBUILT } from './platform';

interface Addon {
  Call: new (method: string, request: string, buffers?: Buffer[]) => { next(): Promise<string>; cancel(): void };
  Lease: new (id: number) => { release(): void };
  setTracker(address: string): void;
}

const REINSTALL =
  'Install clickcast again on this machine, without --omit=optional. ' +
  'If that changes nothing, delete node_modules and the lock file first.';
const FROM_SOURCE = 'Build clickcast from a checkout, which needs Rust.';

let loaded: Addon | undefined;

/** The native addon, loaded on first use: the one built from this source, or else the platform's package. */
export function addon(): Addon {
  if (loaded) return loaded;
  const platform = platformName();
  const built = join(__dirname, '..', `clickcast.${platform}.node`);
  loaded = existsSync(built) ? load(built, 'Build clickcast again on this machine.') : loadPrebuilt(platform);
  return loaded;
}

function loadPrebuilt(platform: string): Addon {
  if (existsSync(join(__dirname, '../Cargo.toml'))) {
    throw new ClickcastError('internal', `this checkout is not built for ${platform}`, 'Run `npm run build`.');
  }
  if (!PREBUILT.includes(platform)) {
    const hint = `There are packages for ${PREBUILT.join(', ')}. ${FROM_SOURCE}`;
    throw new ClickcastError('internal', `clickcast has no package for this platform, ${platform}`, hint);
  }
  const name = `clickcast-${platform}`;
  const installed = versionOf(name);
  if (installed !== version) {
    const fault = installed ? `is at ${installed}, and clickcast at ${version}` : 'is not installed';
    throw new ClickcastError('internal', `${name}, the native part of clickcast, ${fault}`, REINSTALL);
  }
  return load(name, `The file is damaged, or this system is older than the package supports. ${FROM_SOURCE}`);
}

function versionOf(name: string): string | undefined {
  try {
    return (require(`${name}/package.json`) as { version: string }).version;
  } catch {
    return undefined;
  }
}

function load(path: string, hint: string): Addon {
  try {
    const native = require(path) as Addon;
    native.setTracker(trackerUrl());
    return native;
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new ClickcastError('internal', `cannot load the native part of clickcast: ${cause}`, hint);
  }
}
