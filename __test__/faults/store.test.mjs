import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { ok, open } from '../support/replies.mjs';

const NAMES = ['ada', 'bob', 'cyd', 'dee'];
const page = name =>
  `<title>${name}</title><script>let count = 0</script><button onclick="console.log('${name} said', ++count)">Go</button>`;

test('four servers share one store', async t => {
  const env = { CLICKCAST_HOME: scratch(t) };
  const shelf = join(env.CLICKCAST_HOME, 'recordings');
  const args = ['--tools', 'evidence', '--viewport', '320x240'];
  const servers = await Promise.all(NAMES.map(name => open(t, page(name), { args, env })));
  const everywhere = work => Promise.all(servers.map((server, position) => work(server, NAMES[position])));
  const listed = async () => JSON.parse((await clickcast(['recordings', '--json'], { env })).stdout);
  const ids = await everywhere(
    async ({ call }, label) => /Recording ([\w-]+)/.exec(await ok(call('start_recording', { label })))[1],
  );

  await t.test('calls sent together get their own replies, and pruning spares what is being recorded', async () => {
    await everywhere(async ({ call, act, evaluate }, name) => {
      const turn = number => [
        act('CLICK', 'button'),
        evaluate(`[document.title, ${number}]`),
        call('prune', { keep: 0, confirm: true }),
      ];
      const turns = await Promise.all([1, 2, 3].map(number => Promise.all(turn(number))));
      for (const [position, [clicked, value, pruned]] of turns.entries()) {
        await ok(clicked);
        assert.deepEqual(value, [name, position + 1]);
        assert.match(await ok(pruned), /^Deleted 0 recordings/);
      }
    });
    await everywhere(({ call }) => ok(call('stop_recording', { analyze: false })));
    const kept = await listed();
    for (const [position, name] of NAMES.entries()) {
      const { label, status, path } = kept.find(({ id }) => id === ids[position]);
      const said = readFileSync(join(path, '000000.segment'), 'latin1').match(/\w+ said \d/g);
      assert.deepEqual([label, status, said], [name, 'complete', [1, 2, 3].map(count => `${name} said ${count}`)]);
    }
  });

  await t.test('prunes that run together spare the newest, and end a removal that was cut short', async () => {
    for (let day = 1; day <= 200; day++) {
      cpSync(join(shelf, ids[0]), join(shelf, `old-${day}`), { recursive: true });
      utimesSync(join(shelf, `old-${day}`, 'lock'), day * 86_400, day * 86_400);
    }
    mkdirSync(join(shelf, '.deleted-half'));
    writeFileSync(join(shelf, '.deleted-half', 'lock'), '');
    await everywhere(({ call }) => ok(call('prune', { keep: 6, confirm: true })));
    assert.deepEqual(readdirSync(shelf).toSorted(), [...ids, 'old-199', 'old-200'].toSorted());
  });
});
