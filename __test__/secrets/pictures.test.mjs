// Secrets are drawn in red, and no picture that we store may hold a red pixel.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { clickcast } from '../support/cli.mjs';
import { ENGINES, testOn, using } from '../support/engines.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';

const TOKEN = 'k7f3a9c2e1b84d6f05a7c3e9';
const JWT = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NSJ9.c2lnbmF0dXJlLXNpZ25hdHVyZQ';
const STYLE = `<style>* { font: bold 18px "Liberation Sans"; outline: 0; caret-color: black }
  input, .secret { color: red !important; transition: all 1s } ::placeholder { color: gray } p { margin: 4px }</style>`;

/** How many red pixels each of the pictures has that `input` names for ffmpeg. */
function redPixels(input, bytes) {
  const output = ['-vf', 'scale=640:480', '-fps_mode', 'passthrough', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'];
  const rgb = execFileSync('ffmpeg', ['-v', 'error', ...input, ...output], { input: bytes, maxBuffer: 1 << 29 });
  const counts = Array(rgb.length / (640 * 480 * 3)).fill(0);
  for (let at = 0; at < rgb.length; at += 3) {
    if (rgb[at] > 220 && rgb[at + 1] < 50 && rgb[at + 2] < 50) counts[Math.floor(at / (640 * 480 * 3))]++;
  }
  return counts;
}
const redIn = pattern => redPixels(['-pattern_type', 'glob', '-i', pattern]);

/** Checks every frame of the recording, and each step's picture. */
async function assertNoRed({ cwd, code, stderr }) {
  assert.equal(code, 0, stderr);
  assert.equal((await clickcast(['frames', 'kept', '--count', '200', '--out', 'all'], { cwd })).code, 0);
  assert.ok(readdirSync(join(cwd, 'all')).length < 200, 'not every frame was looked at');
  for (const folder of ['all', 'reel.gif.frames']) {
    const counts = redIn(join(cwd, folder, '*.png'));
    assert.deepEqual(
      counts,
      counts.map(() => 0),
      folder,
    );
  }
}

const CHECKOUT = `${STYLE}<input id=numero placeholder="Número" oninput="preview.textContent = value.replace(/\\d{4}/g, '$& ')">
  <input id=c size=4 oninput="requestAnimationFrame(() => (back.textContent = value))">
  <p id=preview class=secret></p><p id=back class=secret></p>
  <div>${'<input maxlength=1 size=1 oninput="nextElementSibling?.focus()">'.repeat(6)}</div>
  <input id=clave type=password style="color: black !important"><button onclick="clave.type = 'text'; clave.style = ''">Show</button>
  <button onclick="location = '/review?' + btoa(numero.value)">Review</button>`;
const REVIEW = `${STYLE}<p>Card <span id=card class=secret></span> will be charged</p>
  <script>card.innerHTML = atob(location.search.slice(1)).replace(/\\d{4}/g, '<b>$&</b> ')</script>`;

const checkOut = (t, engine, card, cvc, code) =>
  play(
    t,
    { '/': CHECKOUT, '/review': REVIEW },
    [
      { type: { into: '#numero', text: card } },
      { type: { into: '#c', text: cvc, delay: 30 } },
      { type: { into: '[maxlength] >> nth=0', text: code } },
      { type: { into: '#clave', text: 'tulip-77' } },
      { click: 'text=Show' },
      { expect: { selector: '#preview', text: card.slice(0, 4) } },
      { click: 'text=Review' },
    ],
    { args: ['--save-recording', 'kept'], env: using(engine) },
  );

testOn(ENGINES)(
  'no frame shows a card, a code or a shown password, and two cards give the same pixels',
  async (t, engine) => {
    const run = await checkOut(t, engine, '4242424242424242', '314', '493817');
    await assertNoRed(run);
    if (engine !== 'chromium') return;
    const other = await checkOut(t, engine, '4111111111111111', '987', '111205');
    const pictures = ({ cwd, sidecar }) => sidecar.steps.map(step => readFileSync(join(cwd, step.frames.at(-1))));
    const same = pictures(run).map((picture, step) => picture.equals(pictures(other)[step]));
    assert.deepEqual(
      same,
      same.map(() => true),
    );
  },
);

const ACCOUNT = `${STYLE}<p>Key: <span class=secret>${TOKEN}</span></p><p class=secret style="text-shadow: 3px 3px red">${JWT}</p>
  <p>Your new token has been generated.</p><p class=secret>9f86d081884c7d659a2feaa0c55ad015</p>
  <input value=${TOKEN} style="-webkit-text-fill-color: red !important"><input id=later><div id=host></div><svg height=24><text y=18 fill=red>${TOKEN}</text></svg>
  <p class="secret balance">1,234.56 <img width=20 height=20 style="background: red" src="data:,"></p><p class=secret>Ann Lee</p>
  <iframe src="OTHER/frame" height=50></iframe><p id=answer class=secret></p>
  <button onclick="requestAnimationFrame(more)">More</button><button onclick="answer.textContent = prompt('Your PIN?')">Ask</button>
  <script>function more() {
    later.value = '${TOKEN}';
    document.adoptedStyleSheets = [];
    document.body.prepend(Object.assign(document.createElement('p'), { className: 'secret', textContent: '${TOKEN}' }));
    host.attachShadow({ mode: 'closed' }).innerHTML = '<b style="color: red">${TOKEN}</b>';
  }
  new MutationObserver(all => all.some(each => each.type === 'attributes') && tell('touched'))
    .observe(document, { attributes: true, subtree: true })</script>`;
const ACCOUNT_PAGES = { '/': ACCOUNT, '/frame': `${STYLE}<span class=secret>${TOKEN}</span>` };

testOn(ENGINES)('no frame shows a known token or what `mask` names, wherever the page puts it', async (t, engine) => {
  const steps = [
    { click: 'text=More' },
    { click: 'text=Ask' },
    { dialog: { answer: 'accept', text: '88217' } },
    { expect: { selector: '.balance', text: '1,234.56' } },
  ];
  const args = ['--save-recording', 'kept', '--var', `api_key=${TOKEN}`, '--mask', 'text=Ann Lee', '--mask', '#typo'];
  const run = await play(t, ACCOUNT_PAGES, steps, { args, meta: { mask: ['.balance'] }, env: using(engine) });
  await assertNoRed(run);
  assert.deepEqual(run.told, []);
  assert.doesNotMatch(JSON.stringify(run.sidecar), /9f86d08/);
  assert.deepEqual(
    run.sidecar.warnings.filter(warning => warning.includes('mask')),
    ['`#typo` in `mask` matched nothing, so it covered nothing'],
  );
});

test('text that is no secret stays in the picture, and an invalid mask is refused', async t => {
  const page = `${STYLE}<input id=secretary><input id=c autocomplete=one-time-code>
    <p class=secret>${[1, 2, 3, 4, 5, 6, 7, 8].map(day => `<b>${day}</b>`).join(' ')}</p>`;
  const run = await play(t, page, [
    { type: { into: '#c', text: '123456' } },
    { type: { into: '#secretary', text: 'Ann' } },
  ]);
  const [opened, coded, named] = redIn(join(run.cwd, 'reel.gif.frames', '*.png'));
  assert.ok(opened > 50 && coded === opened && named > coded, `${[opened, coded, named]}`);

  const refused = await play(t, page, [], { args: ['--mask', 'p:nope('] });
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /`p:nope\(` in `mask` is not a valid selector/);
  assert.deepEqual(refused.site.requests, []);
});

