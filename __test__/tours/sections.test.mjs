// The order of a tour, and what it passes over.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tour } from '../support/tour.mjs';

const QUICK = ['--fps', '1', '--dwell', '0'];
const PAINT = "document.body.style.background = document.body.style.background ? '' : 'black'";
// No control's name says what it is, so only the markup and a click's effect can.
const shell = content => `<html lang="en"><nav style="float: left; width: 150px; display: grid">
  <button aria-label="Kapea" aria-expanded="true" onclick="tell('folded')"><svg width="9" height="9"></svg></button>
  <a href="/orders">Orders <b>12</b></a>
  <button aria-expanded="false" onclick="ariaExpanded = String(!(more.hidden = !more.hidden))">Reports</button>
  <div id="more" hidden><a href="/reports/sales">Sales</a></div>
  <a href="/people">People</a> <a href="/internal/tools">Tools</a> <a href="/hop">Shortcut</a>
  <a href="/?l=2" hreflang="fi">Toinen</a></nav>
  <main>${content}</main><footer><a href="/terms">Terms</a></footer>`;
const rows = (path, names) =>
  `<table>${names.map((name, id) => `<tr><td><a href="${path}/${id}">${name}</a><td><a href="/tags/${id}">Tag</a>`).join('')}</table>`;
const ADMIN = {
  '/': shell(`<button onclick="${PAINT}">Valo</button> <button onclick="location.hash = '/people/9'">Muu</button>`),
  '/orders': shell(rows('/orders', ['Rope', 'Tar', 'Oars'])),
  '/orders/0': shell('Rope'),
  '/people': shell(rows('/people', ['Ada', 'Bob'])),
  '/people/0': shell('Ada'),
  '/reports/sales': shell('Sales'),
  '/hop': (_, response) => response.writeHead(302, { location: '/internal' }).end(),
};
const fetched = ({ site }) => [...new Set(site.requests.map(({ url }) => url))];

test('auto shows each section and one item of it, by the menu, and opens nothing that is excluded', async t => {
  const run = await tour(t, 'auto', ADMIN, [...QUICK, '--max-pages', '12', '--exclude', '/internal']);
  assert.deepEqual(run.clicked.slice(0, 7), ['Orders', 'Rope', 'Reports', 'Sales', 'People', 'Ada', 'Shortcut']);
  assert.ok(run.file.steps.slice(1, 8).every(({ action }) => action === 'click'));
  assert.deepEqual(fetched(run), ['/', '/orders', '/orders/0', '/reports/sales', '/people', '/people/0', '/hop']);
  assert.deepEqual(run.site.told, []);
  assert.match(run.stderr, /blocked: GET \S+\/internal, since it is excluded/);
});

test('explore maps a shared menu once, keeps to what is included, and takes back a change of theme', async t => {
  const include = ['--include', '/reports', '--include', '**/people', '--exclude', '/people/*'];
  const run = await tour(t, 'explore', ADMIN, [...include, '-v']);
  assert.equal(run.stderr.match(/Valo/g).length, 2);
  assert.deepEqual(run.edges, ['/ Reports /*', '/* Sales /reports/sales', '/ People /people']);
  assert.deepEqual([fetched(run), run.site.told], [['/', '/reports/sales', '/people'], []]);
  assert.equal(run.file.graph.nodes.length, 4);
});

test('auto finds the menu of an app that has hash routes and no landmarks', async t => {
  const app = `<div><a href="#/boats">Boats</a> <a href="#/crew">Crew</a> <a href="#/log">Log</a></div><div id="view"></div>
    <script>onhashchange = () => (view.innerHTML = location.hash !== '#/boats' ? location.hash : ['Tern', 'Gull', 'Skua']
      .map(name => '<div class="card"><h3><a href="#/boats/' + name + '">' + name + '</a></h3>A boat</div>').join(''))</script>`;
  const run = await tour(t, 'auto', { '/': app }, QUICK);
  assert.deepEqual(run.clicked, ['Boats', 'Tern', 'Crew', 'Log']);
  assert.equal(run.file.steps.length, 5);
});
