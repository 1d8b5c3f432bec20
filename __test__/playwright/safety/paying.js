// Each test fails at its end, so that it has a reel.
const painted = page => page.evaluate('new Promise(done => requestAnimationFrame(() => setTimeout(done, 150)))');

module.exports = test => {
  test('pays', async ({ page }) => {
    await page.goto('/pay');
    await painted(page);
    await page.locator('#f1').pressSequentially('4242424242424242');
    await page.locator('#f2').fill('987');
    await page.frameLocator('iframe').locator('input').fill('551209');
    await painted(page);
    await page.getByRole('button').click();
    // A busy Playwright drops frames from its trace, and gets another only when the page paints again.
    for (const indent of [2, 4, 6, 8]) {
      await page.evaluate(`said.style.textIndent = '${indent}px'`);
      await painted(page);
    }
    throw new Error('on purpose');
  });

  test('moves', async ({ page }, testInfo) => {
    await page.goto('/pay');
    await painted(page);
    await page.locator('#f1').fill('5555555555554444');
    await page.frameLocator('iframe').locator('input').fill('551209');
    await painted(page);
    // The compositor goes on moving the field while the page's script is stuck.
    await page.evaluate(`f1.animate({ translate: ['0 0', '250px 250px'] }, 400);
      new Promise(done => setTimeout(() => { for (const end = Date.now() + 450; Date.now() < end; ); done(); }, 40))`);
    await page.evaluate('banner.hidden = false');
    await painted(page);
    await page.evaluate('scrollTo({ top: 90, behavior: "smooth" })');
    await painted(page);
    await page.locator('#f1').screenshot({ path: testInfo.outputPath('own.png') });
    await page.screenshot({ fullPage: true });
    await page.goto('/receipt');
    await painted(page);
    throw new Error('on purpose');
  });
};
