import { type Page, test as plain } from '@playwright/test';
import { expect, test, watch } from 'clickcast/playwright';

test('a toast', async ({ page }) => {
  await page.goto('/shop');
  await expect(page).toHaveNeverShown(['Card declined', 'Sold out']);
  await page.getByText('Pay').click();
  await expect(page).toHaveTitle('gone');
  await expect(page).toHaveShown('card  DECLINED');
  await expect(page).not.toHaveNeverShown('declined');
  await expect(page).not.toHaveShown('Sold out');
  await expect(expect(page).toHaveNeverShown('declined')).rejects.toThrow(
    /"Card declined" was on screen for \d+ ms, at \d+\.\d\d s, (in|after) \w/,
  );
  await expect(expect(page).toHaveShown('Sold out', { timeout: 1 })).rejects.toThrow('Expected a sight of "Sold out"');
});

test('a late shift', async ({ page }) => {
  await page.goto('/shop');
  await expect(page).toHaveNoLayoutShift();
  // The browser excuses what moves soon after its viewport was set.
  await page.waitForTimeout(600);
  await page.evaluate('banner()');
  await expect(page).not.toHaveNoLayoutShift();
  await expect(page).toHaveNoLayoutShift({ tolerance: 0.5 });
  await expect(expect(page).toHaveNoLayoutShift()).rejects.toThrow(
    /h1 "Kettles" moved by 0, 1\d\d px, which scores 0\.0\d+, at \d/,
  );
});

test('errors and requests', async ({ page }) => {
  await page.goto('/shop');
  await expect(page).toHaveNoConsoleErrors();
  await expect(page).toHaveNoFailedRequests();
  await page.getByText('Stock').click();
  await expect(page).not.toHaveNoFailedRequests();
  await expect(expect(page).toHaveNoFailedRequests()).rejects.toThrow(/404 for GET http:.*\/missing, at/);
  await expect(expect(page).toHaveNoConsoleErrors()).rejects.toThrow(
    /"stock is unknown"[^]*uncaught "TypeError: Cannot read/,
  );
  await expect(page).toHaveNoFailedRequests({ ignore: '/missing' });
  await expect(page).toHaveNoConsoleErrors({ ignore: ['stock', '/missing', /TypeError/] });
});

test('frames', async ({ page }) => {
  await page.goto('/framed');
  await expect(page.frameLocator('#bank').getByText('Connecting')).toBeHidden();
  await expect(page).toHaveShown('Connecting');
  await expect(page).toHaveShown('Small print');
  await expect(page).toHaveNoConsoleErrors();
  await page.goto('/nested');
  await expect(page.frameLocator('iframe >> nth=0').getByText('Printing')).toBeHidden();
  await expect(page).toHaveShown('Printing');
  await expect(page).toHaveNeverShown('Kettles');
});

test('a stopped clock, reused names and a closed shadow root', async ({ page }) => {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.goto('/odd');
  await page.evaluate(`root.innerHTML = '<p>Inside</p>'`);
  await expect(page).toHaveShown('Inside');
  await expect(page).toHaveNoConsoleErrors();
});

test('a context of its own', async ({ browser }) => {
  const [context, unwatched] = [await browser.newContext(), await browser.newPage()];
  await watch(context);
  const page = await context.newPage();
  await page.setContent('<p>First</p>');
  await expect(context).toHaveShown('First');
  await context.close();
  await expect(page).toHaveNeverShown('Second');
  await expect(expect(unwatched).toHaveNeverShown('Second')).rejects.toThrow('call `watch(context)`');
  await unwatched.close();
});

test.describe('a page that tests share', () => {
  let page: Page;
  test.beforeAll(async ({ browser }) => void (page = await browser.newPage()));
  test.beforeEach(() => watch(page.context()));
  test.afterAll(() => page.close());
  for (const [text, other] of [
    ['One', 'Two'],
    ['Two', 'Three'],
  ]) {
    test(`shows ${text}`, async () => {
      await page.setContent(`<p>${text}</p>`);
      await expect(page).toHaveShown(text);
      await expect(page).toHaveNeverShown(other);
    });
  }
});

test('seeing nothing is no pass', async ({ page }) => {
  await expect(expect(page).toHaveNeverShown('Oops')).rejects.toThrow('has shown no text at all');
  await expect(expect(page).not.toHaveShown('Oops')).rejects.toThrow('has shown no text at all');
  await expect(expect(page).toHaveNoLayoutShift()).rejects.toThrow('nothing has been loaded');
  await expect(expect(page).toHaveNeverShown([])).rejects.toThrow('needs text');
  const thrown: Error[] = [];
  page.on('pageerror', error => thrown.push(error));
  await page.goto('/shop');
  await page.evaluate(`Element.prototype.checkVisibility = null; banner(); new Promise(done => setTimeout(done, 50))`);
  await expect(expect(page).toHaveNeverShown('Sale')).rejects.toThrow('could not watch the page');
  expect(thrown).toEqual([]);
});

plain('with the wrong test', async ({ page }) => {
  await expect(expect(page).toHaveNeverShown('Oops')).rejects.toThrow("the `test` of 'clickcast/playwright'");
});

export function mistakes(page: Page) {
  // @ts-expect-error It takes text.
  void expect(page).toHaveShown(5);
  // @ts-expect-error It is for pages and contexts.
  void expect('text').toHaveNoLayoutShift();
  // @ts-expect-error There is no such choice.
  test.use({ clickcast: { keep: 'sometimes' } });
}
