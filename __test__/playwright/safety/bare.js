const { expect, test } = require('@playwright/test');

test('keeps nothing', async ({ page }) => {
  await page.goto('/login');
  await page.locator('input[name="clave"]').fill('tulip-harbor');
  for (const [box, digit] of [...'738291'].entries()) await page.locator('#boxes input').nth(box).fill(digit);
  await page.evaluate(() => document.title);
  await page.getByRole('button').click();
  await expect(page.locator('#said')).toHaveText('Welcome', { timeout: 200 });
});
