import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runProject, source } from './safety/project.mjs';

test('floods and late results', async t => {
  const { stdout, attempt } = await runProject(t, { 'unseen.spec.js': source('unseen.js') }, { fullyParallel: true });

  await t.test('no matcher passes on what it did not see', () => assert.match(stdout, /2 failed[^]*2 passed/));

  await t.test('the digest has the 500 behind a flood, and calls no aborted request a failure', () => {
    const failures = words => attempt(words).digest.match(/request failed.*/g);
    for (const words of ['aborts', 'blocks']) assert.match(failures(words).join('\n'), /\/broken → 500/);
    assert.doesNotMatch(failures('aborts').join('\n'), /never\?\d/);
  });
});
