import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { cyclesIn, moduleGraph } from '../../scripts/lib/cycles.mjs';
import { licencesOf } from '../../scripts/lib/licences.mjs';
import { manifestIn, platforms } from '../../scripts/lib/packages.mjs';
import { programsNeededBy } from '../../scripts/lib/programs.mjs';
import { root } from '../../scripts/lib/project.mjs';

test('a part is shipped under a permissive licence, or not at all', () => {
  const chosen = licence => licencesOf({ name: 'part', licence });
  assert.deepEqual(chosen('GPL-2.0-only OR Apache-2.0'), ['Apache-2.0']);
  assert.deepEqual(chosen('MIT/Apache-2.0'), ['MIT']);
  assert.deepEqual(chosen('(MIT OR Apache-2.0) AND IJG'), ['MIT', 'IJG']);
  for (const licence of [
    'GPL-3.0-only',
    'AGPL-3.0-or-later',
    'MIT AND GPL-2.0-only',
    'LGPL-2.1-only',
    'See LICENSE',
    null,
  ]) {
    assert.throws(() => chosen(licence), /part cannot be shipped/);
  }
});

test('each platform package is for the machine that its name says', () => {
  for (const platform of platforms) {
    const [system, processor, abi] = platform.split('-');
    const { name, os, cpu, libc, main, files } = manifestIn(join(root, 'npm', platform));
    assert.deepEqual(
      { name, os, cpu, libc, main },
      {
        name: `clickcast-${platform}`,
        os: [system],
        cpu: [processor],
        libc: { gnu: ['glibc'], musl: ['musl'] }[abi],
        main: `clickcast.${platform}.node`,
      },
    );
    assert.deepEqual(files, [main, 'THIRD-PARTY-NOTICES.txt']);
  }
});

test('a release builds and smoke-tests every platform', () => {
  const { jobs } = parse(readFileSync(join(root, '.github/workflows/release.yml'), 'utf8'));
  for (const job of [jobs.build, jobs.smoke]) {
    assert.deepEqual(job.strategy.matrix.include.map(({ platform }) => platform).toSorted(), platforms.toSorted());
  }
});

test('a cycle among modules is found, also through a re-export or a parent', () => {
  const files = {
    'lib.rs': 'pub use c::Thing;',
    'a.rs': 'use crate::{b::{self, X}, d};',
    'b/inner.rs': 'use crate::Thing; use super::a;',
    'c.rs': 'fn f() { super::a::g() }',
    'd.rs': '// crate::a\n#[cfg(test)]\nmod tests { use crate::a; }',
  };
  assert.deepEqual(cyclesIn(moduleGraph(files)), [['a', 'b', 'c', 'a']]);
});

test('a test file needs the programs that it and its helpers name', () => {
  assert.deepEqual(programsNeededBy('__test__/evidence/tools.test.mjs'), ['ffmpeg']);
  assert.deepEqual(programsNeededBy('__test__/cli/usage.test.mjs'), []);
});
