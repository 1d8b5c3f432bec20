// Text arrives as it was written, in every kind of editor, and sliders and dropdowns take a value.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { BROWSERS, needsBrowser, using } from '../support/engines.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';
import { ok } from '../support/replies.mjs';

const CODE = 'if (a["x"]) {\n    b(\n\n- c\n}';
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const read = async (agent, js) => JSON.parse(await ok(agent.call('evaluate', { js })));

/** Indents after Enter, closes brackets, and sends on Enter if it is a chat box. */
const MEDDLING = `onkeydown="const extra = { Enter: '\\n  ', '(': '()', '[': '[]' }[event.key];
  if (extra) { event.preventDefault(); document.execCommand('insertText', false, extra); tell('meddled'); }"`;

/** An editor whose tiny textarea takes the keys. It draws two lines of its text, last first, beside line numbers. */
const CODE_EDITOR = `<div style="position:relative;width:500px;height:44px;overflow:hidden;font:14px/20px monospace">
  <textarea id=keys aria-label=Code style="position:absolute;width:1px;height:16px;padding:0;border:0"></textarea>
  <div style="position:absolute;cursor:default">1<br>2</div><div id=view style="position:absolute;inset:0 0 0 30px;cursor:text"></div></div><script>
  let text = 'old\\n  text', all = false;
  const put = added => { text = (all ? '' : text) + added; all = false; draw(); };
  const draw = () => view.replaceChildren(...text.split('\\n').slice(-2).map((line, at) => Object.assign(document.createElement('div'),
    { textContent: line, style: 'position:absolute;white-space:pre;top:' + at * 20 + 'px' })).reverse());
  view.onmousedown = event => { event.preventDefault(); keys.focus(); };
  keys.onkeydown = ({ key, ctrlKey }) => { if (ctrlKey && key === 'a') all = true; if (key === 'ArrowRight') all = false; if (key === 'Delete') put(''); };
  keys.oninput = () => { put(keys.value.replace('(', '()').replace('\\n', '\\n  ')); keys.value = ''; };
  keys.onpaste = event => { event.preventDefault(); put(event.clipboardData.getData('text/plain')); };
  keys.oncopy = event => { event.preventDefault(); event.clipboardData.setData('text/plain', text); };
  draw();</script>`;

const slider = keys => `<div id=track style="position:relative;width:400px;height:8px;margin:30px;background:#ccc">
  <div id=thumb role=slider tabindex=0 aria-label=Price aria-valuemin=0 aria-valuemax=200 aria-valuenow=20
    style="position:absolute;left:10%;width:16px;height:16px;margin:-4px -8px;background:red"></div></div><script>
  const set = value => { value = Math.max(0, Math.min(200, Math.round(value))); thumb.ariaValueNow = value; thumb.style.left = value / 2 + '%'; };
  if (${keys}) thumb.onkeydown = ({ key }) => set(+thumb.ariaValueNow + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0));
  thumb.onmousedown = () => { onmousemove = ({ clientX }) => set((clientX - track.offsetLeft) / 2); onmouseup = () => { onmousemove = null; }; };</script>`;

/** A dropdown that draws only the options in view. Its input is a dummy, far to the left. */
const longList =
  labels => `<div id=box style="position:relative;width:200px;height:30px;border:1px solid"><span id=chosen>None</span>
  <input role=combobox aria-label=Port aria-readonly=true aria-expanded=false style="position:absolute;left:-100px;width:1px;opacity:0;border:0;padding:0"></div>
  <div id=pane hidden style="position:absolute;width:200px;height:300px;overflow:auto"><div id=rows style="position:relative"></div></div><script>
  const labels = ${JSON.stringify(labels)};
  rows.style.height = labels.length * 30 + 'px';
  pane.onscroll = box.onclick = () => {
    pane.hidden = false;
    const first = Math.floor(pane.scrollTop / 30);
    rows.innerHTML = labels.slice(first, first + 11).map((label, at) =>
      '<div role=option style="position:absolute;height:30px;top:' + (first + at) * 30 + 'px">' + label + '</div>').join('');
  };
  rows.onclick = ({ target }) => { pane.hidden = true; pane.onscroll = null; tell(chosen.textContent = target.textContent); };</script>`;

