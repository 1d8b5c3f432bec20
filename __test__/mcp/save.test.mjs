// The `session` group: requests, and saving what was done.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, numberOf, ok, open } from '../support/replies.mjs';
import { never } from '../support/site.mjs';

const PASSWORD = 'hunter2-secret';
// Ids and the order of rows differ on each load, as they do in real apps.
const SHOP = `<label>Email <input name="email"></label><label>Password <input type="password"></label>
  <select aria-label="Plan" onchange="tell('plan ' + value)"><option>Free<option>Team</select>
  <input type="file" aria-label="Logo" onchange="tell('file ' + files[0].name)">
  <button onclick="tell([...document.querySelectorAll('label input')].map(field => field.value))">Sign in</button>
  <button disabled>Reset</button><table></table><iframe src="OTHER/frame"></iframe><script>
  const people = ['Alice', 'Bob', 'Carol'];
  fetch('/order').then(reply => reply.json()).then(turn => {
    document.querySelector('table').innerHTML = [...people.slice(turn), ...people.slice(0, turn)].map(name =>
      '<tr><td>' + name + '<td><button onclick="confirm(\\'Sure?\\') && tell(\\'deleted ' + name + '\\')">Delete</button>').join('');
    for (const control of document.querySelectorAll('button, input')) control.id = ':r' + Math.random().toString(36).slice(2) + ':';
  });</script>`;

function shop() {
  let loads = 0;
  return {
    '/': SHOP,
    '/frame': '<button onclick="tell(\'agreed\')">Agree</button>',
    '/order': (_, response) => response.end(String(loads++ % 3)),
  };
}

test('requests lists statuses, and filters them', async t => {
  const routes = {
    '/': `<button onclick="fetch('/api/good'); fetch('/api/bad', { method: 'POST' }); fetch('/cut').catch(() => {})">Go</button>
      <script>fetch('/poll')</script>`,
    '/api/good': 'fine',
    '/api/bad': (_, response) => response.writeHead(500).end(),
    '/cut': request => request.socket.destroy(),
    '/poll': never,
  };
  const { call, act } = await open(t, routes, { args: ['--tools', 'session'] });
  await ok(act('CLICK', 1));
  const all = await ok(call('requests'));
  for (const parts of [
    ['GET', '/api/good', '200'],
    ['POST', '/api/bad', '500'],
    ['/cut', 'ERR_EMPTY_RESPONSE'],
    ['/poll', 'pending'],
  ]) {
    assert.ok(
      all.split('\n').some(line => parts.every(part => line.includes(part))),
      `${parts} in:\n${all}`,
    );
  }
  const paths = async input => (await ok(call('requests', input))).match(/\/(api\/\w+|cut|poll)/g).toSorted();
  assert.deepEqual(await paths({ filter: '/api/' }), ['/api/bad', '/api/good']);
  assert.deepEqual(await paths({ failed: true }), ['/api/bad', '/cut']);
});

