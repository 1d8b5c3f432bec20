// samples/ holds the output of Python clickcast 0.4.4.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';

const sample = name => fileURLToPath(new URL(`samples/${name}`, import.meta.url));
const read = name => readFileSync(sample(name), 'utf8');
const edited = (name, edit) => {
  const value = JSON.parse(read(name));
  edit(value);
  return JSON.stringify(value);
};

test('prints the same bytes as Python clickcast, and warns of a failed run', async () => {
  const passed = await clickcast(['assertions', sample('all-actions.gif.json')]);
  assert.deepEqual(passed, { code: 0, stdout: read('all-actions.assertions.json'), stderr: '' });
  const failed = await clickcast(['assertions', sample('failing.gif.json'), '--json']);
  assert.deepEqual([failed.code, failed.stdout], [0, read('failing.assertions.json')]);
  assert.match(failed.stderr, /failed at step 2\. Saved as a baseline/);
  const against = await clickcast([
    'assertions',
    sample('failing.gif.json'),
    '--baseline',
    sample('failing.assertions.json'),
  ]);
  assert.deepEqual([against.code, against.stdout], [0, '✔ assertions match baseline (no drift)\n']);
  assert.match(against.stderr, /the baseline lets that pass/);
});

test('reports drift in the same words', async () => {
  const args = ['assertions', sample('failing.gif.json'), '--baseline', sample('all-actions.assertions.json')];
  assert.deepEqual(await clickcast(args), { code: 1, stdout: read('failing-vs-all-actions.drift.txt'), stderr: '' });
  assert.deepEqual(await clickcast([...args, '--json']), {
    code: 1,
    stdout: read('failing-vs-all-actions.drift.json'),
    stderr: '',
  });
});

test('writes values as Python does, and reads a missing key as null', async t => {
  const cwd = scratch(t, {
    'baseline.json': edited('failing.assertions.json', baseline => {
      baseline.steps.pop();
      baseline.steps[0] = {
        ...baseline.steps[0],
        label: "it's é🌱\\\n\u001b\u00a0",
        page_error_count: undefined,
        extra: 1,
      };
      baseline.steps[1].label = '\'"';
    }),
  });
  const { stdout } = await clickcast(['assertions', sample('failing.gif.json'), '--baseline', 'baseline.json'], {
    cwd,
  });
  assert.deepEqual(stdout.trimEnd().split('\n').slice(1), [
    String.raw`  - step 0: label changed "it's é🌱\\\n\x1b\xa0" -> 'Open the shop'`,
    '  - step 0: page_error_count changed None -> 0',
    String.raw`  - step 1: label changed '\'"' -> 'Optional click that changes neither URL nor title'`,
    "  - step 2: added (action='type')",
  ]);
});

test('reads versions 1 and 5, and files saved on Windows', async t => {
  const files = {
    'v1.json': edited('all-actions.gif.json', sidecar => {
      Object.assign(sidecar, { schema_version: 1, graph: undefined, annotate: undefined, feedback: undefined });
      for (const step of sidecar.steps) for (const key of ['skip_reason', 'error_code']) step[key] ??= undefined;
    }),
    'v5.json': edited('all-actions.gif.json', sidecar => {
      sidecar.schema_version = 5;
      for (const step of sidecar.steps) step.delta = { changed: true };
    }),
    'windows.json': `\ufeff${read('all-actions.gif.json').replaceAll('\n', '\r\n')}`,
  };
  const cwd = scratch(t, files);
  for (const name of Object.keys(files)) {
    assert.equal((await clickcast(['assertions', name], { cwd })).stdout, read('all-actions.assertions.json'), name);
  }
});

test('names what is wrong with a file', async t => {
  const cwd = scratch(t, {
    'bad.json': edited('failing.gif.json', sidecar => (sidecar.steps[1].duration_ms = 'long')),
    'empty.json': '',
  });
  const good = sample('failing.gif.json');
  for (const [args, message] of [
    [['absent.json'], /no such file/],
    [['bad.json'], /not a sidecar: steps\[1\]\.duration_ms/],
    [[good, '--baseline', 'empty.json'], /empty\.json is not a baseline/],
    [[good, '--baseline', good], /it is a sidecar/],
  ]) {
    const { code, stdout, stderr } = await clickcast(['assertions', ...args], { cwd });
    assert.deepEqual([code, stdout], [1, '']);
    assert.match(stderr, message);
  }
});
