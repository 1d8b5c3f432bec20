import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ClickcastError, loadSidecar, record } from 'clickcast';
import { CHECKOUT } from '../support/api.mjs';
import { scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const statuses = sidecar => sidecar.steps.map(({ action, status }) => `${action} ${status}`);
const failureOf = promise =>
  promise.then(
    () => assert.fail('it resolved'),
    error => error,
  );

test('records a callback, and checks the run against a baseline', async t => {
  const [site, folder] = [await serve(t, { '/': CHECKOUT }), scratch(t)];
  const run = await record(
    site.url,
    async page => {
      await page.type('#email', 'buyer@example.com');
      await page.type('#pin', 'tulip-harbor-9');
      assert.deepEqual(await page.click('#pay', { label: 'Pay' }), { status: 'ok' });
      assert.deepEqual(await page.click('#banner', { optional: true }), { status: 'skipped' });
      assert.deepEqual(await page.evaluate((id, n) => [document.getElementById(id).textContent, n + 1], 'done', 1), [
        'Paid by buyer@example.com',
        2,
      ]);
      assert.equal(await page.evaluate(() => innerWidth), 640);
      assert.equal((await page.screenshot()).subarray(1, 4).toString(), 'PNG');
    },
    { out: join(folder, 'pay.gif'), viewport: [640, 400] },
  );

  assert.equal(run.ok, true);
  assert.equal(readFileSync(run.reelPath).subarray(0, 6).toString(), 'GIF89a');
  assert.deepEqual(statuses(run.sidecar).slice(0, 5), ['goto ok', 'type ok', 'type ok', 'click ok', 'click skipped']);
  assert.equal(run.sidecar.steps[3].label, 'Pay');
  assert.ok(run.sidecar.timeline.events.some(event => event.text === 'Card declined' && event.step === 3));
  assert.deepEqual(await loadSidecar(run.sidecarPath), run.sidecar);
  assert.doesNotMatch(readFileSync(run.sidecarPath, 'utf8'), /tulip/);

  const [golden, assertions] = [join(folder, 'golden.json'), await run.assertions()];
  writeFileSync(golden, JSON.stringify(assertions));
  assert.deepEqual(await run.assertionsDiff(golden), { drift: [], isClean: true });
  assertions.steps[3].label = 'Buy';
  writeFileSync(golden, JSON.stringify(assertions));
  assert.deepEqual(await run.assertionsDiff(golden), {
    drift: ["step 3: label changed 'Buy' -> 'Pay'"],
    isClean: false,
  });
});

test('whatever goes wrong, the files are written and the error names them', async t => {
  const [site, folder] = [
    await serve(t, { '/': CHECKOUT, '/loud': '<script>console.error("boom")</script>Hello' }),
    scratch(t),
  ];
  const missing = page => page.click('#absent', { timeoutMs: 200 });
  const own = Object.assign(new Error('my own'), { code: 'MINE' });
  const stopping = new AbortController();
  const cases = {
    step: [missing, 'locator_missing', ['goto ok', 'click failed']],
    unawaited: [page => void (missing(page), page.click('#pay')), 'locator_missing', ['goto ok', 'click failed']],
    thrown: [() => Promise.reject(own), 'MINE', ['goto ok']],
    text: [() => Promise.reject('just text'), 'callback_error', ['goto ok']],
    start: [() => assert.fail('called'), 'navigation_error', ['goto failed'], {}, '/nowhere'],
    gate: [() => {}, 'expectation_failed', ['goto ok'], { failOn: ['console-error'] }, '/loud'],
    aborted: [() => new Promise(() => stopping.abort()), 'cancelled', ['goto ok'], { signal: stopping.signal }],
  };
  for (const [name, [callback, code, steps, options, path = '']] of Object.entries(cases)) {
    const out = join(folder, `${name}.gif`);
    const error = await failureOf(record(site.url + path, callback, { out, viewport: '400x300', ...options }));
    assert.deepEqual([error.code, error.reelPath, error.sidecarPath], [code, out, `${out}.json`], name);
    assert.ok(existsSync(out), name);
    const sidecar = await loadSidecar(error.sidecarPath);
    assert.deepEqual(statuses(sidecar), steps, name);
    if (name === 'step') assert.ok(error instanceof ClickcastError && error.stack.includes('record.test.mjs'));
    if (name === 'thrown') assert.deepEqual([error === own, sidecar.errors], [true, ['my own']]);
  }
});

test('a failure that the callback catches does not end the run, and a later abort stops a step', async t => {
  const [site, folder] = [await serve(t, { '/': CHECKOUT }), scratch(t)];
  let kept;
  const run = await record(
    site.url,
    async page => {
      kept = page;
      await assert.rejects(page.click('#absent', { timeoutMs: 200 }), { code: 'locator_missing' });
      await assert.rejects(page.click('#pay', { lable: 'Pay' }), {
        code: 'usage',
        message: 'there is no option `lable`',
      });
      await assert.rejects(page.type('#pin', 12345678), { message: '`text` must be a string' });
      await assert.rejects(page.press('#pin', 'Enter'), { message: 'press takes key and then an object of options' });
      page.type('#email', 'a');
      page.type('#email', 'b');
      assert.equal(await page.evaluate('email.value'), 'ab');
    },
    {
      out: join(folder, 'a.webp'),
      sidecar: false,
      onNotice: () => assert.fail('a listener with a fault'),
      headers: new Headers({ 'x-team': 'blue' }),
    },
  );
  assert.equal(site.requests[0].headers['x-team'], 'blue');
  assert.deepEqual([run.ok, run.sidecarPath, readdirSync(folder)], [false, null, ['a.webp']]);
  assert.equal((await run.assertions()).step_count, 5);
  await assert.rejects(kept.click('#pay'), { code: 'cancelled', message: 'the recording has ended' });

  const stopping = new AbortController();
  const onNotice = notice => notice.caption?.startsWith('wait') && stopping.abort();
  const error = await failureOf(
    record(site.url, page => page.wait(3000), { out: join(folder, 'b.gif'), signal: stopping.signal, onNotice }),
  );
  assert.deepEqual(
    [error.code, statuses(await loadSidecar(error.sidecarPath))],
    ['cancelled', ['goto ok', 'wait failed']],
  );
});

test('a question is answered by the next step, or else dismissed', async t => {
  const site = await serve(t, {
    '/': `<button onclick="tell(confirm('Sure?'))">Ask</button><a href=# onclick="tell(prompt('Name?'))">Name</a>`,
  });
  await record(
    site.url,
    async page => {
      await page.click('button');
      await page.dialog('accept');
      await page.click('button');
      await page.click('a');
      await page.dialog('accept', { text: 'Ada' });
      await page.click('button');
    },
    { out: join(scratch(t), 'a.gif') },
  );
  assert.deepEqual(site.told.slice(0, 3), ['true', 'false', 'Ada']);
});

test('bad options are refused before anything is written', async t => {
  const folder = scratch(t);
  const attempt = options => record('http://127.0.0.1:1/', () => {}, { out: join(folder, 'a.gif'), ...options });
  await assert.rejects(attempt({ for_humans: true }), { code: 'usage', hint: 'Did you mean `forHumans`?' });
  await assert.rejects(attempt({ fps: 'fast' }), { code: 'usage', message: /^`fps` must be a whole number/ });
  await assert.rejects(attempt({ signal: new AbortController() }), { message: '`signal` must be an AbortSignal' });
  await assert.rejects(attempt({ headers: { Authorization: undefined } }), {
    message: 'the header Authorization has no value',
  });
  await assert.rejects(attempt({ signal: AbortSignal.abort() }), { code: 'cancelled' });
  await assert.rejects(
    record('localhost', () => {}),
    { code: 'invalid_input', message: /URL must start/ },
  );
  assert.deepEqual(readdirSync(folder), []);
});

test('several recordings at once stay apart, and the event loop keeps turning', async t => {
  const folder = scratch(t);
  // This process serves the page, so no step could finish while the loop was blocked.
  const site = await serve(t, { '/': CHECKOUT.replace('onclick="', 'onclick="tell(email.value); ') });
  const names = ['ada', 'bob', 'cyd'];
  const runs = await Promise.all(
    names.map(name =>
      record(
        site.url,
        async page => {
          await page.type('#email', name);
          await page.click('#pay');
        },
        { out: join(folder, `${name}.mp4`), viewport: { width: 400, height: 300 } },
      ),
    ),
  );
  const paid = runs.map(run =>
    run.sidecar.timeline.events.filter(event => event.text?.startsWith('Paid')).map(event => event.text),
  );
  assert.deepEqual(
    paid,
    names.map(name => [`Paid by ${name}`]),
  );
  assert.deepEqual(site.told.toSorted(), names);
});
