const { expect, test } = require('clickcast/playwright');

test.use({
  video: 'on',
  trace: 'on',
  deviceScaleFactor: 2,
  viewport: { width: 640, height: 400 },
  clickcast: { keep: 'always', format: 'gif' },
});

test('is filmed twice', async ({ page }) => {
  await page.goto('/shop');
  await page.getByText('Pay').click();
  await expect(page).toHaveTitle('gone');
});
