// Reviews of videos whose every frame is known, so that the results are exact.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { film } from '../support/film.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok } from '../support/replies.mjs';
import { bounded, QA, reviewOn, start } from './support.mjs';

const BLUE = [40, 100, 230];

test('videos', async t => {
  const env = { CLICKCAST_HOME: scratch(t) };
  const server = await connect(t, { args: QA, env });
  const { call, cwd } = server;
  function slide(name, position, options) {
    film(join(cwd, name), 60, (frame, { box }) => box(20 + position(frame) * 4, 200, 40, 40, BLUE), options);
    return name;
  }
  const source = slide('even.mp4', frame => frame);
  const statuses = async review => {
    const { item } = await review.report();
    return ['motion.fluidity', 'render.flicker', 'ui.stability', 'ui.response'].map(id => item[id].status);
  };

  await t.test('only what the source can show is measured', async () => {
    const even = await start(server, { source });
    assert.deepEqual(await statuses(even), ['pass', 'pass', null, null]);
    assert.match(even.text, /NOT MEASURED: this source has no timeline from a page/);
    assert.deepEqual(await statuses(await start(server, { source: slide('still.mp4', () => 0) })), [
      null,
      null,
      null,
      null,
    ]);
    const sparse = await start(server, { source: slide('sparse.mp4', frame => frame, { codec: ['-r', '10'] }) });
    assert.deepEqual(await statuses(sparse), ['unclear', null, null, null]);
  });

  await t.test('one freeze is no pass, and a choppy video fails', async () => {
    const hitch = await start(server, {
      source: slide('hitch.mp4', frame => (frame >= 30 && frame < 34 ? 29 : frame)),
    });
    assert.match(hitch.text, /MEASURED unclear: .*\n.*hitch at (0\.9|1\.0)\d s/);
    const choppy = slide('choppy.mp4', frame => (frame % 12 >= 8 ? frame - (frame % 12) + 7 : frame));
    assert.match((await start(server, { source: choppy })).text, /MEASURED fail \(major\): \d+\/100, choppy/);
    const alone = await start(server, { source: choppy, requirements: 'The box is blue' });
    assert.match(alone.text, /^Not scored: Fluidity, MEASURED fail/m);
    assert.match(await alone.passTheRest(), /^PASS, 100\/100 \(3 of 3 .*does not score 1 measured failure/m);
  });

  await t.test('the character list, through every verdict', async () => {
    const review = await start(server, { source, checklist: 'character' });
    assert.match(review.text, /^INCOMPLETE, 10\/100 \(3 of 30 points/m);
    assert.match(await review.passTheRest(), /^PASS, 100\/100/m);
    const twisting = (status, more) =>
      ok(review.record({ item: 'mesh.twisting', status, note: 'The wrist.', at: 1, ...more }));
    assert.match(await twisting('fail'), /fail \(major\)\.\nNEEDS WORK, 90\/100/);
    assert.match(await twisting('fail', { severity: 'blocker' }), /^FAIL, 90\/100/m);
    assert.match(await twisting('unclear', { severity: null }), /^PASS, 95\/100/m);
    const kept = readdirSync(join(env.CLICKCAST_HOME, 'reviews', review.id));
    assert.equal(kept.filter(name => name.startsWith('item-')).length, 1, 'replaced pictures go');
  });

  await t.test('a bad finding records none of its call', async () => {
    const review = await start(server, { source, requirements: ['One', 'Two'] });
    const good = { item: 'req.1', status: 'pass', note: 'Fine.' };
    const refusals = [
      [{ item: 'req.3' }, /finding 2.*no item "req\.3"/],
      [{ status: 'good' }, /pass.*fail.*unclear/],
      [{ note: ' ' }, /needs a note/],
      [{ note: 'x'.repeat(2001) }, /limit of 2000/],
      [{ severity: 'blocker' }, /only a fail/],
      [{ at: 9 }, /after the end/],
      [{ roi: '900,0,10,10' }, /outside the 480x300 frame/],
    ];
    for (const [change, cause] of refusals)
      await failed(review.record(good, { ...good, item: 'req.2', ...change }), cause);
    assert.equal((await review.report()).json.counts.unchecked, 2);
    await failed(reviewOn(server, '../reviews').record(good), /no review.*\nThe newest are:\nreview-/);
  });

  await t.test('a checklist file, and the largest review', async () => {
    const write = (items, folder = cwd) => {
      writeFileSync(join(folder, 'list.json'), JSON.stringify({ title: 'Ours', items }));
      return { source, checklist: join(folder, 'list.json') };
    };
    const item = { id: 'glide', points: 5, asks: 'Does it glide?', measure: 'fluidity' };
    assert.match(
      (await start(server, { ...write([item]), requirements: ['Blue'] })).text,
      /^INCOMPLETE, 63\/100 \(5 of 8/m,
    );
    await failed(call('start_review', write([item, item])), /list\.json.*two items have the id glide/);
    await failed(call('start_review', write([{ ...item, points: 0 }])), /from 1 to 100/);
    await failed(call('start_review', write([{ ...item, id: 'a b' }])), /item 1 has a bad id/);
    await failed(call('start_review', write([{ ...item, weight: 1 }])), /unknown field `weight`/);
    await failed(call('start_review', write([])), /1 to 40 items/);
    await failed(call('start_review', write([item], scratch(t))), /outside the folders/);
    await failed(call('start_review', { source, checklist: 'web' }), /ui, character/);

    const requirements = Array.from({ length: 40 }, () => 'word '.repeat(48));
    const review = await start(server, { source, requirements });
    const note = 'long '.repeat(400);
    const findings = requirements.map((_, at) => ({
      item: `req.${at + 1}`,
      status: 'fail',
      note,
      at: at < 12 ? 1 : '',
    }));
    assert.match((await bounded(review.record(...findings))).text, /no room here: req\.\d/);
    assert.ok((await review.report()).text.length < 7500);
  });

  await t.test('two servers lose none of each other’s findings', async inner => {
    const requirements = Array.from({ length: 8 }, () => 'It works');
    const review = await start(server, { source, requirements });
    const both = [review, reviewOn(await connect(inner, { args: QA, env, cwd }), review.id)];
    await Promise.all(
      requirements.map((_, at) =>
        ok(both[at % 2].record({ item: `req.${at + 1}`, status: 'pass', note: 'Yes.', at: 1 })),
      ),
    );
    assert.equal((await review.report()).json.verdict, 'PASS');
  });

  await t.test('a file that was replaced gives no evidence, and a report replaces only its own files', async () => {
    const review = await start(server, { source, requirements: ['Blue'] });
    slide(source, frame => 60 - frame);
    assert.match(
      await ok(review.record({ item: 'req.1', status: 'pass', note: 'It was.', at: 1 })),
      /No picture: the source has gone or changed/,
    );
    writeFileSync(join(cwd, 'report.json'), 'mine');
    await failed(call('review_report', { review: review.id, out: '.' }), /report\.json/);
    assert.equal(readFileSync(join(cwd, 'report.json'), 'utf8'), 'mine');
    await failed(call('review_report', { review: review.id, out: scratch(t) }), /outside the folders/);

    assert.ok((await ok(call('reviews'))).includes(`${review.id} PASS 100/100`));
    await ok(call('reviews', { delete: review.id }));
    assert.ok(!(await ok(call('reviews'))).includes(review.id));
  });
});
