import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { marked } from 'marked';
import { commandFor } from '../../.github/actions/clickcast/runner.mjs';
import { clickcast, scratch } from '../support/cli.mjs';
import { runAction, serveGitHub } from '../support/github.mjs';
import { serve } from '../support/site.mjs';

const FLOW = 'meta: { viewport: 400x300 }\nsteps:\n  - goto: "{{ base }}/"\n  - click: "#buy"\n    label: Buy\n';
const PAGE = '<h1>Price: 10</h1><button id="buy" onclick="this.textContent = \'Bought\'">Buy</button>';

async function project(t, flow = FLOW) {
  const routes = { '/': PAGE };
  const site = await serve(t, routes);
  const inputs = { scenario: 'flow.yml', vars: `\r\nbase=${site.url}\r\n` };
  return { routes, site, inputs, cwd: scratch(t, { 'flow.yml': flow }) };
}

test('gates pass, then fail after a change, in one comment that is found on a later page', async t => {
  const { routes, site, inputs, cwd } = await project(t);
  await clickcast(['run', 'flow.yml', '--var', `base=${site.url}`, '-o', 'good.gif'], { cwd });
  writeFileSync(join(cwd, 'baseline.json'), (await clickcast(['assertions', 'good.gif.json'], { cwd })).stdout);
  Object.assign(inputs, { baseline: 'baseline.json', 'baseline-sidecar': 'good.gif.json', 'diff-fail-above': '0' });
  const comments = Array.from({ length: 200 }, (_, id) => ({ id, body: 'Nice', user: { login: 'ann', type: 'User' } }));
  const github = await serveGitHub(t, { comments, rival: true });

  site.requests.length = 0;
  const first = await runAction(t, github, cwd, inputs);
  assert.equal(first.code, 0, first.log);
  assert.equal(site.requests.length, 1, 'one run serves both gates');
  const { 'diff-summary-path': summary, ...outputs } = first.outputs;
  assert.deepEqual(outputs, {
    'check-passed': '',
    'sidecar-path': 'reel.gif.json',
    'reel-path': 'reel.gif',
    'assertions-passed': 'true',
    'diff-passed': 'true',
    'diff-worst-pct': '0',
  });
  assert.equal(JSON.parse(readFileSync(summary)).steps.length, 2);
  assert.deepEqual(readdirSync(first.artifact).sort(), [
    'reel.gif',
    'reel.gif.diff',
    'reel.gif.frames',
    'reel.gif.json',
  ]);
  assert.deepEqual(github.files(), { 'pr-1/rival.gif': '', 'pr-7/42-reel.gif': readFileSync(join(cwd, 'reel.gif')) });
  assert.match(comments[200].body, /passed[^]*!\[The reel\]\(.*pr-7\/42-reel\.gif/);

  const quoted = (comments[3].body = comments[200].body);
  routes['/'] = `${PAGE.replace('10', '18')}<script>console.error('oops')</script>`;
  const second = await runAction(t, github, cwd, inputs);
  assert.equal(second.code, 1, second.log);
  assert.deepEqual([second.outputs['assertions-passed'], second.outputs['diff-passed']], ['false', 'false']);
  assert.ok(second.outputs['diff-worst-pct'] > 0);
  assert.equal(comments.length, 201);
  assert.equal(comments[3].body, quoted, "a person's copy of the comment is left alone");
  assert.match(comments[200].body, /the assertions gate failed, the diff gate failed/);
  assert.ok(comments[200].body.endsWith(second.summary.trim()));

  const missing = await runAction(t, github, cwd, {
    ...inputs,
    baseline: 'gone.json',
    'baseline-sidecar': 'gone.json',
  });
  assert.equal(missing.code, 1);
  assert.match(missing.summary, /could not be checked[^]*gone[^]*could not be compared[^]*gone/);
});

test('a read-only token costs a warning, and not the job', async t => {
  const { inputs, cwd } = await project(t);
  const { code, log, summary, outputs } = await runAction(t, await serveGitHub(t, { readOnly: true }), cwd, inputs);
  assert.equal(code, 0, log);
  assert.match(log, /^::warning::The comment was not posted.*pull-requests: write/m);
  assert.match(summary, /2 ok/);
  assert.deepEqual([outputs['assertions-passed'], outputs['diff-passed']], ['', '']);
});

test('a failed run is reported, and inputs and page text stay text', async t => {
  const label = '`a` | <img src=x> [b](c) @ann **d** ##[error]e';
  const { routes, inputs, cwd } = await project(
    t,
    FLOW.replace('label: Buy', 'label: "{{ label }}"\n    timeout_ms: 300'),
  );
  routes['/'] = '<button>&lt;/pre&gt;&lt;h1&gt;Buy</button>';
  const out = "-it's $(touch made)\nreel-path=x.gif";
  const github = await serveGitHub(t);
  const more = { out, vars: `${inputs.vars}label=${label}`, 'publish-reel-image': 'False' };
  const { code, log, summary, outputs } = await runAction(t, github, cwd, { ...inputs, ...more });
  assert.equal(code, 1);
  assert.equal(outputs['reel-path'], out);
  assert.ok(existsSync(join(cwd, out)) && !existsSync(join(cwd, 'made')));
  assert.match(github.comments[0].body, /the run failed/);
  assert.equal(github.head, undefined);

  const html = marked(summary);
  assert.doesNotMatch(html, /<img|<h1|href="c"|<strong>d/);
  assert.equal(html.match(/<td>/g).length, 4);
  assert.ok(html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)).includes(`<code>${label}</code>`));
  const obeyed = log.replace(/^::stop-commands::(.+)\n[^]*?^::\1::\n/gm, '');
  assert.match(obeyed, /^::error::clickcast: the run failed.*\n$/);
});

