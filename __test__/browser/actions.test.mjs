import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { failing, play } from '../support/play.mjs';
import { never, slow } from '../support/site.mjs';

test('select opens a custom combobox and clicks its options', async t => {
  const page = `<div style="height:900px"></div><div id=box role=combobox tabindex=0 aria-expanded=false>Choose</div><script>
    box.onclick = () => setTimeout(() => {
      box.ariaExpanded = true;
      box.insertAdjacentHTML('afterend', '<ul id=menu><li role=option>Niger<li role=option>Nigeria<li role=option>Oman</ul>');
      menu.onclick = ({ target }) => { box.ariaExpanded = false; menu.remove(); tell(target.textContent); };
    }, 50);</script><div style="height:200px"></div>`;
  const run = await play(t, page, [
    { select: { in: '#box', value: ['niger', 'Oman'] } },
    failing({ select: { in: '#box', value: 'Mars' } }),
  ]);
  assert.deepEqual(run.told, ['Niger', 'Oman']);
  assert.match(run.steps[1].error, /no option 'Mars'; in view are 'Niger', 'Nigeria', 'Oman'/);
});

test('typing appends or replaces with real keys, in every kind of field', async t => {
  const page = `<input id="a" value="old" onkeydown="keys.push(event.key + event.isTrusted)"> <input id="b" type="email" value="a@b">
    <textarea id="c">one\ntwo</textarea> <div id="d" contenteditable><p>Hi</p></div> <input id="e" value="old"> <input id="f" value="old">
    <input id="g" type="date" onchange="keys.push('change')"> <input id="h" type="range"> <label id="i">Name <input id="j" value="x"></label>
    <select id="k" multiple><option value="p">Pea<option value="k">Kale<option>Leek</select><script>const keys = []</script>`;
  const typed = { a: 'N!', b: '.c', c: '\nthree', d: ' 雪😀', g: '2031-05-06', h: '80', i: 'y' };
  const run = await play(t, page, [
    ...Object.entries(typed).map(([id, text]) => ({ type: { into: `#${id}`, text } })),
    { type: { into: '#e', text: 'new', clear: true } },
    { type: { into: '#f', text: '', clear: true } },
    { press: { key: 'Control+A', selector: '#j' } },
    { press: 'z' },
    { select: { in: '#k', value: ['p', 'Leek'] } },
    failing({ type: { into: '#g', text: '6 May' } }),
    {
      evaluate:
        'tell(JSON.stringify([keys, d.innerText.trim(), ...[a, b, c, e, f, g, h, j].map(x => x.value), [...k.selectedOptions].map(o => o.value)]))',
    },
  ]);
  assert.equal(run.stderr, '');
  assert.deepEqual(JSON.parse(run.told[0]), [
    ['Ntrue', '!true', 'change'],
    'Hi 雪😀',
    'oldN!',
    'a@b.c',
    'one\ntwo\nthree',
    'new',
    '',
    '2031-05-06',
    '80',
    'z',
    ['p', 'Leek'],
  ]);
  assert.match(run.steps.at(-2).error, /takes a value such as 2031-01-31/);
});

test('drag works with HTML drag and drop and with pointer events', async t => {
  const page = `<div id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
    <div id="knob" style="width: 50px; touch-action: none" onpointerdown="held = true">Knob</div>
    <div id="near" style="margin: 80px; height: 60px" onpointerup="held && tell('knob dropped')">Near</div>
    <div id="bin" style="margin-top: 900px; height: 60px" ondragover="event.preventDefault()" ondrop="tell(event.dataTransfer.getData('text'))">Bin</div>
    <script>let held</script>`;
  const run = await play(t, page, [{ drag: { from: '#knob', to: '#near' } }, { drag: { from: '#card', to: '#bin' } }]);
  assert.equal(run.stderr, '');
  assert.deepEqual(run.told, ['knob dropped', 'card']);
});

