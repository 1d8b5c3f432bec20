// Pages that make things difficult get a reply that is short and true.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../support/mcp.mjs';
import { ENGINES, testOn, usingSmall } from '../support/engines.mjs';
import { play } from '../support/play.mjs';
import { serve } from '../support/site.mjs';

const LONGEST_REPLY = 8000;
const BUSY_REPLIES = 10;
const DONE = /^~ \[1\] button 'Done'$/;
// On a slow machine, the time to settle runs out before the count of documents does.
const REDIRECTING = /^Failed: the page keeps redirecting|^! pending: .*another redirect/m;

const button = (script = '') => `<button id=go onclick="this.textContent = 'Done'; ${script}">Go</button>`;
const LATE_BUTTON = `<button id=go onclick="setTimeout(() => this.textContent = 'Done', 100)">Go</button>`;
const html = (headers, body) => (_, response) =>
  response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(body);

/**
 * `opened` is what `navigate` must answer, and `clicked` what a click on `#go` then must. On a slow machine a
 * `heavy` page may first be called very busy, and must then be right once it has caught up. Under an engine's name is what differs there.
 */
const PAGES = {
  flood: {
    heavy: true,
    page: button(`for (let n = 0; n < 5000; n++) console.log(n); console.error('last')`),
    clicked: /console error: 'last'\n! 4700 more console messages/,
  },
  long: {
    page: `${button(`document.title = long; history.pushState(0, '', '?' + long); alert(long); throw long`)}
      <script>const long = 'x'.repeat(200000); document.write('<a href=# role=' + long + '>Odd</a><button>After</button>')</script>`,
    opened: /button 'After'/,
    clicked: /alert 'x+…' accepted/,
  },
  frames: {
    heavy: true,
    page: (request, response) => {
      const depth = Number(request.url.split('?')[1] ?? 0);
      const inner =
        depth < 50 ? `<iframe style="border: 0; width: 100%; height: 700px" src="?${depth + 1}"></iframe>` : '';
      html({}, `<body style="margin: 0">${depth === 0 ? button() : '<button style="height: 9px">In</button>'}${inner}`)(
        request,
        response,
      );
    },
    opened: /left out|does not answer|pending: /,
    clicked: /\[1\] button 'Done'/,
    // It loads no more than ten.
    firefox: { opened: /\[10\] button 'In'|pending: |does not answer/ },
  },
  nodes: {
    heavy: true,
    page: `${button()}<script>
      // The browser lays out only the first of these, which spares the test many seconds.
      const rows = '<p><b>row</b><i>of</i><a href=#>four</a></p>'.repeat(1000);
      document.write(('<div style="content-visibility: auto; height: 40000px">' + rows + '</div>').repeat(50));</script>`,
    opened: /more below/,
    clicked: DONE,
  },
  http: { page: (_, response) => response.writeHead(302, { location: '/http' }).end(), opened: /^Failed: .*redirect/i },
  meta: { page: '<meta http-equiv=refresh content=0>', opened: REDIRECTING },
  script: { page: '<script>location.search = Math.random()</script>', opened: REDIRECTING },
  // As Prototype.js has it.
  legacy: { page: `${LATE_BUTTON}<script>Array.prototype.toJSON = () => 'list'</script>`, clicked: DONE, value: '[2]' },
  broken: {
    page: `${button(`setTimeout(() => console.error('timer'))`)}<script>
      const no = () => { throw new Error('broken'); };
      JSON.stringify = Object.keys = Map.prototype.set = Map.prototype.delete = Function.prototype.apply = no;
      Array.prototype.filter = Array.prototype[Symbol.iterator] = Element.prototype.getBoundingClientRect = no;</script>`,
    opened: /^! pending: .*replaced built-ins\nurl:/,
    clicked: /^(?![^]*exception)[^]*console error: 'timer'[^]*button 'Done'/,
    webkit: { opened: /^Failed: WebKit cannot drive a page that has broken built-ins/, clicked: undefined },
  },
  fields: {
    page: `<form onclick="0">${['id', 'children', 'childNodes', 'parentNode', 'parentElement', 'shadowRoot'].map(name => `<input type=hidden name=${name}>`).join('')}
      Book <button type=button onclick="this.textContent = 'Done'">Go</button></form>`,
    target: 'text=Go',
    clicked: DONE,
  },
  methods: {
    page: '<form><input name=getAttribute><input name=matches></form>',
    opened: /^Failed: .*form field named "getAttribute"|textbox 'get attribute'/,
  },
  declared: {
    page: `<x-card><template shadowrootmode=closed>${button()}</template></x-card>
      <script>customElements.define('x-card', class extends HTMLElement { internals = this.attachInternals(); })</script>`,
    clicked: DONE,
  },
  rootless: { page: '<script>onload = () => document.documentElement.remove()</script>', opened: /^url: / },
  policy: {
    page: html(
      {
        'content-security-policy':
          "default-src 'none'; script-src 'nonce-a'; require-trusted-types-for 'script'; trusted-types 'none'",
      },
      `<button id=go>Go</button><script nonce=a>go.onclick = () => setTimeout(() => go.textContent = 'Done', 100)</script>`,
    ),
    clicked: DONE,
    value: '[2]',
  },
  popups: {
    heavy: true,
    page: button(`for (let n = 0; n < 100; n++) window.open('about:blank')`),
    clicked: /^! (\d+ more popups past the limit|and \d+ more new tabs)/m,
  },
};

testOn(ENGINES)('an agent is told the truth about a difficult page, briefly', async (t, engine) => {
  const site = await serve(t, Object.fromEntries(Object.entries(PAGES).map(([name, { page }]) => [`/${name}`, page])));
  const server = await connect(t, { env: usingSmall(engine) });
  // The first reply has the engine's caveats.
  await server.call('navigate', { url: 'about:blank' });
  for (const [name, page] of Object.entries(PAGES)) {
    const { opened = /^url: /, target = '#go', clicked, value, heavy } = { ...page, ...page[engine] };
    // The other engines take too long over these to be asked in every run.
    if (heavy && engine !== 'chromium' && !process.env.HEAVY_PAGES) continue;
    await t.test(name, async () => {
      const check = async (expected, tool, args) => {
        const replies = [(await server.call(tool, args)).text];
        while (heavy && /^Failed: .*very busy/.test(replies.at(-1)) && replies.length < BUSY_REPLIES) {
          replies.push((await server.call('observe')).text);
        }
        assert.match(replies.join('\n'), expected);
        for (const text of replies) assert.ok(text.length < LONGEST_REPLY, `${text.length} characters`);
      };
      await check(opened, 'navigate', { url: `${site.url}/${name}` });
      if (clicked) await check(clicked, 'act', { operation: 'CLICK', target });
      if (value) assert.equal((await server.call('evaluate', { js: '[1 + 1]' })).text, value);
      await server.call('navigate', { url: 'about:blank' });
    });
  }
});

test('a run keeps its sidecar small, and names a redirect loop', async t => {
  const pages = { '/': PAGES.long.page, '/script': PAGES.script.page };
  const run = await play(t, pages, [{ click: '#go' }, { goto: '{{ site }}/script' }]);
  assert.deepEqual(
    run.steps.map(step => step.error_code),
    [null, 'navigation_error'],
  );
  assert.match(run.stderr, /keeps redirecting/);
  assert.doesNotMatch(JSON.stringify(run.sidecar), /x{5000}/);
});
