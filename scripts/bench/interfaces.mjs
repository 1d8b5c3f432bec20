// Each feature through each interface, on an input and on ten times it, in the packed release. ONLY chooses parts.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { linkFfmpeg } from '../../__test__/support/playwright.mjs';
import { binOf, root } from '../lib/project.mjs';
import { serveSizes } from './interfaces-site.mjs';
import { connect } from './mcp-client.mjs';
import { ffmpeg, race, ratio, timed } from './measure.mjs';
import { installPacked } from './packed.mjs';
import { ourBrowser } from './peers.mjs';

const ROUNDS = 3;
const VIEWPORT = { width: 1280, height: 800 };

const stopwatch = work => async () => {
  const began = performance.now();
  await work();
  return { seconds: (performance.now() - began) / 1000 };
};

/** A row for each of `ours`, which are jobs by their interface's name. */
async function beside(what, peer, ours) {
  const [theirs, ...times] = await race(ROUNDS, ...[peer, ...Object.values(ours)].map(stopwatch));
  return Object.keys(ours).map((name, at) => ratio(`${what}: ${name}`, times[at], theirs, 's'));
}

/** Runs a script that has Playwright's `page`, from Node's start to the browser's end. */
const playwright = ({ browser }, script) =>
  timed(
    process.execPath,
    [
      '--input-type=module',
      '-e',
      `const { chromium } = await import('playwright-core');
      const browser = await chromium.launch({ executablePath: ${JSON.stringify(browser)} });
      const page = await browser.newPage({ viewport: ${JSON.stringify(VIEWPORT)} });
      ${script};
      await browser.close();`,
    ],
    { cwd: root },
  );

