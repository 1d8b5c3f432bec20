// `browse` keeps a browser between commands, and the plugin's hook marks another tool's actions.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/browser.mjs';
import { CLI, clickcast, isolatedEnv, scratch } from '../support/cli.mjs';
import { isJpeg, ok, open } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

test('each folder and each name has its own session, which only its user can reach and which ends', async t => {
  const site = await serve(t, {
    '/': '<input aria-label=Note><button onclick="tell(previousSibling.value)">Send</button>',
  });
  const [here, there, temporary] = [scratch(t), scratch(t), scratch(t)];
  const browse = (cwd, ...words) => clickcast(['browse', ...words], { cwd, env: { TMPDIR: temporary } });
  const place = join(temporary, `clickcast.browse.${process.getuid()}`);
  const sockets = () => readdirSync(place).filter(name => name.endsWith('.sock')).length;
  try {
    assert.match((await browse(here, 'navigate', site.url)).stdout, /^\[2\] button 'Send'/m);
    await browse(here, 'act', 'TYPE', '1', '007 and two');
    await browse(here, 'act', 'CLICK', '2');
    assert.deepEqual(site.told, ['007 and two']);
    const [, picture] = /^picture: (.*)/m.exec((await browse(here, 'screenshot')).stdout);
    assert.ok(isJpeg(readFileSync(picture)));
    assert.equal(statSync(place).mode & 0o777, 0o700);

    const wrong = await Promise.all([browse(here, 'act', 'CLICK', '9'), browse(here, 'observe', '--colour')]);
    assert.deepEqual(
      wrong.map(({ code }) => code),
      [1, 2],
    );
    assert.equal(
      (await browse(there, '--session', 'b', '--idle', '1', 'evaluate', 'location.href')).stdout,
      '"about:blank"\n',
    );
    assert.ok(await eventually(() => sockets() === 1), 'the idle session is still there');
  } finally {
    await browse(here, 'close');
  }
  assert.equal(sockets(), 0);
});

test("the hook marks another tool's action without its text, and is silent with nothing recording", async t => {
  const env = { CLICKCAST_HOME: scratch(t) };
  const event = {
    tool_name: 'mcp__playwright__browser_type',
    tool_input: { ref: 'e5', text: 'tulip' },
    duration_ms: 20,
  };
  const hook = () => {
    const options = { input: JSON.stringify(event), env: isolatedEnv(env), encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'hook'], options);
    assert.deepEqual([status, stdout, stderr], [0, '', '']);
  };
  hook();
  const { more } = await open(t, 'Shop', { env });
  await ok(more('start_recording'));
  hook();
  const evidence = await ok(more('stop_recording'));
  assert.deepEqual(evidence.match(/mark \d .*/g), ["mark 1 'type e5'"]);
});
