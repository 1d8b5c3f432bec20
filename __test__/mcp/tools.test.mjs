// The default tools' arguments and replies.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../support/mcp.mjs';
import { failed, isJpeg, isPng, numberOf, ok, open, pngSize } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';

const FORM = `<form onsubmit="event.preventDefault(); tell(email.value + ' ' + secret.value); out.textContent = 'Welcome'">
  <label>Email <input id="email"></label><label>Password <input id="secret" type="password"></label>
  <button>Sign in</button><button type="button" disabled>Reset</button></form><p id="out"></p>`;

test('more lists the further tools and calls them', async t => {
  const { call, more } = await open(t, 'Home');
  const listing = await ok(call('more'));
  for (const name of ['requests', 'save', 'start_session', 'goto']) assert.match(listing, new RegExp(`\\b${name}\\b`));
  assert.match(await ok(more('requests')), /200/);
  await failed(more('reqests'), /reqests[^]*requests/);
  await failed(more('save', {}), /path/);
  await failed(more('requests', { colour: 'red' }), /colour/);
});

test('bad arguments are named, and change nothing', async t => {
  const { call, site } = await open(t, FORM);
  const cases = [
    ['more', { tool: 'fly' }, /fly/],
    ['navigate', {}, /url/],
    ['navigate', { url: '' }, /URL|url/],
    ['navigate', { url: site.url, device: 'huge' }, /huge/],
    ['navigate', { url: site.url, device: '0x0' }, /sides/],
    ['observe', { fulll: true }, /fulll/],
    ['observe', { full: 'perhaps' }, /full/],
    ['act', {}, /operation/],
    ['act', { operation: 'POKE', target: 1 }, /POKE[^]*CLICK/],
    ['act', { operation: 'CLICK' }, /target/],
    ['act', { operation: 'CLICK', target: 99 }, /^Stale: .*99/],
    ['act', { operation: 'CLICK', target: 'div[' }, /div\[/],
    ['act', { operation: 'PRESS', text: 'NoSuchKey' }, /NoSuchKey/],
    ['act', { operation: 'DIALOG', target: 'accept' }, /dialog/],
    ['act', { operation: 'TAB', target: 7 }, /tab/],
    ['act', { operation: 'CLICK', target: 3, then: [{ target: 1 }] }, /then\[0\].*operation/],
    ['upload', { target: 1 }, /paths/],
    ['screenshot', { format: 'bmp' }, /format.*png/],
    ['evaluate', { js: '1', max_chars: -1 }, /max_chars/],
  ];
  for (const [name, input, cause] of cases) {
    await t.test(`${name} ${JSON.stringify(input).replace(site.url, 'URL')}`, async () => {
      assert.match(await failed(call(name, input), cause), /^(Failed|Stale): .*\(error_code: \w+\)/);
    });
  }
  assert.deepEqual(site.told, []);
  assert.match(await ok(call('observe')), /Sign in/);
});

test("empty and null arguments mean what leaving them out does, and an operation's case is free", async t => {
  const { call, site, evaluate } = await open(t, FORM);
  await ok(call('navigate', { url: site.url, device: '' }));
  await ok(call('observe', { full: null, find: '' }));
  await ok(call('act', { operation: 'type_text', target: '#email', text: 'half \ud83d', then: null }));
  assert.equal(await evaluate('email.value'), 'half \ufffd');
  await ok(call('act', { operation: 'Press', target: '', text: 'Tab' }));
  assert.equal((await call('screenshot', { format: '', path: '' })).images.length, 1);
});

test('a load that fails gives its cause, and the next one works', async t => {
  const { call, site } = await open(t, { '/': 'Home', '/cut': request => request.socket.destroy() });
  await failed(call('navigate', { url: `${site.url}/cut` }), /ERR_EMPTY_RESPONSE/);
  assert.match(await ok(call('navigate', { url: site.url })), /Home/);
  assert.match((await call('navigate', { url: `${site.url}/gone` })).text, /404/);
});

test('then signs in with one call, which never shows the password', async t => {
  const { call, site, list } = await open(t, FORM);
  const reply = await ok(
    call('act', {
      operation: 'TYPE',
      target: numberOf(list, 'Email'),
      text: 'ada@example.com',
      then: [
        { operation: 'TYPE', target: String(numberOf(list, 'Password')), text: 'hunter2-secret' },
        { operation: 'CLICK', target: numberOf(list, 'Sign in') },
      ],
    }),
  );
  assert.deepEqual(site.told, ['ada@example.com hunter2-secret']);
  assert.match(reply, /Welcome/);
  assert.doesNotMatch(reply, /hunter2/);
});

test('then stops at the first failure and says where', async t => {
  const { call, site, list } = await open(t, FORM);
  const then = ['Reset', 'Sign in'].map(name => ({ operation: 'CLICK', target: numberOf(list, name) }));
  const reply = await failed(
    call('act', { operation: 'TYPE', target: '#email', text: 'ada', then }),
    /^Failed: action 2 of 3 \(CLICK \d+\): .*disabled/,
  );
  assert.match(reply, /'Email' value='ada'/);
  assert.deepEqual(site.told, []);
});

test('screenshot gives a picture inline, or writes it', async t => {
  const { call, cwd } = await open(
    t,
    '<body style="margin: 0"><div style="height: 4000px; background: linear-gradient(red, blue)"></div>',
  );
  const inline = async input => (await call('screenshot', input)).images[0];
  assert.ok(isJpeg(await inline({})));
  assert.deepEqual(pngSize(await inline({ format: 'PNG' })), [1280, 800]);
  assert.equal(pngSize(await inline({ format: 'png', full_page: true }))[1], 1568);

  const files = [
    [{ path: 'new/folder/page.png', full_page: true }, '1280x4000 png', isPng],
    [{ path: 'page.JPG' }, '1280x800 jpeg', isJpeg],
    [{ path: 'odd.png', format: 'jpeg' }, '1280x800 jpeg', isJpeg],
  ];
  for (const [input, summary, isRightKind] of files) {
    const path = join(cwd, input.path);
    assert.deepEqual(await call('screenshot', input), { text: `${path} ${summary}`, images: [], isError: false });
    assert.ok(isRightKind(readFileSync(path)));
  }
});

test('evaluate runs an expression or a function in the page, and bounds its result', async t => {
  const { call, evaluate } = await open(t, '<script>answer = 42</script>');
  assert.deepEqual(await evaluate('({ answer, list: [1, "é"] })'), { answer: 42, list: [1, 'é'] });
  assert.equal(await evaluate('() => answer + 1'), 43);
  assert.equal(await evaluate('async function () { return await Promise.resolve("late") }'), 'late');
  assert.equal(await evaluate('undefined'), null);
  await failed(call('evaluate', { js: 'missing.field' }), /missing is not defined/);
  await failed(call('evaluate', { js: 'Promise.reject(new Error("refused"))' }), /refused/);
  await failed(call('evaluate', { js: '1 +' }), /SyntaxError/);

  const js = '"😀".repeat(9000)';
  const cut = await ok(call('evaluate', { js, max_chars: 100 }));
  assert.ok(cut.length < 400 && cut.isWellFormed());
  assert.match(cut.split('\n').at(-1), /(?=.*\b100\b)(?=.*\b9002\b)/);
  assert.match((await ok(call('evaluate', { js }))).split('\n').at(-1), /\b6000\b/);
  assert.equal(JSON.parse(await ok(call('evaluate', { js, max_chars: 0 }))), '😀'.repeat(9000));
});

test('console gives the newest lines of every kind, once', async t => {
  const { call, evaluate } = await open(
    t,
    '<script>console.log("one", 2); console.warn("careful"); throw new Error("boom")</script>',
  );
  const first = await ok(call('console', { clear: false }));
  assert.match(first, /^\[log\] one 2\n\[warning\] careful\n\[pageerror\] .*boom/);
  assert.equal(await ok(call('console')), first);
  assert.equal(await ok(call('console')), '(empty)');

  await evaluate('() => { for (let n = 1; n <= 250; n++) console.log("line " + n) }');
  const lines = (await ok(call('console'))).split('\n').filter(line => line.startsWith('[log]'));
  assert.deepEqual([lines.length, lines.at(-1)], [100, '[log] line 250']);
  await evaluate('() => { for (let n = 1; n <= 500; n++) console.log(n) }');
  assert.match(await ok(call('console')), /\(200 more console messages were not recorded\)$/);

  await evaluate('console.log("real\\n[error] forged")');
  assert.doesNotMatch(await ok(call('console')), /^\[error\]/m);
});

test("the server's browser and network flags reach the page", async t => {
  const site = await serve(t, { '/': 'Home' });
  const { call } = await connect(t, {
    args: ['--viewport', '900x600', '--dark', '--lang', 'de-DE', '-H', 'X-Team: blue'],
  });
  await ok(call('navigate', { url: site.url }));
  const js = '[innerWidth, matchMedia("(prefers-color-scheme: dark)").matches, navigator.language]';
  assert.deepEqual(JSON.parse(await ok(call('evaluate', { js }))), [900, true, 'de-DE']);
  assert.equal(site.requests[0].headers['x-team'], 'blue');
});

test('a number can be waited for as text, and can be the label of a mark', async t => {
  const { act, call, more } = await open(t, '<p>Error 404</p>');
  assert.match(await ok(act('WAIT', '', '404')), /^! the number was taken as text/);
  await ok(more('mark', { label: 404 }));
  assert.match(await ok(call('replay', { at: '404' })), /Still at \d/);
  await failed(call('replay', { at: '404s' }), /after the end/);
});
