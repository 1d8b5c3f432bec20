// Films a scenario with Playwright's `page.screencast`. Arguments: browser, scenario, video, variables as JSON.
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { parse } from 'yaml';
import { doStep } from '../apps/check/playwright-steps.mjs';

const [executablePath, scenario, path, variables] = process.argv.slice(2);
const { meta, steps } = parse(readFileSync(scenario, 'utf8'));
const [width, height] = meta.viewport.split('x').map(Number);

const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width, height } });
await page.screencast.start({ path, size: { width, height } });
await page.screencast.showActions();
for (const step of steps) {
  await doStep(page, step, JSON.parse(variables));
  if (step.dwell) await page.waitForTimeout(step.dwell * 1000);
}
await page.screencast.stop();
await browser.close();
