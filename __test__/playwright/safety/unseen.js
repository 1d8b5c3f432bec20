const plain = require('@playwright/test');
const { expect, test } = require('clickcast/playwright');

test.use({ clickcast: { keep: 'never' }, trace: 'retain-on-failure' });

test('a flood hides no failure from a matcher', async ({ page }) => {
  await page.route('**/blocked*', route => route.abort());
  await page.goto('/busy');
  await page.evaluate('flood(false)');
  await expect(expect(page).toHaveNoFailedRequests({ ignore: '/blocked' })).rejects.toThrow(/500 for GET .*\/broken/);
  await expect(page).toHaveNoFailedRequests({ ignore: ['/blocked', '/broken'] });
  await page.evaluate(`for (let n = 0; n < 320; n++) console.error('noise'); console.error('the real one')`);
  await expect(expect(page).toHaveNoConsoleErrors({ ignore: ['noise', 'Failed to load'] })).rejects.toThrow('real one');
});

test('a matcher waits for what an input started', async ({ page }) => {
  await page.goto('/busy');
  await page.getByText('Slow').click();
  await expect(expect(page).toHaveNoFailedRequests()).rejects.toThrow(/500 for POST .*\/slow/);
  await page.getByText('Late').click();
  await expect(expect(page).toHaveNeverShown('Card declined')).rejects.toThrow('was on screen');
  await expect(page).toHaveNeverShown('Oops');
  await page.getByText('Stuck').click();
  const refusal = 'cannot tell, because POST /never had no answer after 300 ms';
  await expect(expect(page).toHaveNeverShown('Oops', { timeout: 300 })).rejects.toThrow(refusal);
  await expect(expect(page).not.toHaveShown('Oops', { timeout: 300 })).rejects.toThrow(refusal);
  await expect(page).toHaveNoFailedRequests({ ignore: ['/slow', '/never'], timeout: 300 });
});

for (const [title, abort] of [
  ['aborts', true],
  ['blocks', false],
]) {
  plain.test(title, async ({ page }) => {
    await page.route('**/blocked*', route => route.abort());
    await page.goto('/busy');
    await page.evaluate(`flood(${abort})`);
    throw new Error('on purpose');
  });
}
