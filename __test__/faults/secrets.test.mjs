// A marked secret goes in by every route, and a page repeats each in every spelling.
import { readJson } from '../support/play.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { never, serve } from '../support/site.mjs';

const ROUTES = ['field', 'prompt', 'header', 'basic', 'login', 'query', 'variable', 'proxy', 'cookie', 'storage'];
/** Marked at both ends, so that half of one is found too. */
const SECRET = Object.fromEntries(ROUTES.map((route, number) => [route, `Mrkq${number}&'<+"${route}-Mrkq${number}`]));
const inAddress = route => encodeURIComponent(SECRET[route]).replace('%27', "'");

const PAGE = `<input id=one type=password oninput="fetch((value.length === 10 ? '/slow/poll?p=' : '/absent?p=') + encodeURIComponent(value))">
<button id=ask onclick="known.push(prompt('Your password?'))">Ask</button><button id=show onclick="show()">Show</button>
<script>
const known = KNOWN;
const spellings = text => [
  text, encodeURIComponent(text), JSON.stringify(JSON.stringify(text)), btoa('ann:' + text), new Option(text).innerHTML,
  text.replace(/[&<']/g, letter => '\\\\u00' + letter.charCodeAt(0).toString(16)),
];
function show() {
  for (const text of [...known, one.value].filter(Boolean)) {
    console.error(spellings(text).join(' '));
    // The browser cuts the middle out of this one, and we cut the ends off the others.
    console.error({ long: 'x'.repeat(38) + text + 'x'.repeat(50) + text + 'x'.repeat(38) });
    console.error('x'.repeat(3988) + text);
    document.body.append(Object.assign(document.createElement('button'), { textContent: 'x'.repeat(68) + text }));
  }
  document.body.append(Object.assign(document.createElement('button'), { textContent: 'Keep ' + one.value }));
  document.title = known.join(' ');
  throw new Error(document.title);
}
</script>`;

/** The site is its own proxy. Its page knows the secrets of `routes` from the start. */
async function setUp(t, routes) {
  const page = PAGE.replace('KNOWN', () => JSON.stringify(routes.map(route => SECRET[route])));
  const site = await serve(t, { '/': page, '/slow/poll': never });
  const cookie = { name: 'sid', value: inAddress('cookie'), domain: '127.0.0.1', path: '/' };
  const item = { name: 'auth', value: JSON.stringify({ user: 'ann lee', access_token: SECRET.storage }) };
  const state = { cookies: [cookie], origins: [{ origin: site.url, localStorage: [item] }] };
  const inputs = scratch(t, { 'state.json': JSON.stringify(state) });
  const cwd = scratch(t);
  const flags = [
    ['--viewport', '640x480'],
    ['-H', `X-Key: ${SECRET.header}`],
    ['-H', `Authorization: Basic ${btoa(`bob:${SECRET.basic}`)}`],
    ['--proxy', site.url.replace('//', `//ann:${inAddress('proxy')}@`)],
    ['--state', join(inputs, 'state.json')],
  ].flat();
  const url = `${site.url.replace('//', `//ann:${inAddress('login')}@`)}/?token=${inAddress('query')}`;
  return {
    site,
    url,
    state,
    flags,
    cwd,
    env: { CLICKCAST_HOME: join(cwd, 'store'), XDG_STATE_HOME: join(cwd, 'state') },
  };
}

function assertNoSecret(cwd, said) {
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile());
  const written = files.map(({ parentPath, name }) => [
    join(parentPath, name),
    readFileSync(join(parentPath, name), 'latin1'),
  ]);
  const leaks = [...Object.entries(said), ...written].flatMap(([place, text]) => {
    const decoded = (text.match(/(?<![\w+/])[A-Za-z\d+/]{12,200}(?![\w+/])/g) ?? []).map(run =>
      Buffer.from(run, 'base64').toString('latin1'),
    );
    const found = [text, ...decoded].join('\n').match(/.{0,30}Mrkq\d.{0,30}/g) ?? [];
    return found.slice(0, 3).map(leak => `${place}: ${leak}`);
  });
  assert.deepEqual(leaks, []);
}

const without = (...routes) => ROUTES.filter(route => !routes.includes(route));

