const { test, expect } = require('@playwright/test');

test.use({ video: 'retain-on-failure' });

test('types unseen', async ({ page }) => {
  await page.goto('/');
  await page.locator('#f2').pressSequentially('orchid7delta');
  for (const key of 'qz') await page.keyboard.press(key);
  await page.keyboard.press('Tab');
  await page.fill('#who', '~9');
  await page.fill('#absent', 'maple\u002dcreek41', { timeout: 700 });
});

test('opens a second page', async ({ page, context }) => {
  await page.goto('/');
  await page.click('#who');
  const help = await context.newPage();
  await help.goto('/second');
  await expect(help.locator('h1')).toHaveText('Manual', { timeout: 700 });
});
