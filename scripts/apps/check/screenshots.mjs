// A flow as a Playwright test, with `toHaveScreenshot` after each step. It ends at the first failure.
import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { parse } from 'yaml';
import { doStep } from './playwright-steps.mjs';

const { flow, variables } = JSON.parse(process.env.APPS_RUN);
const { meta, steps } = parse(readFileSync(flow, 'utf8'));
const [width, height] = meta.viewport.split('x').map(Number);

test.use({ viewport: { width, height } });

test('flow', async ({ page }) => {
  for (const [position, step] of steps.entries()) {
    await test.step(`step ${position}`, async () => {
      await doStep(page, step, variables);
      await expect(page).toHaveScreenshot(`step-${position}.png`);
    });
  }
});
