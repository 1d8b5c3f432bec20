import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { play, readJson } from '../support/play.mjs';
import { serve } from '../support/site.mjs';

const sample = name => fileURLToPath(new URL(`../fixtures/samples/${name}`, import.meta.url));

test('elements gives what the Python tool gave for the sample, and the field that it missed', async t => {
  const site = await serve(t, sample('site'));
  const ours = JSON.parse((await clickcast(['elements', `${site.url}/index.html`, '--json'])).stdout);
  const comparable = elements => JSON.stringify(elements, (key, value) => (key === 'bbox' ? value.length : value), 1);
  assert.equal(
    comparable(ours.filter(({ role }) => role !== 'textbox')),
    comparable(readJson(sample('elements.json'))),
  );
  assert.equal(ours.find(({ role }) => role === 'textbox').selector, 'role=textbox[name="Your name"]');
});

test('every selector that elements prints reaches exactly its element', async t => {
  const report = 'onmouseover="tell(this.dataset.name)"';
  const pages = {
    '/': `<button ${report} data-name="far" style="position: absolute; top: 2000px">Save</button><button ${report} data-name="Save">Save</button>
      <button ${report} data-name="quotes">Say "hi" \\ >> bye</button> <input type="submit" ${report} data-name="submit"> <input type="password" ${report} data-name="password">
      <span style="cursor: pointer" ${report} data-name="span">Open card</span> <button ${report} data-name="icon"><svg width="20" height="20"></svg></button>
      <div id="host"></div><iframe src="OTHER/inner"></iframe>
      <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button ${report} data-name="shadow">In a root</button>'</script>`,
    '/inner': `<label><input type="checkbox" ${report} data-name="framed"> Agree</label>`,
  };
  const site = await serve(t, pages);
  const found = JSON.parse((await clickcast(['elements', site.url, '--json', '--grid'])).stdout);
  const framed = found.find(({ role }) => role === 'checkbox');
  assert.ok(framed.bbox[1] > 40 && framed.accessibility.grid_cell.length === 2, 'boxes are in the top viewport');
  const run = await play(
    t,
    pages,
    found.map(({ selector }) => ({ hover: selector, timeout_ms: 3000 })),
    { meta: { viewport: '1280x800' } },
  );
  assert.equal(run.stderr, '');
  assert.deepEqual([...new Set(run.told)].toSorted(), [
    'Save',
    'framed',
    'icon',
    'password',
    'quotes',
    'shadow',
    'span',
    'submit',
  ]);
});

test('init writes scenarios that run, and replaces nothing unasked', async t => {
  const site = await serve(t, {
    '/': `<a href="/a">Step 1: begin</a> <a href="/b"># "b" {{ x }}</a> <a href="/c">No</a> <button onclick="this.title++">Like</button>
      <button onclick="tell('deleted')">Delete account</button> <button onclick="fetch('/tell?text=gone', { method: 'DELETE' })">Hävitä</button>`,
    '/a': 'A',
    '/c': 'C',
  });
  const cwd = scratch(t);
  assert.equal(
    (await clickcast(['init', '--url', site.url, '--from-auto', '--name', 'A: b'], { cwd })).stdout,
    '✔ wrote tour.yml\n',
  );
  assert.equal((await clickcast(['run', 'tour.yml'], { cwd })).code, 0);
  const steps = readJson(join(cwd, 'reel.gif.json')).steps.filter(step => step.action === 'click');
  assert.deepEqual(
    steps.map(({ label, status }) => [label, status]),
    [
      ['Like', 'ok'],
      ['Step 1: begin', 'ok'],
      ['No', 'ok'],
    ],
  );
  assert.deepEqual(site.told, []);

  const before = readFileSync(join(cwd, 'tour.yml'), 'utf8');
  assert.equal((await clickcast(['init'], { cwd })).code, 1);
  assert.equal(readFileSync(join(cwd, 'tour.yml'), 'utf8'), before);
  await clickcast(['init', '--force', '--url', site.url, '--out', 'a.mp4'], { cwd });
  assert.match((await clickcast(['run', 'tour.yml'], { cwd })).stdout, /a\.mp4/);
});
