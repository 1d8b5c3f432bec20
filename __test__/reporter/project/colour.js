const { test: base } = require('@playwright/test');

const kept = { video: { video: 'on' }, trace: { trace: 'on' }, both: { video: 'on', trace: 'on' } };

for (const [name, options] of Object.entries(kept)) {
  base.extend(options)(`colour by ${name}`, async ({ page }) => {
    await page.goto(name === 'trace' ? '/colour?repaint' : '/colour');
    await page.waitForTimeout(600);
    await page.click('#go');
    await page.waitForTimeout(1300);
    throw new Error(`painted at ${await page.waitForFunction('window.paintedAt')}`);
  });
}
