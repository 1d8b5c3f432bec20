// Installs this machine's tarballs in an empty project, and records with each encoder. It needs only Node.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { DEFAULT_FOLDER, npm, packagesFor, platforms, tarballIn, version } from './lib/packages.mjs';
import { attempt, fail, run, temporaryFolder } from './lib/project.mjs';

const SIGNATURES = { gif: 'GIF89a', webp: 'WEBP', mp4: 'ftyp' };

const { values } = parseArgs({
  options: { from: { type: 'string', default: DEFAULT_FOLDER }, platform: { type: 'string' } },
});
if (!platforms.includes(values.platform)) fail(`--platform must be one of: ${platforms.join(', ')}`);

const cwd = temporaryFolder();
writeFileSync(join(cwd, 'package.json'), '{}');
const tarballs = packagesFor([values.platform]).map(name => tarballIn(resolve(values.from), name));
npm(['install', '--ignore-scripts', '--omit=optional', ...tarballs], { cwd });

const cli = join(cwd, 'node_modules/clickcast/dist/cli.js');
const clickcast = (...args) => run(process.execPath, [cli, ...args], { cwd });
if (attempt(process.execPath, [cli, 'doctor'], { cwd }).status !== 0) clickcast('install', '--with-deps');

writeFileSync(join(cwd, 'page.html'), '<button onclick="this.textContent = `Paid`">Pay</button>');
const steps = [
  { goto: pathToFileURL(join(cwd, 'page.html')) },
  { click: 'button' },
  { expect: { selector: 'button', text: 'Paid' } },
];
writeFileSync(join(cwd, 'pay.yml'), JSON.stringify({ meta: { viewport: '480x320' }, steps }));
for (const [format, signature] of Object.entries(SIGNATURES)) {
  clickcast('run', 'pay.yml', '--out', `pay.${format}`);
  assert.ok(
    readFileSync(join(cwd, `pay.${format}`))
      .subarray(0, 12)
      .includes(signature),
    `pay.${format} is not ${format}`,
  );
}
assert.equal(npm(['exec', '--no', '--', 'clickcast-mcp', '--version'], { cwd }), version);
console.log(`clickcast ${version} works on ${values.platform}.`);