/** Each gives rows for `scale`, which is 1 or 10. */
const PARTS = {
  /** A browser that is open already, beside Playwright's own, which lists nothing. */
  async session({ api, cli, cwd, server, url, browser: executablePath }, scale) {
    const [browser, client, session] = [
      await chromium.launch({ executablePath }),
      await connect(server),
      await api.openSession(),
    ];
    const page = await browser.newPage({ viewport: VIEWPORT });
    const drawn = () => page.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
    const flags = input => Object.entries(input).flatMap(([name, value]) => [`--${name}`, value]);
    const ours = (name, input) => ({
      MCP: async () => assert.ok(!(await client.callTool({ name, arguments: input })).isError),
      Node: () => session.tool(name, input),
      browse: () => cli('browse', name, ...flags(input)),
    });
    const open = (what, address) =>
      beside(what, () => page.goto(address).then(drawn), ours('navigate', { url: address }));
    let polls = 0;
    const openUnknownPoll = () =>
      beside('Open a page with a new long poll', () => page.goto(`${url}/poll/0`).then(drawn), {
        MCP: () => client.callTool({ name: 'navigate', arguments: { url: `${url}/poll/${++polls}` } }),
      });
    const [size, shot] = [`${5000 * scale} rows`, { type: 'jpeg', path: join(cwd, 'theirs.jpg') }];
    try {
      await open('', `${url}/rows/1`);
      return [
        ...(scale === 1 ? await open('Open a page with a long poll again', `${url}/poll/0`) : []),
        ...(scale === 1 ? await openUnknownPoll() : []),
        ...(await open(`Open ${size}`, `${url}/rows/${5000 * scale}`)),
        ...(await beside(
          `Click, ${size}`,
          () => page.click('#next').then(drawn),
          ours('act', { operation: 'CLICK', target: '#next' }),
        )),
        ...(await beside(`Screenshot, ${size}`, () => page.screenshot(shot), ours('screenshot', {}))),
      ];
    } finally {
      await Promise.all([browser.close(), client.close(), session.close(), cli('browse', 'close')]);
    }
  },

  async page(bench, scale) {
    const [{ cli, cwd }, url, size] = [bench, `${bench.url}/rows/${500 * scale}`, `${500 * scale} rows`];
    const theirs = then => () => playwright(bench, `await page.goto('${url}'); await page.${then}`);
    return [
      ...(await beside(`\`shot\`, ${size}`, theirs(`screenshot({ path: '${join(cwd, 'theirs.png')}' })`), {
        CLI: () => cli('shot', url),
      })),
      ...(await beside(`\`elements\`, ${size}`, theirs(`locator('body').ariaSnapshot()`), {
        CLI: () => cli('elements', url),
      })),
    ];
  },

  async flow(bench, scale) {
    const [{ api, cli, cwd }, clicks, url] = [bench, 2 * scale, `${bench.url}/rows/20`];
    const steps = [{ goto: url }, ...Array.from({ length: clicks }, () => ({ click: '#next' }))];
    const file = `flow${scale}.yml`;
    writeFileSync(join(cwd, file), JSON.stringify({ steps }));
    const theirs =
      (first, each, last = '') =>
      () =>
        playwright(
          bench,
          `${first}; await page.goto('${url}'); for (let n = 0; n < ${clicks}; n++) { await page.click('#next'); ${each} } ${last}`,
        );
    const filming = `await page.screencast.start({ path: '${join(cwd, 'theirs.webm')}' }); await page.screencast.showActions()`;
    await cli('check', file, '--update');
    await cli('run', file, '-o', 'kept.mp4', '--save-recording', `recording${scale}`);
    return [
      ...(await beside(`An MP4 of ${clicks} clicks`, theirs(filming, '', 'await page.screencast.stop()'), {
        CLI: () => cli('run', file, '-o', 'flow.mp4'),
        Node: () => api.run(join(cwd, file), { out: join(cwd, 'flow.mp4') }),
      })),
      ...(await beside(`\`check\`, ${clicks} clicks`, theirs('', 'await page.screenshot(); await page.screenshot()'), {
        CLI: () => cli('check', file),
        Node: async () => assert.ok((await api.check([join(cwd, file)])).ok),
      })),
      ...(await beside(
        `\`render\`, ${clicks} clicks`,
        () => ffmpeg(['-i', join(cwd, 'kept.mp4'), '-preset', 'veryfast', join(cwd, 'theirs.mp4')]),
        { CLI: () => cli('render', `recording${scale}`, '-o', 'again.mp4') },
      )),
    ];
  },

  /** Beside loading the page as often as `whatif` does: for real, as a control, and with three faults for each request. */
  whatif(bench, scale) {
    const url = `${bench.url}/data/${scale}`;
    writeFileSync(join(bench.cwd, 'data.yml'), JSON.stringify({ steps: [{ goto: url }] }));
    const loads = `for (let n = 0; n < ${2 + 3 * scale}; n++) { const own = await browser.newPage(); await own.goto('${url}'); await own.close() }`;
    return beside(`\`whatif\`, data requests: ${scale}`, () => playwright(bench, loads), {
      CLI: () => bench.cli('whatif', 'data.yml'),
    });
  },

  explore(bench, scale) {
    const [pages, url] = [5 * scale, `${bench.url}/chapter`];
    const loads = `for (let n = 0; n < ${pages}; n++) await page.goto('${url}/' + n)`;
    return beside(`\`explore\`, ${pages} pages`, () => playwright(bench, loads), {
      CLI: () => bench.cli('explore', `${url}/0`, '--max-pages', `${pages}`, '-N', `${pages - 1}`),
    });
  },

  async footage({ api, cli, cwd }, scale) {
    const [video, before, after] = ['clip.mp4', 'before.png', 'after.png'].map(name => join(cwd, name));
    const source = (size, rate) => ['-f', 'lavfi', '-i', `testsrc=${size}:${rate}`];
    await ffmpeg([
      ...source('1280x800', 0.5),
      '-t',
      `${6 * scale}`,
      '-r',
      '30',
      '-pix_fmt',
      'yuv420p',
      '-preset',
      'veryfast',
      video,
    ]);
    for (const [at, path] of [before, after].entries())
      await ffmpeg([...source(`1280x${800 * scale}`, 1), '-ss', `${at}`, '-frames:v', '1', path]);
    const difference = [
      '-i',
      before,
      '-i',
      after,
      '-lavfi',
      'blend=difference',
      '-frames:v',
      '1',
      join(cwd, 'theirs.png'),
    ];
    return [
      ...(await beside(`\`analyze\`, ${6 * scale} s`, () => ffmpeg(['-i', video, '-f', 'null', '-']), {
        CLI: () => cli('analyze', video),
        Node: () => api.analyze(video),
      })),
      ...(await beside(`\`compare\`, ${scale} megapixels`, () => ffmpeg(difference), {
        CLI: () => cli('compare', before, after),
        Node: () => api.compare(before, after),
      })),
    ];
  },

  /** A passing suite, beside the same without clickcast, and beside the same with Playwright's own video. */
  async suite({ cwd, url, browser: executablePath }, scale) {
    const tests = 3 * scale;
    const suite =
      (from, reporter, video = 'off') =>
      () => {
        const config = {
          testMatch: 'pass.spec.js',
          workers: 1,
          reporter: [['dot'], ...reporter],
          use: { video, launchOptions: { executablePath } },
        };
        writeFileSync(join(cwd, 'playwright.config.js'), `module.exports = ${JSON.stringify(config)}`);
        writeFileSync(
          join(cwd, 'pass.spec.js'),
          `const { expect, test } = require('${from}');
        for (let n = 0; n < ${tests}; n++) test('passes ' + n, async ({ page }) => {
          await page.goto('${url}/rows/50');
          for (let step = 1; step < 4; step++) {
            await page.click('#next');
            await expect(page.locator('#count')).toHaveText('Step ' + step);
          }
        });`,
        );
        return timed(process.execPath, [binOf('@playwright/test', 'playwright'), 'test'], { cwd });
      };
    const [plain, filmed, reporter, fixture] = await race(
      ROUNDS,
      suite('@playwright/test', []),
      suite('@playwright/test', [], 'retain-on-failure'),
      suite('@playwright/test', [['clickcast/reporter']]),
      suite('clickcast/playwright', []),
    );
    return [
      ratio(`${tests} passing tests: reporter`, reporter, plain, 's'),
      ratio(`${tests} passing tests: fixture`, fixture, plain, 's'),
      ratio(`${tests} passing tests, beside video: fixture`, fixture, filmed, 's'),
    ];
  },
};

