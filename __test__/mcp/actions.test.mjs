// The `actions` group: Python clickcast's twelve tools.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../support/mcp.mjs';
import { failed, isPng, ok, pngSize } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

/** Each tool's required parameters, and its others. */
const TOOLS = {
  start_session: ['', 'engine viewport device headful lang dark grid grid_pitch grid_color grid_style'],
  close_session: ['', 'save_transcript'],
  goto: ['url', 'wait retries label'],
  click: ['selector', 'wait timeout_ms label'],
  dblclick: ['selector', 'wait timeout_ms label'],
  hover: ['selector', 'timeout_ms label'],
  type: ['text', 'into delay timeout_ms label'],
  press: ['key', 'selector timeout_ms label'],
  select: ['into value', 'timeout_ms label'],
  scroll: ['', 'to by selector dx label'],
  wait: ['wait', 'label'],
  screenshot: ['', 'full_page label'],
};
const PAGE = `<title>Form</title><button id="go" onclick="tell('click')">Go</button><button id="twice" ondblclick="tell('dblclick')">Twice</button>
  <span id="tip" onmouseenter="tell('hover')">Tip</span><input id="name" onkeydown="event.key === 'Enter' && tell(value)">
  <input id="secret" type="password"><select id="size" multiple onchange="tell([...selectedOptions].map(o => o.value))"><option>S<option>M<option>L</select>
  <button id="bad" onclick="console.error('logged'); missing()">Bad</button><p id="end" style="margin-top: 2000px">End</p>`;

async function started(t, { args = [], session } = {}) {
  const site = await serve(t, { '/': PAGE });
  const server = await connect(t, { args: ['--tools', 'actions', ...args] });
  async function step(name, input) {
    const { text, images, isError } = await server.call(name, input);
    const reply = JSON.parse(text);
    assert.equal(isError, !reply.ok, text);
    return { ...reply, picture: images[0] };
  }
  const start = JSON.parse(await ok(server.call('start_session', session)));
  return { ...server, site, step, start };
}

test('the twelve tools take their parameters', async t => {
  const { tools } = await (await connect(t, { args: ['--tools', 'actions'] })).client.listTools();
  for (const [name, parameters] of Object.entries(TOOLS)) {
    const [required, optional] = parameters.map(words => words.split(' ').filter(Boolean));
    const { inputSchema, description } = tools.find(tool => tool.name === name);
    assert.ok(description, name);
    assert.deepEqual((inputSchema.required ?? []).toSorted(), required, name);
    assert.deepEqual(
      [...required, ...optional].filter(key => !(key in inputSchema.properties)),
      [],
      name,
    );
    assert.doesNotMatch(JSON.stringify(inputSchema), /\$ref/, name);
  }
});

test('each action is done, and answers with a picture and the state of the page', async t => {
  const { client, site, step, start } = await started(t);
  assert.deepEqual(start, { ok: true, engine: 'chromium', viewport: [1280, 800], headful: false });
  const steps = [
    ['goto', { url: site.url }],
    ['click', { selector: '#go', wait: 0.05, label: 'Start' }],
    ['dblclick', { selector: '#twice' }],
    ['hover', { selector: '#tip', timeout_ms: 5000 }],
    ['type', { into: '#name', text: 'Ada', delay: 1 }],
    ['press', { key: 'Enter', selector: '#name' }],
    ['select', { into: '#size', value: ['S', 'L'] }],
    ['scroll', { to: '#end' }],
    ['wait', { wait: '0.1' }],
    ['screenshot', {}],
  ];
  for (const [name, input] of steps) {
    const reply = await step(name, input);
    assert.deepEqual([reply.ok, reply.status, reply.action, typeof reply.duration_ms], [true, 'ok', name, 'number']);
    assert.deepEqual(reply.page_state, {
      title: 'Form',
      url_after: `${site.url}/`,
      console_errors: [],
      page_errors: [],
      network_failed: [],
    });
    assert.deepEqual(pngSize(reply.picture), [1280, 800]);
    assert.equal(reply.grid, undefined);
    if (name === 'click') assert.deepEqual([reply.selector, reply.cursor_xy.length], ['#go', 2]);
  }
  assert.deepEqual(site.told, ['click', 'dblclick', 'hover', 'Ada', 'S,L']);
  const { content } = await client.callTool({ name: 'screenshot', arguments: { full_page: true } });
  assert.deepEqual(
    content.map(block => block.type),
    ['image', 'text'],
  );
});

