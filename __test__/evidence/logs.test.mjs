import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openSession, record } from 'clickcast';
import '../support/api.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const logged = sidecar => sidecar.timeline.events.filter(event => event.kind === 'log');

test("a server's log joins a run's timeline, with levels, stamps and no secrets", async t => {
  const steps = 'steps:\n  - goto: /\n  - type: { into: input, text: tulip-harbor-9 }\n  - click: button\n';
  const cwd = scratch(t, { 'dev.log': 'from before\n', 'a.yml': steps });
  let opened;
  const site = await serve(t, {
    '/': `<input type=password><button onclick="fetch('/pay')">Pay</button><script>fetch('/opened')</script>`,
    '/opened': (_, response) => response.end(void (opened = new Date())),
    '/pay': (_, response) => {
      const local = new Date(opened.getTime() + 5.5 * 3600e3).toISOString().slice(0, -1);
      appendFileSync(
        join(cwd, 'dev.log'),
        `\u001b[31mError: card declined\u001b[0m\r\nnoise\n\n${local} WARN card was slow\ncard of tulip-harbor-9, api_key=abc`,
      );
      response.end();
    },
  });
  const run = (...flags) => clickcast(['run', 'a.yml', '--var', `base_url=${site.url}`, ...flags], { cwd });
  assert.equal((await run('--log', 'dev.log', '--log-pattern', 'card')).code, 0);
  const sidecar = JSON.parse(readFileSync(join(cwd, 'reel.gif.json')));
  assert.deepEqual(
    logged(sidecar).map(({ file, level, text }) => [file, level, text.replace(/^20\S+ /, '')]),
    [
      ['dev.log', 'warning', 'WARN card was slow'],
      ['dev.log', 'error', 'Error: card declined'],
      ['dev.log', 'log', 'card of «redacted», api_key=«redacted»'],
    ],
  );
  assert.ok(Math.abs(logged(sidecar)[0].time - (opened - new Date(sidecar.started_at)) / 1000) < 0.1);

  assert.match((await run('--log', 'none.log')).stderr, /cannot follow none\.log/);
  assert.match((await run('--log', 'dev.log', '--log-pattern', '(')).stderr, /not a regular expression/);
});

test('every line of a flood is kept or counted, and it hides no error', async t => {
  const folder = scratch(t, { 'dev.log': '' });
  const flood = () => appendFileSync(join(folder, 'dev.log'), `${'tick\n'.repeat(5000)}FATAL out of memory\n`);
  const { sidecar } = await record('about:blank', flood, {
    out: join(folder, 'a.gif'),
    log: [join(folder, 'dev.log')],
  });
  const dropped = sidecar.timeline.events
    .filter(event => event.what === 'log lines')
    .reduce((sum, { count }) => sum + count, 0);
  assert.deepEqual(
    [logged(sidecar).length + dropped, dropped > 4000, logged(sidecar).at(-1).level],
    [5001, true, 'error'],
  );
});

test("an agent follows a folder's newest log through rotation", async t => {
  const folder = scratch(t, { 'old.log': 'ancient\n', 'app.log': 'from before\n', 'notes.md': '' });
  const at = name => join(folder, name);
  utimesSync(at('old.log'), 1, 1);
  const site = await serve(t, { '/': '<button>Pay</button>' });
  const session = await openSession({ allowPaths: [folder] });
  t.after(() => session.close());
  await assert.rejects(session.tool('attach_log', { path: scratch(t) }), { message: /outside the folders/ });
  await session.tool('attach_log', { path: folder });
  appendFileSync(at('app.log'), 'one\n');
  await session.navigate(site.url);
  renameSync(at('app.log'), at('app.1.log'));
  appendFileSync(at('app.1.log'), 'two\n');
  utimesSync(at('app.1.log'), 2, 2);
  writeFileSync(at('app.log'), 'three failed\n');
  writeFileSync(at('notes.md'), 'no log\n');
  assert.match((await session.act('CLICK', 'button')).text, /^! log error: 'three failed'$/m);
  const lines = [...(await session.replay()).text.matchAll(/log \w+ in 'app\.log': '(.*)'/g)].map(([, line]) => line);
  assert.deepEqual(lines, ['three failed', 'one', 'two'], 'the error comes first');
});
