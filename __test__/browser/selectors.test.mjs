import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failing, play } from '../support/play.mjs';

const PAGE = `
<nav><a id="docs" href="#">Read the <b>docs</b></a> <span id="quote">It's (almost) here</span></nav>
<button id="save">Save</button> <button id="save-all">Save all</button> <button id="ghost" hidden>Save</button>
<button id="badge">Inbox<i>3</i></button> <button id="bold" aria-pressed="true" aria-label="Bold">B</button>
<input id="go" type="submit" value="Send it"> <label>Secret <input id="pw" type="password"></label>
<h2 id="title">Totals</h2> <p id="a:b" data-testid="odd">a >> b</p>
<ul><li>Ann <button id="ann">Remove</button></li><li>Bob <button id="bob">Remove</button></li></ul>
<div id="open"></div> <div id="closed"></div>
<div id="declared"><template shadowrootmode="open"><button id="in-declared">Declared</button></template></div>
<iframe id="frame" src="/inner" height="50"></iframe>
<script>
  const report = event => event.composedPath()[0].closest('[id]') && tell(event.composedPath()[0].closest('[id]').id);
  document.getElementById('open').attachShadow({ mode: 'open' }).innerHTML = '<p><button id="in-open">Open root</button></p>';
  const root = document.getElementById('closed').attachShadow({ mode: 'closed' });
  root.innerHTML = '<button id="in-closed">Closed root</button>';
  root.addEventListener('click', event => (report(event), event.stopPropagation()));
  addEventListener('click', report);
</script>`;
const PAGES = {
  '/': PAGE,
  '/inner':
    '<button id="framed" onclick="tell(id)">Framed</button> <button id="save" onclick="tell(`framed save`)">Save</button>',
};

const MATCHES = {
  'text=read THE docs': 'docs',
  "text=It's (almost": 'quote',
  'text="Save" >> visible=true': 'save',
  '"Save all"': 'save-all',
  'text=/^save a/i': 'save-all',
  'text="Inbox"': 'badge',
  'text=Send it': 'go',
  'text="a >> b"': 'a:b',
  'button:text-is("Save"):visible': 'save',
  'li:has-text("Bob") button': 'bob',
  'li:has(> #ann) >> role=button': 'ann',
  'li:not(:has-text("Ann")) > button': 'bob',
  ':nth-match(li button, 2)': 'bob',
  '#save + button': 'save-all',
  '#missing, #title': 'title',
  '#a\\:b': 'a:b',
  'id=a:b': 'a:b',
  'data-testid=odd': 'a:b',
  'role=button[name="Save"]': 'save',
  'role=button[name="save ALL"i]': 'save-all',
  'role=button[name=/^Sav.*l{2}$/]': 'save-all',
  'role=button[pressed]': 'bold',
  'role=heading[level=2]': 'title',
  'role=textbox[name="Secret"]': 'pw',
  'role=button[name="Remove"] >> nth=-1': 'bob',
  '//li[1]/button': 'ann',
  'xpath=//ul >> text=Bob >> xpath=./button': 'bob',
  '#ann >> .. >> button': 'ann',
  '#open > p > button': 'in-open',
  '#closed button': 'in-closed',
  'text=Declared': 'in-declared',
  '#framed': 'framed',
  '#frame >> text=Save': 'framed save',
};

const seeded = seed => limit => (seed = (seed * 16807) % 2147483647) % limit;

test('each kind of selector reaches its element', async t => {
  const run = await play(
    t,
    PAGES,
    Object.keys(MATCHES).map(click => ({ click, timeout_ms: 5000 })),
  );
  assert.equal(run.stderr, '');
  assert.deepEqual(run.told, Object.values(MATCHES));
});

test('a selector that fails says how, and what would work', async t => {
  const selectors = [
    'text=Remove',
    'role=button[name="Save al"]',
    '#sav-all',
    'button[',
    'li >',
    'foo=bar',
    'role=button[nme="x"]',
    'p:nope',
  ];
  const { steps, told } = await play(
    t,
    PAGES,
    selectors.map(click => failing({ click })),
  );
  assert.deepEqual(told, []);
  const [several, misspelt, misspeltId, ...invalid] = steps;
  assert.equal(several.error_code, 'selector_ambiguous');
  assert.match(several.error, /2 elements match[^]*#ann[^]*#bob/);
  for (const step of [misspelt, misspeltId]) {
    assert.deepEqual([step.error_code, step.skip_reason], ['locator_missing', 'element_vanished']);
    assert.match(step.error, /nearest elements are:\n {2}#save-all /);
  }
  for (const step of invalid) assert.match(step.error, /is not a valid selector: \S/);
});

test('any jumble of selector syntax is matched or refused, and nothing else', async t => {
  const pieces = [
    'li',
    '#ann',
    ' ',
    '>>',
    '>',
    '"',
    '(',
    ')',
    '[',
    ']',
    '\\',
    ',',
    'text=',
    'role=',
    'nth=',
    '0',
    ':has(',
    ':not(',
    '/',
    '//',
    '=',
    '[name=',
  ];
  const random = seeded(11);
  const jumble = () => Array.from({ length: 1 + random(6) }, () => pieces[random(pieces.length)]).join('');
  const selectors = Array.from({ length: 60 }, jumble).filter(selector => selector.trim());
  const run = await play(
    t,
    '<li id="ann">x</li>',
    selectors.map(selector => ({ expect: { selector, visible: false }, optional: true, timeout_ms: 1 })),
  );
  assert.equal(run.steps.length, selectors.length, run.stderr);
  for (const { error } of run.steps) assert.match(error ?? 'is visible', /is visible|is not a valid selector/);
});

test("any chain of CSS parts matches what the browser's own engine matches", async t => {
  const page =
    '<ul class=a><li id=x class=b><b class=a>1</b></li><li class=a><b></b></li></ul><p class=b><b id=y>2</b></p>';
  const parts = [
    'li',
    'b',
    'ul',
    '*',
    '.a',
    '.b',
    '#x',
    '[id]',
    'li:first-child',
    ':not(.a)',
    'li:has(> .a)',
    'b:empty',
  ];
  const random = seeded(5);
  const pick = list => list[random(list.length)];
  const chain = () => [
    pick(parts),
    ...Array.from({ length: random(3) }, () => pick([' ', ' > ', ' + ', ' ~ ']) + pick(parts)),
  ];
  const selectors = Array.from({ length: 40 }, () => `body ${chain().join('')}`);
  const counted = `${JSON.stringify(selectors)}.forEach(selector => tell(document.querySelectorAll(selector).length))`;
  const present = selector => ({ wait_for: { selector: `${selector} >> nth=0`, state: 'attached', timeout: 0.05 } });
  const steps = selectors.map(selector => ({ ...present(selector), optional: true }));
  const run = await play(t, page, [{ evaluate: counted }, ...steps]);
  const expected = run.told.map(count => (count === '0' ? 'skipped' : 'ok'));
  assert.deepEqual(new Set(expected), new Set(['ok', 'skipped']));
  assert.deepEqual(
    run.steps.slice(1).map(step => step.status),
    expected,
  );
});
