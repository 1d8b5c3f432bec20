// Results that come after their step has ended: no check passes before it has seen them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { record } from 'clickcast';
import { visit } from '../support/agent.mjs';
import '../support/api.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';
import { never, serve, slow } from '../support/site.mjs';
import { socketServer } from '../support/socket.mjs';

const GATES = ['--fail-on', 'http-error,console-error'];
const SHOW = '<p id="out"></p><script>const show = text => out.textContent = text</script>';
const post = path => `fetch("${path}", { method: "POST" })`;
const buttons = cases =>
  Object.entries(cases)
    .map(([id, code]) => `<button id="${id}" onclick='${code}'>${id}</button>`)
    .join('') + SHOW;
const pending = (run, position) => run.events('pending', position).flatMap(event => event.what);

function eventStream() {
  const open = [];
  function route(_, response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n');
    open.push(response);
  }
  return { route, push: text => open.forEach(response => response.write(`data: ${text}\n\n`)) };
}

/** Clicks each button, and expects the `never` after it to see "Declined ID". */
async function assertAllSeen(t, cases, { head = '', routes = {}, between = [] } = {}) {
  const ids = Object.keys(cases);
  const check = id => ({ expect: { never: `Declined ${id}` }, optional: true });
  const steps = ids.flatMap(id => [{ click: `#${id}` }, ...between, check(id)]);
  const run = await play(t, { '/': buttons(cases) + head, ...routes }, steps);
  const seen = run.steps.filter(step => /was on screen/.test(step.error)).map(step => step.args.never);
  assert.deepEqual(
    seen,
    ids.map(id => `Declined ${id}`),
    run.stderr,
  );
  return run;
}

