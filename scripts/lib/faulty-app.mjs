// A shop with 20 faults in how it handles its requests, and its mended twin. The bench and the tests of `whatif` use it.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Each fault as the request, what is done to it, and the kind of finding that it should get. */
export const PLANTED = [
  ['GET /api/products', 'server_error', 'endless_loading'],
  ['GET /api/products', 'empty', 'bad_value'],
  ['GET /api/me', 'server_error', 'bad_value'],
  ['GET /api/me', 'cut_off', 'exception'],
  ['GET /api/products/*/reviews', 'slow', 'no_sign_of_waiting'],
  ['GET /api/products/*/reviews', 'empty', 'bad_value'],
  ['GET /api/products/*/reviews', 'cut_off', 'silent_failure'],
  ['POST /api/cart', 'slow', 'sent_twice'],
  ['POST /api/cart', 'server_error', 'silent_failure'],
  ['POST /graphql Offers', 'empty', 'exception'],
  ['POST /graphql Offers', 'cut_off', 'endless_loading'],
  ['GET /api/search', 'server_error', 'silent_failure'],
  ['GET /api/search', 'empty', 'endless_loading'],
  ['PUT /api/address', 'slow', 'no_sign_of_waiting'],
  ['PUT /api/address', 'cut_off', 'silent_failure'],
  ['POST /api/pay', 'slow', 'sent_twice'],
  ['POST /api/pay', 'cut_off', 'endless_loading'],
  ['GET /api/orders', 'server_error', 'blank_page'],
  ['GET /api/orders', 'slow', 'bad_value'],
  ['DELETE /api/orders/*', 'server_error', 'silent_failure'],
];

const ANSWERS = {
  'GET /api/products': [
    { name: 'Kettle', price: 30 },
    { name: 'Teapot', price: 18 },
  ],
  'GET /api/me': { name: 'Ada' },
  'GET /api/products/7/reviews': {
    total: 2,
    items: [
      { text: 'Boils fast', stars: 5 },
      { text: 'Loud', stars: 3 },
    ],
  },
  'POST /api/cart': { count: 1 },
  'POST /graphql': { data: { offers: [{ title: 'Free shipping' }, { title: 'Gift wrap' }] } },
  'GET /api/search': ['Blue mug', 'Red mug'],
  'PUT /api/address': { ok: true },
  'POST /api/pay': { order: 41 },
  'GET /api/orders': [
    { id: 41, item: 'Kettle' },
    { id: 40, item: 'Saucer' },
  ],
  'DELETE /api/orders/41': { ok: true },
  'POST /api/e': {},
};

const MARKUP = `<!doctype html><meta charset="utf-8"><title>Shop</title><link rel="icon" href="data:,">
<style>body{font:17px system-ui;margin:24px}main{display:grid;grid-template-columns:1fr 1fr 1fr;gap:0 32px}
h2{font-size:19px}[role=alert]{color:#b00}@keyframes turn{to{rotate:1turn}}
.spinner{display:block;width:22px;height:22px;border:3px solid #ccc;border-top-color:#333;border-radius:50%;animation:turn 1s infinite}</style>
<h1>Kitchen shop</h1><p id="user"></p><p id="clock"></p><main>
<section><h2>Products</h2><div id="products"></div><button id="add">Add to cart</button><p id="cart">Cart is empty</p></section>
<section><h2>Reviews</h2><button id="show-reviews">Show reviews</button><div id="reviews"></div></section>
<section><h2>Offers</h2><button id="show-offers">Show offers</button><div id="offers"></div></section>
<section><h2>Search</h2><form id="search"><input id="query" aria-label="Search"></form><div id="results"></div></section>
<section><h2>Checkout</h2><input id="street" aria-label="Street"><button id="save">Save</button><p id="saved"></p>
<button id="pay">Pay</button><p id="paid"></p></section>
<section><h2>Orders</h2><button id="show-orders">Show orders</button><div id="orders"></div><p id="cancelled"></p></section></main>
<script>
const $ = id => document.getElementById(id), show = (id, html) => ($(id).innerHTML = html);
const rows = items => items.map(item => '<p>' + item + '</p>').join(''), SPINNER = '<i class="spinner"></i>';
const send = (url, method, body) => fetch(url, { method, body: body && JSON.stringify(body) });
const json = async (...given) => { const r = await send(...given); if (!r.ok) throw new Error('HTTP ' + r.status); return r.json(); };
const OFFERS = { query: 'query Offers { offers { title } }' };
setInterval(() => show('clock', new Date().toLocaleTimeString('en-GB')), 1000);
addEventListener('click', () => send('/api/e', 'POST', { at: Date.now() }).catch(() => {}));
</script>`;

