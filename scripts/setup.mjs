// Sets up a checkout without recording or testing. `--tests` also installs the programs that the tests use.
import { installPrograms } from './lib/programs.mjs';
import { run } from './lib/project.mjs';
import { setUp } from './lib/setup.mjs';

if (process.argv.includes('--tests')) installPrograms();
await setUp();
run(process.execPath, ['dist/cli.js', 'doctor']);
