import assert from 'node:assert/strict';
import { test } from 'node:test';
import { playwrightProject } from '../support/playwright.mjs';
import { serve } from '../support/site.mjs';

test("a matcher's message holds no part of a password that the page echoes key by key", async t => {
  const site = await serve(t, {
    '/': `<h1>Sign in</h1><input type=password oninput="console.error('weak: ' + value)">`,
  });
  const spec = `import { test, expect } from 'clickcast/playwright';
    test('echo', async ({ page }) => {
      await page.goto('${site.url}');
      await page.locator('input').pressSequentially('Zq7-harbor');
      console.log(await expect(page).toHaveNoConsoleErrors().catch(error => error.message));
    });`;
  const { stdout } = await (await playwrightProject(t, { 'echo.spec.mjs': spec })).run();
  assert.match(stdout, /weak: «redacted»/);
  assert.doesNotMatch(stdout, /weak: Z/);
});