const FAULTY = `
show('products', 'Loading…');
json('/api/products').then(all => show('products', rows(all.map(p => p.name)) + 'From ' + all[0]?.price), () => {});
send('/api/me').then(r => r.json()).then(me => show('user', 'Hello, ' + me.name));
$('show-reviews').onclick = () => json('/api/products/7/reviews').then(({ items }) =>
  show('reviews', rows(items.map(r => r.text)) + items.reduce((sum, r) => sum + r.stars, 0) / items.length + ' stars'), () => {});
$('add').onclick = async () => {
  show('cart', 'Adding…');
  await send('/api/cart', 'POST', { id: 7 }).then(() => show('cart', 'Added to your cart'), () => show('cart', 'Could not add it'));
};
$('show-offers').onclick = async () => {
  show('offers', SPINNER);
  const r = await send('/graphql', 'POST', OFFERS).catch(() => new Promise(() => {}));
  if (!r.ok) return show('offers', 'Offers are unavailable');
  const { offers } = (await r.json()).data;
  show('offers', '');
  show('offers', rows([offers[0].title, offers[1].title]));
};
$('search').onsubmit = async event => {
  event.preventDefault();
  show('results', 'Searching…');
  const found = await json('/api/search?q=' + $('query').value).catch(() => null);
  if (!found) show('results', '');
  else if (found.length) show('results', rows(found));
};
$('save').onclick = async () => {
  if (window.saving) return;
  window.saving = true;
  const r = await send('/api/address', 'PUT', { street: $('street').value }).catch(() => null);
  if (r) show('saved', r.ok ? 'Address saved' : 'It was not saved');
};
$('pay').onclick = async () => {
  $('pay').textContent = 'Paying…';
  const r = await send('/api/pay', 'POST', { total: 30 }).catch(() => new Promise(() => {}));
  $('pay').textContent = 'Pay';
  show('paid', r.ok ? 'Thank you' : 'The payment failed');
};
$('show-orders').onclick = async () => {
  show('orders', 'Loading ' + window.count + ' orders…');
  const orders = await json('/api/orders').catch(() => void (document.body.innerHTML = ''));
  if (orders) show('orders', rows(orders.map(o => o.item + ' <button id="cancel-' + o.id + '" onclick="cancel(this)">Cancel</button>')));
};
function cancel(button) { button.parentNode.remove(); send('/api/orders/41', 'DELETE').catch(() => {}); }`;

// It copes in many ways: late and silent signs of waiting, retries, toasts, dialogs, and words that are not English.
const MENDED = `
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const retried = async (url, tries = 3) => json(url).catch(async error => { if (!tries) throw error; await sleep(8000 / 2 ** tries); return retried(url, tries - 1); });
const toast = text => { const p = document.body.appendChild(document.createElement('p')); p.textContent = text; p.style = 'position:fixed;top:0;right:20px'; setTimeout(() => p.remove(), 400); };
const guarded = (id, work) => ($(id).onclick = async () => { $(id).disabled = true; await work(); $(id).disabled = false; });
show('products', 'Loading…');
retried('/api/products').then(all => show('products', all.length ? rows(all.map(p => p.name)) + 'From ' + all[0].price : 'No products'),
  () => show('products', '<p role="alert">Could not load the products</p>'));
json('/api/me').then(me => show('user', 'Hello, ' + me.name), () => show('user', 'Profil nicht erreichbar'));
$('show-reviews').onclick = async () => {
  const late = setTimeout(() => show('reviews', SPINNER), 600);
  const html = await json('/api/products/7/reviews').then(({ items }) => rows(items.map(r => r.text)) || 'No reviews yet', () => 'Das hat nicht geklappt');
  clearTimeout(late);
  show('reviews', html);
};
guarded('add', () => json('/api/cart', 'POST', { id: 7 }).then(() => show('cart', 'Added to your cart'), () => toast('Nicht hinzugefügt')));
$('show-offers').onclick = async () => {
  show('offers', '<div class="skeleton" style="height:40px;background:#eee"></div>');
  show('offers', await json('/graphql', 'POST', OFFERS).then(({ data }) => rows(data.offers.map(o => o.title)), () => '<button>Try again</button>'));
};
$('search').onsubmit = async event => {
  event.preventDefault();
  $('results').ariaBusy = 'true';
  show('results', 'Einen Moment');
  show('results', await json('/api/search?q=' + $('query').value).then(found => rows(found) || 'No results', () => 'Search is down'));
  $('results').ariaBusy = 'false';
};
guarded('save', () => json('/api/address', 'PUT', { street: $('street').value }).then(() => show('saved', 'Address saved'), () => alert('Not saved')));
$('pay').onclick = async () => {
  if ($('pay').textContent !== 'Pay') return;
  $('pay').textContent = 'Paying…';
  show('paid', await json('/api/pay', 'POST', { total: 30 }).then(() => 'Thank you', error => 'The payment failed: ' + error.message));
  $('pay').textContent = 'Pay';
};
$('show-orders').onclick = async () => {
  show('orders', SPINNER);
  const row = o => o.item + ' <button id="cancel-' + o.id + '" onclick="cancel(this)">Cancel</button>';
  show('orders', await json('/api/orders').then(orders => rows(orders.map(row)) || 'No orders', () => 'Orders are unavailable'));
};
function cancel(button) {
  const row = button.parentNode;
  row.hidden = true;
  json('/api/orders/41', 'DELETE').catch(() => { row.hidden = false; show('cancelled', 'The order is still open'); });
}`;

/** The steps after the `goto`. */
export const STEPS = [
  { click: '#show-reviews' },
  { click: '#add' },
  { click: '#show-offers' },
  { type: { into: '#query', text: 'mug' } },
  { press: 'Enter' },
  { type: { into: '#street', text: '1 Quay Road' } },
  { click: '#save' },
  { click: '#pay' },
  { click: '#show-orders' },
  { click: '#cancel-41' },
];

/** Serves the faulty shop at /faulty and its twin at /mended. `requests` lists all that reached it. */
export async function serveFaultyApp() {
  const requests = [];
  const server = createServer((request, response) => {
    const path = request.url.replace(/\?.*/, '');
    const [script, answer] = [{ '/faulty': FAULTY, '/mended': MENDED }[path], ANSWERS[`${request.method} ${path}`]];
    requests.push(`${request.method} ${path}`);
    const headers = { 'content-type': script ? 'text/html' : 'application/json', 'cache-control': 'no-store' };
    response.writeHead(script || answer ? 200 : 404, headers);
    response.end(script ? `${MARKUP}<script>${script}</script>` : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

export const isFound = (findings, [request, fault, kind]) =>
  findings.some(finding => finding.request === request && finding.faults.includes(fault) && finding.kind === kind);
