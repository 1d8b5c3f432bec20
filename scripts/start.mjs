// Sets up the checkout, and records the example shop. Any arguments go to `clickcast run`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { root } from './lib/project.mjs';
import { setUp } from './lib/setup.mjs';
import { serveShop } from './lib/shop.mjs';

await setUp();

const base = `base_url=${(await serveShop()).url}`;
const args = ['run', 'examples/shop.yml', '--var', base, '--out', join(root, 'out/shop.gif'), ...process.argv.slice(2)];
// On Ctrl-C the shop stays up until clickcast has written what it has.
process.on('SIGINT', () => {});
const [code] = await once(spawn(process.execPath, ['dist/cli.js', ...args], { cwd: root, stdio: 'inherit' }), 'exit');
if (code === 0) console.log('The first path above is the reel. Open it in a browser to watch it.');
process.exit(code ?? 1);
