// Damaged selectors, in a real browser, whose own engine is the judge of plain CSS.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bundled, mutate, pick, rounds } from '../support/fuzz.mjs';
import { open } from '../support/replies.mjs';

const BODY = `<nav><a id="docs" href="#a,b" class="x y">Read <b>docs</b></a></nav> <h2 id="a:b">Caf\u00e9</h2>
<ul><li>Ann <button id="ann" title="a > b">Remove</button></li><li class="x">Bob <button disabled>Remove</button></li><li></li></ul>
<p data-testid="odd">a >> b</p><input type="checkbox" checked>${'<div>'.repeat(60)}<i>Deep</i>`;
const PLAIN = [
  'ul > li.x button[disabled]',
  'nav a#docs.x, h2 + ul li ~ li',
  'li:not(.x, :empty) > button[title="a > b" i]',
  'li:has(> button):nth-child(2n + 1)',
  'div:has(div > i), li:has(li button)',
  ':is(nav, ul) :where(a[href="#a,b"], li:first-child)',
  'h2#a\\:b ~ p, #\\61 nn',
];
const OURS = [
  'li:has-text("Bob") >> role=button[name=/rem/i][disabled] >> nth=-1',
  ':nth-match(li button:visible, 2) >> xpath=..',
  'text="a >> b" >> visible=true',
  'b:text-matches("d.cs", "i"), a:text-is(\'Read\')',
  '//ul/li[2] >> css=:scope > button',
  'data-testid=odd',
];
const WORDS = [
  ...' >+~,()[]"\'\\/=*:.#|&é\n\u00a0',
  '>>',
  ':not(',
  ':has(',
  ':is(',
  'li',
  'div ',
  '/**/',
  'text=',
  'role=',
  'constructor',
  '::before',
];
const BATCH = 500;

/** Runs in the page. */
function faultOf(selector) {
  let found, native;
  try {
    found = globalThis.ours.query(selector).elements;
  } catch (error) {
    return error.reason === 'invalid_selector' ? [] : `${selector} threw ${error}`;
  }
  try {
    native = [...document.querySelectorAll('*')].filter(element => element.matches(selector));
  } catch {
    return [];
  }
  // In `:is()`, CSS passes over what it does not know, such as our own pseudo-classes. To us, any space is one.
  const isOurs = /&|[^\S \n]|:(scope|visible|text|has-text|nth-match)|:(is|where)\((.*,)?\s*[>+~]/is.test(selector);
  const isSame = found.length === native.length && found.every((element, at) => element === native[at]);
  return isOurs || isSame ? [] : `${selector} found ${found.length}, and the browser ${native.length}`;
}

test('a selector is refused or finds what the browser finds', async t => {
  const script = await bundled("export { query } from './page/selectors/query.ts'", { globalName: 'ours' });
  const { evaluate } = await open(t, {
    '/': `<!doctype html><script src="ours.js"></script>${BODY}`,
    '/ours.js': script,
  });
  const counts = selectors =>
    evaluate(`${JSON.stringify(selectors)}.map(selector => ours.query(selector).elements.length)`);
  assert.ok((await counts([...PLAIN, ...OURS])).every(count => count > 0));
  assert.deepEqual(await counts(['text=Cafe\u0301', 'role=heading[name="Cafe\u0301"]']), [1, 1]);
  // Tried in every way, these would not end.
  const slow = [`nav ${'div '.repeat(25)}i`, `div${':has(div'.repeat(12)} nav${')'.repeat(12)}`];
  assert.deepEqual(await counts(slow), [0, 0]);

  const selectors = rounds(1500).map(below => String(mutate(below, pick(below, [...PLAIN, ...OURS]), WORDS)));
  for (let at = 0; at < selectors.length; at += BATCH) {
    const batch = JSON.stringify(selectors.slice(at, at + BATCH));
    assert.deepEqual(await evaluate(`({ faults: ${batch}.flatMap(${faultOf}).slice(0, 8) })`), { faults: [] });
  }
});
