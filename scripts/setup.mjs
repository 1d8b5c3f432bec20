// Sets up a checkout without recording or testing. `--tests` also installs the programs that the tests use.
import { run } from './lib/project.mjs';
import { setUp } from './lib/setup.mjs';

await setUp({ forTests: process.argv.includes('--tests') });
run(process.execPath, ['dist/cli.js', 'doctor']);
