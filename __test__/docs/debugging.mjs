// Requests, routes, HAR files, `whatif` and `browse`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { ok } from '../support/replies.mjs';
import { json, serve } from '../support/site.mjs';
import { block, example, toolCalls } from './blocks.mjs';

const [DEBUGGING, WHATIF, BROWSE] = ['docs/debugging.md', 'docs/whatif.md', 'docs/agents.md'];
const ORDER = block(WHATIF, '# order.yml');

/** The shop sends no requests. This page does, and has the two faults that whatif.md shows. */
const ORDER_PAGE = `<form><button id=order type=button>Order</button></form><p id=status></p><script>
  const say = text => (document.querySelector('#status').textContent = text);
  order.onclick = async () => {
    say('Ordering…');
    const response = await fetch('/api/orders', { method: 'POST' }).catch(() => void say('No connection'));
    const answer = await response?.json();
    if (answer) say(response.status === 503 ? answer.error : 'Order ' + answer.id);
  };
</script>`;

/** Serves that page. `aimed` points an example at it, in place of the shop. */
async function serveOrders({ t, shop }, answer = json({ id: 'A' })) {
  const site = await serve(t, { '/': ORDER_PAGE, '/api/orders': answer });
  const orders = () => site.requests.filter(({ method }) => method === 'POST').length;
  return { url: site.url, orders, aimed: text => text.replaceAll(shop, site.url) };
}

/** Runs a script that ends with `browse close`, and runs that line again if the script stops before it. */
async function browse({ t, sh }, script, settings) {
  const env = { TMPDIR: scratch(t), ...settings };
  try {
    return (await sh(script, { env })).stdout;
  } catch (error) {
    await sh(script.split('\n').at(-1), { env });
    throw error;
  }
}

/** Gives the reply to each call in a block, by way of `more` unless the tool is listed. */
async function replies({ call, client }, text) {
  const listed = (await client.listTools()).tools.map(tool => tool.name);
  const all = [];
  for (const [tool, fields] of toolCalls(text)) {
    const args = parse(`{ ${fields} }`);
    const reply = await (listed.includes(tool) ? call(tool, args) : call('more', { tool, args }));
    await ok(reply);
    all.push(reply);
  }
  return all;
}

async function agentAfterOrder({ t, cwd, at }, url) {
  const agent = await connect(t, { cwd, env: { CLICKCAST_HOME: at('store'), CLICKCAST_VIEWPORT: '480x320' } });
  await ok(agent.call('navigate', { url }));
  await ok(agent.call('act', { operation: 'CLICK', target: '#order' }));
  return agent;
}

export default [
  example(
    'the command, and from Node',
    [ORDER, block(WHATIF, 'clickcast whatif'), block(WHATIF, '✗ order.yml'), block(WHATIF, 'import { whatif }')],
    async (stage, scenario, script, printed, source) => {
      const { aimed, orders } = await serveOrders(stage);
      stage.write({ 'order.yml': scenario, 'example.mjs': aimed(source) });
      assert.equal((await stage.sh(aimed(script), { code: 1 })).stdout.trimEnd(), printed);
      assert.deepEqual([stage.json('clickcast-whatif/order/whatif.json').version, orders()], [1, 1]);
      assert.match((await stage.sh('node example.mjs')).stdout, /^bad_value POST \/api\/orders 'Order undefined'/m);
    },
  ),

  example('from an agent', [block(WHATIF, 'more(tool')], async (stage, calls) => {
    const { url, orders } = await serveOrders(stage);
    const [{ text, images }] = await replies(await agentAfterOrder(stage, url), calls);
    assert.match(text, /'Order undefined' is on screen/);
    assert.deepEqual([images.length, orders()], [1, 1]);
  }),

  example(
    "an agent's tools",
    [block(DEBUGGING, 'requests(id'), block(DEBUGGING, 'inspect('), block(DEBUGGING, 'unroute()')],
    async (stage, requests, elements, routes) => {
      const { url } = await serveOrders(stage, json({ qty: ['must be a number'] }, 422));
      const agent = await agentAfterOrder(stage, url);
      const [listed, one] = await replies(agent, requests);
      assert.match(listed.text, /422.*\/api\/orders.* #\d+$/m);
      assert.match(one.text, /response body:\n.*must be a number/);
      const [inspected, evaluated, pictured] = await replies(agent, elements);
      assert.match(inspected.text, /^contrast: /m);
      assert.deepEqual([evaluated.text, pictured.images.length], ['true', 1]);
      const [, throttled, removed] = await replies(agent, routes);
      assert.match(throttled.text, /held 2000 ms[^]*slow-4g[^]*4 times slower/);
      assert.doesNotMatch(removed.text, /held/);
    },
  ),

  example(
    'routes, in a scenario and from Node',
    [block(DEBUGGING, 'steps:'), block(DEBUGGING, 'page.route')],
    async (stage, scenario, source) => {
      const { url, aimed, orders } = await serveOrders(stage);
      stage.write({ 'down.yml': scenario, 'example.mjs': aimed(source) });
      await stage.sh(`clickcast run down.yml --var base_url=${url}\nnode example.mjs`);
      for (const reel of ['reel.gif', 'lost.gif']) assert.equal(stage.steps(reel).at(-1), 'expect ok');
      assert.equal(orders(), 0);
    },
  ),

  example('HAR files', [block(DEBUGGING, '--save-har'), ORDER], async (stage, script, scenario) => {
    const { aimed, orders } = await serveOrders(stage);
    stage.write({ 'order.yml': scenario });
    await stage.sh(aimed(script));
    assert.match(stage.text('reel.gif.json'), /Order A/);
    assert.equal(orders(), 1);
  }),

  example('the first reply', [block('README.md', '$ clickcast browse')], async (stage, transcript) => {
    const lines = transcript.split('\n');
    const commands = lines.filter(line => line.startsWith('$ '));
    const script = [...commands.map(line => line.slice(2)), 'clickcast browse close'].join('\n');
    const printed = await browse(stage, script, { CLICKCAST_VIEWPORT: undefined });
    // The toast's time and the page's height vary.
    const steady = line => line.replace(/shown for \d+ ms|below: \d+px/, '');
    const real = printed.split('\n').map(steady);
    const missing = lines.filter(line => !commands.includes(line) && !real.includes(steady(line)));
    assert.deepEqual(missing, [], printed);
  }),

  example('a session', [block(BROWSE, 'browse screenshot')], async (stage, script) => {
    const printed = await browse(stage, script);
    assert.match(printed, /Order confirmed/);
    assert.ok(readFileSync(/^picture: (.*)/m.exec(printed)[1]).length > 0);
  }),

  example('a session with a name', [block(BROWSE, '--session admin')], async (stage, script) => {
    assert.match(await browse(stage, script), /Catalog[^]*Catalog[^]*closed/i);
  }),

  example(
    'a secret is typed by its name',
    [block('docs/secrets.md', 'origins ='), block('docs/secrets.md', 'browse --secrets')],
    async (stage, toml, script) => {
      stage.write({ 'secrets.toml': toml });
      const printed = await browse(stage, script);
      assert.match(printed, /'Password' password filled/);
      assert.doesNotMatch(printed, /tulip/);
    },
  ),
];
