// Playwright's locators. Playwright itself is the judge of what they mean.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chromium } from '@playwright/test';
import { browserPath } from '../support/browser.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { bundled, mutate, pick, rounds } from '../support/fuzz.mjs';
import { failing, play } from '../support/play.mjs';

const PAGE = `<!doctype html><title>Save</title><style>
  .star::before { content: "★" / "Favourite" } .un::before { content: "un" } .icon::after { content: "\\e001" }
  .ghost::before { content: attr(data-text); display: block; visibility: hidden }</style>
<header><nav aria-label="Main"><a href="#" title="Go home">Home</a> <a href="#"><span class=ghost data-text=Code>Code</span></a>
  <a>No link</a> <a href="#"><img alt="Shop logo"></a> <a href="#" aria-hidden=true>Save</a></nav></header>
<main><h1>Orders <small>3</small></h1><h2>Open  orders</h2><div role=heading aria-level=2>Old\n orders</div>
<button data-testid=save>Save</button> <button data-testid=save-all title="Save it all">Save<span><span> </span></span>all</button>
<button hidden>Save</button> <button disabled aria-describedby=why>SAVE draft</button> <p id=why>Nothing to save</p>
<button class=star aria-pressed=true> item</button> <button class="un icon" aria-pressed=false aria-expanded=false>do</button>
<div role="fancy button" aria-disabled=true aria-expanded=true><svg><title>Edit</title></svg><div>Bob</div></div>
<div id=host><i>Remove</i></div> <form aria-label="Ship"><fieldset><legend>Address</legend><label>Email <input placeholder="Your email"></label>
  <label for=pw>Password *</label><input id=pw type=password> <input type=search placeholder="Search orders">
  <label><input type=checkbox checked> Keep <input type=number value=3 aria-label=Days> days</label>
  <input type=radio aria-labelledby="ann why"> <input type=submit> <input type=button value="Send it"> <input type=file>
  <label>Plan <select><option>Free<option selected>Team</select></label> <textarea title=Notes>Bob</textarea>
  <input list=cities aria-label=City><datalist id=cities></datalist> <input type=range aria-label=Days></fieldset></form>
<table><caption>Orders</caption><tr><th>Name<th>Action<tr><th scope=row id=ann>Ann<td><button>Edit</button>
  <tr><th>Anna<td><button>Edit</button> <a href="#">It's "new" >> now</a><tr style="visibility: hidden"><td>Bob<td><button>Edit</button></table>
<ul><li>Ann <ul><li>Bob <button>Remove</button></ul><li><img alt=""><img alt="Ann" title="Home"> Café</ul>
<ul role=none><li>Team</ul> <div role=tablist><b role=tab aria-selected=true>Open</b><b role=tab>Old</b></div>
<details><summary>Save</summary><button>Remove</button></details> <section aria-label=Notes><header>Notes</header></section>
<button aria-labelledby=host></button> <button>Remove</button></main>
<script>host.attachShadow({ mode: 'open' }).innerHTML = '<button>Edit <slot></slot></button><label>Email <input></label>'</script>`;

const TEXTS = `'save' 'Save' 'Ann' 'bob' 'Edit' 'orders' 'Email' 'e' 'Home' 'Days' 'Remove' 'Notes' 'Code' 'Team' 'Café'
  /^save/i /Ann$/ /o.d/ /\\d/`.split(/\s+/);
const PHRASES = ["'Save all'", "' open orders'", "'Favourite item'", "'Keep 3 days'", `'It\\'s "new" >> now'`];
const ROLES =
  `button button button link heading textbox checkbox radio row cell rowheader columnheader listitem list img
  tab option combobox searchbox spinbutton slider group form region banner navigation table paragraph`.split(/\s+/);
const STATES = {
  button: ['pressed: true', 'pressed: false', 'expanded: true', 'expanded: false', 'disabled: true', 'disabled: false'],
  heading: ['level: 1', 'level: 2'],
  checkbox: ['checked: true', 'checked: false'],
  tab: ['selected: true', 'selected: false'],
  option: ['selected: true'],
};
const CSS = ['li', 'tr', 'main > button', 'label', 'ul >> li', 'td:has-text("Edit")', '..', 'table'];

