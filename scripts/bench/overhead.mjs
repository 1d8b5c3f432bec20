// What our in-page scripts cost a page: the same renders in an agent's session and under plain Playwright.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from '@playwright/test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, median, ratio } from './measure.mjs';
import { ourBrowser } from './peers.mjs';

const ROUNDS = 7;
const LIMIT = 1.1;

/** Each is the body of an async function. `frame()` resolves once a frame has been drawn. */
export const RENDERS = {
  'Build a table of 3,000 rows, five times': `
    for (let round = 0; round < 5; round++) {
      app.replaceChildren(table(3000, round));
      await frame();
    }`,
  'Update 300 of 1,000 rows, for 60 frames': `
    const { rows } = app.appendChild(table(1000, 0));
    for (let round = 0; round < 60; round++) {
      for (let n = 0; n < 300; n++) {
        const row = rows[(n * 7 + round * 13) % rows.length];
        row.cells[3].textContent = (n * round) % 977;
        row.className = round % 2 ? 'up' : 'down';
      }
      await frame();
    }`,
  'Build 1,500 labelled inputs with listeners, five times': `
    for (let round = 0; round < 5; round++) {
      const form = document.createElement('form');
      for (let n = 0; n < 1500; n++) {
        const line = form.appendChild(document.createElement('div'));
        line.innerHTML = '<label for=f' + n + '>Quantity ' + n + '</label> <input name=q' + n + ' id=f' + n + '>';
        line.lastChild.value = n + round;
        for (const type of ['click', 'input', 'focus', 'blur']) line.lastChild.addEventListener(type, () => {});
      }
      app.replaceChildren(form);
      await frame();
    }`,
};

// The render starts by itself and posts its time, so that no call of either driver runs beside it.
export const pageOf = render => `<!doctype html><link rel=icon href="data:,">
<style>.up { color: green } .down { color: navy }</style><h1>Orders</h1><div id=app></div><script>
const frame = () => new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)));
function table(rows, round) {
  const table = document.createElement('table');
  for (let n = 0; n < rows; n++) {
    const row = table.appendChild(document.createElement('tr'));
    for (const text of [n, 'Customer ' + (n + round), 'Shipped', n % 977, 'Lisbon']) {
      row.appendChild(document.createElement('td')).textContent = text;
    }
  }
  return table;
}
async function run() {
  const began = performance.now();
  ${render}
  await frame();
  return performance.now() - began;
}
new EventSource('/start').onmessage = async () => fetch('/time?ms=' + (await run()));
</script>`;

/** Serves the renders. `time(open, position)` has a driver open one, starts it, and gives its milliseconds. */
async function serveRenders() {
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname === '/start') {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      return server.emit('ready', response);
    }
    if (pathname === '/time') server.emit('time', Number(searchParams.get('ms')));
    const render = Object.values(RENDERS)[pathname.slice(1)];
    response.writeHead(200, { 'content-type': 'text/html' }).end(render ? pageOf(render) : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  async function time(open, position) {
    const [[stream]] = await Promise.all([once(server, 'ready'), open(`${url}/${position}`)]);
    stream.write('data: go\n\n');
    const [ms] = await once(server, 'time');
    await open(`${url}/blank`);
    return ms;
  }
  return { time, close: () => server.close().closeAllConnections() };
}

export default async function overhead(folder) {
  const site = await serveRenders();
  const browser = await chromium.launch({ executablePath: ourBrowser() });
  const client = new Client({ name: 'bench', version: '1.0.0' });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    const env = { ...process.env, CLICKCAST_HOME: folder };
    const args = [CLI, 'mcp', '--viewport', '1280x800'];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: folder, env }));
    const drivers = [url => client.callTool({ name: 'navigate', arguments: { url } }), url => page.goto(url)];
    const rows = [];
    for (const [position, what] of Object.keys(RENDERS).entries()) {
      const times = drivers.map(() => []);
      for (let round = 0; round < ROUNDS; round++) {
        for (const [driver, open] of drivers.entries()) times[driver].push(await site.time(open, position));
      }
      rows.push(ratio(what, ...times.map(median), 'ms', LIMIT));
    }
    return rows;
  } finally {
    await Promise.all([client.close(), browser.close()]);
    site.close();
  }
}