export default async function interfaces(folder) {
  const cwd = await installPacked(folder);
  mkdirSync(join(cwd, 'node_modules/@playwright'));
  symlinkSync(join(root, 'node_modules/@playwright/test'), join(cwd, 'node_modules/@playwright/test'));
  // Node would load these certificates at each start, which flatters every command's ratio.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const browser = ourBrowser();
  Object.assign(process.env, {
    CLICKCAST_HOME: join(folder, 'store'),
    PLAYWRIGHT_BROWSERS_PATH: join(folder, 'browsers'),
  });
  const [{ url, close }, script] = [await serveSizes(), join(cwd, 'node_modules/clickcast/dist/cli.js')];
  const bench = {
    cwd,
    url,
    browser,
    api: createRequire(join(cwd, 'package.json'))('clickcast'),
    cli: (...args) => timed(process.execPath, [script, ...args], { cwd }),
    server: { command: process.execPath, args: [script, 'mcp'], cwd, env: process.env },
  };
  linkFfmpeg(join(folder, 'browsers'), join(root, 'node_modules/@playwright/test'));
  // The Node API writes its reports into the working folder.
  process.chdir(cwd);
  try {
    const rows = [];
    for (const part of process.env.ONLY?.split(',') ?? Object.keys(PARTS))
      for (const scale of [1, 10]) rows.push(...(await PARTS[part](bench, scale)));
    return rows;
  } finally {
    process.chdir(root);
    close();
  }
}