function locator(below, depth = 0) {
  const text = () => pick(below, [...TEXTS, ...PHRASES]);
  const maybe = (odds, option) => (below(odds) === 0 ? [option] : []);
  const start = () => {
    const role = pick(below, ROLES);
    const options = [
      ...maybe(2, `name: ${text()}`),
      ...maybe(4, 'exact: true'),
      ...maybe(6, 'includeHidden: true'),
      ...maybe(20, `description: ${text()}`),
      ...(STATES[role] ? maybe(3, pick(below, STATES[role])) : []),
    ];
    const by = pick(below, ['Text', 'Text', 'Text', 'Label', 'Label', 'Placeholder', 'AltText', 'Title']);
    return pick(below, [
      ...Array(3).fill(`getByRole('${role}', { ${options} })`),
      ...Array(2).fill(`getBy${by}(${text()}, { exact: ${below(3) === 0} })`),
      pick(below, [`getByTestId(${text()})`, `locator('li, tr', { hasText: ${text()} })`]),
      `locator('${pick(below, CSS)}')`,
    ]);
  };
  const inner = () => `page.${locator(below, depth + 1)}`;
  const next = () =>
    pick(below, [
      start,
      () => pick(below, ['first()', 'last()', `nth(${below(3)})`, `filter({ visible: ${below(2) === 0} })`]),
      () => `filter({ ${pick(below, ['hasText', 'hasNotText'])}: ${text()} })`,
      () => `filter({ ${pick(below, ['has', 'hasNot'])}: ${inner()} })`,
      () => `${pick(below, ['and', 'or', 'or', 'locator'])}(${inner()})`,
    ])();
  return [start(), ...Array.from({ length: below(depth === 0 ? 3 : 3 - depth) }, next)].join('.');
}

const SAME_IN_PYTHON = {
  'page.get_by_role("button", name="Save", exact=True).first': "getByRole('button', { name: 'Save', exact: true })",
  'get_by_role("row").filter(has_text=re.compile(r"^\\s*anna", re.IGNORECASE))': "locator('tr').nth(2)",
  'locator("li", has_not=page.get_by_alt_text("Ann")).last.or_(get_by_test_id("save"))':
    "locator('[role=none] li, [data-testid=save]')",
};
const SYNTAX = [...'.,(){}\'"`/\\:', '>>', 'page.', 'first', '__proto__', 'constructor', 're.compile(', '\\u{ffffff}'];

test('a locator finds what Playwright finds', async t => {
  const browser = await chromium.launch({ executablePath: await browserPath() });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.setContent(PAGE);
  const source = "export { query } from './page/selectors/query.ts'; export * from './page/selectors/lasting.ts'";
  await page.evaluate(`${await bundled(source, { globalName: 'ours' })}; globalThis.ours = ours;
    globalThis.all = ours.query('*').elements;
    globalThis.show = elements => elements.map(element => element.localName + all.indexOf(element)).join()`);
  const ours = selectors => page.evaluate(list => list.map(one => show(ours.query(one).elements)), selectors);

  await t.test('in any chain', async () => {
    const locators = rounds(500).map(below => locator(below));
    const playwrights = one => new Function('page', `return page.${one}`)(page).evaluateAll(found => show(found));
    const [found, expected] = [await ours(locators), await Promise.all(locators.map(playwrights))];
    assert.ok(expected.filter(Boolean).length > locators.length / 4);
    const faults = locators.flatMap((one, at) => (found[at] === expected[at] ? [] : [[one, found[at], expected[at]]]));
    assert.deepEqual(faults.toSorted(([a], [b]) => a.length - b.length).slice(0, 12), []);
  });

  await t.test("in Python's spelling", async () => {
    const found = await ours(Object.keys(SAME_IN_PYTHON));
    assert.ok(found.every(Boolean));
    assert.deepEqual(found, await ours(Object.values(SAME_IN_PYTHON)));
  });

  await t.test('and a damaged one is matched or refused', async () => {
    const damaged = rounds(1000).map(below => String(mutate(below, locator(below), SYNTAX)));
    const faultOf = one => {
      try {
        return ours.query(one) && [];
      } catch (error) {
        return error.reason === 'invalid_selector' ? [] : `${one} threw ${error}`;
      }
    };
    assert.deepEqual(await page.evaluate(`${JSON.stringify(damaged)}.flatMap(${faultOf})`), []);
  });

  await t.test('and the selector that is written for an element finds it alone', async () => {
    const faults = await page.evaluate(() =>
      all.flatMap(element => {
        const selector = ours.lastingSelector(element);
        return show(ours.query(selector).elements) === show([element]) ? [] : selector;
      }),
    );
    assert.deepEqual(faults, []);
  });
});

