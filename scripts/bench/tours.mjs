// `auto` beside Python clickcast, and `explore` beside plain page loads.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { serveShop } from '../lib/shop.mjs';
import { clickcast, race, ratio, timed } from './measure.mjs';
import { pythonPeers } from './peers.mjs';

const PAGES = 50;

/** A manual: a bar that every page has, and a tree in which each page lists up to seven more. */
async function serveManual() {
  const link = number => `<a href="/${number}.html">Chapter ${number}</a>`;
  const server = createServer(({ url }, response) => {
    const number = Number(/\d+/.exec(url)?.[0]);
    const children = Array.from({ length: 7 }, (_, at) => number * 7 + at + 1).filter(child => child < PAGES);
    const prose =
      `<p>${'Each chapter says a little about the next, and rather less about itself. '.repeat(8)}</p>`.repeat(6);
    response.writeHead(200, { 'content-type': 'text/html' })
      .end(`<!doctype html><link rel="icon" href="data:,"><title>Chapter ${number}</title>
      <nav>${[0, 1, 2].map(link).join(' ')}</nav><h1>Chapter ${number}</h1><ul>${children.map(child => `<li>${link(child)}`).join('')}</ul>${prose}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

const LOAD_EACH = `
import sys, time
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    began = time.perf_counter()
    browser = playwright.chromium.launch()
    page = browser.new_page()
    for number in range(${PAGES}): page.goto(f"{sys.argv[1]}/{number}.html")
    browser.close()
    print(time.perf_counter() - began)`;

export default async function tours(cwd) {
  const { bin, env } = pythonPeers();
  const [shop, manual] = [await serveShop(), await serveManual()];
  // Our tour clicks a repeated control once, so it has the fewer clicks. Both get that many as their budget.
  const clicks = /(\d+) clicks/.exec((await clickcast(['auto', shop.url], { cwd })).stdout)[1];
  const ours = () => clickcast(['auto', shop.url, '-N', clicks], { cwd });
  const theirs = async () => {
    const result = await timed(join(bin, 'clickcast'), ['auto', shop.url, '-N', clicks, '--out', 'theirs.gif'], {
      cwd,
      env,
    });
    if (!result.stdout.includes(` ${clicks} clicks`)) throw new Error(`we made ${clicks} clicks: ${result.stdout}`);
    return result;
  };
  const auto = ratio(`\`auto\`, ${clicks} clicks`, ...(await race(3, ours, theirs)), 's', 0.25);

  const explore = async () => {
    const result = await clickcast(
      ['explore', `${manual.url}/0.html`, '--max-pages', `${PAGES}`, '-N', `${PAGES - 1}`],
      { cwd },
    );
    if (!result.stdout.includes(`${PAGES} page(s)`)) throw new Error(`pages were missed: ${result.stdout}`);
    return result;
  };
  const load = async () => ({
    seconds: Number((await timed(join(bin, 'python'), ['-c', LOAD_EACH, manual.url], { env })).stdout),
  });
  const explored = ratio(`\`explore\`, ${PAGES} pages`, ...(await race(3, explore, load)), 's', 3);
  for (const server of [shop, manual]) server.close();
  return [auto, explored];
}