describe('late results', { concurrency: 3 }, () => {
  test('never sees what a socket, a stream or a worker brings', async t => {
    const events = eventStream();
    const socket = await socketServer(t, () => {
      socket.push('Received');
      setTimeout(socket.push, 900, 'Declined socket');
    });
    const cases = {
      socket: 'socket.send("pay")',
      events: post('/accept'),
      worker: 'worker.postMessage(1)',
      body: `${post('/stream')}.then(async ({ body }) => {
        const reader = body.pipeThrough(new TextDecoderStream()).getReader();
        for (let part; !(part = await reader.read()).done; ) show(part.value) })`,
    };
    const head = `<script>const socket = new WebSocket('${socket.url}'), worker = new Worker('/worker.js');
      socket.onmessage = worker.onmessage = new EventSource('/events').onmessage = ({ data }) => show(data)</script>`;
    const routes = {
      '/events': events.route,
      '/accept': (_, response) => response.writeHead(202).end(() => setTimeout(events.push, 900, 'Declined events')),
      '/worker.js': 'onmessage = () => setTimeout(() => postMessage("Declined worker"), 900)',
      '/stream'(_, response) {
        response.writeHead(200, { 'content-type': 'application/json' }).write('Working');
        setTimeout(() => response.write('Declined body'), 900);
      },
    };
    await assertAllSeen(t, cases, { head, routes });
  });

  test('never sees the end of a timer, a slow request, a chain and a poll, also steps later', async t => {
    let polls = 0;
    const cases = {
      timer: 'setTimeout(show, 2000, "Declined timer")',
      chain: `setTimeout(() => ${post('/slow')}.then(() => setTimeout(show, 1400, "Declined chain")), 1400)`,
      poll: 'setInterval(async () => show(await (await fetch("/status")).text()), 500)',
    };
    const routes = {
      '/slow': slow(3500, ''),
      '/status': (_, response) => response.end(++polls < 3 ? 'Queued' : 'Declined poll'),
    };
    const run = await assertAllSeen(t, cases, { routes, between: [{ hover: '#timer' }] });
    assert.match(run.stderr, /pending after step 1 \(click\): a timer of 2 s/);
  });

  test('never sees work in a frame, and a step waits for its request whatever the URL', async t => {
    const urls = ['/api/posts?feed=home', '/api/poll', '/api/orders?wait=true'];
    const paths = urls.map(url => url.split('?')[0]).flatMap(path => [path, path.replace('api', 'next')]);
    const ask = url => `fetch("${url}").then(() => fetch("${url.replace('api', 'next')}"))`;
    const cases = Object.fromEntries(urls.map((url, n) => [`b${n}`, `${ask(url)}.then(() => document.title = ${n})`]));
    const pages = {
      '/': `${buttons({ ...cases, frame: 'frames[0].postMessage(1, "*")' })}<iframe src="OTHER/frame"></iframe>`,
      '/frame': `${SHOW}<script>onmessage = () => ${post('/slow')}.then(() => show('Declined'))</script>`,
      '/slow': slow(4000, ''),
      ...Object.fromEntries(paths.map(path => [path, slow(300, '')])),
    };
    const steps = [...Object.keys(cases), 'frame'].map(id => ({ click: `#${id}` }));
    const run = await play(t, pages, [...steps, { expect: { never: 'Declined' } }]);
    assert.deepEqual(
      run.steps.slice(0, 3).map(step => step.page_state.title),
      ['0', '1', '2'],
    );
    assert.match(run.stderr, /"Declined" was on screen/);
  });

  test('a gate sees a slow 500, before the page is left and after the last step', async t => {
    const pages = { '/': `${buttons({ pay: post('/pay') })}<a href="/">Home</a>`, '/pay': slow(4000, '', 500) };
    const run = await play(t, pages, [{ click: '#pay' }, { click: 'a' }, { click: '#pay' }], { args: GATES });
    assert.equal(run.code, 1);
    assert.match(run.stderr, /--fail-on http-error: 500 for POST ".*\/pay" in step 1 \(click\), and 1 more/);
  });

  test('a gate sees a request that a background timer sends for a click', async t => {
    const page = `${buttons({ pay: 'outbox.push("/pay"); show("Order 12 is in the outbox.")' })}
      <script>const outbox = []; setInterval(() => outbox.length && fetch(outbox.pop(), { method: 'POST' }), 1500)</script>`;
    const run = await play(t, { '/': page, '/pay': slow(500, '', 500) }, [{ click: '#pay' }], { args: GATES });
    assert.match(run.stderr, /--fail-on http-error: 500 for POST ".*\/pay"/);
  });

  test('a click that had to wait for its element still owns its request', async t => {
    const page = `${buttons({ pay: post('/pay') })}
      <script>pay.hidden = true; setTimeout(() => pay.hidden = false, 4000)</script>`;
    const run = await play(t, { '/': page, '/pay': never }, [
      { click: '#pay', optional: true },
      { expect: { never: 'Declined' }, timeout_ms: 1 },
    ]);
    assert.match(run.stderr, /`never` could not be checked: POST \/pay had no answer/);
  });

  test('a tour waits for the same', async t => {
    const site = await serve(t, { '/': buttons({ Report: 'fetch("/report")' }), '/report': slow(4000, '', 500) });
    const args = ['auto', site.url, '--viewport', '640x480', ...GATES];
    const { code, stderr } = await clickcast(args, { cwd: scratch(t) });
    assert.equal(code, 1);
    assert.match(stderr, /--fail-on http-error: 500 for GET ".*\/report"/);
  });

  test('a request with no answer fails never and the gates as not checked', async t => {
    const site = await serve(t, { '/': buttons({ pay: post('/pay') }), '/pay': never });
    let refusal;
    const thrown = await record(
      site.url,
      async page => {
        await page.click('#pay', { timeoutMs: 1000 });
        refusal = await page.expectNever('Declined', { timeoutMs: 500, optional: true });
      },
      { out: join(scratch(t), 'pay.gif'), viewport: [640, 480], failOn: ['http-error'] },
    ).catch(error => error);
    assert.equal(refusal.status, 'skipped');
    assert.equal(thrown.message, 'http-error: it could not be checked: POST /pay had no answer after 1 s');
  });

  test('a write whose page is left before its answer is not checked', async t => {
    const pages = { '/': buttons({ pay: post('/pay'), leave: 'location = "/next"' }), '/pay': never, '/next': 'Next' };
    const run = await play(t, pages, [{ click: '#pay' }, { click: '#leave' }, { expect: { never: 'Declined' } }]);
    assert.match(run.stderr, /`never` could not be checked: the page was left before POST \/pay had its answer/);
  });

  test('a healthy app stays green, and only its inputs leave anything pending', async t => {
    const socket = await socketServer(t);
    const beat = setInterval(socket.push, 200, 'ping');
    t.after(() => clearInterval(beat));
    let rounds = 0;
    const cases = {
      nothing: 'show("Hello")',
      toast: `${post('/quick')}.then(() => setTimeout(show, 5000, ""))`,
      chat: 'new EventSource("/events"); (async () => { for (let n = 0; ; n++) await fetch("/chat?after=" + n) })()',
      beacon: 'navigator.sendBeacon("/never"); fetch("OTHER/never", { method: "POST", keepalive: true })',
    };
    const background = `<script>
      const socket = new WebSocket('${socket.url}');
      let watchdog;
      socket.onmessage = () => { socket.send('pong'); clearTimeout(watchdog); watchdog = setTimeout(() => {}, 4000) };
      setInterval(() => fetch('/quick?beat'), 200);
      // A clock that goes through a scheduler, as React's effects do.
      const { port1, port2 } = new MessageChannel();
      (port1.onmessage = () => setTimeout(() => port2.postMessage(0), 2000))();
      fetch('OTHER/never?inbox').catch(() => {})</script>`;
    const pages = {
      '/': buttons(cases) + background,
      '/quick': slow(50, ''),
      '/never': never,
      '/events': eventStream().route,
      '/chat': (_, response) => rounds++ === 0 && response.end(),
    };
    const steps = [...Object.keys(cases).map(id => ({ click: `#${id}` })), { click: '#absent', optional: true }];
    const run = await play(t, pages, [...steps, { expect: { never: 'Declined' } }], { args: GATES });
    assert.deepEqual([run.code, run.steps[4].skip_reason], [0, 'element_vanished'], run.stderr);
    assert.deepEqual([pending(run, 0), pending(run, 1)], [[], ['a timer of 5 s']]);
    assert.ok(pending(run, 5).includes(`a message from ${socket.url}`), run.stderr);
    assert.doesNotMatch(run.stderr, /beat/);
  });

  test('an optional step waits for an element that a slow request or a socket brings', async t => {
    const socket = await socketServer(t, () => setTimeout(socket.push, 1200, 'pushed'));
    const page = `${buttons({ slow: `${post('/slow')}.then(() => offer("fetched"))`, ask: 'socket.send(1)' })}<script>
      const offer = id => out.innerHTML = '<button id=' + id + ' onclick="tell(id)">OK</button>';
      const socket = new WebSocket('${socket.url}');
      socket.onmessage = ({ data }) => offer(data)</script>`;
    const optional = click => ({ click, optional: true });
    const steps = [{ click: '#slow' }, optional('#fetched'), { click: '#ask' }, optional('#pushed')];
    assert.deepEqual((await play(t, { '/': page, '/slow': slow(6000, '') }, steps)).told, ['fetched', 'pushed']);
  });

  test('an agent is told what its action stopped waiting for', async t => {
    const socket = await socketServer(t);
    const cases = { timer: 'setTimeout(show, 20000)', socket: 'socket.send(1)', poll: 'fetch("/api/poll")' };
    const page = `${buttons(cases)}<script>const socket = new WebSocket('${socket.url}')</script>`;
    const agent = await visit(t, await connect(t), { '/': page, '/api/poll': never });
    const said = async reply => /^! pending: (.*)/m.exec((await reply).text)?.[1];
    assert.equal(await said(agent.act('CLICK', /'timer'/)), 'a timer of 20 s');
    assert.equal(await said(agent.act('CLICK', /'socket'/)), `a message from ${socket.url}`);
    assert.equal(await said(agent.act('CLICK', /'poll'/)), 'GET /api/poll');
    assert.equal(await said(agent.act('WAIT', undefined, '0')), 'GET /api/poll');
  });
});
