// `whatif` finds planted faults, passes their mended twin, and lets the server see a flow once.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { whatif } from '../../dist/index.js';
import { isFound, PLANTED, serveFaultyApp, STEPS } from '../../scripts/lib/faulty-app.mjs';
import '../support/api.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { numberOf, ok, open } from '../support/replies.mjs';
import { json } from '../support/site.mjs';
import { socketServer } from '../support/socket.mjs';

/** The bench has the whole flow. These steps meet nine of its faults. */
const FIRST_STEPS = STEPS.slice(0, 2);
const QUIET = { route: { url: '/api/e', status: 204 } };

test('it finds the planted faults, and each has a scenario that shows it', async t => {
  const app = await serveFaultyApp();
  t.after(app.close);
  const cwd = scratch(t, { 'flow.yml': JSON.stringify({ steps: [QUIET, { goto: '/faulty' }, ...FIRST_STEPS] }) });
  const run = (...args) => clickcast([...args, '--var', `base_url=${app.url}`], { cwd });
  const { code, stdout, stderr } = await run('whatif', 'flow.yml', '--json');
  assert.equal(code, 1, stderr);
  const { findings, summary, report } = JSON.parse(stdout);
  assert.deepEqual(
    PLANTED.slice(0, 9).filter(planted => !isFound(findings, planted)),
    [],
    summary.join('\n'),
  );
  assert.deepEqual(app.requests, [...new Set(app.requests)]);
  assert.match(readFileSync(join(cwd, report), 'utf8'), /Hello, undefined/);

  const { scenario } = findings.find(finding => finding.message.includes('Hello, undefined'));
  assert.equal((await run('run', scenario, '-o', 'again.gif')).code, 0);
  assert.match(readFileSync(join(cwd, 'again.gif.json'), 'utf8'), /Hello, undefined/);
});

test('it finds nothing on the mended twin', async t => {
  const app = await serveFaultyApp();
  t.after(app.close);
  const steps = [QUIET, { goto: `${app.url}/mended` }, ...FIRST_STEPS];
  const outcome = await whatif({ steps }, { out: join(scratch(t), 'out') });
  assert.deepEqual([outcome.ok, outcome.reruns, outcome.untried], [true, 14, []], outcome.summary.join('\n'));
});

test('an agent tries what it has just done, and no rerun reaches the server or its socket', async t => {
  let messages = 0;
  const socket = await socketServer(t, () => messages++);
  const { act, more, list, site } = await open(t, {
    '/': `<script>const s = new WebSocket('${socket.url}'); s.onopen = () => s.send('hello')</script><p id=out></p>
      <button onclick="disabled = true; fetch('/pay', { method: 'POST' }).then(r => r.json()).then(o => out.textContent = 'Order ' + o.id, () => alert('No'))">Pay</button>`,
    '/pay': json({ id: 'A' }),
  });
  await ok(act('CLICK', numberOf(list, 'Pay')));
  const { text, images } = await more('whatif');
  assert.match(text, /^1 finding in 3 reruns.*\nPOST \/pay.*\n {2}answered 500: 'Order undefined' is on screen/);
  assert.match(text, /^not tried: what comes over a socket/m);
  assert.deepEqual([images.length, site.requests.length, messages], [1, 2, 1]);
});