const IN_EVERY_ENGINE = {
  async 'a textarea or a rich editor neither indents, closes brackets nor sends'(open) {
    const agent =
      await open(`<textarea id=plain aria-label=Plain rows=6 ${MEDDLING} onkeyup="send.disabled = false">old</textarea>
      <div id=rich contenteditable aria-label=Rich style="white-space:pre-wrap" ${MEDDLING}><p>old</p></div><button id=send disabled>Send</button>`);
    for (const text of [`${CODE}\n${'long '.repeat(9)}`, CODE]) {
      assert.doesNotMatch(await ok(agent.act('TYPE', /'Plain'/, text)), /^! the field/m);
      assert.equal(await read(agent, 'plain.value'), text);
      assert.ok(agent.lists(/^button 'Send'$/), 'no key came up');
    }
    assert.doesNotMatch(await ok(agent.act('TYPE', /'Rich'/, CODE)), /^! the field/m);
    assert.ok(agent.lists(/'Rich' value='if \(a\["x"\]\) \{\\n {4}b\(\\n\\n- c\\n\}'/));
    assert.deepEqual(agent.site.told, []);
  },

  async 'an editor with a hidden textarea is one text box, whose text is replaced'(open) {
    const agent = await open(CODE_EDITOR);
    assert.match(agent.opened.text, /\n\[1\] textbox 'Code' value='old\\n {2}text' <TYPE,CLICK>$/);
    for (const [target, text] of [
      ['1', CODE],
      ['#view', 'x'],
      ['1', ''],
    ]) {
      assert.doesNotMatch(await ok(agent.act('TYPE', target, text)), /^! the field/m);
      assert.equal(await read(agent, 'text'), text);
    }
  },
};

