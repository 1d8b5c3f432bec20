// Reviews of pages that a real browser recorded, and the report in that browser.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { scratch } from '../support/cli.mjs';
import { decode, RED } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { ok, open } from '../support/replies.mjs';
import { bounded, QA, reviewOn, start } from './support.mjs';

const MARKUP = '</style></title>"><img id=forged src=x onerror=document.title=1>';
const SECRET = 'correct-horse-battery';

const SHOP = `<style>
  body { font: 16px sans-serif; margin: 24px } button { all: unset; padding: 8px 16px; background: #ddd }
  .at { position: fixed; padding: 20px; color: #fff }
</style>
<h1>Shop</h1>
<button id=pay onclick="setTimeout(() => { paid.hidden = false }, 700)">Pay</button>
<button id=like onclick="setTimeout(() => { liked.hidden = false }, 700)">Like</button><style>#like:hover { background: #fc0 }</style>
<button id=save onclick="saved.hidden = false">Save</button>
<input type=password aria-label=Password>
<div id=gap></div><p id=terms style="width: 300px">Delivery takes three days.</p>
<div id=paid hidden class=at style="left: 600px; top: 40px; background: #080">Paid</div>
<div id=liked hidden class=at style="left: 800px; top: 40px; background: #808">Liked</div>
<div id=saved hidden class=at style="left: 1000px; top: 40px; background: #088">Saved</div>
<div id=badge class=at style="left: 900px; top: 300px; width: 80px; height: 20px; background: #f00"></div>
<div id=slider class=at style="left: 40px; top: 560px; background: #06f"></div>
<script>
const frame = () => new Promise(requestAnimationFrame), pause = ms => new Promise(done => setTimeout(done, ms));
async function misbehave() {
  await pause(600);
  gap.style.height = '60px';
  // A busy machine drops frames, so each fault has several chances.
  for (let blink = 0; blink < 6; blink++) {
    await pause(200);
    badge.hidden = true;
    for (let held = 0; held < 2 + blink % 2; held++) await frame();
    badge.hidden = false;
  }
  for (let step = 1; step <= 120; step++) {
    await (step % 40 === 0 ? pause(300) : frame());
    slider.style.translate = step * 5 + 'px';
  }
  return 1;
}
</script>`;

