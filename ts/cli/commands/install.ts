import { ClickcastError } from '../../api/error';
import type { Engine } from '../../generated/types';
import { ENGINES, installBrowser, type InstallRequest } from '../browser';
import type { Command } from '../command';
import { launchFlags, setting } from '../flags';

function engineNamed(name: string): Engine {
  const engine = ENGINES.find(known => known === name.toLowerCase());
  if (!engine)
    throw new ClickcastError('invalid_input', `cannot install ${name}`, `The engines are ${ENGINES.join(', ')}.`);
  return engine;
}

export const install: Command<InstallRequest & { engines: string[] }> = {
  name: 'install',
  summary: "Install a browser: Chrome for Testing, or the system's Chromium, Firefox or WebKit.",
  whenToUse: 'A command says that no browser was found.',
  args: [
    { usage: '[engine...]', field: 'engines', help: 'chromium, firefox or webkit. Without one: that of the settings.' },
  ],
  flags: [
    {
      name: 'with-deps',
      field: 'withDeps',
      help: 'Install the system packages that it needs, with sudo if need be, and do not ask.',
    },
    ...launchFlags.filter(flag => flag.name === 'sandbox'),
    setting('headful', { help: 'Install the full browser, which can show a window.' }),
  ],
  async run({ engines, ...request }, context) {
    const wanted = new Set(engines.map(engineNamed));
    for (const engine of wanted.size > 0 ? wanted : [undefined]) {
      context.terminal.result(await installBrowser({ ...request, settings: { ...request.settings, engine } }, context));
    }
  },
};
