import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { record } from 'clickcast';
import '../support/api.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const scenario = (...steps) => `steps:\n${steps.map(step => `  - ${step}\n`).join('')}`;

test('scenarios share a browser but no sign-in, run side by side, and give JUnit XML', async t => {
  // Neither page is answered until both have been asked for.
  const waiting = [];
  const meet = (_, response) => waiting.push(response) === 2 && waiting.forEach(held => held.end());
  const site = await serve(t, {
    '/meet': meet,
    '/': `<script>tell('found ' + document.cookie + localStorage.length); document.cookie = 'a=1'; localStorage.a = 1</script><p>a\u0001 &lt;/failure&gt; ]]> &amp;</p>`,
  });
  const meeting = scenario('goto: /', `evaluate: fetch('/meet')`);
  const failing = `meta: { name: '<C> & "c"', out: c.webp }\n${scenario('goto: /', 'expect: { selector: p, text: other }\n    timeout_ms: 200')}`;
  const cwd = scratch(t, { 'a.yml': meeting, 'b.yml': meeting, 'c.yml': failing });
  const args = [
    'a.yml',
    'b.yml',
    'c.yml',
    '--workers',
    '2',
    '--out',
    'reels',
    '--junit',
    'junit.xml',
    '--viewport',
    '400x300',
  ];
  const { code, stdout, stderr } = await clickcast(['run', ...args, '--var', `base_url=${site.url}`], { cwd });
  assert.equal(code, 1, stderr);
  assert.match(stdout, /✗ c\.yml\n.*reels.c\.webp[^]*2 of 3 scenarios passed/);
  assert.deepEqual(site.told, ['found 0', 'found 0', 'found 0']);
  for (const name of ['a.gif', 'b.gif', 'c.webp']) {
    const { steps } = JSON.parse(readFileSync(join(cwd, 'reels', `${name}.json`)));
    assert.ok(existsSync(join(cwd, 'reels', steps[0].frames[0])));
  }

  await record(
    'about:blank',
    async page => {
      const read = await page.evaluate(
        xml => {
          const report = new DOMParser().parseFromString(xml, 'text/xml');
          const cases = [...report.querySelectorAll('testcase')].map(one => [
            one.getAttribute('name'),
            one.querySelector('failure')?.getAttribute('type') ?? null,
          ]);
          return {
            cases,
            failures: report.querySelector('testsuite').getAttribute('failures'),
            said: report.querySelector('failure').textContent,
          };
        },
        readFileSync(join(cwd, 'junit.xml'), 'utf8'),
      );
      assert.deepEqual(
        [read.cases, read.failures],
        [
          [
            ['a.yml', null],
            ['b.yml', null],
            ['<C> & "c"', 'expectation_failed'],
          ],
          '1',
        ],
      );
      assert.ok(read.said.includes('</failure> ]]> &'), read.said);
    },
    { out: join(cwd, 'parser.gif') },
  );
});

test('clashing paths and a bad scenario are refused before any runs', async t => {
  const [plain, named] = [
    scenario('goto: about:blank'),
    out => `meta: { out: ${out} }\n${scenario('goto: about:blank')}`,
  ];
  const picture = scenario('goto: about:blank', 'screenshot: { path: s.png }');
  const files = {
    'a.yml': plain,
    'sub/a.yml': plain,
    'x.yml': named('r.gif'),
    'y.yml': named('./R.gif'),
    'p.yml': picture,
    'q.yml': picture,
    'bad.yml': 'steps: 3',
  };
  const cwd = scratch(t, files);
  const cases = [
    ['a.yml sub/a.yml', /a\.yml and sub.a\.yml would both write a\.gif/],
    ['x.yml y.yml', /x\.yml and y\.yml would both write/],
    ['p.yml q.yml', /would both write s\.png/],
    ['a.yml x.yml --out one.gif', /would all write one\.gif/],
    ['a.yml --junit reel.gif.json', /the JUnit report would both write/],
    ['--junit x.yml a.yml', /x\.yml: it holds something other than a JUnit report/],
    ['a.yml bad.yml', /bad\.yml:1/],
    ['a.yml x.yml --workers 0', /from 1 to 64/],
    ['a.yml --serve none', /cannot serve none/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await clickcast(['run', ...args.split(' ')], { cwd });
    assert.deepEqual([code > 0, message.test(stderr)], [true, true], `${args}: ${stderr}`);
  }
  assert.deepEqual(
    readdirSync(cwd).filter(name => !name.endsWith('.yml')),
    ['sub'],
  );
});

test('--serve gives a folder to paths and to base_url', async t => {
  const steps = scenario('goto: /', 'expect: text=Home', 'goto: "{{ base_url }}/b.html"', 'expect: text=Other');
  const cwd = scratch(t, { 'site/index.html': 'Home', 'site/b.html': 'Other', 'a.yml': steps });
  const { code, stderr } = await clickcast(['run', 'a.yml', '--serve', 'site', '--out', 'reels'], { cwd });
  assert.deepEqual([code, stderr, existsSync(join(cwd, 'reels/a.gif'))], [0, '', true]);
});