test('a saved scenario replays what worked, with the password as a variable', async t => {
  const cwd = scratch(t, { 'logo.png': 'picture' });
  const { call, act, more, site, list } = await open(t, shop(), { cwd });
  await ok(act('TYPE', numberOf(list, 'Email'), 'a: "b" #c'));
  await ok(act('TYPE', numberOf(list, 'Password'), PASSWORD));
  await ok(act('SELECT', `${numberOf(list, 'Plan')}:2`));
  await ok(call('upload', { target: numberOf(list, 'Logo'), paths: ['logo.png'] }));
  await failed(act('CLICK', numberOf(list, 'Reset')), /disabled/);
  await ok(act('CLICK', numberOf(list, 'Sign in')));
  await ok(act('CLICK', /\[(\d+)\] (?:button )?'Delete' in 'Bob/.exec(list)[1]));
  await ok(act('DIALOG', 'accept'));
  await ok(act('CLICK', /\[(\d+)\] (?:button )?'Delete' in 'Carol/.exec(list)[1]));
  await ok(act('DIALOG', 'dismiss'));
  await ok(act('CLICK', numberOf(list, 'Agree')));
  const done = site.told.splice(0);
  assert.deepEqual(done, ['plan Team', 'file logo.png', `a: "b" #c,${PASSWORD}`, 'deleted Bob', 'agreed']);

  const reply = await ok(more('save', { path: 'flows/sign-in.yml' }));
  const scenario = readFileSync(join(cwd, 'flows/sign-in.yml'), 'utf8');
  assert.doesNotMatch(reply + scenario, /hunter2/);
  assert.match(reply, /password/);
  const { code, stderr } = await clickcast(['run', 'flows/sign-in.yml', '--var', `password=${PASSWORD}`], { cwd });
  assert.equal(code, 0, stderr + scenario);
  assert.deepEqual(site.told, done, scenario);
});

test('a saved scenario replays keys, scrolling, history and the device', async t => {
  const routes = {
    '/': `<meta name="viewport" content="width=device-width"><script>tell(performance.getEntriesByType('navigation')[0].type + ' ' + innerWidth)</script><a href="/next">Next</a>
      <input aria-label="Find" onkeydown="event.key === 'Enter' && tell('find ' + value)">
      <button ondblclick="tell('double')" oncontextmenu="tell('menu'); return false">Item</button>
      <div style="height: 3000px"></div><script>addEventListener('scroll', () => tell('scrolled'), { once: true })</script>`,
    '/next': '<script>tell("next")</script>',
  };
  const { call, act, more, site, cwd } = await open(t, routes);
  await ok(call('close'));
  site.told.length = 0;
  await ok(call('navigate', { url: site.url, device: '700x500' }));
  await ok(act('CLICK', 'text=Next'));
  const list = await ok(act('BACK'));
  await ok(act('TYPE', numberOf(list, 'Find'), 'tea'));
  await ok(act('PRESS', '', 'Enter'));
  await ok(act('DBLCLICK', numberOf(list, 'Item')));
  await ok(act('RIGHT_CLICK', numberOf(list, 'Item')));
  await ok(act('SCROLL_DOWN'));
  const done = site.told.splice(0);
  assert.deepEqual(done, ['navigate 700', 'next', 'back_forward 700', 'find tea', 'double', 'menu', 'scrolled']);

  assert.match(await ok(more('save', { path: 'my flow.YAML' })), /clickcast run '.*my flow\.YAML'$/);
  const { code, stderr } = await clickcast(['run', 'my flow.YAML'], { cwd });
  assert.equal(code, 0, stderr);
  assert.deepEqual(site.told, done);
});

test('a saved scenario replays a choice in a custom combobox', async t => {
  const page = `<div role=combobox aria-label=Zone tabindex=0 onclick="menu.hidden = false">Choose</div>
    <div id=menu hidden onclick="hidden = true; tell(event.target.textContent)"><p role=option>Oslo<p role=option>Riga</div>`;
  const { act, more, site, cwd } = await open(t, page);
  await ok(act('SELECT', 1, 'Riga'));
  await ok(more('save', { path: 'zone.yml' }));
  const { code, stderr } = await clickcast(['run', 'zone.yml'], { cwd });
  assert.equal(code, 0, stderr);
  assert.deepEqual(site.told, ['Riga', 'Riga']);
});

test('a saved reel decodes, has a sidecar without the password, and the session goes on', async t => {
  const { act, more, cwd, list } = await open(t, shop());
  await ok(act('TYPE', numberOf(list, 'Password'), PASSWORD));
  for (const [path, actions] of [
    ['first.gif', 'goto type'],
    ['second.mp4', 'goto type click'],
  ]) {
    assert.ok((await ok(more('save', { path }))).includes(join(cwd, path)));
    const probe = [
      '-v',
      'error',
      '-count_frames',
      '-show_entries',
      'stream=nb_read_frames',
      '-of',
      'csv=p=0',
      join(cwd, path),
    ];
    assert.ok(Number.parseInt(execFileSync('ffprobe', probe, { encoding: 'utf8' })) > 1);
    const sidecar = readFileSync(join(cwd, `${path}.json`), 'utf8');
    assert.doesNotMatch(sidecar, /hunter2/);
    assert.equal(
      JSON.parse(sidecar)
        .steps.map(step => step.action)
        .join(' '),
      actions,
    );
    await ok(act('CLICK', numberOf(list, 'Sign in')));
  }
});

test('save refuses an empty session and an unknown kind of file', async t => {
  const empty = await connect(t, { args: ['--tools', 'session'] });
  await failed(empty.call('save', { path: 'flow.yml' }), /nothing/i);
  assert.equal(existsSync(join(empty.cwd, 'flow.yml')), false);
  const { more } = await open(t, 'Home');
  await failed(more('save', { path: 'flow.docx' }), /\.yml[^]*\.gif/);
});
