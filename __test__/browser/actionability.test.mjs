import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failing, play } from '../support/play.mjs';

const REPORT = '<script>addEventListener("click", event => event.target.id && tell(event.target.id))</script>';

test('a control that cannot be used is not clicked, and the reason is given', async t => {
  const page = `${REPORT}
    <button id="buy" style="position: fixed; bottom: 10px">Buy</button>
    <div id="consent" style="position: fixed; inset: auto 0 0; height: 80px; background: #eee"><button id="accept">Accept all</button></div>
    <button id="off" disabled>Off</button> <div role="button" id="aria" aria-disabled="true">Off</div>
    <fieldset disabled><input id="grouped"></fieldset> <input id="fixed" readonly>
    <button id="gone" style="display: none">Gone</button> <button id="far" style="position: fixed; left: -500px">Far</button>
    <select id="size"><option>Small</option><option disabled>Large</option></select>`;
  const reasons = [
    [{ click: '#buy' }, /is covered by div#consent "Accept all"/],
    [{ click: '#off' }, /is disabled/],
    [{ click: '#aria' }, /is disabled/],
    [{ type: { into: '#grouped', text: 'x' } }, /is disabled/],
    [{ type: { into: '#fixed', text: 'x' } }, /read-only/],
    [{ click: '#gone' }, /is not visible/],
    [{ click: '#far' }, /cannot be scrolled into view/],
    [{ type: { into: '#accept', text: 'x' } }, /is not a text field/],
    [{ select: { in: '#size', value: 'Huge' } }, /no option "Huge"; there are "Small", "Large"/],
    [{ select: { in: '#size', value: 'Large' } }, /"Large" is disabled/],
    [{ select: { in: '#accept', value: 'x' } }, /is not a <select>/],
  ];
  const run = await play(
    t,
    page,
    reasons.map(([step]) => failing(step)),
  );
  assert.deepEqual(run.told, []);
  reasons.forEach(([, reason], position) => assert.match(run.steps[position].error, reason));
});

test('a cover that comes up under the pointer is not clicked through', async t => {
  const page = `${REPORT}<button id="buy" onmouseenter="trap.hidden = false">Buy</button>
    <div id="trap" hidden style="position: fixed; inset: 0">Subscribe</div>`;
  const run = await play(t, page, [failing({ click: '#buy' })]);
  assert.deepEqual(run.told, []);
  assert.match(run.steps[0].error, /covered by div#trap/);
});

test('a click is made again if the page moves between press and release, unless the press moved it', async t => {
  const page = `${REPORT}<input id="name" autofocus onblur="hint.hidden = false"><p id="hint" hidden>Give a name</p>
    <p><button id="save">Save</button></p><div id="rows"></div>
    <p><button id="add" onmousedown="rows.innerHTML += '<p>Row</p>'">Add</button></p>`;
  const steps = [{ click: '#save' }, { click: '#add' }, { expect: { selector: '#rows p:only-child' } }];
  const run = await play(t, page, steps);
  assert.equal(run.code, 0, run.stderr);
  assert.deepEqual(run.told, ['save']);
});

test('awkward controls are reached', async t => {
  const page = `${REPORT}<style>@keyframes spin { to { rotate: 1turn } } body { margin-top: 120px }</style>
    <header style="position: fixed; inset: 0 0 auto; height: 100px; background: #eee; z-index: 1">Bar</header>
    <button id="spinning" style="animation: spin 2s infinite linear; width: 60px; height: 60px">Go</button>
    <span style="position: relative"><button id="half" style="width: 200px">Half</button><i style="position: absolute; left: 60px; width: 140px; height: 30px"></i></span>
    <input id="agree" type="checkbox" style="display: none"><label for="agree">I agree to <a id="terms" href="#">the long terms and conditions</a></label>
    <button id="late" disabled>Late</button>
    <p style="width: 90px">Read about <a id="wrapped" href="#x">it on two lines</a></p>
    <div style="height: 60px; overflow: auto"><p style="height: 500px"></p><button id="in-pane">Pane</button></div>
    <p style="height: 1500px"></p><button id="bottom">Bottom</button><p style="height: 400px"></p>`;
  const ids = ['spinning', 'half', 'agree', 'wrapped', 'in-pane', 'bottom'];
  const steps = [
    ...ids.map(id => ({ click: `#${id}` })),
    { evaluate: 'scrollBy(0, bottom.getBoundingClientRect().top - 30); setTimeout(() => late.disabled = false, 2000)' },
    { click: '#bottom' },
    { click: '#late' },
  ];
  const run = await play(t, page, steps);
  assert.equal(run.stderr, '⚠ pending after step 7 (evaluate): a timer of 2 s\n');
  assert.deepEqual(run.told, [...ids, 'bottom', 'late']);
  const [, y] = run.steps[5].cursor_xy;
  assert.ok(y > 0 && y < 480, 'the cursor is where the click was, after scrolling');
});

test('frames at any depth and of any origin take input, unless something covers them', async t => {
  const pages = {
    '/': `<p style="height: 900px"></p><iframe src="OTHER/middle" style="border: 9px solid; padding: 7px; transform: scale(.8)" width="400" height="300"></iframe>
      <iframe sandbox srcdoc="<p id=plain>No scripts here</p>"></iframe>
      <div id="veil" hidden style="position: fixed; inset: 0"></div>`,
    '/middle': `<p style="height: 600px"></p><script>document.write('<iframe src="http://127.0.0.1:' + location.port + '/deep"></iframe>')</script>`,
    '/deep':
      '<input id="name"><button id="send" onclick="setTimeout(() => { tell(document.all.name.value); console.error(`deep`) }, 200)">Send</button>',
  };
  const run = await play(t, pages, [
    { type: { into: '#name', text: 'Ada' } },
    { click: '#send' },
    { expect: { selector: '#plain', text: 'No scripts' } },
    { hover: '#plain' },
    { evaluate: 'veil.hidden = false' },
    failing({ click: '#send' }),
  ]);
  assert.equal(run.stderr, '');
  assert.deepEqual(run.told, ['Ada']);
  assert.deepEqual(run.steps[1].page_state.console_errors, ['deep']);
  assert.match(run.steps[5].error, /covered by div#veil/);
});

test('on a phone, a page that is too wide or not made for it is clicked where the reel shows', async t => {
  const body = `${REPORT}<div style="width: 600px">Wide</div><p style="height: 1500px"></p><button id="low" style="margin-left: 250px">Low</button><p style="height: 90px"></p>`;
  for (const head of ['<meta name="viewport" content="width=device-width, initial-scale=1">', '']) {
    const run = await play(t, head + body, [{ click: '#low', timeout_ms: 5000 }], {
      meta: { viewport: undefined, device: 'iPhone SE' },
    });
    assert.deepEqual([run.stderr, run.told, run.events('pointer').length], ['', ['low'], 1]);
    const [x, y] = run.steps[0].cursor_xy;
    assert.ok(head ? x > 250 && x < 320 : x > 80 && x < 110, `x is ${x}`);
    assert.ok(y > 0 && y < 568, `y is ${y}`);
  }
});
