// Accessible names beside Playwright's, on the cases of web-platform-tests. WPT names a checkout of those.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, expect } from '@playwright/test';
import { build } from 'esbuild';
import { root } from '../lib/project.mjs';
import { ourBrowser } from './peers.mjs';

const squeeze = text => text.replace(/\s+/g, ' ').trim();

/** Runs in the page. The older cases give their one name in a script, and the newer ones each in an attribute. */
function markCases() {
  const older = /"ATK"[^]*?"name",\s*"is",\s*(".*")/.exec(document.head.textContent)?.[1];
  if (older) document.getElementById('test')?.setAttribute('data-expectedlabel', JSON.parse(older));
  return [...document.querySelectorAll('[data-expectedlabel]')].map(element => ({
    expected: element.dataset.expectedlabel,
    ours: globalThis.aria.nameOf(element),
  }));
}

export default async function names() {
  if (!process.env.WPT) {
    console.log('\nnames: skipped. Set WPT to a checkout of web-platform-tests.');
    return [];
  }
  const folder = join(process.env.WPT, 'accname');
  const files = readdirSync(folder, { recursive: true }).filter(path => /^(?!.*tentative).*name.*\.html$/.test(path));
  const entryPoints = [join(root, 'page/aria.ts')];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false, globalName: 'aria' });
  const browser = await chromium.launch({ executablePath: ourBrowser() });
  const score = { all: 0, ours: 0, playwright: 0 };
  try {
    const page = await browser.newPage({ offline: true });
    await page.addScriptTag({ content: outputFiles[0].text });
    for (const file of files) {
      await page.setContent(readFileSync(join(folder, file), 'utf8'));
      for (const [position, { expected, ours }] of (await page.evaluate(markCases)).entries()) {
        const element = page.locator('[data-expectedlabel]').nth(position);
        const theirs = expect(element).toHaveAccessibleName(expected, { timeout: 500 });
        score.all++;
        score.playwright += await theirs.then(() => 1).catch(() => 0);
        if (ours === squeeze(expected)) score.ours++;
        else console.log(`${file}: ${JSON.stringify(ours)}, not ${JSON.stringify(expected)}`);
      }
    }
  } finally {
    await browser.close();
  }
  const { all, ours, playwright } = score;
  const what = `Right names of ${all}, beside Playwright`;
  return [{ what, ours, beside: playwright, result: ours - playwright, target: 'at least 0', met: ours >= playwright }];
}
