const { expect, test } = require('clickcast/playwright');

test.use({ clickcast: { format: 'gif', mask: ['#balance'], settings: { fps: 50, dwell: 0.1 } } });

require('./typing')(test);
require('./paying')(test);

test('is shown a code', async ({ page }) => {
  await page.goto('/account');
  await expect(page).toHaveShown('Your code is');
  const state = () => page.evaluate('document.documentElement.outerHTML + document.adoptedStyleSheets.length');
  const before = await state();
  await page.locator('input').first().fill('905172');
  await expect(page).toHaveShown('905172');
  expect(await state()).toBe(before);
  // The next document may begin before it can be told of this number.
  await page.locator('#card').pressSequentially('5555555555554444');
  await page.getByText('Next').click();
  await expect(page).toHaveShown('Paid with');
  throw new Error('on purpose');
});

test('survives a page error', async ({ page }) => {
  await page.goto('/login');
  await page.getByRole('button').click();
  const withSource = /uncaught "TypeError: no session" \(http.*login:\d+\)/;
  await expect(expect(page).toHaveNoConsoleErrors()).rejects.toThrow(withSource);
});
