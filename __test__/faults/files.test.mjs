// Files as editors and shells on Windows and macOS save them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';

const sample = name => readFileSync(new URL(`../gates/samples/${name}`, import.meta.url), 'utf8');
const wide = text => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

const HARMLESS = {
  'a BOM and CRLF': text => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  CR: text => text.replaceAll('\n', '\r'),
  'UTF-16LE': wide,
  'UTF-16BE': text => wide(text).swap16(),
};
const HARMFUL = [
  [text => Buffer.from(`${text}é`, 'latin1'), /line \d+ is not UTF-8 text/],
  [text => Buffer.from(text, 'utf16le'), /line 1 is not UTF-8 text/],
  [text => `{\\rtf1\\ansi ${text}}`, /rich text/],
  [text => `\`\`\`\n${text}\`\`\`\n`, /lines of ```/],
  [text => text.replace(/"(.*?)"/g, '“$1”'), /curly quotes/],
  [text => text.replaceAll('  ', '\u00a0\u00a0'), /no-break space/],
];

/** A file, and a command whose answer shows that it was read to its end, with no need of a browser. */
const READERS = [
  [
    'a.yml',
    'steps:\n  - click: "a"\n  - press: a\n    café: 1\n  - café: 1\n',
    'run a.yml',
    /a\.yml:5: `café` is not an action/,
  ],
  ['clickcast.toml', '# Mine\n[defaults]\n  state = "café.json"\n', 'config get state', /café\.json/],
  [
    'state.json',
    '{\n  "origins": [],\n  "cookies": [{}]\n}\n',
    'shot about:blank --state state.json',
    /missing field `\w+` at line 3/,
  ],
  ['baseline.json', sample('failing.assertions.json'), 'assertions run.json --baseline baseline.json', /match/],
  ['run.json', sample('failing.gif.json'), 'assertions run.json', /"step_count"/],
];

for (const [name, text, command, answer] of READERS) {
  test(`${name} reads the same however it is saved, or the cause is named`, async t => {
    const run = content =>
      clickcast(command.split(' '), { cwd: scratch(t, { 'run.json': sample('failing.gif.json'), [name]: content }) });
    const clean = await run(text);
    assert.match(clean.stdout + clean.stderr, answer);
    for (const [how, save] of Object.entries(HARMLESS)) assert.deepEqual(await run(save(text)), clean, how);
    for (const [save, cause] of HARMFUL) {
      const { code, stderr } = await run(save(text));
      assert.deepEqual(
        [code > 0, cause.test(stderr), stderr.includes(name)],
        [true, true, true],
        `${cause}: ${stderr}`,
      );
    }
  });
}

test('a Windows path in double quotes is explained, whether or not it parses', async t => {
  for (const path of ['C:\\Users\\me\\state.json', 'C:\\temp\\new.json']) {
    const { stderr } = await clickcast(['config', 'get', 'state'], {
      cwd: scratch(t, { 'clickcast.toml': `state = "${path}"` }),
    });
    assert.match(stderr, /clickcast\.toml:1[^]*backslash/);
  }
});

test('a name that only a Mac would find is pointed out', async t => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, 'Cafe\u0301.yml'), '');
  const { stderr } = await clickcast(['run', 'caf\u00e9.yml'], { cwd });
  assert.match(
    stderr,
    existsSync(join(cwd, 'caf\u00e9.yml')) ? /there are no steps/ : /is there\. It differs in letter case/,
  );
});
