// The pages on which `interfaces` times each feature. A path's number is the page's size.
import { once } from 'node:events';
import { createServer } from 'node:http';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const BUTTON = `<button id=next onclick="count.textContent = 'Step ' + (count.value = (count.value ?? 0) + 1)">Next</button>
  <p id=count>Step 0</p>`;

const PAGES = {
  rows: count =>
    `<h1>Invoices</h1>${BUTTON}<table>${times(count, at => `<tr><td><a href="#${at}">Invoice ${at}</a><td>Due<td>${at % 997} €`)}</table>`,
  poll: number => `<h1>Inbox</h1>${BUTTON}<script>fetch('/held/${number}')</script>`,
  data: count => `<h1>Figures</h1>${times(count, at => `<p id=p${at}>Loading…</p>`)}<script>
    for (const p of document.querySelectorAll('p'))
      fetch('/json/0?name=' + p.id).then(r => r.ok ? r.json() : Promise.reject())
        .then(({ total }) => 'Total ' + total, () => 'Could not load').then(text => (p.textContent = text))</script>`,
  chapter: number =>
    `<title>Chapter ${number}</title><h1>Chapter ${number}</h1>${times(4, at => `<p><a href="/chapter/${number * 4 + at + 1}">Part ${number * 4 + at + 1}</a>`)}`,
};

export async function serveSizes() {
  const server = createServer(({ url }, response) => {
    const [, name, size] = url.split(/[/?]/);
    if (name === 'held') return;
    if (name === 'json') return void response.writeHead(200, { 'content-type': 'application/json' }).end('{"total":7}');
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(`<!doctype html><link rel=icon href="data:,">${PAGES[name]?.(Number(size)) ?? ''}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
