// One task on a single-page app, beside pointclick and Playwright MCP. Each server gets its cheapest route.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  connect,
  meteredCall,
  noCost,
  ourServer,
  PASSWORD_SELECTOR,
  playwrightServer,
  pointclickServer,
  THINKING_MS,
} from './mcp-client.mjs';
import { median, race, ratio, timed } from './measure.mjs';
import { ACCOUNT, serveOrders, WANTED } from './orders-app.mjs';

const ROUNDS = 5;
const ORDER = `Order ${WANTED.id}`;
const numbered = label => new RegExp(`\\[([\\d:]+)\\] (?:\\w+ )?'?${label}`);
const referred = label => new RegExp(`"${label}".*\\[ref=(\\w+)\\]`);

// A route learns its targets from replies, as an agent does: `find` reads the last one, and `until` looks again if it must.
const viaNumbers = (perform, passwordTarget) =>
  async function route({ call, find, until }, url) {
    const wait = ['act', { operation: 'WAIT' }];
    const act = (...actions) =>
      perform(
        call,
        actions.map(([operation, target, text]) => ({ operation, target, text })),
      );
    const number = label => find(numbered(label));
    await call('navigate', { url });
    await act(
      ['TYPE', number('Email'), ACCOUNT.email],
      ['TYPE', passwordTarget ?? number('Password'), ACCOUNT.password],
      ['CLICK', number('Sign in')],
    );
    await until(numbered('Search'), wait);
    await act(['TYPE', number('Search'), 'cedar'], ['SELECT', number('Sort'), 'Highest total']);
    await until(numbered(ORDER), wait);
    await act(['CLICK', number(ORDER)]);
    await until(new RegExp(WANTED.tracking), wait);
  };

const chained = (call, [first, ...then]) => call('act', { ...first, then });
async function oneByOne(call, actions) {
  for (const action of actions) await call('act', action);
}

async function viaRefs({ call, find, until }, url) {
  const fill = (...fields) =>
    call('browser_fill_form', {
      fields: fields.map(([name, type, value]) => ({ name, type, value, target: find(referred(name)) })),
    });
  await call('browser_navigate', { url });
  await until(referred('Email'), ['browser_snapshot', {}]);
  const signIn = find(/button "Sign in".*\[ref=(\w+)\]/);
  await fill(['Email', 'textbox', ACCOUNT.email], ['Password', 'textbox', ACCOUNT.password]);
  await call('browser_click', { target: signIn });
  await until(referred('Search'), ['browser_snapshot', { depth: 4 }]);
  await fill(['Search', 'textbox', 'cedar'], ['Sort', 'combobox', 'Highest total']);
  await until(referred(ORDER), ['browser_find', { regex: 'Order \\d+', maxResults: 1 }]);
  await call('browser_click', { target: find(new RegExp(`link "${ORDER}".*\\[ref=(\\w+)\\]`)) });
  await until(new RegExp(WANTED.tracking), ['browser_find', { text: 'Tracking' }]);
}

/** Does the task with a new server and a new app, and gives what it cost. */
async function attempt(server, route) {
  const [app, client] = await Promise.all([serveOrders(), connect(server)]);
  const cost = noCost();
  let reply = '';
  async function call(name, input) {
    const { text, isError } = await meteredCall(client, cost, name, input);
    reply = text;
    assert.ok(!isError, reply);
  }
  async function until(pattern, look) {
    for (let looks = 0; looks < 5 && !pattern.test(reply); looks++) {
      await sleep(THINKING_MS);
      await call(...look);
    }
    assert.match(reply, pattern);
  }
  const find = pattern => (pattern.exec(reply) ?? assert.fail(`${pattern} is not in:\n${reply}`))[1];
  try {
    await route({ call, find, until }, app.url);
    assert.ok(app.seen.includes('/api/orders?q=cedar&sort=total'), 'the app saw no sorted search');
    assert.deepEqual(
      app.seen.filter(path => path.startsWith('/api/orders/')),
      [`/api/orders/${WANTED.id}`],
    );
    return cost;
  } finally {
    await client.close();
    app.close();
  }
}

export async function firstList(server) {
  const began = performance.now();
  const client = await connect(server);
  await client.listTools();
  const seconds = (performance.now() - began) / 1000;
  await client.close();
  return { seconds };
}

export default async function mcp(cwd) {
  const ours = ourServer(cwd);
  const contenders = [
    [ours, viaNumbers(chained)],
    [ours, viaNumbers(oneByOne)],
    [pointclickServer(cwd), viaNumbers(oneByOne, PASSWORD_SELECTOR)],
    [playwrightServer(cwd), viaRefs],
  ];
  const costs = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [position, contender] of contenders.entries()) costs[position].push(await attempt(...contender));
  }

  const measures = [
    ['Tool time', 'seconds', 's', 0.7],
    ['Characters', 'characters', '', 0.8],
    ['Calls', 'calls', '', 1],
  ];
  const rows = measures.flatMap(([what, key, unit, limit]) => {
    const [withThen, withoutThen, pointclick, playwright] = costs.map(runs => median(runs.map(cost => cost[key])));
    return [
      ratio(`${what}, beside pointclick`, withThen, pointclick, unit, limit),
      ratio(`${what} without \`then\`, beside pointclick`, withoutThen, pointclick, unit, 1),
      ratio(`${what}, beside Playwright MCP`, withThen, playwright, unit, 1),
    ];
  });
  const starts = await race(
    11,
    () => firstList(ours),
    () => timed(process.execPath, ['-e', '0']),
  );
  return [
    ...rows,
    ratio('Start to `tools/list`, beside `node -e 0`', ...starts.map(seconds => seconds * 1000), 'ms', 4),
  ];
}