test('upload fills an input or the picker that a button opens', async t => {
  const page = `<input id="direct" type="file" multiple hidden onchange="tell([...files].map(f => f.name + f.size))">
    <button id="pick" onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { tell(this.files[0].name) } }).click()">Pick</button>`;
  const steps = [
    { upload: { into: '#direct', files: ['a.txt', 'b.txt'] } },
    { upload: { into: '#pick', files: 'b.txt' } },
  ];
  const run = await play(t, page, steps, { files: { 'a.txt': 'x', 'b.txt': 'yy' } });
  assert.equal(run.stderr, '');
  assert.deepEqual(run.told, ['a.txt1,b.txt2', 'b.txt']);
});

test('dialogs are answered as the scenario says, and always recorded', async t => {
  const page = `<script>alert('Welcome')</script><button id="ask" onclick="tell(confirm('Delete?'))">Ask</button>
    <button id="name" onclick="tell(prompt('Name?', 'Ann'))">Name</button><button id="later" onclick="setTimeout(() => tell(confirm('Later?')), 2000)">Later</button>`;
  const run = await play(t, page, [
    { click: '#ask' },
    { click: '#ask' },
    { dialog: 'accept' },
    { click: '#name' },
    { dialog: { text: 'Bea' } },
    { hover: '#name' },
    { dialog: 'accept' },
    { click: '#name' },
    { hover: '#ask' },
    { dialog: 'accept' },
    { hover: '#name' },
    { click: '#ask' },
    { click: '#later' },
    { dialog: 'accept' },
  ]);
  assert.deepEqual(run.told, ['false', 'true', 'Bea', 'Ann', 'false', 'true']);
  assert.match(run.stderr, /dialog step before step 11 met no dialog/);
  const dialogs = run.events('dialog').map(({ dialog, message, answer }) => `${dialog} ${message} ${answer}`);
  assert.deepEqual(dialogs.slice(0, 3), ['alert Welcome accept', 'confirm Delete? dismiss', 'confirm Delete? accept']);
});

test('a popup becomes the tab in use until it closes', async t => {
  const pages = {
    '/': '<title>Home</title><a href="OTHER/popup" target="_blank" rel="opener">Sign in</a><button id="after" onclick="tell(id)">After</button>',
    '/popup': slow(300, '<title>Popup</title><button id="allow" onclick="window.close()">Allow</button>'),
  };
  const run = await play(t, pages, [{ click: 'text=Sign in' }, { click: '#allow' }, { click: '#after' }]);
  assert.equal(run.stderr, '');
  assert.deepEqual(
    run.steps.map(step => step.page_state.title),
    ['Popup', 'Home', 'Home'],
  );
  assert.equal(run.events('popup', 0)[0].url, `${run.site.other}/popup`);
  assert.equal(run.events('tab_closed', 1).length, 1);
  assert.deepEqual(run.told, ['after']);
});

test('a popup that a script opens on its own origin is watched like any page', async t => {
  const pages = {
    '/': `<button onclick="window.open('/popup')">Open</button>`,
    '/popup': `<button id=save>Save</button><p id=out></p><script>
      save.onclick = () => setTimeout(() => (out.append('Saved.'), setTimeout(() => out.replaceChildren(), 150)), 300)</script>`,
  };
  const run = await play(t, pages, [{ click: 'button' }, { click: '#save' }]);
  assert.deepEqual(
    run.events('text_shown', 1).map(({ text }) => text),
    ['Saved.'],
  );
});

