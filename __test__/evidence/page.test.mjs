// The page that `analyze` writes, used in a real browser through clickcast itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { toastClip } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';
import { ok } from '../support/replies.mjs';

async function openPage(t, cwd, source) {
  const { stdout, stderr, code } = await clickcast(['analyze', source, '--json', '--out', 'out'], { cwd });
  assert.equal(code, 0, stderr);
  const { call } = await connect(t, { cwd });
  const url = pathToFileURL(JSON.parse(stdout).page).href;
  assert.doesNotMatch(await ok(call('navigate', { url })), /^! (exception|console error)/m);
  return {
    act: (operation, target, text) => ok(call('act', { operation, target, text })),
    evaluate: async js => JSON.parse(await ok(call('evaluate', { js }))),
    visitOn: device => ok(call('navigate', { url, device })),
  };
}

const SEEN = `(async () => {
  const picture = document.querySelector('#picture');
  await picture.decode();
  const pad = new OffscreenCanvas(1280, 800).getContext('2d');
  pad.drawImage(picture, 0, 0);
  const [clock, boxed] = [document.querySelector('#clock').value, document.querySelector('.box').checkVisibility()];
  return { clock, boxed, toast: pad.getImageData(1000, 630, 1, 1).data[1] < 60 };
})()`;

test('keys, the timeline, the scrubber and Play all move the picture', async t => {
  const cwd = scratch(t);
  const { act, evaluate, visitOn } = await openPage(t, cwd, toastClip(cwd));
  assert.ok((await evaluate(SEEN)).toast, 'it opens on the finding');
  const inStrip = `document.querySelector('#strip [aria-current]').getBoundingClientRect().right <= document.querySelector('#strip').getBoundingClientRect().right + 1`;
  assert.ok(await evaluate(inStrip), 'the filmstrip is scrolled to the frame');
  await act('PRESS', undefined, 'Home');
  assert.deepEqual(await evaluate(SEEN), { clock: '0.00 s', boxed: false, toast: false });
  await act('CLICK', '#rows .finding button');
  const during = await evaluate(SEEN);
  assert.ok(during.toast && during.boxed, JSON.stringify(during));
  await act('CLICK', '#boxes');
  assert.deepEqual(await evaluate(SEEN), { ...during, boxed: false });
  await act('CLICK', '#next');
  assert.ok(parseFloat((await evaluate(SEEN)).clock) > parseFloat(during.clock));
  await act('CLICK', '#scrub');
  assert.match((await evaluate(SEEN)).clock, /^(0\.9\d|1\.00) s$/);

  await act('CLICK', '#play');
  await evaluate(
    `new Promise(done => setInterval(() => document.querySelector('#play').textContent === 'Play' && done(1), 20))`,
  );
  assert.equal((await evaluate(SEEN)).clock, '1.97 s');
  await act('CLICK', '[data-shows=finding]');
  assert.equal(await evaluate(`document.querySelector('#rows .finding').checkVisibility()`), false);

  await visitOn('390x844 dark');
  assert.equal(await evaluate('document.documentElement.scrollWidth <= innerWidth'), true);
});

test('HTML in a page’s text, a label or the source’s name stays text', async t => {
  const markup = '</script></title>"><img id=forged src=x onerror=document.title=1>';
  const page = `<h1>Shop</h1><p></p><button onclick="const text = decodeURIComponent('${encodeURIComponent(markup)}');
    document.querySelector('p').textContent = text; console.error(text)">Go</button>`;
  const name = 'a&amp;b';
  const { cwd } = await play(t, page, [{ click: 'button', label: markup }], { args: ['--save-recording', name] });
  const { evaluate } = await openPage(t, cwd, name);
  const seen = await evaluate(`({
    title: document.title,
    forged: document.querySelectorAll('#forged').length,
    rows: [...document.querySelectorAll('#rows span')].map(row => row.textContent),
    outside: [...document.querySelectorAll('[src], [href]')].filter(node => !(node.src ?? node.href).startsWith('data:')).length,
  })`);
  assert.deepEqual([seen.title, seen.forged, seen.outside], [`${name} · clickcast`, 0, 0]);
  assert.ok(seen.rows.includes(`console error: '${markup}'`), seen.rows.join('\n'));
  assert.ok(seen.rows.includes(`step 1 click: '${markup}'`), seen.rows.join('\n'));
});
