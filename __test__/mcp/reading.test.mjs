// The list's text is faithful, and nothing is sent twice.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { ok } from '../support/replies.mjs';

const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const textIn = reply => reply.split('\ntext:\n')[1]?.split('\n') ?? [];
const controlsIn = reply => reply.match(/^\[\d.*/gm) ?? [];
const MENU = `<nav>${['Home', 'Ships', 'Berths', 'Tides', 'Help'].map(name => `<a href=/${name}>${name}</a>`).join(' ')}</nav>`;
const FOOTER = `<footer>${repeat(3, at => `<p>Small print, part ${at}, which every page of the site has at its foot.</p>`)}</footer>`;

const READING = {
  async 'preformatted text keeps its lines, also inside something that listens'(open) {
    const lines = ['if x:', '    a  = 1', '', ...Array.from({ length: 14 }, (_, at) => `row ${at} value ${at * at}`)];
    const { opened } = await open(`<div tabindex=0 onclick=""><pre><b>if</b>${lines.join('\n').slice(2)}</pre></div>`);
    assert.deepEqual([controlsIn(opened.text), textIn(opened.text)], [[], lines]);
  },

  async 'text comes in the order in which it is read'(open) {
    const { opened } = await open(`<div style="display:flex;gap:9px">Page: <b>4ms</b> Template: <b>1ms</b></div>
      <div>before<p>inside</p>after</div><div style="display:flex;flex-direction:column-reverse"><p>newer</p><p>older</p></div>
      <div style="position:relative">${[2, 0, 1].map(at => `<div style="position:absolute;top:${at * 30}px">row ${at}</div>`).join('')}</div>`);
    const lines = ['Page: 4ms Template: 1ms', 'before', 'inside', 'after', 'older', 'newer', 'row 0', 'row 1', 'row 2'];
    assert.deepEqual(textIn(opened.text), lines);
  },

  async 'a header of links stays, its icons are told apart, and a covered cell is no change'(open) {
    const head = name =>
      `<th><a href=?${name}>${name}</a><svg class=menu-icon width=12 height=12 style="cursor:pointer"></svg>`;
    const agent = await open(`<button onclick="menu.hidden = !menu.hidden">Menu</button>
      <table style="width:600px;table-layout:fixed"><tr><th>${head('price')}${head('stock')}<tr><td>lamp<td>12<td>47</table><p style="margin-left:220px">Note</p>
      <div id=menu hidden style="position:absolute;left:200px;top:52px;width:200px;height:90px;background:#eee"><a href=#x>Sort</a></div>`);
    assert.deepEqual(textIn(agent.opened.text), [' | price | stock', 'lamp | 12 | 47', 'Note']);
    for (const column of ['price', 'stock']) agent.number(new RegExp(`^clickable 'menu icon' in '${column}'`));
    assert.equal(await ok(agent.act('CLICK', /'Menu'/)), "+ [6] link 'Sort'");
    assert.equal(await ok(agent.act('CLICK', /'Menu'/)), "- [6] link 'Sort'");
  },

  async 'the text of an item keeps the link that heads it'(open) {
    const item = (title, user) =>
      `<div class=item><div><a href=/${title}>${title}</a></div><div>opened by ${user}</div></div>`;
    const { opened } = await open(MENU + item('Crane', 'ann') + item('Tariff', 'bob'));
    assert.deepEqual(textIn(opened.text), ['Crane', 'opened by ann', 'Tariff', 'opened by bob']);
  },

  async 'find gives the dropdown that a label names, and says when a list draws only some rows'(open) {
    const agent =
      await open(`<div style="height:200px;overflow:auto"><div style="height:9000px">${repeat(9, at => `<p>Row ${at}`)}</div></div>
      <div style="margin-top:2000px"><label id=caption>Licence</label><div role=combobox aria-labelledby=caption>None<div hidden>${'MIT '.repeat(99)}</div></div></div>`);
    assert.equal(await ok(agent.call('observe', { find: 'licence' })), "[2] combobox 'Licence' value='None'");
    assert.match(
      await ok(agent.call('observe', { find: 'Row 200' })),
      /^\[1\] pane .* partly drawn <SCROLL>\n\(nothing that is drawn/,
    );
  },

  async 'a pane says what it has below, and a canvas has a line and its fallback'(open) {
    const { opened } = await open(`<body style="margin:0"><main aria-label=Form style="height:100vh;overflow:auto">
      <div style="position:relative;height:150px"><canvas style="position:absolute"><table><tr><th>item<th>stock<tr><td>lamp<td>47</table></canvas>
      <canvas style="position:absolute;pointer-events:none"></canvas></div><div style="height:1500px"></div><input required></main>`);
    assert.match(opened.text, /^\[2\] canvas '' 300x150\n\(more below in \[1\]: \d+px, with 1 field\)$/m);
    assert.deepEqual(textIn(opened.text), ['item | stock', 'lamp | 47']);
  },

  async 'a long document is searched, and read whole in parts'(open) {
    const json = JSON.stringify(Array.from({ length: 700 }, (_, id) => ({ id, name: `Item ${id}` })));
    const agent = await open({
      '/': (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(`x${json}`),
    });
    const found = await ok(agent.call('observe', { find: 'item 399' }));
    assert.match(found, /\n….{0,99}"id":399,"name":"Item 399".{0,140}…$/);
    let whole = '';
    for (let part = 1; part;) {
      const reply = await ok(agent.call('observe', { full: true, part }));
      const [line] = textIn(reply);
      whole += line.startsWith("'") ? line.slice(1, -1) : line;
      part = Number(/observe with part=(\d+)/.exec(reply)?.[1]);
    }
    assert.equal(whole, `x${json}`);
  },

  async 'what repeats from the last page keeps its numbers, and is sent again only on request'(open) {
    const agent = await open({
      '/': `<button>Start</button>${MENU}<p>Open</p>${FOOTER}`,
      '/Ships': `${MENU}<button>Launch</button><button>Scrap</button><p>Open</p><h1>Ships</h1>${FOOTER}`,
      '/Tides': `<script>tell('tides')</script>`,
    });
    assert.equal(controlsIn(agent.opened.text)[1], "[2] link 'Home' [3] 'Ships' [4] 'Berths' [5] 'Tides' [6] 'Help'");
    const reply = await ok(agent.act('CLICK', /'Ships'/));
    assert.deepEqual(controlsIn(reply), ['[2-6] as before', "[1] button 'Launch'", "[7] button 'Scrap'"]);
    assert.deepEqual(textIn(reply), ['Open', 'Ships', '(3 lines as before, from: Small print, part 0, which eve…)']);
    assert.match(await ok(agent.call('observe')), /\[5\] 'Tides'[^]*part 2/);
    await agent.act('CLICK', '5');
    assert.deepEqual(agent.site.told, ['tides']);
  },

  async 'a namesake that does something else on the next page is sent again'(open) {
    const body = (title, href) => `${MENU}<h1>${title}</h1><button>Delete</button><a href=${href}>Editors</a>`;
    const agent = await open({ '/': body('Invoice', '/group'), '/Ships': body('Account', '?filter') });
    const wanted = ['[1-5] as before', "[6] button 'Delete'", "[7] link 'Editors'"];
    assert.deepEqual(controlsIn(await ok(agent.act('CLICK', /'Ships'/))), wanted);
  },

  async "a labelled button's choice and a bar's level are told, and a comment names nothing"(open) {
    const { opened } = await open(`<label for=size>Size</label><button id=size>S</button><div><!--v-if--><input></div>
      <progress aria-label=Upload value=4 max=10></progress><div role=progressbar aria-valuenow=90 style="height:9px"></div>`);
    assert.deepEqual(controlsIn(opened.text), ["[1] button 'Size' value='S'", "[2] textbox '' <TYPE,CLICK>"]);
    assert.deepEqual(textIn(opened.text), ['Upload: 40%', 'progress: 90%']);
  },

  async 'a failure does not list an unchanged page again'(open) {
    const agent = await open(`${MENU}<button disabled>Sail</button>`);
    assert.match((await agent.act('CLICK', '99')).text, /^Stale: .*\n\nNo change in the page's controls or text\.$/);
  },

  async 'rows of like controls and long option lists are compact'(open) {
    const row = (name, last) => `<tr><td><input type=checkbox aria-label=Pick><td><a href=/${name}>${name}</a>
      <td><button aria-label="More for ${name}"></button><button onclick="tell('${last} ${name}')">${last}</button>`;
    const agent = await open(`<table>${row('Ann', 'Hide')}${row('Bob', 'Hide')}${row('Cy', 'Show')}</table>
      <select aria-label=Year>${repeat(99, at => `<option>${1950 + at}`)}</select>`);
    assert.deepEqual(controlsIn(agent.opened.text).slice(0, 3), [
      "[1-4] in 'Ann': [1] checkbox 'Pick' [2] link 'Ann' [3] button 'More for Ann' [4] 'Hide'",
      "[5-8] in 'Bob': the same",
      "[9-12] in 'Cy': the same, but [12] button 'Show'",
    ]);
    assert.match(
      agent.opened.text,
      /^ {4}\[13:1\] 1950 .* \[13:5\] 1954 \(94 more; SELECT takes any label as text\)$/m,
    );
    await agent.act('CLICK', /^button 'Hide' in 'Bob'/);
    assert.deepEqual(agent.site.told, ['Hide Bob']);
  },

  async 'what no one would use is left out'(open) {
    const { opened } =
      await open(`<div><noscript>Turn scripts on.</noscript><div><button>New</button></div></div><p><button>New</button></p>
      <div class=split-sash style="width:4px;height:90px;cursor:col-resize"></div><div class=css-1x2y onclick="" style="height:20px"></div>
      <div role=toolbar aria-label=Tools onclick="" style="height:20px"></div><div style="cursor:pointer"><button>Star</button><a href=/stars>3</a></div>
      <a href=/stars>3</a><ul role=listbox><li role=option><a href=#x>Nested</a></ul>
      <svg width=600 height=20>${repeat(300, at => `<rect x=${at * 2} width=2 height=9 onclick="" />`)}</svg><button>Last</button>`);
    const wanted = [
      "[1] button 'New'",
      "[2] button 'New'",
      "[3] button 'Star'",
      "[4] link '3'",
      "[5] option 'Nested'",
      "[6] button 'Last'",
    ];
    assert.deepEqual([controlsIn(opened.text), textIn(opened.text)], [wanted, []]);
  },

  async 'the items of a list that listens for them are controls'(open) {
    const agent = await open(`<div ondblclick="tell(event.target.textContent)"><button>Up</button>
      <ul style="user-select:none"><li>a.txt<li>b.txt</ul></div>`);
    await agent.act('DBLCLICK', /^clickable 'b.txt'/);
    assert.deepEqual(agent.site.told, ['b.txt']);
  },

  async 'a number holds while its row is updated'(open) {
    const row = (age, name) =>
      `<tr><td>${age} min ago<td>${name}<td><button onclick="parentNode.parentNode.cells[0].textContent = 'now'">Run</button>`;
    const agent = await open(`<table>${row(3, 'Backup')}${row(8, 'Export')}</table>`);
    assert.match(await ok(agent.act('CLICK', '2')), /^~ \[2\] button 'Run' in 'now Export'/);
  },
};

test('reading', async suite => {
  const server = await connect(suite);
  for (const [name, check] of Object.entries(READING))
    await suite.test(name, t => check(pages => visit(t, server, pages)));
});
