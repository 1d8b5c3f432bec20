// Typed text is secret until it has been seen to reach an ordinary field.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { connect } from '../support/mcp.mjs';
import { failing, play } from '../support/play.mjs';

const REDACTED = '«redacted»';
const JWT = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJNcmtxand0In0.MrkqSignature0123456789abcdef';

/** Everything that the run said or stored as text, but for the scenario that it was given. */
const written = ({ sidecar, stdout, stderr }) => `${JSON.stringify(sidecar)}\n${stdout}\n${stderr}`;
const assertNone = (text, pattern) =>
  assert.deepEqual(text.match(new RegExp(`.{0,60}(${pattern}).{0,30}`, 'g')) ?? [], []);

test('text whose step failed or was skipped is withheld, and text that reached an ordinary field is not', async t => {
  const page = `<input id=clave type=password disabled><div style="position:relative"><input id=under type=password>
    <div style="position:absolute;inset:0;background:gray">Cookies</div></div>
    <input id=secretary><input id=email-signature><input id=discard-note><label>Token name <input id=a></label>
    <canvas tabindex=0></canvas><p>Kettles: Ann Lee`;
  const ordinary = ['#secretary', '#email-signature', '#discard-note', '#a'];
  const run = await play(
    t,
    page,
    [
      failing({ type: { into: '#clave', text: 'MrkqDisabled' } }),
      failing({ type: { into: '#under', text: 'MrkqCovered' }, label: 'Enter MrkqCovered' }),
      failing({ press: { selector: '#absent', key: 'ж' } }),
      failing({ dialog: { answer: 'accept', text: 'MrkqNoPrompt' } }),
      failing({ type: { into: '#absent', text: 'Kettles' } }),
      { type: { into: 'canvas', text: 'MrkqCanvas' } },
      ...ordinary.map(into => ({ type: { into, text: 'Ann Lee' } })),
      { press: 'j' },
      { type: { into: '#absent', text: 'MrkqAbsent' }, timeout_ms: 200 },
    ],
    { args: ['-vv'] },
  );
  assert.equal(run.code, 1, run.stderr);
  assertNone(written(run), 'Mrkq|ж');
  assert.deepEqual(
    run.steps.map(({ args }) => args.text ?? args.key),
    [...Array(6).fill(REDACTED), ...ordinary.map(() => 'Ann Lee'), 'j', REDACTED],
  );
  // Text that never reached the page is not sought in the page's own.
  assert.match(JSON.stringify(run.events('text_shown')), /Kettles: Ann Lee/);
});

const boxes = (name, attributes) =>
  `<div id=${name}>${[0, 1, 2, 3, 4, 5].map(at => `<input size=1 name=${name}${at} ${attributes(at)}>`).join('')}</div>`;
const CODES = `${boxes('a', () => 'maxlength=1')}${boxes('b', at => (at ? '' : 'autocomplete=one-time-code'))}
  <div><div id=slots style="display:flex">${'<div style="width:2em"></div>'.repeat(6)}</div>
  <input id=c autocomplete=one-time-code oninput="[...slots.children].forEach((slot, at) => (slot.textContent = value[at] ?? ''))"></div>
  <button onclick="console.error('sent ' + [...a.children].map(box => box.value).join(''))">Send</button>
  <script>b.oninput = ({ target }) => target.nextElementSibling?.focus()</script>`;

test('no digit of a code in six boxes is stored, however it is entered', async t => {
  const run = await play(
    t,
    CODES,
    [
      ...[...'७८९६५४'].map((text, at) => ({ type: { into: `[name=a${at}]`, text } })),
      { click: '[name=b0]' },
      ...[...'۱۲۳۴۵۶'].map(key => ({ press: key })),
      { type: { into: '#c', text: '๑๒๓๔๕๖', delay: 20 } },
      { click: 'text=Send' },
    ],
    { args: ['-vv'] },
  );
  assert.equal(run.code, 0, run.stderr);
  assertNone(written(run), '[७८९६५४۱۲۳۴۵۶๑๒๓๔๕๖]');
  assert.equal(run.events('console')[0].text, `sent ${REDACTED}`);
});

test('an agent is shown no digit of a code, and the letters of a crossword', async t => {
  const server = await connect(t);
  const crossword = `<table>${`<tr>${'<td><input maxlength=1 size=1 value=Q>'.repeat(5)}`.repeat(5)}</table>`;
  const { act, call, replies } = await visit(
    t,
    server,
    `<section><section><div>${CODES}</div></section></section>${crossword}`,
  );
  await act('TYPE', '[name=b0]', '۱۲۳۴۵۶');
  await act('TYPE', '#c', '๑๒๓๔๕๖');
  const { text } = await call('observe');
  await call('save', { path: 'flow.yml' });
  assertNone(
    replies.map(reply => reply.text).join('\n') + readFileSync(join(server.cwd, 'flow.yml'), 'utf8'),
    '[۱۲۳۴۵۶๑๒๓๔๕๖]',
  );
  assert.equal(text.match(/filled/g).length, 7, text);
  assert.equal(text.match(/'Q'/g).length, 25, text);
});

test('what a script puts into a secret field, and tokens that a page logs, are not stored', async t => {
  const page = `<form action=/next method=post><input id=clave type=password><input id=q></form><input id=numero>
    <table><tr><td>CVV<td><input id=f7></table><p>Fix the token's refresh <a href=/c>3f786850e387550fdab836ed7e6dc881</a></p>
    <script>console.error('signed in', '${JWT}'); console.warn({ jwt: '${JWT.repeat(3)}' }, { accessToken: 'Mrkq81f3c77' })</script>`;
  const run = await play(
    t,
    { '/': page, '/next': 'Welcome' },
    [
      { evaluate: `document.querySelector('#clave').value = 'MrkqOne'; document.querySelector('#q').value = 'kettle'` },
      { evaluate: { expression: '([x]) => { clave.value = x; console.error(clave.value) }', args: ['MrkqTwo'] } },
      failing({ evaluate: `const x = "MrkqThree"; document.querySelector('#absent').value = x` }),
      { evaluate: `localStorage.setItem('token', 'MrkqFour')` },
      { type: { into: '#f7', text: 'Mrkq7' } },
      { type: { into: '#numero', text: '4111 1111 1111 1111' } },
      { evaluate: `clave.value = 'Mrkq' + 'Five'; console.error(clave.value); document.forms[0].submit()` },
    ],
    { args: ['-vv'] },
  );
  assert.equal(run.code, 0, run.stderr);
  assertNone(written(run), 'Mrkq|eyJ|4111 1');
  assert.equal(
    run.steps[0].args.expression,
    `document.querySelector('#clave').value = '${REDACTED}'; document.querySelector('#q').value = 'kettle'`,
  );
  assert.match(JSON.stringify(run.events('text_shown')), /3f786850e387550fdab836ed7e6dc881/);
  assert.equal(run.events('console')[0].text, `signed in ${REDACTED}`);
});