test('no secret comes out of a run, or of what is made from it', async t => {
  const { site, url, flags, cwd, env } = await setUp(t, without('field', 'prompt'));
  const steps = [
    { goto: url },
    { goto: `${site.url}/` },
    { type: { into: '#one', text: SECRET.field } },
    { click: '#ask' },
    { dialog: { answer: 'accept', text: SECRET.prompt } },
    { click: '#show' },
    { click: 'text=absent {{ api_secret }}', timeout_ms: 100 },
  ];
  const scenario = join(scratch(t, { 'flow.yml': JSON.stringify({ meta: { fps: 4, dwell: 0 }, steps }) }), 'flow.yml');
  const outputs = ['--junit', 'junit.xml', '--save-recording', 'kept', '--dump-elements', '-vv'];
  const said = {};
  for (const [args, code] of [
    [['feedback', 'start'], 0],
    [['run', scenario, ...flags, ...outputs, '--var', `api_secret=${SECRET.variable}`], 1],
    [['analyze', 'kept', '--out', 'evidence'], 0],
    [['report-bug', 'reel.gif.json'], 0],
    [['shot', url.replace('Mrkq4&', '').replace('%2B', '#')], 1],
  ]) {
    const result = await clickcast(args, { cwd, env });
    assert.equal(result.code, code, result.stderr);
    said[args[0]] = result.stdout + result.stderr;
  }
  assert.match(said.run, /step 6 [^]*«redacted»/);
  assertNoSecret(cwd, said);
});

test('no secret comes out of a tour', async t => {
  const { url, flags, cwd, env } = await setUp(t, without('field', 'prompt', 'variable'));
  const { code, stdout, stderr } = await clickcast(['auto', url, ...flags, '--fps', '4', '-vv'], { cwd, env });
  assert.equal(code, 0, stderr);
  assert.match(JSON.stringify(readJson(join(cwd, 'reel.gif.json'))), /Error: «redacted»/);
  assertNoSecret(cwd, { stdout, stderr });
});

test('no secret comes out of an agent’s session, or of what it saves', async t => {
  const { site, url, flags, cwd, env } = await setUp(t, without('field', 'prompt', 'variable'));
  const server = await connect(t, { args: flags, cwd, env });
  const said = {};
  for (const [position, [tool, args]] of [
    ['navigate', { url }],
    ['navigate', { url: `${site.url}/` }],
    ['start_recording', {}],
    ['act', { operation: 'TYPE', target: '#one', text: SECRET.field }],
    ['act', { operation: 'CLICK', target: '#ask' }],
    ['act', { operation: 'DIALOG', target: 'accept', text: SECRET.prompt }],
    ['act', { operation: 'CLICK', target: '#show' }],
    ['act', { operation: 'CLICK', target: `text=Keep ${SECRET.field}` }],
    [
      'evaluate',
      { js: '[known.map(spellings), document.cookie, localStorage.auth, document.body.innerHTML]', max_chars: 0 },
    ],
    ['observe', { full: true }],
    ['console', {}],
    ['requests', {}],
    ['replay', {}],
    ['stop_recording', {}],
    ['save', { path: 'flow.yml' }],
    ['save', { path: 'reel.gif' }],
  ].entries()) {
    const reply = await server.call(tool, args);
    assert.equal(reply.isError, false, reply.text);
    said[`${position} ${tool}`] = reply.text;
  }
  assert.match(said['10 console'], /«redacted»/);
  assertNoSecret(cwd, said);
});

test('no secret comes out of the Playwright reporter or fixture', async t => {
  const { site, url, state } = await setUp(t, without('field', 'prompt', 'variable'));
  const spec = from => `import { test } from '${from}';
    test.use({ extraHTTPHeaders: { 'X-Key': ${JSON.stringify(SECRET.header)} } });
    test('signs in', async ({ page }) => {
      await page.goto(process.env.ADDRESS);
      await page.fill('#one', process.env.FIELD);
      await page.click('#show');
      throw new Error(await page.title());
    });`;
  const use = {
    trace: 'on',
    viewport: { width: 640, height: 480 },
    storageState: state,
    httpCredentials: { username: 'bob', password: SECRET.basic },
    proxy: { server: site.url, username: 'ann', password: SECRET.proxy },
  };
  const specs = { 'plain.spec.mjs': spec('@playwright/test'), 'fixture.spec.mjs': spec('clickcast/playwright') };
  const { folder, run } = await playwrightProject(t, specs, { reporter: [['null'], ['clickcast/reporter']], use });
  const { stderr } = await run(['test'], { env: { ADDRESS: url, FIELD: SECRET.field } });
  const report = join(folder, 'clickcast-report');
  assert.equal(readFileSync(join(report, 'index.html'), 'utf8').match(/<details class="card test"/g).length, 2);
  assertNoSecret(report, { stderr });
});
