// Records a flow in Gitea, and puts its reel and contact sheet in docs/images/. Run `npm run build` first.
import { copyFileSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { flowVariables } from './apps/flows.mjs';
import { startApp } from './apps/start.mjs';
import { clickcast } from './bench/measure.mjs';
import { root } from './lib/project.mjs';

const MAX_REEL_BYTES = 4_000_000;
const reel = join(root, 'out/showcase.webp');
const images = join(root, 'docs/images');

const app = await startApp('gitea');
const scenario = join(root, 'scripts/apps/showcase/showcase.yml');
await clickcast(['run', scenario, ...flowVariables(app), '--for-humans', '--out', reel]).finally(() => app.stop());

const { size } = statSync(reel);
if (size > MAX_REEL_BYTES) throw new Error(`${reel} has ${size} bytes, over ${MAX_REEL_BYTES}. Shorten the scenario.`);
mkdirSync(images, { recursive: true });
copyFileSync(reel, join(images, 'reel.webp'));
copyFileSync(`${reel}.frames/sheet.jpg`, join(images, 'sheet.jpg'));
console.log(`wrote docs/images/reel.webp (${size} bytes) and docs/images/sheet.jpg`);
