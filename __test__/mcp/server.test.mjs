// The protocol, and the life of the server's process.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { browserProcesses, eventually, needsProc } from '../support/browser.mjs';
import { CLI, clickcast, isolatedEnv, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { failed, ok, open } from '../support/replies.mjs';
import { never, serve } from '../support/site.mjs';

const ROOT = join(CLI, '../..');
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const DEFAULT_TOOLS = [
  'navigate',
  'observe',
  'act',
  'upload',
  'screenshot',
  'evaluate',
  'console',
  'show',
  'close',
  'replay',
  'more',
];
const ERAS = { 2025: {}, 2026: { versionNegotiation: { mode: { pin: '2026-07-28' } } } };
const names = async client => (await client.listTools()).tools.map(tool => tool.name);

/** A client with no SDK, which sees every byte. Each line of stdout must be the answer that it waits for. */
async function bare(t, command = [CLI, 'mcp', '-vv']) {
  const temp = scratch(t);
  const child = spawn(process.execPath, command, {
    cwd: temp,
    env: isolatedEnv({ TMPDIR: temp }),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  t.after(() => child.kill('SIGKILL'));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = message => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function ask(method, params) {
    send({ id: ++id, method, params });
    const answer = JSON.parse((await lines.next()).value);
    assert.equal(answer.id, id);
    return answer.result;
  }
  const hello = await ask('initialize', {
    protocolVersion: '2025-03-26',
    capabilities: {},
    clientInfo: { name: 'bare', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  return { child, temp, exited, lines, send, ask, hello };
}

for (const [era, options] of Object.entries(ERAS)) {
  test(`a ${era} client meets clickcast, its tools and a page`, async t => {
    const { client, list } = await open(t, '<button>Go</button>', { options });
    assert.deepEqual({ ...client.getServerVersion() }, { name: 'clickcast', version });
    assert.ok(client.getNegotiatedProtocolVersion().startsWith(era));
    assert.deepEqual(await names(client), DEFAULT_TOOLS);
    assert.match(list, /^\[1\] button 'Go'/m);
  });

  test(`a ${era} client hears of a long call's progress, and gets a protocol error for an unknown tool`, async t => {
    const { call } = await connect(t, { options });
    const heard = new AbortController();
    const waiting = { signal: heard.signal, onprogress: ({ progress }) => heard.abort(`after ${progress} s`) };
    await assert.rejects(call('evaluate', { js: 'new Promise(() => {})' }, waiting), /after 2 s/);
    await assert.rejects(call('navigat'), { code: -32602, message: /Did you mean navigate/ });
  });

  test(`a ${era} client can cancel a call, and the next one works`, async t => {
    const { call, site } = await open(t, { '/': 'Home', '/stuck': never }, { options });
    const stop = new AbortController();
    const script = "fetch('/stuck')";
    const stuck = call('evaluate', { js: script }, { signal: stop.signal });
    assert.ok(await eventually(() => site.requests.some(({ url }) => url === '/stuck')));
    stop.abort();
    await assert.rejects(stuck);
    // The script would hold the queue for longer than the client waits.
    assert.match(await ok(call('observe')), /Home/);
  });
}

test('the tools and instructions fit 3,500 characters', async t => {
  const { hello, ask } = await bare(t);
  const { tools } = await ask('tools/list');
  const size = JSON.stringify(tools).length + (hello.instructions ?? '').length;
  assert.ok(size <= 3500, `${size} characters`);
});

test('the tools that only look say so, and more takes any arguments', async t => {
  const { tools } = await (await connect(t)).client.listTools();
  const looking = tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name);
  assert.deepEqual(looking.toSorted(), ['console', 'observe', 'replay']);
  assert.equal(tools.find(({ name }) => name === 'more').inputSchema.properties.args.additionalProperties, true);
});

test('a screenshot of noise stays under the megabyte that clients take', async t => {
  const { call } = await connect(t);
  await call('evaluate', {
    js: `() => {
      const canvas = Object.assign(document.createElement('canvas'), { width: innerWidth, height: innerHeight });
      const [context, image] = [canvas.getContext('2d'), new ImageData(canvas.width, canvas.height)];
      image.data.forEach((_, at) => (image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256));
      context.putImageData(image, 0, 0);
      document.body.append(canvas);
    }`,
  });
  const [{ length }] = (await call('screenshot', { format: 'png' })).images;
  assert.ok(length > 100_000 && (length * 4) / 3 < 1_000_000, `${length} bytes`);
});

test('act describes every operation', async t => {
  const { tools } = await (await bare(t)).ask('tools/list');
  const described = new Set(tools.find(({ name }) => name === 'act').description.match(/\w+/g));
  const { definitions } = JSON.parse(readFileSync(new URL('../../schema/api.json', import.meta.url)));
  assert.deepEqual(
    definitions.Operation.enum.filter(name => !described.has(name)),
    [],
  );
});

test("the tools keep pointclick's arguments", async t => {
  const { tools } = await (await connect(t)).client.listTools();
  const listed = Object.fromEntries(
    tools.map(({ name, inputSchema }) => [
      name,
      Object.keys(inputSchema.properties ?? {})
        .toSorted()
        .join(' '),
    ]),
  );
  assert.deepEqual(listed, {
    navigate: 'device url',
    observe: 'find full part',
    act: 'operation target text then',
    upload: 'paths target',
    screenshot: 'format full_page path target',
    evaluate: 'js max_chars target',
    console: 'clear',
    show: 'visible',
    close: '',
    replay: 'at max_images roi rubric since',
    more: 'args tool',
  });
});

test('--tools lists groups, each tool once, and refuses an unknown group', async t => {
  const session = await connect(t, { args: ['--tools', 'session'] });
  assert.deepEqual(
    (await names(session.client)).toSorted(),
    [...DEFAULT_TOOLS, 'engine', 'requests', 'save'].toSorted(),
  );
  const all = await names((await connect(t, { args: ['--tools', 'Session, actions', '--tools', 'session'] })).client);
  assert.equal(new Set(all).size, all.length);
  assert.ok(all.includes('save') && all.includes('start_session'));

  const { code, stdout, stderr } = await clickcast(['mcp', '--tools', 'sesion']);
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, /sesion[^]*session/);
});

test('stdout holds only answers, and a reply only content', async t => {
  const site = await serve(t, { '/': '<script>console.log("noise")</script>Hello' });
  const { child, ask, lines, exited } = await bare(t);
  child.stdin.write('not JSON\n\n{"also": "no message"}\r\n');
  const reply = await ask('tools/call', { name: 'navigate', arguments: { url: site.url } });
  assert.deepEqual(Object.keys(reply).toSorted(), ['content', 'isError']);
  assert.match(reply.content[0].text, /Hello/);
  assert.equal((await ask('tools/call', { name: 'observe' })).isError, false);
  child.stdin.end();
  assert.equal((await lines.next()).done, true);
  assert.deepEqual(await exited, [0, null]);
});

test('listing the tools starts no browser', needsProc, async t => {
  const { ask, temp } = await bare(t);
  await ask('tools/list');
  assert.deepEqual(browserProcesses(temp), []);
});

test('calls that are sent together run in order', async t => {
  const { call, evaluate } = await open(t, '<script>seen = []</script>', { roots: [] });
  const order = [...Array(12).keys()];
  await Promise.all(order.map(at => ok(call('evaluate', { js: `seen.push(${at})` }))));
  assert.deepEqual(await evaluate('seen'), order);
});

test('close does not wait behind a call that is stuck', async t => {
  const { call, site } = await open(t, { '/': 'Home', '/stuck': never });
  const stuck = call('evaluate', { js: "fetch('/stuck')" });
  assert.ok(await eventually(() => site.requests.some(({ url }) => url === '/stuck')));
  const queued = call('navigate', { url: `${site.url}/late` });
  assert.equal(await ok(call('close')), 'closed');
  for (const reply of [stuck, queued]) await failed(reply, /^Failed: .*cancelled/);
  assert.ok(!site.requests.some(({ url }) => url === '/late'));
  assert.match(await ok(call('navigate', { url: site.url })), /Home/);
});

test('a crashed browser is reported and restarted', needsProc, async t => {
  const temp = scratch(t);
  const { call, site } = await open(t, 'Home', { env: { TMPDIR: temp } });
  // On Debian a shell script starts the browser, and has the same arguments.
  const browser = browserProcesses(temp).find(
    ({ command }) => /^(?!\/bin\/sh).*--remote-debugging-pipe/s.test(command) && !command.includes('--type='),
  );
  process.kill(browser.pid, 'SIGKILL');
  assert.ok(await eventually(() => browserProcesses(temp).length === 0));
  const list = await ok(call('navigate', { url: site.url }));
  assert.match(list, /^! the browser had crashed and was restarted/m);
  assert.match(list, /Home/);
  assert.doesNotMatch(await ok(call('observe')), /crashed/);
});

test('a missing browser is a reply that names it, and the server lives on', async t => {
  const site = await serve(t, { '/': 'Home' });
  const path = join(scratch(t), 'no-chrome');
  const { call } = await connect(t, { args: ['--browser-path', path] });
  await failed(call('navigate', { url: site.url }), /no-chrome/);
  assert.equal(await ok(call('close')), 'closed');
});

const ENDINGS = {
  'the end of stdin': ({ child }) => child.stdin.end(),
  'a broken stdout': ({ child, send }) => {
    child.stdout.destroy();
    send({ id: 'last', method: 'ping' });
  },
  SIGTERM: ({ child }) => child.kill('SIGTERM'),
  SIGINT: ({ child }) => child.kill('SIGINT'),
  SIGHUP: ({ child }) => child.kill('SIGHUP'),
};

/** A server in the middle of a call. */
async function busy(t, command) {
  const site = await serve(t, { '/': 'Home', '/stuck': never });
  const server = await bare(t, command);
  await server.ask('tools/call', { name: 'navigate', arguments: { url: site.url } });
  server.send({
    id: 'stuck',
    method: 'tools/call',
    params: { name: 'evaluate', arguments: { js: "fetch('/stuck')" } },
  });
  assert.ok(await eventually(() => site.requests.some(({ url }) => url === '/stuck')));
  assert.notDeepEqual(browserProcesses(server.temp), []);
  return server;
}

for (const [ending, end] of Object.entries(ENDINGS)) {
  test(`${ending} leaves no browser and no temporary files`, needsProc, async t => {
    const server = await busy(t);
    end(server);
    assert.equal((await server.exited)[1], null);
    assert.deepEqual(readdirSync(server.temp), []);
    assert.ok(await eventually(() => browserProcesses(server.temp).length === 0));
  });
}

test('kill -9 of the client leaves no browser and no temporary files', needsProc, async t => {
  const relay = `
    const server = require('node:child_process').spawn(process.execPath, [process.argv[1], 'mcp']);
    process.stdin.pipe(server.stdin);
    server.stdout.pipe(process.stdout);`;
  const { child, temp } = await busy(t, ['-e', relay, CLI]);
  child.kill('SIGKILL');
  assert.ok(await eventually(() => browserProcesses(temp).length === 0 && readdirSync(temp).length === 0));
});

test('kill -9 of the server leaves no browser', needsProc, async t => {
  const { child, temp } = await busy(t);
  child.kill('SIGKILL');
  assert.ok(await eventually(() => browserProcesses(temp).length === 0));
});

test('clickcast-mcp starts the server of the clickcast that it depends on', async t => {
  const modules = join(scratch(t), 'node_modules');
  mkdirSync(modules);
  symlinkSync(ROOT, join(modules, 'clickcast'), 'junction');
  cpSync(join(ROOT, 'npm/clickcast-mcp'), join(modules, 'clickcast-mcp'), { recursive: true });
  const manifest = JSON.parse(readFileSync(join(modules, 'clickcast-mcp/package.json'), 'utf8'));
  assert.equal(manifest.dependencies.clickcast, version);

  const bin = join(modules, 'clickcast-mcp', manifest.bin['clickcast-mcp']);
  const { hello, ask } = await bare(t, [bin, '--tools', 'session']);
  assert.deepEqual(hello.serverInfo, { name: 'clickcast', version });
  assert.ok((await ask('tools/list')).tools.some(tool => tool.name === 'save'));
  assert.equal(execFileSync(process.execPath, [bin, '--version'], { encoding: 'utf8' }), `${version}\n`);
});
