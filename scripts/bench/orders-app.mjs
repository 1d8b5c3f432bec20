// A single-page app for agents to drive: a slow API, a debounced search and a long poll that never ends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const ACCOUNT = { email: 'ada@example.com', password: 'analytical-engine' };
const LATENCY_MS = 150;
const PAGE_SIZE = 12;

const CUSTOMERS = [
  'Alder Farms',
  'Birch & Co',
  'Cedar Labs',
  'Dunmore Tea',
  'Elm Street Books',
  'Fjord Freight',
  'Granite Works',
];
const ORDERS = Array.from({ length: 196 }, (_, at) => ({
  id: 1001 + at,
  customer: CUSTOMERS[at % CUSTOMERS.length],
  status: ['Paid', 'Shipped', 'Refunded'][at % 3],
  total: 40 + ((at * 7919) % 911),
  tracking: `TRK-${(at + 3) * 48271}`,
}));

const search = (words, sort) =>
  ORDERS.filter(order => order.customer.toLowerCase().includes(words.toLowerCase()))
    .toSorted((a, b) => (sort === 'total' ? b.total - a.total : b.id - a.id))
    .slice(0, PAGE_SIZE);

/** The task's answer: the largest order of one customer. */
export const WANTED = search('cedar', 'total')[0];

const PAGE = `<!doctype html><title>Back office</title><link rel="icon" href="data:,">
<style>body { font: 15px sans-serif; margin: 24px } nav a, label { margin-right: 16px } td, th { padding: 8px 16px; text-align: left }</style>
<nav></nav><main></main><footer><p>Back office 4.2. Times are in UTC.</p></footer>
<script>
const $ = selector => document.querySelector(selector);
const api = async (path, options) => (await fetch('/api/' + path, options)).json();
const cells = (tag, texts) => '<tr>' + texts.map(text => '<' + tag + '>' + text + '</' + tag + '>').join('');

function signIn() {
  $('main').innerHTML = '<h1>Sign in</h1><form><label>Email <input type="email" name="email"></label>' +
    '<label>Password <input type="password" name="password"></label><button>Sign in</button></form>';
  $('form').onsubmit = async event => {
    event.preventDefault();
    if (!(await api('session', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) })).ok) return;
    $('nav').innerHTML = ['Orders', 'Customers', 'Products', 'Reports', 'Settings'].map(name => '<a href="#">' + name + '</a>').join('');
    (async () => { for (;;) await api('events'); })();
    orders();
  };
}

function orders() {
  $('main').innerHTML = '<h1>Orders</h1><label>Search <input type="search"></label><label>Sort <select>' +
    '<option value="id">Newest</option><option value="total">Highest total</option></select></label><table></table>';
  let timer, latest = 0;
  async function load() {
    const mine = ++latest;
    const found = await api('orders?' + new URLSearchParams({ q: $('input').value, sort: $('select').value }));
    if (mine !== latest) return;
    $('table').innerHTML = cells('th', ['Order', 'Customer', 'Status', 'Total']) +
      found.map(o => cells('td', ['<a href="#' + o.id + '">Order ' + o.id + '</a>', o.customer, o.status, '$' + o.total])).join('');
  }
  $('input').oninput = () => { clearTimeout(timer); timer = setTimeout(load, 300); };
  $('select').onchange = load;
  load();
}

onhashchange = async () => {
  const o = await api('orders/' + location.hash.slice(1));
  $('main').innerHTML = '<h1>Order ' + o.id + '</h1><p>' + o.customer + ', ' + o.status + ', $' + o.total +
    '</p><p>Tracking number ' + o.tracking + '</p><button>Refund</button> <button>Print</button>';
};
signIn();
</script>`;

/** `seen` lists the API calls of a signed-in user, which shows what an agent really did. */
export async function serveOrders() {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://app');
    if (!pathname.startsWith('/api/')) return response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    if (pathname === '/api/events') return;
    await sleep(LATENCY_MS);
    if (pathname === '/api/session') {
      const ok = (await text(request)) === String(new URLSearchParams(ACCOUNT));
      return response.writeHead(200, ok ? { 'set-cookie': 'session=1' } : {}).end(JSON.stringify({ ok }));
    }
    if (request.headers.cookie !== 'session=1') return response.writeHead(401).end('{}');
    seen.push(request.url);
    const order = ORDERS.find(({ id }) => pathname.endsWith(`/${id}`));
    response.end(JSON.stringify(order ?? search(searchParams.get('q') ?? '', searchParams.get('sort'))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, seen, close };
}
