const { test, expect } = require('@playwright/test');

test.use({ trace: 'retain-on-failure' });

test('signs in <b>boldly</b>', async ({ page }) => {
  await page.goto('/');
  await test.step('Sign in', async () => {
    await page.fill('#who', 'ann');
    await page.fill('#f2', 'tulip-"Harbor"-93');
    await Promise.all([page.waitForEvent('pageerror'), page.click('#go')]);
  });
  await expect(page.locator('#f2')).toHaveValue('tulip-"Harbor"-93!', { timeout: 700 });
});

test('saves', async ({ page }) => {
  await page.goto('/profile');
  await page.getByLabel('Password').fill('orchid-5');
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByRole('button', { name: 'Save profile' })).toBeVisible({ timeout: 300 });
});

test('passes', async ({ page }) => {
  await page.goto('/');
});

test('times out', async ({ page }) => {
  await page.goto('/');
  await page.screenshot();
  test.setTimeout(1);
  await page.click('#absent');
});

test('has two pages', async ({ page, context }) => {
  await page.goto('/');
  const [help] = await Promise.all([context.waitForEvent('page'), page.click('text=Help')]);
  await help.click('button');
  await expect(help.locator('h1')).toHaveText('Manual', { timeout: 700 });
});

test('has no page', () => {
  expect(1 + 1).toBe(3);
});

test.describe(() => {
  test.describe.configure({ retries: 1 });
  test('is flaky', async ({ page }, { retry }) => {
    await page.goto('/');
    await page.click('#who');
    if (retry === 0) throw new Error('not this time');
  });
});
