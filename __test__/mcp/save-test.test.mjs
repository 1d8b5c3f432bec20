// A saved scenario is a test: it passes on a healthy rerun, and fails when the app does.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { clickcast } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok } from '../support/replies.mjs';

const PASSWORD = 'tulip-harbor-9';

/** Ids, classes, counts and times differ on each load. */
function app(health) {
  let loads = 0;
  const page = body => (_, response) => {
    const n = 10 + 7 * loads++;
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>${body(n)}`);
  };
  return {
    '/': page(
      n => `<h1>Sign in</h1><label>Password <input type=password id=":r${n}:"></label>
      <button onclick="location = '/new'">Enter</button>`,
    ),
    '/new': page(
      n => `<style>.tools button { visibility: hidden } .tools:hover button { visibility: visible }</style>
      <h1>New repository</h1><a href="#issues">Issues <span>${n}</span></a>
      <input type=checkbox id=_label_${n}><label for=_label_${n}>Initialize</label>
      <textarea id=editor-${n} class=css-x${n}q placeholder="Leave a comment"></textarea>
      <p class=tools>Tools <button class="kXhTqp pin" onclick="o.textContent = 'Pinned at 9:${n}'"><svg width=9 height=9></svg></button></p>
      <ul>${(n % 2 ? ['Ann', 'Anna'] : ['Anna', 'Ann']).map(name => `<li><b>${name}</b> <button id=mui-${n}${name} onclick="o.textContent = 'Invited ${name}'">Invite</button>`).join('')}</ul>
      <button onclick="o.textContent = '${health.broken ? 'Could not be created' : 'Created'}'">Create</button><p id=o></p>
      <button onclick="history.pushState(0, '', '${health.lost ? '/error' : `/repos/${n}/files`}')">Open</button>
      <div style="height: 3000px"></div>`,
    ),
  };
}

test('save writes a test', async t => {
  const health = {};
  const server = await connect(t);
  const { act, call, site } = await visit(t, server, app(health));
  const more = (tool, args) => call('more', { tool, args });
  const evaluate = js => ok(call('evaluate', { js }));
  const read = file => readFileSync(join(server.cwd, file), 'utf8');
  const stepsOf = file =>
    read(file)
      .match(/(?<=^ {2}- ).*/gm)
      .map(line => line.replaceAll('\\"', "'").replace(site.url, ''));
  const run = (...args) => clickcast(['run', ...args, '--fps', '1', '--dwell', '0'], { cwd: server.cwd });

  await ok(act('TYPE', /Password/, PASSWORD));
  await ok(act('CLICK', /Enter/));
  await evaluate('document.title + document.querySelectorAll("a").length');
  await evaluate('localStorage.setItem("tour", "seen")');
  await ok(act('HOVER', 'h1'));
  await ok(act('WAIT', '', '0.05'));
  await ok(act('SCROLL_DOWN', '', '20'));
  await ok(act('CLICK', /Issues/));
  await ok(act('CLICK', /Initialize/));
  await ok(act('TYPE', `#${JSON.parse(await evaluate('document.querySelector("textarea").id'))}`, 'Hello'));
  await ok(act('HOVER', '.tools'));
  await ok(act('CLICK', '.kXhTqp'));
  await ok(act('CLICK', `#${JSON.parse(await evaluate('document.querySelector("[id$=Ann]").id'))}`));
  await ok(more('mark', { label: 'create' }));
  await ok(act('CLICK', /Create/));
  await ok(act('CLICK', /Open/));

  await t.test('by role and name, with expectations and without probes', async () => {
    assert.match(await ok(more('save', { path: 'all.yml' })), /^Saved 12 steps and 6 expectations\. Left out 6 steps/);
    assert.deepEqual(stepsOf('all.yml'), [
      'goto: "/"',
      `expect: "role=heading[name='Sign in']"`,
      `type: { into: "role=textbox[name='Password']", text: "{{ password }}", clear: true }`,
      `click: "role=button[name='Enter']"`,
      `expect: { selector: "role=heading[name='New repository']", url: "/new" }`,
      `evaluate: "localStorage.setItem('tour', 'seen')"`,
      String.raw`click: "role=link[name=/^Issues\\W*(\\d.*)?$/]"`,
      `click: "role=checkbox[name='Initialize']"`,
      `type: { into: "role=textbox[name='Leave a comment']", text: "Hello", clear: true }`,
      'hover: ".tools"',
      'click: "button.pin"',
      'expect: "text=/^Pinned at .+$/"',
      `click: "li:has(:text-is('Ann')) >> role=button[name='Invite']"`,
      `expect: "text='Invited Ann'"`,
      `click: "role=button[name='Create']"`,
      `expect: "text='Created'"`,
      `click: "role=button[name='Open']"`,
      'expect: { url: "/repos/*/files" }',
    ]);
    const { code, stderr } = await run('all.yml', '--var', `password=${PASSWORD}`);
    assert.equal(code, 0, stderr);
  });

  await t.test('from a chosen start', async () => {
    assert.match(await ok(more('save', { path: 'end.yml', from: 'create' })), /afresh.* starts after the sign-in/);
    assert.deepEqual(stepsOf('end.yml'), ['goto: "/new#issues"', ...stepsOf('all.yml').slice(-4)]);
    for (const [from, same] of [
      [-2, 'end.yml'],
      [17, 'end.yml'],
      ['navigate', 'all.yml'],
    ]) {
      await ok(more('save', { path: 'other.yml', from }));
      assert.equal(read('other.yml'), read(same));
    }
    await failed(more('save', { path: 'other.yml', from: 19 }), /no step from '19'[^]*; 17 click Create; /);
    await failed(more('save', { path: 'other.gif', from: 2 }), /from is for a scenario/);
  });

  await t.test('that fails when the app does', async () => {
    const impatient = pattern => read('end.yml').replace(pattern, '$&\n    timeout_ms: 200');
    writeFileSync(join(server.cwd, 'text.yml'), impatient(/expect: "text.*/));
    writeFileSync(join(server.cwd, 'url.yml'), impatient(/expect: \{ url.*/));
    health.lost = true;
    assert.match((await run('url.yml')).stderr, /step 4 .*the URL is \S+\/error, and not \/repos\/\*\/files/);
    health.broken = true;
    assert.match((await run('text.yml')).stderr, /step 2 .*no element matches `text="Created"`/);
  });
});

test('save expects the result that a wait saw, what was typed, and no secret', async t => {
  const page = `<input aria-label=Note><input type=password aria-label=Key><p role=status id=o></p><ul></ul>
    <button onclick="o.textContent = 'Your key is ' + document.querySelector('[type=password]').value">Show</button>
    <button onclick="document.querySelector('ul').innerHTML = '<li>' + document.querySelector('input').value">Add</button>
    <button onclick="o.textContent = 'Queued'">Export</button>
    <script>fetch('/poll').then(() => { o.textContent = 'Exported 12 rows'; tell('done') })</script>`;
  const server = await connect(t);
  const { act, call, push } = await visit(t, server, page);
  await ok(act('TYPE', /Note/, 'Mend the crane'));
  await ok(act('TYPE', /Key/, PASSWORD));
  for (const button of [/Show/, /Add/, /Export/]) await ok(act('CLICK', button));
  await push();
  await ok(act('WAIT', '', '0.05'));
  await ok(call('more', { tool: 'save', args: { path: 'flow.yml' } }));
  const scenario = readFileSync(join(server.cwd, 'flow.yml'), 'utf8');
  assert.deepEqual(scenario.match(/(?<=- (expect|wait): ).*/g).map(JSON.parse), [
    'li:text("Mend the crane")',
    'text=/^Exported .+ rows?$/',
  ]);
});
