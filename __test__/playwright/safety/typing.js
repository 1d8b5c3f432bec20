// Runs with Playwright's own `test`, and with the fixture's in the project of that name.
const { expect } = require('@playwright/test');

const QUICK = { timeout: 200 };

module.exports = test => {
  test('signs in', async ({ page }) => {
    await page.goto('/login');
    await page.getByLabel('Name').fill('Annabel');
    await page.locator('input[name="clave"]').fill('tulip" locator(\'harbor, 93');
    await page.evaluate(text => (document.querySelector('#f2').value = text), 'orchid7delta');
    for (const [box, digit] of [...'738291'].entries()) await page.locator('#boxes input').nth(box).fill(digit);
    await Promise.all([page.waitForEvent('pageerror'), page.getByRole('button').click()]);
    expect(1).toBe(1);
    await expect.soft(page.locator('#said')).toHaveText('Welcome', QUICK);
    await expect.soft(page.locator('#f2')).toHaveValue('', QUICK);
    await page.locator('#locked').fill('maple\u002dcreek41', QUICK);
  });

  test('types by other means', async ({ page }) => {
    await page.goto('/login');
    // 1.52 leaves the text of this call out of its title.
    await page.fill('[name=clave]', 'walnut8grove');
    await page.locator('#boxes input').first().click();
    for (const digit of '604817') await page.keyboard.press(digit);
    await page.getByRole('button').click();
    await expect(page.locator('#said')).toHaveText('Welcome', QUICK);
  });
};