const IN_CHROMIUM = {
  async 'a rich editor that drops blank lines from pasted text gets them in another form'(open) {
    const agent = await open(`<div id=rich contenteditable aria-label=Rich></div><script>rich.onpaste = event => {
      event.preventDefault();
      const lines = event.clipboardData.getData('text/plain').split(/\\n+/).map(line => '<p>' + line.trim().replace('<', '&lt;') + '</p>');
      rich.innerHTML = event.clipboardData.getData('text/html') || lines.join('');
    };</script>`);
    assert.match(await ok(agent.act('TYPE', '1', 'a <b>\n\n  b')), /^~ \[1\] textbox 'Rich' value='a <b>\\n\\n {2}b'/);
  },

  async 'a canvas with an EditContext is a text box'(open) {
    const agent = await open(`<canvas id=sheet aria-label=Sheet tabindex=0></canvas><script>
      sheet.editContext = new EditContext();
      sheet.editContext.ontextupdate = ({ text }) => tell(text);</script>`);
    await ok(agent.act('TYPE', /^textbox 'Sheet'/, 'a(\n b'));
    assert.equal(agent.site.told.join(''), 'a(\n b');
  },

  async 'a terminal gets keys, and no "select all"'(open) {
    const agent = await open(`<div style="position:relative"><canvas width=600 height=200></canvas>
      <textarea id=keys aria-label=Shell aria-multiline=false style="position:absolute;left:20px;top:8px;width:8px;opacity:0"></textarea></div>
      <script>let heard = ''; keys.onkeydown = event => { event.preventDefault(); heard += event.key; };</script>`);
    assert.doesNotMatch(await ok(agent.act('TYPE', /^textbox 'Shell'/, 'echo hi\n')), /^! the field/m);
    assert.equal(await read(agent, 'heard'), 'echo hiEnter');
  },

  async 'keys follow a focus that moves a moment later'(open) {
    const agent = await open(
      `<div>${repeat(6, () => '<input maxlength=1 size=1 oninput="setTimeout(() => nextSibling?.focus(), 30)">')}</div>`,
    );
    assert.doesNotMatch(await ok(agent.act('TYPE', '1', '493817')), /^! the field/m);
    assert.equal(
      await read(agent, `[...document.querySelectorAll('input')].map(box => box.value).join('-')`),
      '4-9-3-8-1-7',
    );
  },

  async 'without a target the text goes in at the caret, or nowhere'(open) {
    const agent = await open(`<input id=field aria-label=Name value=ad><button onclick="tell('pressed')">Go</button>`);
    await agent.act('CLICK', /'Go'/);
    assert.match((await agent.act('TYPE', undefined, 'a b')).text, /^Failed: no text field has the focus/);
    await read(agent, 'field.focus(), field.setSelectionRange(1, 1)');
    assert.match(await ok(agent.act('TYPE', undefined, 'bc')), /'Name' value='abcd'/);
    assert.deepEqual(agent.site.told, ['pressed']);
  },

  async 'what is no field fails, and its page is not scrolled by the spaces'(open) {
    const agent = await open(`<div id=note tabindex=-1>select 1</div><div style="height:4000px"></div>`);
    assert.match((await agent.act('TYPE', '#note', 'a b c')).text, /^Failed: nothing was typed: div#note/);
    assert.equal(await read(agent, 'scrollY'), 0);
  },

  async 'a mask may format, but white space and digits are exact'(open) {
    const agent =
      await open(`<input aria-label=Phone oninput="value = value.replace(/\\D/g, '').replace(/^(\\d{3})(?=\\d)/, '($1) ')">
      <textarea aria-label=Note oninput="value = value.replace(/ +/g, ' ')"></textarea>`);
    assert.equal(await ok(agent.act('TYPE', '1', '5551234')), "~ [1] textbox 'Phone' value='(555) 1234' <TYPE,CLICK>");
    assert.match(await ok(agent.act('TYPE', '1', '1.5')), /^! the field holds '15'/);
    assert.match(await ok(agent.act('TYPE', '2', 'a  b')), /^! the field holds 'a b'/);
  },

  async "a row's other fields keep their numbers while one is typed into"(open) {
    const row = name => `<tr><td><input aria-label=Item value=${name}><td><input aria-label=Count type=number>`;
    const agent = await open(`<table>${row('Rope')}${row('Tar')}</table>`);
    const then = [{ operation: 'TYPE', target: '4', text: '7' }];
    const reply = await ok(agent.call('act', { operation: 'TYPE', target: '3', text: 'Pitch', then }));
    assert.match(reply, /^~ \[4\] spinbutton 'Count' value='7' in 'Pitch'/m);
  },

  async 'a slider that is hidden, or that the page draws, lists its range and takes a value'(open) {
    const hidden =
      await open(`<div style="position:relative;width:400px;height:4px;margin:30px"><div style="position:absolute;width:14px;height:14px">
      <div style="clip-path:inset(50%);width:1px;height:1px;overflow:hidden;position:absolute"><input type=range aria-label=Units value=10 onkeyup="tell(value)"></div></div></div>`);
    assert.equal(await ok(hidden.act('TYPE', /^slider/, '42')), "~ [1] slider 'Units' value='42' 0..100 <TYPE,CLICK>");
    assert.deepEqual(hidden.site.told, ['42']);
    for (const keys of [true, false]) {
      const agent = await open(slider(keys));
      for (const value of ['17', '163'])
        assert.equal(
          await ok(agent.act('TYPE', '1', value)),
          `~ [1] slider 'Price' value='${value}' 0..200 <TYPE,CLICK>`,
        );
      assert.match((await agent.act('TYPE', '1', '999')).text, /^Failed: .* from 0 to 200/);
    }
  },

  async 'an option is found in a long list that draws only a few, sorted or not'(open) {
    const sorted = Array.from({ length: 5000 }, (_, at) => `Port ${at}`);
    const mixed = Array.from({ length: 120 }, (_, at) => `Port ${(at * 37) % 120}`);
    for (const [labels, label] of [
      [sorted, 'Port 4321'],
      [mixed, mixed[110]],
    ]) {
      const agent = await open(longList(labels));
      assert.equal(await ok(agent.act('SELECT', /^combobox 'Port'/, label)), `~ [1] combobox 'Port' value='${label}'`);
      assert.deepEqual(agent.site.told, [label]);
    }
  },

  async 'options that are links are chosen, and a tick that only a style shows is told'(open) {
    const option = name => `<a href=#${name}><svg width=12 height=12><path d="M1 6l4 4 6-9" /></svg> ${name}</a>`;
    const agent =
      await open(`<style>a { display: block } a svg { visibility: hidden } a.on svg { visibility: visible }</style>
      <div role=combobox tabindex=0 aria-label=Labels aria-expanded=false id=box style="width:200px;border:1px solid">None
      <div id=menu role=listbox hidden>${option('bug')}${option('feature')}</div></div><script>box.onclick = event => {
        event.preventDefault();
        const link = event.target.closest('a');
        if (link) tell(link.classList.toggle('on')); else box.ariaExpanded = !(menu.hidden = !menu.hidden);
      };</script>`);
    assert.match(await ok(agent.act('SELECT', '1', 'bug')), /still open[^]*link 'bug' checked\n.*link 'feature'$/);
    await agent.act('SELECT', '1', 'bug');
    assert.equal(await ok(agent.act('CLICK', /^link 'bug'/)), "~ [2] link 'bug'");
    assert.deepEqual(agent.site.told, ['true', 'false']);
  },

  async 'a dropdown that turns autofill off as a password field does keeps its value'(open) {
    const agent = await open(`<input role=combobox aria-label=City autocomplete=new-password>`);
    assert.match(await ok(agent.act('TYPE', '1', 'Lisbon')), /value='Lisbon'/);
  },

  async 'SELECT does not press a plain button to see what happens'(open) {
    const agent = await open(`<button onclick="tell('erased')">Erase</button>`);
    assert.ok((await agent.act('SELECT', '1', 'All')).isError);
    assert.deepEqual(agent.site.told, []);
  },

  async 'targets are reached between tall bars, in a rotated frame, and in a dialog under a transparent ancestor'(
    open,
  ) {
    const bar = (side, height) =>
      `<div style="position:fixed;${side}:0;left:0;width:100%;height:${height}vh;background:#ccc"></div>`;
    const between = await open(
      `${bar('top', 62)}${bar('bottom', 28)}<button style="margin:2000px 0" onclick="tell('between')">Go</button>`,
    );
    await ok(between.act('CLICK', 'button'));
    const rotated = await open({
      '/': `<div style="rotate:30deg;margin:150px"><iframe src=OTHER/inner style="transform:rotate(75deg) scale(.8)"></iframe></div>`,
      '/inner': `<button style="margin-left:200px" onclick="tell('rotated')">Go</button>`,
    });
    await ok(rotated.act('CLICK', /'Go'/));
    const above = await open(
      `<div style="opacity:0"><dialog id=ask>Sure?<button onclick="tell('above')">Go</button></dialog></div><script>ask.showModal()</script>`,
    );
    await ok(above.act('CLICK', /'Go'/));
    assert.match(above.opened.text, /^Sure\?$/m);
    assert.deepEqual(
      [between, rotated, above].flatMap(({ site }) => site.told),
      ['between', 'rotated', 'above'],
    );
  },
};

for (const engine of BROWSERS.filter(name => name !== 'shell')) {
  test(`${engine}: typing and choosing`, needsBrowser(engine), async suite => {
    const server = await connect(suite, { env: using(engine) });
    for (const [name, check] of Object.entries({ ...IN_EVERY_ENGINE, ...(engine === 'chromium' && IN_CHROMIUM) }))
      await suite.test(name, t => check(pages => visit(t, server, pages)));
  });
}

test('a scenario types as exactly, and warns of a field that holds something else', async t => {
  const run = await play(t, `${CODE_EDITOR}<input id=short maxlength=2>`, [
    { type: { into: '#keys', text: CODE, clear: true } },
    { type: { text: ' // end' } },
    { type: { into: '#short', text: 'abc' } },
    { evaluate: 'tell(text)' },
  ]);
  assert.deepEqual(run.told, [`${CODE} // end`]);
  assert.match(run.stderr, /^⚠ step 3 \(type\): the field holds 'ab', not what was typed\n$/);
});