test('a page with faults', async t => {
  const env = { CLICKCAST_HOME: scratch(t) };
  const server = await open(t, SHOP, { args: QA, env });
  const { call, act, evaluate } = server;
  await ok(call('mark', { label: 'clean' }));
  await ok(act('CLICK', '#save'));
  await ok(call('mark', { label: 'faults' }));
  await ok(act('CLICK', '#pay'));
  await evaluate('new Promise(done => setInterval(() => paid.hidden || done(1), 50))');
  await ok(act('CLICK', '#like'));
  await evaluate('misbehave()');
  const review = await start(server, {
    request: `A shop. ${MARKUP}`,
    checklist: 'ui',
    requirements: [MARKUP, `Accepts ${SECRET}`],
  });

  await t.test('each is measured, with a picture', async () => {
    const { item, file, json } = await review.report();
    assert.match(review.text, /^render\.flicker \(2\) .*\n {2}MEASURED fail \(major\)/m);
    assert.match(review.text, /MEASURED fail \(minor\): the page reported 1 shift.*\n.*moved by 0,\d\d px/);
    assert.match(
      review.text,
      /MEASURED fail \(major\): \d of 3 inputs took over 500 ms(\n.*)*#pay.*first change after \d{3,} ms/,
    );
    assert.match(item['motion.fluidity'].measurement.details.join(), /hitch at/);
    assert.notEqual(item['motion.fluidity'].status, 'pass');
    assert.match(
      item['ui.response'].measurement.details.join('\n'),
      /#like/,
      'a hover effect is not taken for the answer',
    );
    for (const id of ['render.flicker', 'ui.stability', 'ui.response', 'motion.fluidity']) {
      assert.equal(item[id].decided_by, 'measurement');
      assert.ok(decode(file(item[id].measurement.evidence.file)).width > 100);
    }
    assert.ok(decode(file(item['render.flicker'].measurement.evidence.file)).count(RED) > 4000);
    assert.equal(json.verdict, 'INCOMPLETE');
  });

  await t.test('its clean stretch has none, and what it cannot show is left open', async () => {
    const clean = await start(server, { from: 'clean', to: 'faults' });
    const { item } = await clean.report();
    assert.equal(item['ui.stability'].status, 'pass', clean.text);
    assert.equal(item['render.flicker'].status, 'pass', clean.text);
    // How soon the answer came is up to the machine.
    assert.match(item['ui.response'].measurement.summary, /\b1 input\b/);
    assert.doesNotMatch(clean.text, /no answer|only the control/);
    assert.deepEqual(
      [item['motion.fluidity'].status, item['motion.fluidity'].measurement.summary],
      [null, 'nothing moves'],
    );
  });

  await t.test('a finding overrides a measurement, and both are shown', async () => {
    const { text, pictures } = await bounded(
      review.record(
        {
          item: 'render.flicker',
          status: 'pass',
          note: `It blinks on purpose. ${MARKUP}`,
          at: 'faults',
          roi: '880,280,160,100',
        },
        { item: 'req.2', status: 'fail', severity: 'blocker', note: `It refused ${SECRET}` },
      ),
    );
    assert.match(text, /^Recorded render\.flicker: pass, overriding the MEASURED fail \(major\)\.$/m);
    assert.match(
      text,
      /^FAIL, .*1 blocker found\. The reviewer overrode 1 measured failure\.\nLeft: intent\.request, /m,
    );
    assert.ok(pictures[0].count(RED) > 4 * 120 * 60, 'the evidence is enlarged');
    const flicker = (await review.report()).item['render.flicker'];
    assert.deepEqual(
      [flicker.status, flicker.overrides_measurement, flicker.measurement.result.status],
      ['pass', true, 'fail'],
    );
  });

  await t.test('a secret leaves the review once it is known as one', async () => {
    await ok(act('TYPE', 'input', SECRET));
    await review.report();
    const folder = join(env.CLICKCAST_HOME, 'reviews', review.id);
    const texts = readdirSync(folder, { recursive: true }).filter(name => /(review|report)\.(json|html)$/.test(name));
    assert.equal(texts.length, 3);
    for (const name of texts) {
      const text = readFileSync(join(folder, name), 'utf8');
      assert.ok(text.includes('It refused') && !text.includes(SECRET), name);
    }
  });

  await t.test('a new server finishes it, and takes no picture from its own session', async inner => {
    await server.client.close();
    const next = await connect(inner, { args: QA, env });
    const resumed = reviewOn(next, review.id);
    const url = pathToFileURL((await resumed.report('out')).page).href;
    await ok(next.call('navigate', { url }));
    const late = await bounded(
      resumed.record({ item: 'req.2', status: 'unclear', note: 'Not sure after all.', at: 0.1 }),
    );
    assert.match(late.text, /No picture: the source has gone/);
    assert.deepEqual(late.pictures, []);
    assert.match(await resumed.passTheRest(), /^NEEDS WORK, .*\nNothing is left/m);

    await resumed.report('out');
    await ok(next.call('navigate', { url, device: '390x844 dark' }));
    const js = `Promise.all([...document.images].map(image => image.decode())).then(pictures => ({
      pictures: pictures.length,
      verdict: verdict.textContent,
      forged: document.querySelectorAll('#forged, script').length,
      asText: [...document.querySelectorAll('.words')].filter(node => node.textContent.includes(${JSON.stringify(MARKUP)})).length,
      outside: document.querySelectorAll('[src]:not([src^="data:"]), [href]:not([href^="data:"], [href^="#"])').length,
      flicker: [...document.getElementById('item-render.flicker').querySelectorAll('.basis > b, .basis .badge')].map(node => node.textContent),
      fits: document.documentElement.scrollWidth <= 390,
    }))`;
    assert.deepEqual(JSON.parse(await ok(next.call('evaluate', { js }))), {
      pictures: 6,
      verdict: 'NEEDS WORK',
      forged: 0,
      asText: 3,
      outside: 0,
      flicker: ['Reviewer', 'pass', 'Measured', 'fail (major)'],
      fits: true,
    });
  });
});

test('a clean page that was kept, and then deleted', async t => {
  const server = await open(t, SHOP, { args: QA, env: { CLICKCAST_HOME: scratch(t) } });
  const source = /^Kept (\S+)/.exec(await ok(server.call('keep_recording')))[1];
  const review = await start(server, { source });
  assert.match(review.text, /^ui\.stability .*\n {2}MEASURED pass/m);
  assert.match(review.text, /^ui\.response .*\n {2}NOT MEASURED: no click/m);
  await bounded(
    review.record({ item: 'ui.layout', status: 'pass', note: 'The badge is whole.', roi: [880, 280, 160, 100] }),
  );
  await ok(server.call('recordings', { delete: source }));
  await review.passTheRest();
  const { json, item, file } = await review.report();
  assert.equal(json.verdict, 'PASS');
  assert.ok(decode(file(item['ui.layout'].finding.evidence.file)).count(RED) > 7000);
});
