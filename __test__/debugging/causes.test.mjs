// A reply leads from a fault to its cause: an answer's gist, a line of source, a rule of style.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { visit } from '../support/agent.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, pngSize } from '../support/replies.mjs';
import { json, serve } from '../support/site.mjs';
import { socketServer } from '../support/socket.mjs';

const TOKEN = 'tk81f3c77d2e90ab';
const SOURCE = `type Cart = { items: number[] };
const total = (cart: Cart) => cart.items.length;
document.getElementById('load')!.onclick = async () => tell(total(await (await fetch('/api/cart')).json()));
document.getElementById('pay')!.onclick = async () => {
  await fetch('/api/pay', { method: 'POST' });
  toast.textContent = 'Card declined';
  setTimeout(() => (toast.textContent = ''), 200);
};`;
const stdin = { contents: SOURCE, loader: 'ts', sourcefile: 'src/Checkout.ts' };
const [map, bundle] = buildSync({ stdin, minify: true, sourcemap: true, outfile: 'app.js', write: false }).outputFiles;
const BUNDLED = {
  '/': '<button id=load>Load</button><button id=pay>Pay</button><p id=toast></p><script src=app.js></script>',
  '/app.js': bundle.text,
  '/app.js.map': map.text,
  '/api/cart': json({}),
  '/api/pay': json({}, 402),
};
const more = (agent, tool, args) => agent.call('more', { tool, args });

