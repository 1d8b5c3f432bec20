import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const FLOW = `meta: { viewport: 400x300 }
steps:
  - goto: "{{ base }}/"
  - type: { into: "#password", text: "{{ password }}" }
  - click: "#pay"
    label: Pay
`;

let order = 9;
const shop =
  ({ price = 24, footer = 'Returns are free', colour = '#000', onPay = '' } = {}) =>
  (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html><link rel=icon href=data:,>
      <p>Order ${(order *= 7)} of ${order % 50} minutes ago <b style="color: ${colour}">Express</b></p>
      <input id=password type=password aria-label=Password> <button id=pay>Pay</button> <p id=out></p>
      <p style="margin-top: 2000px">${footer}</p>
      <script>console.error('known'); pay.onclick = () => { out.textContent = 'Total: $${price}'; ${onPay} }</script>`);

async function project(t, routes, flow = FLOW) {
  const site = await serve(t, routes);
  const cwd = scratch(t, { 'flow.yml': flow });
  const variables = ['--var', `base=${site.url}`, '--var', 'password=tulip-harbor'];
  const check = (...flags) => clickcast(['check', '*.yml', ...variables, ...flags], { cwd });
  return { cwd, check, baseline: join(cwd, 'flow.baseline.txt') };
}

test('it learns what varies, stays green, and names the step of each kind of change', async t => {
  const routes = { '/': shop() };
  const { cwd, check, baseline } = await project(t, routes);
  assert.equal((await check('--update')).code, 0);
  const recorded = readFileSync(baseline, 'utf8');
  assert.match(recorded, /^\+ Order \{number\} of \{ago\} Express$[^]*^error known$[^]*^## Pay\n\+ Total: \$24\n$/m);
  assert.doesNotMatch(recorded, /tulip|127\.0/);

  // Only the first load is paler, as by a race in the app.
  routes['/'] = (...args) => {
    routes['/'] = shop();
    shop({ colour: '#555' })(...args);
  };
  const green = await check();
  assert.equal(green.code, 0, green.stdout);
  assert.match(
    green.stdout,
    /no change in 3 steps\n.*not in a later one: step 0, 1, 2\n {2}left out: what varies in 1 line\n$/,
  );

  const onPay = `fetch('/stock'); const p = document.body.insertBefore(document.createElement('p'), out);
    p.textContent = 'Card declined'; setTimeout(() => { p.remove(); throw new Error('boom'); }, 150);`;
  routes['/'] = shop({ price: 42, footer: 'No returns', colour: '#555', onPay });
  const red = await check('--json', '--junit', 'junit.xml');
  const [{ changes, report }] = JSON.parse(red.stdout).results;
  const linesOf = step => changes.find(change => change.step === step).lines.join('\n');
  assert.equal(red.code, 1);
  assert.match(linesOf(0), /^- Returns are free\n\+ No returns\npixels: /);
  for (const line of ['+ request GET /stock 404', 'boom', '+ brief Card declined', '- Total: $24', '+ Total: $42']) {
    assert.ok(linesOf(2).includes(line), `${line} in ${linesOf(2)}`);
  }
  assert.match(readFileSync(join(cwd, report), 'utf8'), /No returns/);
  assert.match(readFileSync(join(cwd, 'junit.xml'), 'utf8'), /<failure[^]*Total: \$42/);
  assert.equal(readFileSync(baseline, 'utf8'), recorded);

  writeFileSync(baseline, `\uFEFF${recorded.replace('$24', '${number}').replaceAll('\n', '\r\n')}`);
  routes['/'] = shop({ price: 42 });
  rmSync(join(cwd, 'flow.baseline'), { recursive: true });
  const edited = await check();
  assert.equal(edited.code, 0, edited.stdout);
  assert.match(edited.stdout, /pixels were not checked/);
  assert.ok(!existsSync(join(cwd, report)), 'the earlier report is gone');
  await check('--update', '--runs', '1');
  assert.equal(readFileSync(baseline, 'utf8'), recorded.replace('$24', '${number}'));
});

test('a step that fails lists the nearest elements, and no update is offered for it', async t => {
  const routes = { '/': '<button id=pay>Pay</button>' };
  const { check } = await project(t, routes, 'steps: [{ goto: "{{ base }}/" }, { click: "#pay", timeout_ms: 2000 }]');
  assert.equal((await check('--update', '--runs', '1')).code, 0);
  routes['/'] = '<button id=pay-now>Pay</button>';
  const { code, stdout } = await check();
  assert.equal(code, 1);
  assert.match(stdout, /failed: .*no element matches[^]*nearest elements[^]*#pay-now/);
  assert.doesNotMatch(stdout, /--update/);
});

test('a missing or conflicted baseline is named, and left as it is', async t => {
  const { check, baseline } = await project(t, {});
  const missing = await check();
  assert.deepEqual([missing.code, existsSync(baseline)], [1, false]);
  assert.match(missing.stderr, /has no baseline[^]*--update/);
  writeFileSync(baseline, '# clickcast baseline 1\n## Pay\n<<<<<<< HEAD\n');
  assert.match((await check()).stderr, /flow\.baseline\.txt:3: it has a merge conflict/);
});

test('a flow that changes its data is not learnt, and one run is offered', async t => {
  let notes = 0;
  const routes = {
    '/': (_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(`${'<p>A note</p>'.repeat(notes)}<script>fetch('/add', { method: 'POST' })</script>`),
    '/add': (_, response) => response.end(String(notes++)),
  };
  const { check, baseline } = await project(t, routes, 'steps: [goto: "{{ base }}/"]');
  const { code, stderr } = await check('--update');
  assert.deepEqual([code, existsSync(baseline)], [1, false]);
  assert.match(stderr, /seems to change data[^]*`A note` came[^]*--update --runs 1/);
});

test('shuffled cards keep their prices, and a countdown is a pattern', async t => {
  const prices = { Kettle: 24, Blender: 80, Toaster: 31, Mixer: 55 };
  // The last card happens to stay last while the baseline is recorded.
  const orders = ['0123', '1023', '2103', '0213', '1203'];
  let loads = 0;
  const card = at => `<li><h3>${Object.keys(prices)[at]}</h3><p>$${Object.values(prices)[at]}</p><button>Add</button>`;
  const page = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Shop</h1><p>Ends in <b id=left>90</b></p>
      <ul>${[...orders[loads++ % orders.length]].map(card).join('')}</ul><p>Terms</p>
      <script>setInterval(() => left.textContent--, 1000)</script>`);
  const { check, baseline } = await project(t, { '/': page }, 'steps: [goto: "{{ base }}/"]');
  await check('--update');
  const recorded = readFileSync(baseline, 'utf8');
  assert.match(recorded, /^\+ Shop\n\+ Ends in \{number\}\n(~ \+ \w+\n& \+ \$\d+\n& \+ button "Add"\n){4}\+ Terms$/m);
  orders.fill('3210');
  assert.equal((await check()).code, 0);
  Object.assign(prices, { Kettle: 80, Blender: 24 });
  assert.match((await check()).stdout, /no longer below `Kettle`: \$24/);
});
