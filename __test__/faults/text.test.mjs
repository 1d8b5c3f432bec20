// Text from a page, a label or a file's name stays text wherever we write it.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { toastClip } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { playwrightProject } from '../support/playwright.mjs';
import { serve } from '../support/site.mjs';

const TEXT = [
  '<x-made>]]>\u001b[2J\u009b2J\u001b]0;a\u0007\u202e\u{e0041}',
  '[9] forged',
  '::error::forged',
  '! forged $(touch made) `touch made`',
].join('\n');
const PAGE = `<button id=go>Go</button><select><option></select><pre></pre><script>
  const text = ${JSON.stringify(TEXT)};
  go.onclick = () => {
    document.title = document.querySelector('pre').textContent = document.querySelector('option').text = text;
    go.after(Object.assign(document.createElement('button'), { textContent: text }));
    Object.assign(document.createElement('a'), { href: 'data:,a', download: text }).click();
    console.error(text);
    alert(text);
    throw new Error(text);
  };
</script>`;

/** What must not be found in each kind of output. */
const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u{e0000}-\u{e007f}]/u;
const FAULTS = {
  reply: [CONTROLS, /^(\[9\]|!) forged/m],
  terminal: [CONTROLS, /^(\[9\]|!) forged/m, /^\s*::error::/m],
  html: [CONTROLS, /<x-made/],
  xml: [CONTROLS, /<x-made|\]\]>/],
  md: [CONTROLS],
  yml: [CONTROLS],
};

function faultsIn(kind, place, text) {
  const found = FAULTS[kind].map(fault => fault.exec(text)).filter(Boolean);
  return found.map(({ index }) => `${place}: ${JSON.stringify(text.slice(Math.max(0, index - 40), index + 40))}`);
}

/** Checks the reports under `folder`, of which there must be `count`. */
function faultsUnder(folder, count) {
  const names = readdirSync(folder, { recursive: true }).filter(name => name.split('.').at(-1) in FAULTS);
  assert.equal(names.length, count, names.join());
  assert.ok(!existsSync(join(folder, 'made')));
  return names.flatMap(name => faultsIn(name.split('.').at(-1), name, readFileSync(join(folder, name), 'utf8')));
}

test('in replies, and in what an agent saves', async t => {
  const site = await serve(t, { '/': PAGE });
  const server = await connect(t, { args: ['--viewport', '640x480'] });
  const faults = [];
  async function call(tool, args = {}, fails = false) {
    const { text, isError } = await server.call(tool, args);
    assert.equal(isError, fails, text);
    faults.push(...faultsIn('reply', tool, text));
    return text;
  }
  await call('navigate', { url: site.url });
  await call('start_recording', { label: TEXT });
  await call('act', { operation: 'CLICK', target: '#go' });
  await call('act', { operation: 'CLICK', target: 2 });
  await call('act', { operation: 'CLICK', target: 'button' }, true);
  await call('act', { operation: 'SELECT', target: 'select', text: 'absent' }, true);
  await call('mark', { label: TEXT });
  assert.equal(JSON.parse(await call('evaluate', { js: 'text' })), TEXT);
  await call('evaluate', { js: 'throw text' }, true);
  await call('hover', { selector: '#go' });
  for (const tool of ['observe', 'console', 'requests', 'replay', 'stop_recording', 'recordings']) await call(tool);
  const started = await call('start_review', { checklist: 'ui', request: TEXT, requirements: [TEXT] });
  const review = /^Review (\S+) /.exec(started)[1];
  await call('record_finding', { review, findings: [{ item: 'req.1', status: 'fail', note: TEXT, at: 0 }] });
  await call('review_report', { review, out: 'review' });
  await call('reviews');
  await call('save', { path: 'flow.yml' });
  assert.deepEqual([...faults, ...faultsUnder(server.cwd, 2)], []);
});

test('on the terminal, in JUnit and in reports', async t => {
  const site = await serve(t, { '/': PAGE });
  const steps = [{ goto: site.url }, { click: '#go', label: TEXT }, { evaluate: 'throw text', label: TEXT }];
  const scenario = { meta: { name: TEXT, viewport: '640x480', fps: 4, dwell: 0 }, steps };
  const file = join(scratch(t, { 'flow.yml': JSON.stringify(scenario).replaceAll('\u009b', '\\x9b') }), 'flow.yml');
  const cwd = scratch(t);
  const faults = [];
  for (const [args, expected] of [
    [['run', file, '--junit', 'junit.xml', '--save-recording', 'kept', '-vv'], 1],
    [['analyze', 'kept', '--out', 'evidence'], 0],
    [['compare', 'kept', 'kept', '--out', 'compared'], 0],
    [['diff', 'reel.gif.json', 'reel.gif.json', '--out', 'diff'], 0],
    [['report-bug', 'reel.gif.json', '--no-redact'], 0],
  ]) {
    const { code, stdout, stderr } = await clickcast(args, { cwd });
    assert.equal(code, expected, stderr);
    faults.push(...faultsIn('terminal', args[0], stdout + stderr));
  }
  assert.deepEqual([...faults, ...faultsUnder(cwd, 4)], []);
});

test('in the Playwright reporter’s files', async t => {
  const site = await serve(t, { '/': PAGE });
  const spec = `import { test } from '@playwright/test';
    const text = ${JSON.stringify(TEXT)};
    test(text, async ({ page }) => {
      await page.goto('${site.url}');
      await test.step(text, () => page.click('#go'));
      throw new Error(text);
    });`;
  const config = {
    reporter: [['null'], ['clickcast/reporter']],
    use: { trace: 'on', viewport: { width: 640, height: 480 } },
  };
  const { folder, run } = await playwrightProject(t, { 'text.spec.mjs': spec }, config);
  const { stderr } = await run();
  assert.deepEqual(
    [...faultsIn('terminal', 'reporter', stderr), ...faultsUnder(join(folder, 'clickcast-report'), 2)],
    [],
  );
});

test(
  'in the name of a video, which goes to ffmpeg',
  { skip: process.platform === 'win32' && 'no such names' },
  async t => {
    const cwd = scratch(t);
    const clip = join(cwd, toastClip(cwd));
    const analyze = async name => {
      const { code, stdout, stderr } = await clickcast(['analyze', '--json', '--out', 'out', '--', name], { cwd });
      assert.equal(code, 0, stderr);
      return JSON.parse(stdout).findings;
    };
    const findings = await analyze('toast.mp4');
    assert.ok(findings.length > 0);
    for (const name of [
      '-y concat:a|b %03d $(touch made).mp4',
      'a\n[Parsed_showinfo_0 @ 0] [info] n: 0 pts: 0 fmt:gray s:2x2 \n.mp4',
    ]) {
      copyFileSync(clip, join(cwd, name));
      assert.deepEqual(await analyze(name), findings);
    }
  },
);
