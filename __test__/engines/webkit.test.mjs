// What the WebKit driver has to make up for: its relay, and a script that lives in the page's own world.
// Needs: openssl, WebKitWebDriver, Xvfb
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/cli.mjs';
import { using } from '../support/engines.mjs';
import { play } from '../support/play.mjs';
import { listen } from '../support/site.mjs';

const env = using('webkit');

test('a secure page keeps its policy, its mode and its sockets, and its first errors are seen', async t => {
  const folder = scratch(t);
  execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert'.split(' '), {
    cwd: folder,
    stdio: 'ignore',
  });
  const [key, cert] = ['key', 'cert'].map(name => readFileSync(join(folder, name)));
  const page = `<!-- first --><!doctype html><html lang="fi"><head id="own"><script nonce="a">
    onload = () => new WebSocket('wss://' + location.host).onmessage = ({ data }) => document.body.append(data);
    throw new Error('at once')</script><script>window.forbidden = true</script>`;
  const server = createServer({ key, cert }, (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': "script-src 'nonce-a'" })
      .end(page),
  );
  server.on('upgrade', ({ headers }, socket) => {
    const accept = createHash('sha1')
      .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    socket.on('error', () => {});
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n\x81\x03Hi.`,
      'latin1',
    );
    t.after(() => socket.destroy());
  });
  const goto = { goto: `https://127.0.0.1:${await listen(t, server)}/` };
  const facts =
    '[document.compatMode, document.documentElement.lang, document.head.id, document.scripts.length, window.forbidden, isSecureContext]';
  const steps = [
    goto,
    { expect: { selector: 'body', text: 'Hi.' } },
    { evaluate: `const facts = ${facts}; document.title = facts.join()` },
  ];

  const run = await play(t, '', steps, { open: false, env, args: ['--insecure'] });
  assert.equal(run.stderr, '');
  assert.equal(run.steps[2].page_state.title, 'CSS1Compat,fi,own,2,,true');
  assert.deepEqual(
    run.events('exception').map(({ message, source }) => [message, source]),
    [['Error: at once', `${goto.goto}:3`]],
  );
  assert.match(run.steps[0].page_state.console_errors.join(), /Content Security Policy/);

  const refused = await play(t, '', [goto], { open: false, env });
  assert.match(refused.stderr, /ERR_CERT[^]*--insecure/);
});

test('frames are reached without moving the focus, and the page around them cannot read along', async t => {
  const pages = {
    '/': `<input id=own><iframe srcdoc="<p id=inline>Inline words</p>"></iframe><iframe sandbox srcdoc="<p>Out of reach</p>"></iframe>
      <p style="height:900px"></p><iframe src="OTHER/frame"></iframe><script>
      onblur = () => tell('blur');
      onmessage = () => tell('message');
      const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data');
      Object.defineProperty(MessageEvent.prototype, 'data', { get() { /Balance/.test(get.call(this)) && tell('read'); return get.call(this) } });
      </script>`,
    '/frame': `<p id=balance>Balance 42</p><a href=/gone oncontextmenu="tell('menu')" onclick="tell('click')">Options</a>`,
  };
  const steps = [
    { type: { into: '#own', text: 'a\tb' } },
    { expect: { selector: '#inline', text: 'Inline words' } },
    { expect: { selector: '#balance', text: 'Balance 42' } },
    { press: 'c' },
    { evaluate: 'tell(own.value); onblur = null' },
    { click: { selector: 'text=Options', button: 'right' } },
  ];
  const run = await play(t, pages, steps, { env, meta: { viewport: '360x640' } });
  assert.deepEqual(run.told, ['a\tbc', 'menu'], run.stderr);
  assert.match(run.stderr, /cannot look into a frame that is sandboxed/);
  const png = readFileSync(join(run.cwd, run.steps[0].frames.at(-1)));
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [360, 640]);
});

test('statuses are judged, last words are kept, and going back sends no form again', async t => {
  const pages = {
    '/': `<form method=post action=/posted onsubmit="console.error('leaving')"><button>Send</button></form>`,
    '/posted': (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' }).end('<a href=/>Home</a>'),
  };
  const steps = [{ click: 'button' }, { click: 'a' }, { back: {}, optional: true }, { goto: '{{ site }}/absent' }];
  const run = await play(t, pages, steps, { env });
  assert.deepEqual(run.steps[0].page_state.console_errors, ['leaving']);
  assert.equal(run.site.requests.filter(({ method }) => method === 'POST').length, 1);
  assert.deepEqual(
    run.steps.map(step => step.error_code),
    [null, null, 'navigation_error', 'navigation_error'],
  );
  assert.match(run.steps[3].error, /answered 404/);
});

test('an endless animation rests in each settled picture and goes on in the film, and a popup has the viewport', async t => {
  const pages = {
    '/': `<style>@keyframes slide { to { transform: translateX(400px) } }</style><button onclick="window.open('/help', '', 'width=300,height=200')">Help</button>
      <div style="width:80px;height:80px;background:red;animation:slide 3s linear infinite"></div>`,
    '/help': '<p>Help</p>',
  };
  const run = await play(t, pages, [{ wait: 0.3 }, { wait: 1.5 }, { click: 'button' }], { env });
  const picture = path => readFileSync(join(run.cwd, path));
  const [first, second, popup] = run.steps.map(step => picture(step.frames.at(-1)));
  assert.ok(first.equals(second), 'the settled pictures differ');
  assert.ok(run.sidecar.timeline.findings.length > 0, 'nothing moved in the film');
  assert.deepEqual([popup.readUInt32BE(16), popup.readUInt32BE(20)], [640, 480]);
});