test('downloads are kept beside the reel under safe, distinct names', async t => {
  const file = (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename="../report.csv"' }).end('a,b');
  const pages = {
    '/': '<a id="same" href="/file">Get</a> <a id="blank" href="/file" target="_blank">Get</a>',
    '/file': file,
  };
  const run = await play(t, pages, [
    { click: '#same' },
    { click: '#blank' },
    { goto: '{{ site }}/file' },
    { expect: '#same' },
  ]);
  assert.equal(run.stderr, '');
  const paths = [0, 1, 2].map(position => run.events('download', position)[0].path);
  assert.equal(new Set(paths).size, 3);
  for (const path of paths) {
    assert.match(path, /^reel\.gif\.downloads.[^/\\]+\.csv$/);
    assert.equal(readFileSync(join(run.cwd, path), 'utf8'), 'a,b');
  }
});

test('goto judges the status, and back returns', async t => {
  const pages = {
    '/': '<title>One</title><a href="/two">Two</a>',
    '/two': slow(300, '<title>Two</title>'),
    '/empty': slow(0, '', 500),
    '/hang': never,
  };
  const run = await play(t, pages, [
    failing({ back: {} }),
    { click: 'a' },
    { back: {} },
    { goto: '{{ site }}/missing', optional: true },
    { goto: '{{ site }}/missing', status: 404 },
    { goto: '{{ site }}/empty', optional: true },
    failing({ goto: '{{ site }}/hang', retries: 1 }),
    { goto: '{{ site }}/' },
    { goto: '{{ site }}/#part' },
    { evaluate: 'throw new Error("navigation failed")', optional: true },
  ]);
  assert.equal(run.stderr, '');
  const codes = run.steps.map(step => step.error_code);
  assert.deepEqual(codes, [
    'navigation_error',
    null,
    null,
    'navigation_error',
    null,
    'navigation_error',
    'timeout',
    null,
    null,
    'other',
  ]);
  assert.deepEqual(
    run.steps.slice(1, 3).map(step => step.page_state.title),
    ['Two', 'One'],
  );
  assert.match(run.steps[5].error, /answered 500/);
  assert.equal(run.site.requests.filter(({ url }) => url === '/hang').length, 2);
});

test('expect waits for its condition, and says what it found', async t => {
  const page =
    '<p id="total">Total:   $5</p><p id="soon">Soon</p><script>setTimeout(() => soon.remove(), 1500)</script>';
  const run = await play(t, page, [
    { expect: { selector: '#total', text: 'Total: $5' } },
    { expect: { selector: '#soon', visible: false } },
    { expect: { selector: '#total', text: '$6' }, timeout_ms: 100 },
  ]);
  assert.equal(run.code, 1);
  assert.deepEqual(
    run.steps.map(step => step.status),
    ['ok', 'ok', 'failed'],
  );
  assert.match(run.stderr, /does not contain "\$6"; it has "Total: \$5"/);
});

test('an optional click is skipped only if nothing at all happened', async t => {
  const page = `<style>button:hover { color: red }</style><button id="dead">Dead</button> <button id="text" onclick="this.title++">DOM</button>
    <button id="post" onclick="fetch('/save', { method: 'POST' })">Post</button>
    <button id="draw" onclick="art.getContext('2d').fillRect(0, 0, 9, 9)">Draw</button><canvas id="art"></canvas>`;
  const run = await play(
    t,
    page,
    ['#dead', '#text', '#post', '#draw', '#absent'].map(click => ({ click, optional: true })),
  );
  assert.deepEqual(
    run.steps.map(step => step.skip_reason),
    ['optional_no_reaction', null, null, null, 'element_vanished'],
  );
  assert.equal(run.code, 0);
});

test('an optional element that is on its way is waited for', async t => {
  const page = `<script>setTimeout(() => document.body.innerHTML = '<button onclick="tell(1); this.remove()">Accept</button>', 2000)</script>`;
  assert.deepEqual((await play(t, page, [{ click: 'button', optional: true }])).told, ['1']);
});

test('going back to a page that cannot be opened again fails', async t => {
  const posted = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' }).end('<a href="/">Home</a>');
  const run = await play(
    t,
    { '/': '<form method="post" action="/posted"><button>Send</button></form>', '/posted': posted },
    [{ click: 'button' }, { click: 'a' }, { back: {} }],
  );
  assert.equal(run.steps[2].error_code, 'navigation_error');
});

test('a full-page picture is taken from the top with its lazy images, and the page is put back', async t => {
  const pages = { '/': '<p style="height: 9000px"></p><img loading="lazy" src="/late">', '/late': '' };
  const steps = [
    { scroll: { by: 300 } },
    { screenshot: { path: 'page.png', full_page: true } },
    { evaluate: 'tell(scrollY)' },
  ];
  const run = await play(t, pages, steps);
  assert.deepEqual([run.told, run.site.requests.at(-1).url], [['300'], '/late']);
  assert.ok(readFileSync(join(run.cwd, 'page.png')).readUInt32BE(20) > 9000);
});