test('names and roles', async t => {
  const page = `<style>.star::before { content: "★" / "Favourite" } .un::before { content: "un" }
    .ghost::before { content: attr(data-text); display: block; visibility: hidden }</style>
    <button>Save<span><span> </span></span>draft</button> <button class=star> item</button> <button class=un>do</button>
    <a href="#"><span class=ghost data-text=Code>Code</span></a> <table><tr><th scope=row>Total<td>3</table>
    <span id=host><b slot=end>label</b>Unslotted</span><button aria-labelledby=host>?</button>
    <label><input type=checkbox> Use <input type=password value=hunter2> here</label>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = 'Shadow <slot name=end></slot>'</script>`;
  const names = {
    button: ['Save draft', 'Favourite item', 'undo', 'Shadow label'],
    link: ['Code'],
    rowheader: ['Total'],
    checkbox: ['Use here'],
  };
  const steps = Object.entries(names).flatMap(([role, all]) => all.map(name => `role=${role}[name="${name}"]`));
  const run = await play(
    t,
    page,
    steps.map(expect => ({ expect })),
  );
  assert.equal(run.code, 0, run.stderr);
});

test('locators work wherever a selector goes, and a wrong one says why', async t => {
  const pages = {
    '/': `<label>Name <input oninput="tell(value)"></label> <p data-testid=iban>DE 44</p> <p title=Clock>12:00</p>
      <button onclick="tell('outer')">Pay</button> <iframe title=Card src="OTHER/card"></iframe>`,
    '/card': `<ul><li>Ann <button onclick="tell('Ann')">Pay</button><li>Bob <button onclick="tell('Bob')">Pay</button></ul>`,
  };
  const wrong = {
    "getByRole('button', { nme: 'Pay' })": /getByRole\(\) has no option nme; it has name,/,
    "getByRole('button').click()": /Leave out an action such as \.click\(\)/,
    "getByText('Pay)": /' is never closed/,
    "getByText('Pay').nth('1')": /nth\(\) takes one argument: a whole number/,
    "getByRole('button', { name: 'Pai' })": /nearest elements are:\n {2}role=button\[name="Pay"\]/,
  };
  const steps = [
    { type: { into: "await page.getByLabel('name');", text: 'A' } },
    { click: "getByRole('button', { name: 'pay' }) >> nth=0", wait: "getByText('DE 44')" },
    { click: "getByTitle('Card').contentFrame().locator('li', { hasText: 'Bob' }).getByRole('button')" },
    { click: 'page.frame_locator("iframe").get_by_role("button").filter(visible=True).first' },
    { expect: { selector: "getByText('Paid')", visible: false } },
    ...Object.keys(wrong).map(click => failing({ click })),
  ];
  const run = await play(t, pages, steps, { meta: { mask: ["getByTestId('iban')"], ignore: ["getByTitle('clock')"] } });
  assert.equal(run.code, 0, run.stderr);
  assert.doesNotMatch(run.stderr, /matched nothing/);
  assert.deepEqual(run.told, ['A', 'outer', 'Bob', 'Ann']);
  for (const [at, error] of Object.values(wrong).entries()) assert.match(run.steps[5 + at].error, error);

  const cwd = scratch(t, { 'flow.yml': "steps:\n  - click: getByRole('button', { name: 'Pay' })\n" });
  assert.match(
    (await clickcast(['run', 'flow.yml'], { cwd })).stderr,
    /flow\.yml:2: [^]*whole locator in double quotes/,
  );
});
