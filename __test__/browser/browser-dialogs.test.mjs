// Full Chrome has dialogs of its own, which nobody sees without a window and which swallow all input.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { play } from '../support/play.mjs';

const challenge = (_, response) =>
  response.writeHead(401, { 'www-authenticate': 'Basic realm="x"', 'content-type': 'text/html' }).end('Members only');
const redirect = (_, response) => response.writeHead(302, { location: 'app://redirected' }).end();
const button = (id, script) => `<button id="${id}" onclick="${script}">${id}</button>`;
const frame = more =>
  `document.body.append(Object.assign(document.createElement('iframe'), { hidden: true, ${more} }))`;
const refused = call => `${call}.catch(error => tell(error.name))`;
const passkey = 'navigator.credentials.get({ publicKey: { challenge: new Uint8Array(9) } })';
/** The dialog opens a moment after its cause, so input has to come later than that to be swallowed. */
const DIALOG_DELAY = 1.5;

test('no dialog of the browser swallows input, and each is reported', async t => {
  const cases = [
    ['<a id="tel" href="tel:123">tel</a>', 'externalapp', 'tel:123'],
    ['<a id="tab" href="sms:1" target="_blank" onclick="event.stopPropagation()">tab</a>', 'externalapp', 'sms:1'],
    [button('script', "location = 'app://script'"), 'externalapp', 'app://script'],
    ['<form action="app://form"><button id="form">form</button></form>', 'externalapp', 'app://form?'],
    ['<a id="redirect" href="/redirect">redirect</a>', 'externalapp', 'app://redirected'],
    [button('popup', "window.open('app://popup')"), 'externalapp', 'app://popup'],
    [button('later', "window.open().location = 'app://later'"), 'externalapp', 'app://later'],
    [button('frame', frame("src: 'app://frame'")), 'externalapp', 'app://frame'],
    [button('framed', frame("src: '/redirect'")), 'externalapp', 'app://redirected'],
    ['<iframe src="OTHER/inner"></iframe><!-- id="inner" -->', 'externalapp', 'tel:456'],
    [button('auth', "fetch('/401').then(answer => tell(answer.status))"), 'httpauth', 'SITE'],
    [button('key', refused(passkey)), 'passkey', ''],
    [button('share', refused('navigator.mediaDevices.getDisplayMedia()')), 'screenshare', ''],
  ];
  const handled = '<a id="own" href="app://own" onclick="event.preventDefault()">own</a>';
  const pages = {
    '/': `${cases.map(([html]) => html).join('')}${handled}
      <input oninput="tell(value)">${button('last', "tell('last')")}`,
    '/inner': '<a id="inner" href="tel:456" target="_top">inner</a>',
    '/redirect': redirect,
    '/401': challenge,
  };
  const clicks = cases.map(([html]) => ({ click: `#${/id="(\w+)"/.exec(html)[1]}` }));
  const after = [{ wait: DIALOG_DELAY }, { type: { into: 'input', text: 'a' } }, { click: '#last' }];
  const members = [{ goto: { url: '{{ site }}/401', status: 401 } }, { expect: 'text=Members only' }];
  const run = await play(t, pages, [...clicks, { click: '#own' }, ...after, ...members]);
  assert.equal(run.code, 0, run.stderr);
  assert.deepEqual(run.told, ['401', 'NotAllowedError', 'NotAllowedError', 'a', 'last']);
  const reported = run.events('dialog').map(({ dialog, message }) => [dialog, message.replace(run.site.url, 'SITE')]);
  assert.deepEqual(reported, [...cases.map(([, ...dialog]) => dialog), ['httpauth', 'SITE']]);
  assert.match(run.stderr, /the browser's open-another-app dialog was dismissed for "tel:123", first in step 1/);
});

test('input that a dialog swallows fails, and opening the page again recovers', async t => {
  // No page script can cancel a navigation that another origin starts.
  const agent = await visit(t, await connect(t), {
    '/': `<a href="tel:1">Call</a><input aria-label="Name">${button('Buy', "tell('bought')")}
      <iframe src="OTHER/inner"></iframe>`,
    '/inner': button('Leave', "top.location = 'app://out'"),
  });
  assert.match((await agent.act('CLICK', /Call/)).text, /^! open-another-app 'tel:1' dismissed$/m);
  await agent.act('CLICK', /Leave/);
  let hover;
  for (let tries = 0; tries < 200 && !hover?.isError; tries++) hover = await agent.act('HOVER', /Buy/);
  const replies = [hover, await agent.act('CLICK', /Buy/), await agent.act('TYPE', /Name/, 'a')];
  replies.push(await agent.act('PRESS', undefined, 'Enter'));
  for (const reply of replies) assert.match(reply.isError ? reply.text : '', /never reached the page/, reply.text);
  await agent.call('navigate', { url: `${agent.site.url}/` });
  await agent.act('CLICK', /Buy/);
  assert.deepEqual(agent.site.told, ['bought']);
});

test('a wheel and a drag that are swallowed fail too', async t => {
  const pages = {
    '/': '<p id="a">a</p><p id="b">b</p><iframe src="OTHER/inner"></iframe>',
    '/inner': button('out', "top.location = 'app://out'"),
  };
  const inputs = [{ hover: '#a', repeat: 3 }, { wheel: { dy: 50 } }, { drag: { from: '#a', to: '#b' } }];
  const optional = inputs.map(step => ({ ...step, optional: true }));
  const run = await play(t, pages, [{ click: '#out' }, { wait: DIALOG_DELAY }, ...optional]);
  for (const step of run.steps.slice(-2)) assert.match(step.error, /never reached the page/);
});

test('input that the page does not hear, or stops, is no failure', async t => {
  const stopAll = `<script>for (const type of ['pointerdown', 'pointermove', 'keydown', 'keyup', 'wheel'])
    addEventListener(type, event => event.stopImmediatePropagation(), true)<\\/script><input id=rewritten>`;
  const pages = {
    '/': `<script>addEventListener('keyup', event => event.key === 'F24' && tell('probe'))</script>
      <select><option>a<option>b</select><input type="date" onclick="showPicker()">
      <button disabled style="position:fixed;right:0;top:0;width:60px;height:60px">Off</button><video controls></video>
      <iframe sandbox src="OTHER/plain"></iframe><iframe src="OTHER/stopping"></iframe>`,
    '/plain': (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<input id="plain">'),
    '/stopping': `<script>onload = () => {
      document.open(); document.write(\`${stopAll}\`); document.close() }</script>`,
  };
  const steps = [
    ...['select', '[type=date]'].flatMap(click => [{ click }, { press: 'ArrowDown' }, { press: 'Escape' }]),
    { click: '610,30' },
    { click: 'video' },
    ...['#plain', '#rewritten'].flatMap(into => [{ click: into }, { type: { into, text: 'a' } }, { wheel: { dy: 9 } }]),
  ];
  const run = await play(t, pages, steps);
  assert.deepEqual([run.code, run.told], [0, []], run.stderr);
});
