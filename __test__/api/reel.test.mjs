// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { analyze, compare, discover, loadSidecar, openSession, Reel, run, shot, visualDiff } from 'clickcast';
import { CHECKOUT, ROOT } from '../support/api.mjs';
import { scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const EVERYTHING = `<input id=name><select><option>Tea<option>Coffee</select><input type=file onchange="tell(this.files[0].name)">
  <button id=ask onclick="tell(confirm('Sure?'))" ondblclick="">Ask</button><b ondblclick="tell('twice')">Bold</b><a href=/next>Next</a>
  <i draggable=true>Drag</i> <u ondragover="return false" ondrop="tell('dropped')">Drop</u><div style="height:3000px"></div><footer>End</footer>`;

test('a chain has every action, and its scenario does the same', async t => {
  const [site, folder] = [await serve(t, { '/': EVERYTHING, '/next': 'Next page' }), scratch(t, { 'note.txt': '' })];
  const reel = new Reel(site.url, { viewport: '640x400', name: 'All', dwell: 0.1 })
    .type('#name', 'Ada')
    .press('Backspace', { selector: '#name' })
    .select('select', 'Coffee')
    .upload('[type=file]', join(folder, 'note.txt'))
    .click('#ask')
    .dialog('accept')
    .dblclick('b')
    .hover('b')
    .drag('i', 'u')
    .wheel(50)
    .scroll(100)
    .scroll({ to: 'footer' })
    .wait(0.01)
    .waitFor('footer', { quietMs: 10 })
    .evaluate(word => tell(word + document.querySelector('#name').value), 'by ')
    .screenshot({ path: join(folder, 'shot.png') })
    .goto('/next')
    .back()
    .forward()
    .reload()
    .back()
    .grant('notifications')
    .httpAuth('ada:tulip-harbor-9')
    .route('/unused', { status: 204 })
    .unroute()
    .throttle('off')
    .tab(1)
    .expect('#ask', { text: 'Ask' })
    .expectNever('Oops');
  const actions = JSON.parse(readFileSync(join(ROOT, 'schema/api.json'))).definitions.Action.oneOf.map(
    ({ required }) => required[0],
  );
  assert.deepEqual(new Set(reel.steps.map(step => Object.keys(step.action)[0])), new Set(actions));
  await assert.rejects(reel.assertions(), { message: 'this reel has not been saved' });

  const out = join(folder, 'all.gif');
  assert.equal(await reel.save(out, { quality: 20 }), out);
  const told = ['note.txt', 'true', 'twice', 'dropped', 'by Ad'];
  assert.deepEqual(site.told.splice(0), told);
  const again = await run(reel.buildScenario(), { out: join(folder, 'again.gif') });
  assert.deepEqual([site.told, again.sidecar.viewport], [told, [640, 400]]);
  assert.deepEqual(await again.assertions(), await reel.assertions());
});

test('a region is the element as that step left it', async t => {
  const box = `<div style="height:2000px"></div><div id=box onclick="style.background='#00f'" style="margin:40px;width:60px;height:30px;background:#f00"></div><br><br>`;
  const [site, folder] = [await serve(t, { '/': box }), scratch(t)];
  const pixels = path =>
    execFileSync('ffmpeg', ['-v', 'error', '-i', path, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-']);
  const reel = new Reel(site.url).click('#box');
  assert.deepEqual(
    pixels(await reel.saveRegionAtStep(0, '#box', join(folder, 'a.png'))),
    Buffer.alloc(60 * 30 * 3, Buffer.from([255, 0, 0])),
  );
  const padded = pixels(await reel.saveRegion('#box', join(folder, 'b.png'), { padding: 5 }));
  assert.deepEqual(
    [padded.length, ...padded.subarray(0, 3), ...padded.subarray((5 * 70 + 5) * 3).subarray(0, 3)],
    [70 * 40 * 3, 255, 255, 255, 0, 0, 255],
  );
  await assert.rejects(reel.saveRegion('#absent', join(folder, 'c.png')), { code: 'locator_missing' });
  await assert.rejects(reel.saveRegionAtStep(2, '#box', join(folder, 'c.png')), { message: 'there is no step 2' });
});

test('runs a scenario file, and looks at what was recorded', async t => {
  const scenario = 'steps:\n  - goto: /\n  - type: { into: "#email", text: "{{ who }}" }\n  - click: "#pay"\n';
  const [site, folder] = [
    await serve(t, { '/': CHECKOUT }),
    scratch(t, { 'pay.yml': scenario, 'bad.yml': 'steps:\n  - goto: /gone\n' }),
  ];
  const at = name => join(folder, name);
  const pay = who =>
    run(at('pay.yml'), {
      out: at(`${who}.gif`),
      saveRecording: at(who),
      variables: { base_url: site.url, who },
      viewport: '640x400',
    });
  const [ada, bob] = [await pay('ada'), await pay('bob')];

  const { ok, summary } = await visualDiff(ada.sidecarPath, bob.sidecarPath, { failAbove: 0, out: at('diff') });
  assert.deepEqual([ok, summary.steps.map(step => step.changed_pct > 0)], [false, [false, true, true]]);
  const analysis = await analyze(at('ada'), { out: at('evidence'), maxKeyframes: 4 });
  assert.ok(existsSync(analysis.sheet) && analysis.timeline.some(line => line.includes('Card declined')));
  assert.equal((await compare(at('ada'), at('bob'), { out: at('compare') })).report.before, at('ada'));
  assert.ok((await discover(site.url, { limit: 5 })).some(element => element.text === 'Pay'));
  assert.ok(existsSync(await shot(site.url, { out: at('shot.png'), fullPage: true })));
  await assert.rejects(loadSidecar(at('pay.yml')), { code: 'invalid_input', message: /is not a sidecar/ });
  await assert.rejects(run(at('bad.yml'), { out: at('bad.gif'), variables: { base_url: site.url } }), {
    code: 'navigation_error',
    reelPath: at('bad.gif'),
  });
});

test('a live session acts on its numbered list', async t => {
  const [site, folder] = [await serve(t, { '/': CHECKOUT }), scratch(t)];
  const session = await openSession({ allowPaths: [folder] });
  t.after(() => session.close());
  const { text, controls } = await session.navigate(site.url);
  const [email, pin, pay] = controls;
  assert.ok(text.includes(`[${pay.number}] button 'Pay'`));
  await session.act('TYPE', pin.number, 'tulip-harbor-9');
  const typed = await session.act('TYPE', email.number, 'ada');
  assert.deepEqual(
    [typed.controls.length, typed.controls[0].value, JSON.stringify(typed).includes('tulip')],
    [3, 'ada', false],
  );
  assert.match((await session.act('CLICK', pay.number)).text, /Card declined/);
  await assert.rejects(session.act('CLICK', '#absent'), { name: 'ClickcastError', code: 'locator_missing' });
  const [sheet] = (await session.replay()).images;
  assert.deepEqual([sheet.mimeType, sheet.data.subarray(1, 4).toString()], ['image/png', 'PNG']);
  assert.equal((await session.tool('evaluate', { js: 'document.title' })).text, '"Checkout"');
  await session.save(join(folder, 'done.yml'));
  assert.match(readFileSync(join(folder, 'done.yml'), 'utf8'), /click: /);
  await session[Symbol.asyncDispose]();
  await assert.rejects(session.observe(), { code: 'browser_closed' });
});
