// Small inputs that ask for a great deal, and recordings that are not whole.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crc32, deflateSync } from 'node:zlib';
import { clickcast, scratch } from '../support/cli.mjs';
import { film } from '../support/film.mjs';
import { play } from '../support/play.mjs';

const hex = (...parts) => Buffer.from(parts.join('').replaceAll(' ', ''), 'hex');
const big = (number, bytes) => number.toString(16).padStart(bytes * 2, '0');
const little = (number, bytes) => big(number, bytes).match(/../g).toReversed().join('');

function png(side) {
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return big(data.length, 4) + body.toString('hex') + big(crc32(body), 4);
  };
  const header = hex(big(side, 4), big(side, 4), '0100000000');
  return hex(
    '89504e470d0a1a0a',
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.alloc(99))),
    chunk('IEND', hex()),
  );
}

function gif(screen, frame, count) {
  const square = side => little(side, 2).repeat(2);
  return hex(
    '474946383961',
    square(screen),
    '800000 000000ffffff',
    `2c00000000${square(frame)}00 0202440100`.repeat(count),
    '3b',
  );
}

function jpeg(side) {
  const tables = ['00', '10'].map(kind => `ffc40014${kind}01${'00'.repeat(16)}`);
  return hex(
    'ffd8 ffdb004300',
    '01'.repeat(64),
    'ffc0000b08',
    big(side, 2).repeat(2),
    '01011100',
    ...tables,
    'ffda0008010100003f00 00ffd9',
  );
}

/** One VP8 key frame, in an IVF container. */
function video(side) {
  const square = little(side, 2).repeat(2);
  const frame = `1002009d012a${square}${'00'.repeat(40)}`;
  return hex(
    '444b4946 0000 2000 56503830',
    square,
    '1e000000 01000000 01000000 00000000',
    little(frame.length / 2, 4),
    '00'.repeat(8),
    frame,
  );
}

const aliases = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);
const FILES = {
  'ok.yml': 'steps: [back]',
  'bomb.yml': ['a0: &a0 x', ...aliases, 'steps: [back]'].join('\n'),
  'repeat.yml': 'steps: [{ back: true, repeat: 1e9 }]',
  'long.yml': 'steps: [{ wait: 3000, repeat: 1000 }]',
  'held.yml': 'meta: { dwell: 500 }\nsteps: [{ back: true, repeat: 1000 }]',
  'png/1.png': png(50_000),
  'png/2.png': png(50_000),
  'jpeg/1.jpg': jpeg(16_000),
  'jpeg/2.jpg': jpeg(16_000),
  'screen.gif': gif(65_000, 1, 1),
  'frame.gif': gif(10, 65_000, 1),
  'many.gif': gif(9000, 1, 5000),
  'huge.ivf': video(16_000),
};

test('what asks for too much is refused with its limit', async t => {
  const cwd = scratch(t, FILES);
  for (const [command, limit] of [
    ['run bomb.yml', /aliases written out, the file is over 32 MB/],
    ['run repeat.yml', /from 1 to 1000/],
    ['run long.yml', /833\.6 hours, over the limit of 6/],
    ['run held.yml', /over the limit of 6/],
    ['run ok.yml --viewport 99999x99999', /from 16 to 7680/],
    ['run ok.yml --fps 1e9', /from 1 to 60/],
    ['run ok.yml --dwell 1e9', /from 0 to 600/],
    ...['png', 'jpeg', 'screen.gif', 'frame.gif', 'huge.ivf'].map(source => [
      `analyze ${source}`,
      /limit of 100 megapixels/,
    ]),
    ['analyze many.gif', /limit of 20 gigapixels/],
  ]) {
    const { code, stderr } = await clickcast(command.split(' '), { cwd });
    assert.deepEqual([code > 0, limit.test(stderr)], [true, true], `${command}: ${stderr}`);
  }
});

test('a video that was cut short is analysed with a warning', async t => {
  const cwd = scratch(t);
  const whole = readFileSync(
    film(join(cwd, 'whole.mkv'), 20, (frame, { box }) => box(frame * 9, 9, 50, 50, [0, 0, 0]), { codec: ['-g', '2'] }),
  );
  writeFileSync(join(cwd, 'cut.mkv'), whole.subarray(0, -900));
  assert.match((await clickcast(['analyze', 'cut.mkv'], { cwd })).stderr, /was cut short/);
});

test('a recording is read up to where it was cut, and refused if it has a hole', async t => {
  const { cwd } = await play(t, 'Home', [{ evaluate: 'document.body.append("More")' }], {
    args: ['--save-recording', 'whole'],
  });
  const segment = readFileSync(join(cwd, 'whole/000000.segment'));
  const manifest = change =>
    JSON.stringify({ ...JSON.parse(readFileSync(join(cwd, 'whole/recording.json'))), ...change });
  const cases = [
    [{ '000000.segment': segment.subarray(0, -5) }],
    [{ '000000.segment': Buffer.concat([segment, Buffer.alloc(99)]) }],
    [{ 'marks.jsonl': '{"time":1e300,"kind":"mark","label":"Far"}\n{"ti' }],
    [
      { '000000.segment': segment.subarray(0, -5), '000001.segment': segment },
      /000000\.segment is damaged at byte \d+/,
    ],
    [{ '000000.segment': Buffer.concat([Buffer.from('?'), segment]) }, /000000\.segment is damaged at byte 0/],
    [{ 'recording.json': manifest({ viewport: { width: 4e9, height: 4e9 } }) }, /damaged: .* limit of 100 megapixels/],
    [{ 'recording.json': manifest({ scale: 0 }) }, /damaged: its scale must be from 0\.01 to 16/],
    [{ 'recording.json': '{"format_ver' }, /recording\.json is damaged/],
  ];
  for (const [index, [files, cause = /^$/]] of cases.entries()) {
    cpSync(join(cwd, 'whole'), join(cwd, `${index}`), { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, `${index}`, name), content);
    const { stderr } = await clickcast(['render', `${index}`, '--out', `${index}.gif`], { cwd });
    assert.match(stderr, cause);
    assert.equal(existsSync(join(cwd, `${index}.gif`)), stderr === '');
  }
});