test('an agent’s screenshot is covered too, even in a frame that runs no scripts', async t => {
  const server = await connect(t, { args: ['-H', `X-Key: ${TOKEN}`, '--viewport', '640x480', '--mask', '#sum'] });
  const page = `${CHECKOUT}<p id=sum class=secret>1,234.56</p><iframe sandbox src=/frame></iframe>`;
  const { act, call } = await visit(t, server, { ...ACCOUNT_PAGES, '/': page });
  await act('TYPE', '#numero', '5555555555554444');
  assert.match((await call('observe')).text, /1,234\.56/);
  const { images } = await call('screenshot');
  assert.deepEqual(redPixels(['-i', '-'], images[0]), [0]);
});

test('a secret is covered in a document that the parser adds thousands of nodes of at once', async t => {
  const server = await connect(t, { args: ['-H', `X-Key: ${TOKEN}`, '--viewport', '640x480'] });
  const rows = `<div hidden>${'<p><b>Row</b>'.repeat(3000)}</div>`;
  const page = `${STYLE}${rows}<main><section><p class=secret>${TOKEN}</p><p>Key</p></section></main>${rows}`;
  const { call, opened } = await visit(t, server, page);
  assert.match(opened.text, /Key/);
  assert.deepEqual(redPixels(['-i', '-'], (await call('screenshot')).images[0]), [0]);
});
