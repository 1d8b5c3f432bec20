// Playwright's settings for one run of a flow, which gates.mjs describes in APPS_RUN.
import { join } from 'node:path';

const { out, browser, snapshots, timeout } = JSON.parse(process.env.APPS_RUN);

export default {
  testMatch: 'screenshots.mjs',
  outputDir: join(out, 'pictures'),
  snapshotPathTemplate: join(snapshots, '{arg}{ext}'),
  reporter: [['json', { outputFile: join(out, 'report.json') }]],
  timeout: 180_000,
  expect: { timeout },
  use: { actionTimeout: 30_000, launchOptions: { executablePath: browser } },
};
