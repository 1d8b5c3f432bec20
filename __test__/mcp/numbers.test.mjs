import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { STATUS } from './cases/parts.mjs';
import { afterChange, people } from './cases/rows.mjs';

const BOB = /^button 'Delete'.* in 'Bob/;
const changing = (html, change) =>
  `${html}${STATUS}<script>fetch('/poll').then(() => { ${change}; tell('changed'); })</script>`;
const cards = names =>
  names
    .map(
      name =>
        `<div><h3>${name}</h3><div><button onclick="done(parentNode.previousSibling.textContent)">Delete</button></div></div>`,
    )
    .join('');

/** A page that changes behind the agent's back, the control that the agent read before, and what a click on it must do. */
const CHANGES = {
  'rows sorted by moving nodes': [people('rows.prepend(rows.rows[1])'), BOB, 'Deleted Bob'],
  'rows sorted by rewriting nodes': [people(`names = ['Bob', 'Carol', 'Alice']; refill()`), BOB, 'Deleted Bob'],
  'a row gone, and its nodes given to the next': [people(`names.splice(1, 1); refill()`), BOB],
  'a row gone, and one row left': [people(`names = ['Alice']; rebuild()`), BOB],
  'a row replaced by one with a longer name': [people(`names[1] = 'Bobby'; refill()`), BOB],
  'a row replaced by one that differs in a digit': [
    people(`names[1] = 'Bob7'; refill()`, ['Bob1', 'Bob2']),
    /in 'Bob2/,
  ],
  'the only row given to someone else': [people(`names = ['Alice']; refill()`, ['Bob']), /^button 'Delete'/],
  'cards rewritten in place': [
    changing(
      cards(['Alice', 'Bob']),
      `document.querySelectorAll('h3').forEach((name, at) => { name.textContent = ['Bob', 'Alice'][at]; })`,
    ),
    BOB,
    'Bob',
  ],
  'a button given another meaning': [
    changing(`<button id=b onclick="done(textContent)">Keep</button>`, `b.textContent = 'Erase'`),
    /'Keep'/,
  ],
  'a dialog that now asks something else': [
    changing(
      `<dialog open><p id=p>Remove Bob?</p><button onclick="done(p.textContent)">OK</button></dialog>`,
      `p.textContent = 'Remove Alice?'`,
    ),
    /'OK'/,
  ],
  'a dialog that counts down': [
    changing(
      `<dialog open><p id=p>Ends in 10 s</p><button onclick="done('Stayed')">Stay</button></dialog>`,
      `p.textContent = 'Ends in 9 s'`,
    ),
    /'Stay'/,
    'Stayed',
  ],
  'text changed beside a lone button': [
    changing(`<p id=p>3 unread</p><button onclick="done('Read')">Read</button>`, `p.textContent = '4 unread'`),
    /'Read'/,
    'Read',
  ],
};

test('a number keeps its meaning', async suite => {
  const server = await connect(suite);
  for (const [name, [page, wanted, outcome]] of Object.entries(CHANGES)) {
    await suite.test(`${name}: ${outcome ? 'followed' : 'refused'}`, async t => {
      const agent = await visit(t, server, page);
      const reply = await afterChange(wanted)(agent);
      assert.deepEqual(agent.site.told, outcome ? ['changed', outcome] : ['changed'], reply.text);
      assert.equal(reply.isError && reply.text.startsWith('Stale: '), !outcome, reply.text);
    });
  }

  await suite.test('through later lists', async t => {
    const agent = await visit(t, server, people(`names.unshift('Zoe'); refill()`));
    const [alice, bob] = [agent.number(/in 'Alice/), agent.number(BOB)];
    await agent.push();
    await agent.call('observe');
    assert.equal(agent.number(BOB), bob);
    for (const number of [alice, alice, bob]) await agent.act('CLICK', number);
    assert.deepEqual(agent.site.told, ['changed', 'Deleted Alice', 'Deleted Bob']);
  });

  await suite.test('in a calendar that reuses its cells', async t => {
    const agent = await visit(
      t,
      server,
      `<table><tr><td>1<td>2<td>3<td>4</table><button>Back</button><style>td { cursor: pointer }</style>
      <script>document.querySelector('button').onclick = () => document.querySelectorAll('td').forEach(day => day.textContent--)</script>`,
    );
    const third = agent.number(/^clickable '3'/);
    await agent.act('CLICK', /'Back'/);
    assert.notEqual(agent.number(/^clickable '2'/), third);
  });

  await suite.test('and means nothing in a document that the agent has not seen', async t => {
    const agent = await visit(t, server, {
      '/': `<button>Next</button><script>fetch('/poll').then(() => { location = '/other'; })</script>`,
      '/other': `<button onclick="tell('erased')">Erase</button><script>tell('changed')</script>`,
    });
    assert.match((await afterChange(/'Next'/)(agent)).text, /^Stale: /);
    assert.deepEqual(agent.site.told, ['changed']);
  });
});