const CAUSES = {
  async "a failed request's line has the gist of its answer, and its secrets are nowhere"(open) {
    const post = (path, body) =>
      `fetch('${path}', { method: 'POST', headers: { authorization: 'Bearer ${TOKEN}' }, body: JSON.stringify(${body}) })`;
    const agent = await open({
      '/': `<button onclick="${post('/api/order', "{ qty: '2', password: 'tulip' }")}">Order</button>
        <button onclick="${post('/graphql', '{}')}">Query</button>`,
      '/api/order': json({ qty: ['must be a number'], echo: TOKEN }, 422),
      '/graphql': json({ data: null, errors: [{ message: 'No such field' }] }),
    });
    assert.match(await ok(agent.act('CLICK', /'Order'/)), /^! .*\/api\/order.*must be a number/m);
    assert.match(await ok(agent.act('CLICK', /'Query'/)), /^! .*\/graphql.*No such field/m);
    const [, id] = /\/api\/order.* #(\d+)$/m.exec(await ok(more(agent, 'requests', { failed: true })));
    const whole = await ok(more(agent, 'requests', { id }));
    assert.match(whole, /authorization: «redacted»[^]*"qty":"2"[^]*response body:\n.*must be a number/i);
    assert.doesNotMatch(agent.replies.map(reply => reply.text).join(), new RegExp(`${TOKEN}|tulip`));
  },

  async "a long answer comes in parts, and a socket's messages are kept"(open, t) {
    const socket = await socketServer(t, () => socket.push('pong'));
    const agent = await open({
      '/': `<button onclick="fetch('/rows').then(r => r.json());
        const s = new WebSocket('${socket.url}'); s.onopen = () => s.send('ping'); s.onmessage = e => { out.textContent = e.data }">Go</button><p id=out>`,
      '/rows': json(Array.from({ length: 1000 }, (_, at) => `row ${at}`)),
    });
    await agent.act('CLICK', /'Go'/);
    await ok(agent.act('WAIT', undefined, 'pong'));
    assert.match(await ok(more(agent, 'requests', { id: '/rows' })), /\(part 1 of 2\)$/);
    assert.match(await ok(more(agent, 'requests', { id: '/rows', part: 2 })), /"row 999"\]/);
    await failed(more(agent, 'requests', { id: '/rows', part: 3 }), /only 2 parts/);
    assert.match(await ok(more(agent, 'requests', { id: 'ws://' })), /2 messages:\n.* sent ping\n.* got pong/);
  },

  async 'an exception and a brief text name their request and their line of source'(open) {
    const agent = await open(BUNDLED);
    assert.match(await ok(agent.act('CLICK', /'Load'/)), /TypeError.*after GET \/api\/cart 200, from Checkout\.ts:2$/m);
    assert.match(await ok(agent.call('console')), /\n {2}at .*src\/Checkout\.ts:2\)?\n {2}at .*src\/Checkout\.ts:3/);
    const paid = await ok(agent.act('CLICK', /'Pay'/));
    assert.match(paid, /shown for \d+ ms: 'Card declined', after POST \/api\/pay 402, from Checkout\.ts:5$/m);
  },

  async 'a body that is not JSON names its request and the line that sent it'(open) {
    const agent = await open({
      '/': '<button id=load>Load</button><script src=/app.js></script>',
      '/app.js': (_, response) => response.end("\nload.onclick = async () => (await fetch('/orders')).json();"),
      '/orders': '<h1>Sign in</h1>',
    });
    assert.match(await ok(agent.act('CLICK', /'Load'/)), /SyntaxError.*after GET \/orders 200, from app\.js:2$/m);
    assert.match(await ok(agent.call('console')), /is not valid JSON$/m);
  },

  async "a text that a scheduler or an XHR's handler shows names its request"(open) {
    const agent = await open({
      '/': `<button onclick="fetch('/a').then(() => port1.postMessage(0))">Fetch</button>
        <button onclick="const x = new XMLHttpRequest(); x.onloadend = () => say('Too late'); x.open('GET', '/b'); x.send()">Send</button>
        <p id=out></p><script>
          const say = text => { out.textContent = text; setTimeout(() => (out.textContent = ''), 150) };
          const { port1, port2 } = new MessageChannel();
          port2.onmessage = () => say('Sold out');
        </script>`,
      '/a': json({}),
      '/b': json({}),
    });
    assert.match(await ok(agent.act('CLICK', /'Fetch'/)), /'Sold out', after GET \/a 200/);
    assert.match(await ok(agent.act('CLICK', /'Send'/)), /'Too late', after GET \/b 200/);
  },

  async 'a toast that a scheduler shows and hides is told every time, and so is a render that throws'(open) {
    const agent = await open({
      '/': `<button onclick="fetch('/a').then(flash)">Save</button>
        <button onclick="fetch('/a').then(() => set(null))">Break</button><p id=out></p><script>
          const { port1, port2 } = new MessageChannel();
          let state;
          const set = text => ((state = text), port1.postMessage(0));
          const flash = () => (set('Sold out'), setTimeout(() => set(''), 150));
          port2.onmessage = () => (out.textContent = state.trim());
        </script>`,
      '/a': json({}),
    });
    for (let click = 0; click < 3; click++)
      assert.match(await ok(agent.act('CLICK', /'Save'/)), /^! shown for \d+ ms: 'Sold out', after GET \/a 200/m);
    assert.match(await ok(agent.act('CLICK', /'Break'/)), /TypeError.*after GET \/a 200/);
  },

  async 'console has the contents of logged objects'(open) {
    const agent = await open(`<script>console.log('state', { user: { roles: ['a', 'b'], token: 'tulip' } })</script>`);
    assert.match(await ok(agent.call('console')), /state \{"user":\{"roles":\["a","b"\],"token":"«redacted»"\}\}/);
  },

  async 'inspect names the rule that wins, and evaluate and screenshot take a target'(open) {
    const agent = await open({
      '/': '<link rel=stylesheet href=shop.css><div class=row><button class=buy>Buy</button></div>',
      '/shop.css': '.buy { color: #111; background: #fff; width: 120px; height: 40px }\n.row .buy { color: #eee }',
    });
    const target = agent.number(/'Buy'/);
    const found = await ok(more(agent, 'inspect', { target }));
    assert.match(found, /^contrast: 1\.16:1, .* under the 4\.5:1/m);
    assert.match(
      found,
      /\.row \.buy, shop\.css:2 \{ color: #eee \}\n.*\.buy, shop\.css:1 .*\(overridden: color: #111\)/,
    );
    assert.equal(await ok(agent.call('evaluate', { js: 'element => element.className', target })), '"buy"');
    const [width, height] = pngSize((await agent.call('screenshot', { target, format: 'png' })).images[0]);
    assert.ok(width >= 120 && width < 200 && height >= 40 && height < 120, `${width}x${height}`);
  },
};

test('causes', async suite => {
  const server = await connect(suite);
  for (const [name, check] of Object.entries(CAUSES))
    await suite.test(name, t => check(pages => visit(t, server, pages), t));
});

test('a sidecar has the causes', async t => {
  const { url } = await serve(t, BUNDLED);
  const cwd = scratch(t, { 'pay.yml': `steps:\n- goto: ${url}\n- click: '#pay'` });
  const { code, stderr } = await clickcast(['run', 'pay.yml', '-o', 'pay.gif'], { cwd });
  assert.equal(code, 0, stderr);
  const { timeline } = JSON.parse(readFileSync(join(cwd, 'pay.gif.json'), 'utf8'));
  const { cause } = timeline.events.find(event => event.text === 'Card declined');
  assert.deepEqual(cause, {
    request: { method: 'POST', url: `${url}/api/pay`, status: 402 },
    line: 'src/Checkout.ts:5',
  });
});
