import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';

const read = path => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const TOUR = 'steps:\n  - goto: about:blank\n';

test('--version prints the bare version', async () => {
  const stdout = `${JSON.parse(read('package.json')).version}\n`;
  for (const flag of ['--version', '-V']) assert.deepEqual(await clickcast([flag]), { code: 0, stdout, stderr: '' });
});

test('no arguments prints the help and exits with 2', async () => {
  const [bare, asked] = await Promise.all([clickcast([]), clickcast(['--help'])]);
  assert.deepEqual([bare.code, asked.code], [2, 0]);
  assert.equal(bare.stdout, asked.stdout);
  assert.match(bare.stdout, /^ {2}run /m);
});

test('every flag and setting is in the docs', async () => {
  const docs = read('docs/cli.md') + read('docs/configuration.md');
  for (const command of ['run', 'shot', 'doctor', 'install']) {
    const { stdout } = await clickcast([command, '--help']);
    for (const [, flag] of stdout.matchAll(/^ {2}(?:-\w, )?--(?:no-)?([\w-]+)/gm)) {
      const spellings = [`--${flag}`, `--no-${flag}`, `\`${flag.replaceAll('-', '_')}\``];
      assert.ok(flag === 'verbose' || spellings.some(spelling => docs.includes(spelling)), `${command} --${flag}`);
    }
  }
});

for (const [args, code, message] of [
  ['rnu', 2, /Did you mean run/],
  ['run', 2, /missing required argument/],
  ['run tour.yml --vra=pw=hunter2', 2, /unknown option '--vra'/],
  ['run tour.yml --fps many', 2, /--fps must be a whole number from 1 to 60/],
  ['run tour.yml --quality 300', 2, /from 1 to 30/],
  ['run tour.yml --format avi', 2, /gif, mp4, webp, frames/],
  ['run tour.yml --var hunter2', 2, /--var name=VALUE/],
  ['run tour.yml --var a-b=hunter2', 2, /letters, digits and _/],
  ['run tour.yml -H hunter2', 2, /Name: value/],
  ['run tour.yml --proxy ftp://a:hunter2@b', 2, /`proxy` must be/],
  ['run tour.yml --redact-pattern (', 2, /not a regular expression/],
  ['run tour.yml --grid --grid-color red', 2, /hex digits/],
  ['run tour.yml --viewport 800', 1, /1280x800/],
  ['run tour.yml --device iPadPro', 1, /iPad Pro 11/],
  ['run tour.yml --url example.test', 1, /--url: .*http:\/\//],
  ['run tour.yml --out a.webm', 1, /\.gif, \.mp4 or \.webp/],
  ['run tour.yml --out tour.yml/a.gif', 1, /not a folder/],
  ['run tour.yml --out tour.yml --format gif', 1, /one of the inputs/],
  ['run tour.yml --state tour.yml', 1, /not a saved sign-in/],
  ['run absent.yml', 1, /^scenario: cannot read absent.yml/],
  ['run .', 1, /^scenario: cannot read/],
  ['run big.yml', 1, /limit of 4 MB/],
  ['run comment.yml', 1, /^scenario: comment.yml:3: .*\n.*click: "#save"/],
  ['run upload.yml', 1, /^scenario: upload.yml:3: the file to upload does not exist/],
  ['run variable.yml', 1, /^scenario: variable.yml:3: .*\n.*--var pw=VALUE/],
  ['shot example.test', 1, /http:\/\//],
  ['shot about:blank --wait 2s', 2, /0\.5/],
  ['install netscape', 1, /cannot install netscape/],
]) {
  test(`\`${args}\` is refused with ${code}, and writes nothing`, async t => {
    const files = {
      'tour.yml': TOUR,
      'big.yml': TOUR + '\n'.repeat(4 << 20),
      'comment.yml': `${TOUR}  - click: #save\n`,
      'upload.yml': `${TOUR}  - upload: { into: input, files: absent.txt }\n`,
      'variable.yml': `${TOUR}  - press: "{{ pw }}"\n`,
    };
    const cwd = scratch(t, files);
    const result = await clickcast(args.split(' '), { cwd });
    assert.match(result.stderr, message);
    assert.doesNotMatch(result.stderr, /hunter2/);
    assert.deepEqual([result.code, result.stdout], [code, '']);
    assert.deepEqual(readdirSync(cwd).toSorted(), Object.keys(files).toSorted());
  });
}

test('text from a file cannot move the cursor or pass for a line of ours', async t => {
  const cwd = scratch(t, { 'tour.yml': 'steps:\n  - "\\e[2J\\x9b\\u202e\\r\\n✔ done": 1\n' });
  const { stderr } = await clickcast(['run', 'tour.yml'], { cwd });
  assert.ok(stderr.includes('\\u001b[2J\\u009b\\u202e\\u000d\n  ✔ done'), stderr);
});