test('a failure has a code and a picture, and the session survives it', async t => {
  const { call, site, step } = await started(t);
  await step('goto', { url: site.url });
  const missing = await step('click', { selector: '#absent', timeout_ms: 200 });
  assert.deepEqual([missing.ok, missing.status, missing.error_code], [false, 'failed', 'locator_missing']);
  assert.match(missing.error, /#absent/);
  assert.ok(isPng(missing.picture));
  await failed(call('click', {}), /selector/);
  await failed(call('type', { into: '#name', text: 'a', speed: 3 }), /speed/);

  const { page_state } = await step('click', { selector: '#bad' });
  assert.deepEqual(page_state.console_errors, ['logged']);
  assert.match(page_state.page_errors[0], /missing is not defined/);
  assert.deepEqual((await step('click', { selector: '#go' })).page_state.page_errors, []);
});

test('there is one session at a time', async t => {
  const { call, step } = await started(t);
  const refused = async (name, input) => {
    const { ok: worked, status, error, error_code } = await step(name, input);
    assert.deepEqual([worked, status, error_code], [false, 'failed', 'other']);
    return error;
  };
  assert.match(await refused('start_session'), /close_session/);
  assert.deepEqual(JSON.parse(await ok(call('close_session'))), { ok: true, closed: true, transcript_path: null });
  assert.match(await refused('click', { selector: '#go' }), /start_session/);
  await refused('close_session');
  await ok(call('start_session'));
});

test("a session's settings default to the server's flags", async t => {
  const args = ['--viewport', '900x600', '--grid', '--grid-pitch', '50'];
  const { call, site, step, start } = await started(t, { args, session: { grid_style: 'ruler' } });
  assert.deepEqual(start.viewport, [900, 600]);
  const withGrid = await step('goto', { url: site.url });
  assert.deepEqual([withGrid.grid.pitch, withGrid.grid.style, typeof withGrid.grid.color], [50, 'ruler', 'string']);
  await ok(call('close_session'));

  await step('start_session', { grid: false });
  const plain = await step('goto', { url: site.url });
  assert.equal(plain.grid, undefined);
  assert.notDeepEqual(plain.picture, withGrid.picture);
  await ok(call('close_session'));
  assert.deepEqual((await step('start_session', { viewport: '640x480' })).viewport, [640, 480]);
});

test('the transcript is a sidecar without media or passwords', async t => {
  const { cwd, site, step } = await started(t);
  await step('goto', { url: site.url });
  await step('type', { into: '#secret', text: 'hunter2-secret' });
  await step('click', { selector: '#absent', timeout_ms: 100 });
  const { transcript_path } = await step('close_session', { save_transcript: 'logs/session.json' });
  assert.equal(transcript_path, 'logs/session.json');
  const text = readFileSync(join(cwd, transcript_path), 'utf8');
  assert.doesNotMatch(text, /hunter2/);
  const { media, steps } = JSON.parse(text);
  assert.deepEqual(media, { path: '', format: 'none', size_bytes: 0, frame_count: 3, duration_s: 0, fps: 1 });
  assert.deepEqual(
    steps.map(({ action, status, frames }) => [action, status, frames]),
    [
      ['goto', 'ok', []],
      ['type', 'ok', []],
      ['click', 'failed', []],
    ],
  );
});