test('bad inputs are explained in the summary, and an old sidecar is not taken for the result', async t => {
  const cwd = scratch(t, { 'reel.gif.json': '{"steps": []}', 'flow.yml': FLOW });
  const github = await serveGitHub(t);
  const scenario = 'flow.yml';
  for (const [inputs, cause] of [
    [{}, /Give the input/],
    [{ scenario: 'absent.yml' }, /absent/],
    [{ scenario, vars: 'a=1\nhunter2' }, /Line 2/],
    [{ scenario, 'baseline-sidecar': './reel.gif.json' }, /would overwrite/],
    [{ scenario, 'diff-fail-above': '1' }, /needs/],
    [{ scenario, install: 'maybe' }, /true or false/],
    [{ scenario, install: 'true', 'clickcast-version': '0.4.4' }, /exact version/],
  ]) {
    const { code, summary, log, outputs } = await runAction(t, github, cwd, inputs, {});
    assert.equal(code, 1);
    assert.match(summary, cause);
    assert.doesNotMatch(summary + log, /hunter2/);
    assert.equal(outputs['sidecar-path'], '');
  }
  assert.deepEqual(github.requests, [], 'only a pull request needs the API');
});

test('a url is toured, and without a comment nothing is published', async t => {
  const { site, cwd } = await project(t);
  const github = await serveGitHub(t);
  const { code, log, outputs } = await runAction(t, github, cwd, { url: `${site.url}/`, 'post-comment': 'false' });
  assert.equal(code, 0, log);
  assert.equal(JSON.parse(readFileSync(join(cwd, outputs['sidecar-path']))).url, `${site.url}/`);
  assert.deepEqual(github.requests, []);
});

test('check alone makes no reel, and its comment has the changed lines', async t => {
  const { routes, site, inputs, cwd } = await project(t);
  await clickcast(['check', 'flow.yml', '--var', `base=${site.url}`, '--update', '--runs', '1'], { cwd });
  routes['/'] = PAGE.replace('10', '18');
  const github = await serveGitHub(t, { comments: [] });
  const { code, outputs, summary, artifact } = await runAction(t, github, cwd, { check: '*.yml\n', vars: inputs.vars });
  assert.deepEqual([code, outputs['check-passed'], outputs['reel-path']], [1, 'false', '']);
  assert.match(summary, /the check failed[^]*0 of 1 scenarios passed[^]*Price&#58; 18/);
  assert.ok(existsSync(join(artifact, 'check/flow/index.html')));
});

test("a batch file, as npm's commands are on Windows, gives way to the script behind it", t => {
  const folder = scratch(t, { 'npm.cmd': '', 'node_modules/npm/bin/npm-cli.js': '' });
  assert.deepEqual(commandFor('npm', folder), [process.execPath, join(folder, 'node_modules/npm/bin/npm-cli.js')]);
  assert.deepEqual(commandFor('clickcast', folder), ['clickcast']);
});
