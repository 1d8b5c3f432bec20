// The shapes that component libraries and admin pages give their controls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { STATUS } from './cases/parts.mjs';
import { people } from './cases/rows.mjs';

const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const controlsIn = ({ text }) => text.match(/^\[\d+\] .*/gm);
const textIn = ({ text }) => text.split('text:\n')[1]?.split('\n') ?? [];

/** A select whose input lies under the chosen text, and whose options have no role and no scrollbar. */
const select = inputStyle => `<label for=zone>Zone</label>
  <div id=shell style="position:relative;width:200px;height:30px;border:1px solid;cursor:pointer">
    <div style="${inputStyle}"><input id=zone role=combobox readonly style="border:0;width:190px"></div>
    <span id=chosen style="position:absolute;inset:0">Lisbon</span></div>
  <div id=menu hidden style="position:absolute"><div style="height:90px;overflow:hidden">
    ${repeat(9, at => `<div style="height:30px;cursor:pointer">Zone ${at}</div>`)}</div></div><script>
  shell.onclick = () => { menu.hidden = false; };
  menu.onclick = ({ target }) => { menu.hidden = true; tell(chosen.textContent = target.textContent); };</script>`;

const WIDGETS = {
  async 'an input hidden in a styled box is one control, with the value that the box shows'(open) {
    for (const style of ['', 'opacity:0']) {
      const agent = await open(select(style));
      assert.deepEqual([controlsIn(agent.opened), textIn(agent.opened)], [["[1] combobox 'Zone' value='Lisbon'"], []]);
      assert.equal((await agent.act('SELECT', '1', 'zone 2')).text, "~ [1] combobox 'Zone' value='Zone 2'");
      await agent.act('CLICK', '1');
      await agent.act('SCROLL_DOWN', /'Zone 1'/);
      await agent.act('CLICK', /'Zone 4'/);
      assert.deepEqual(agent.site.told, ['Zone 2', 'Zone 4']);
    }
  },

  async 'a custom select that lacks an option says which it shows'(open) {
    const agent = await open(select(''));
    assert.match((await agent.act('SELECT', '1', 'Mars')).text, /^Failed: .*'Mars'.* 'Zone 0', 'Zone 1', 'Zone 2'/);
  },

  async 'an option is not given a row because its words appear elsewhere'(open) {
    const { opened } = await open(
      `<div class=tags>Oslo</div><div class=menu><div role=option>Oslo</div><div role=option>Riga</div></div>`,
    );
    assert.deepEqual(controlsIn(opened), ["[1] option 'Oslo'", "[2] option 'Riga'"]);
  },

  async 'a switch with no label is reached through its track, and shows its state'(open) {
    const agent =
      await open(`<span onclick="event.preventDefault(); firstChild.ariaChecked = true"><input type=checkbox role=switch aria-label=Instant
      style="position:absolute;width:0;height:0;opacity:0"><span style="display:inline-block;width:40px;height:20px;cursor:pointer"></span></span>`);
    assert.deepEqual(controlsIn(agent.opened), ["[1] switch 'Instant'"]);
    assert.match((await agent.act('CLICK', '1')).text, /switch 'Instant' checked/);
  },

  async 'a wrapper that only repeats its control is left out'(open) {
    const { opened } = await open(`<ul><li onclick=""><button role=tab>Schema</button></ul>
      <div style="cursor:pointer"><button>Find pet</button><button aria-label=Lock></button></div>`);
    assert.deepEqual(controlsIn(opened), ["[1] tab 'Schema'", "[2] button 'Find pet'", "[3] button 'Lock'"]);
  },

  async 'a table keeps its columns, with links, blocks, pictures and gaps in its cells'(open) {
    const row = (name, note) =>
      `<tr><td><a href=/${name}>${name}</a><td><div><div><p>${note}</p></div></div><td><img alt=Yes width=40 height=20><td><button>Edit</button>`;
    const { opened } = await open(
      `<table><tr><th><a href=?o=1>Name</a><th>Note<th>Staff${row('ann', 'Away')}${row('bob', '')}</table>`,
    );
    assert.deepEqual(textIn(opened), ['Name | Note | Staff', 'ann | Away | Yes', 'bob |  | Yes']);
  },

  async 'a dialog over a crowded page is told in full, and what it covers in one line'(open) {
    const dialog = `<button onclick="ask.showModal()">Open</button><dialog id=ask>Are you sure?<button onclick="ask.close()">Yes</button></dialog>`;
    const agent = await open(repeat(12, at => `<button>Tool ${at}</button>`) + dialog);
    assert.match(
      (await agent.act('CLICK', /'Open'/)).text,
      /^~ \[1-13\] covered\n\+ \[14\] button 'Yes'\n\+ Are you sure\?/,
    );
    assert.equal(
      (await agent.act('CLICK', /'Yes'/)).text,
      "- [14] button 'Yes'\n~ [1-13] no longer covered\n- Are you sure?",
    );

    const crowd = repeat(400, at => `<a href=#${at}>A link with a long name ${at}</a> and words that follow it `);
    const crowded = await open(`<div style="font-size:7px">${crowd}</div>${dialog}<script>ask.showModal()</script>`);
    for (const part of [/button 'Yes'/, /^Are you sure\?/m]) assert.match(crowded.opened.text, part);
  },

  async 'text that fades in from no colour is waited for'(open) {
    const agent =
      await open(`<button style="transition:color 1.4s" ontransitionend="tell('tinted')" onclick="style.color = 'red'; note.style.color = 'black'">Go</button>
      <p id=note style="color:transparent;transition:color .3s" ontransitionend="tell('shown')">Sent</p>`);
    assert.match((await agent.act('CLICK', /'Go'/)).text, /Sent/);
    assert.equal(agent.site.told[0], 'shown');
  },

  async 'text that was listed, or that only grew, is not news'(open) {
    const table = await open(people(''));
    assert.doesNotMatch((await table.act('CLICK', /in 'Bob/)).text, /^!/m);
    const stream = await open(
      `<button onclick="done('Once'); setTimeout(done, 90, 'Once upon'); setTimeout(done, 180, 'Once upon a time')">Tell</button>${STATUS}`,
    );
    assert.equal((await stream.act('CLICK', /'Tell'/)).text, '+ Once upon a time');
  },
};

test('widgets', async suite => {
  const server = await connect(suite);
  for (const [name, check] of Object.entries(WIDGETS))
    await suite.test(name, t => check(pages => visit(t, server, pages)));
});
