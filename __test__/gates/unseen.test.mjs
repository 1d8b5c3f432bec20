// No check passes on what a flood left out, or on text that nobody could see.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failing, play } from '../support/play.mjs';
import { never, slow } from '../support/site.mjs';

test('aborted requests do not hide a 500, and a gate whose events were left out fails', async t => {
  const flood = `async () => {
    const stop = new AbortController();
    const all = Array.from({ length: 320 }, (_, n) => fetch('/never?' + n, stop).catch(() => {}));
    await new Promise(done => setTimeout(done, 200));
    stop.abort();
    await Promise.all(all);
    await fetch('/broken');
  }`;
  const routes = { '/': 'Shop', '/never': never, '/broken': slow(0, '', 500) };
  const run = await play(t, routes, [{ evaluate: flood }], { args: ['--fail-on', 'http-error'] });
  assert.match(run.sidecar.errors.join(), /^http-error: 500 for GET ".*\/broken" in step 1 \(evaluate\)$/);

  // The gates excuse these, so all that they have left is the count.
  const icons = 'Promise.all(Array.from({ length: 305 }, (_, n) => fetch(`/${n}/favicon.ico`))).then(() => {})';
  const excused = await play(t, 'Shop', [{ evaluate: icons }], { args: ['--fail-on', 'http-error'] });
  const omitted = excused.events('omitted').some(({ what }) => what === 'failed requests');
  // On a slow machine they fall into two windows of the budget, and none is left out.
  assert.match(excused.sidecar.errors.join(), omitted ? /could not be checked: \d+ failed requests were not/ : /^$/);
});

test('expect passes only on what a person could see', async t => {
  const unseen = {
    clear: '<p id="ID" style="opacity:0">Paid</p>',
    parent: '<div style="opacity:0"><p id="ID">Paid</p></div>',
    child: '<p id="ID">Order <b style="opacity:0">Paid</b></p>',
    hidden: '<p id="ID">Order <b style="visibility:hidden">Paid</b></p>',
    ink: '<p id="ID" style="color:transparent">Paid</p>',
    tiny: '<p id="ID">Order <b style="font-size:0">Paid</b></p>',
    folded: '<div style="height:0;overflow:hidden"><p id="ID">Paid</p></div>',
    reader: '<p id="ID" style="position:absolute;width:1px;height:1px;overflow:hidden">Paid</p>',
    filter: '<p id="ID" style="filter:opacity(0)">Paid</p>',
    field: '<input id="ID" style="opacity:0" value="Paid">',
  };
  const seen = {
    rest: '<p id="ID" style="text-transform:capitalize"><b style="opacity:0">not</b> paid</p>',
    gradient: '<p id="ID" style="color:transparent;background:linear-gradient(red,blue) text">Paid</p>',
    escaped: '<div style="height:0;overflow:hidden"><p id="ID" style="position:fixed;top:0;right:0">Paid</p></div>',
    below: '<div style="height:20px;overflow:auto"><p id="ID" style="margin-top:900px">Paid</p></div>',
    native: '<label><input id="ID" type="checkbox" value="Paid" style="opacity:0">Agree</label>',
    fading: '<p id="ID" style="opacity:0">Paid</p>',
  };
  const page = Object.entries({ ...unseen, ...seen })
    .map(([id, html]) => html.replace('ID', id))
    .join('');
  const expect = id => ({ expect: { selector: `#${id}`, text: 'Paid' } });
  const run = await play(t, page, [
    ...Object.keys(unseen).map(id => ({ ...failing(expect(id)), timeout_ms: 1 })),
    { ...failing({ expect: '#ink' }), timeout_ms: 1 },
    { expect: { selector: '#clear', visible: false } },
    { evaluate: 'void fading.animate({ opacity: 1 }, { delay: 800, duration: 4000, fill: "forwards" })' },
    ...Object.keys(seen).map(expect),
  ]);
  const skipped = run.steps.filter(step => step.status === 'skipped').map(step => step.args.selector);
  assert.deepEqual([run.code, skipped], [0, [...Object.keys(unseen), 'ink'].map(id => `#${id}`)], run.stderr);
  assert.match(run.steps[2].error, /contains "Paid", but that text is transparent/);
});

test('never sees CSS content, validation messages, and a toast amid a flood of changes', async t => {
  const page = `<style>
      .bad::before { content: "Card \\"one\\": " } [data-why]::after { content: attr(data-why) }
      .tip::after { content: "Unhovered tip"; opacity: 0 } .icon::before { content: "*" / "Spoken only" }
    </style><p id="line">refused</p><p id="why"></p><p class="tip">Tip</p><p class="icon"></p>
    <p hidden class="bad">Away</p>
    <form><input id="first" required oninvalid="setCustomValidity('Enter a card')">
    <input id="second"><button>Pay</button></form>
    <input id="silent" oninput="setCustomValidity('Checked in silence'); checkValidity()"><div id="rows"></div>
    <script>second.setCustomValidity('Second in line')</script>`;
  const flood = `() => {
    for (let n = 0; n < 1000; n++) rows.append(Object.assign(document.createElement('p'), { textContent: 'Row ' + n }));
    const toast = Object.assign(document.createElement('p'), { textContent: 'Amid a flood' });
    toast.style = 'position:fixed;top:0';
    document.body.append(toast);
    setTimeout(() => toast.remove(), 120);
  }`;
  const steps = [
    { evaluate: 'line.className = "bad"; why.dataset.why = "No funds"; setTimeout(() => line.className = "", 120)' },
    { click: 'button' },
    { type: { into: '#silent', text: 'a' } },
    { evaluate: flood },
  ];
  const shown = ['Card "one": refused', 'No funds', 'Enter a card', 'Amid a flood'];
  const unseen = ['Unhovered tip', 'Spoken only', 'Away', 'Second in line', 'Checked in silence'];
  const checks = [...shown, ...unseen].map(text => ({ expect: { never: text }, optional: true }));
  const run = await play(t, page, [...steps, ...checks]);
  assert.deepEqual(
    run.steps.filter(step => step.status !== 'ok').map(step => step.args.never),
    shown,
  );
});
