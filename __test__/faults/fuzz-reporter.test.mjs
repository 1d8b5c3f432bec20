// Damaged videos, zips and traces, as the reporter reads them.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { ZipFile } from 'yazl';
import { scratch } from '../support/cli.mjs';
import { film } from '../support/film.mjs';
import { bundled, mutate, rounds } from '../support/fuzz.mjs';

const LINES = [
  {
    type: 'context-options',
    wallTime: 1.7e12,
    monotonicTime: 100,
    browserName: 'chromium',
    options: { viewport: { width: 800, height: 600 } },
  },
  { type: 'event', method: 'page', time: 110, params: { pageId: 'p' } },
  { type: 'before', callId: 'a', startTime: 120, method: 'fill', pageId: 'p', params: { selector: '#a', value: 'é' } },
  { type: 'log', callId: 'a', time: 121, message: 'locator resolved to <input>' },
  { type: 'before', callId: 'b', startTime: 130, method: 'click', params: {} },
  { type: 'input', callId: 'b', point: { x: 1, y: 2 } },
  { type: 'after', callId: 'b', endTime: 140 },
  { type: 'screencast-frame', pageId: 'p', sha1: 'a.jpeg', timestamp: 141, width: 800, height: 600 },
  {
    type: 'frame-snapshot',
    snapshot: { callId: 'b', pageId: 'p', frameUrl: 'http://a/', isMainFrame: true, timestamp: 142 },
  },
  { type: 'console', messageType: 'error', text: 'boom', time: 143, pageId: 'p' },
  {
    type: 'resource-snapshot',
    snapshot: {
      startedDateTime: '2023-11-14T22:13:20Z',
      time: 5,
      request: { method: 'GET', url: 'http://a/' },
      response: { status: 200 },
    },
  },
];
const TRACE = LINES.map(line => JSON.stringify(line)).join('\n');
const BYTES = [[0], [1], [0x80], [0xff], [0xff, 0xff, 0xff, 0xff], [0xa3, 0x84, 0x01], [0xe7, 0xfe]];

async function readers(t) {
  const names = ['webm', 'trace', 'archive'].map(name => `export * from './ts/reporter/${name}.ts';`);
  const folder = scratch(t, { 'readers.cjs': await bundled(names.join(''), { platform: 'node' }) });
  return { folder, ...createRequire(import.meta.url)(join(folder, 'readers.cjs')) };
}

function zipped(trace) {
  const zip = new ZipFile();
  const options = { mtime: new Date(2024, 0), compressionLevel: 1 };
  zip.addBuffer(Buffer.from(trace), '0-trace.trace', options);
  zip.addBuffer(Buffer.from('picture'), 'resources/a.jpeg', options);
  zip.end();
  return buffer(zip.outputStream);
}

/** A refusal says something of the file. A `TypeError` or a `RangeError` says something of our code. */
const isRefusal = error => assert.equal(error.name, 'Error', error.stack);

test('a damaged WebM is refused, or has a size and a clock', async t => {
  const { folder, indexWebm } = await readers(t);
  const whole = readFileSync(
    film(join(folder, 'a.webm'), 5, () => {}, { codec: ['-c:v', 'libvpx', '-fflags', 'bitexact'] }),
  );
  assert.equal(indexWebm(whole).times.length, 5);
  for (const below of rounds(2000)) {
    const damaged = mutate(below, whole, BYTES);
    const index = await Promise.resolve(damaged).then(indexWebm).catch(isRefusal);
    if (!index) continue;
    assert.ok(index.times.every(time => Math.abs(time) <= 86_400));
    assert.ok(Object.values(index.size).every(side => side > 0 && side < 16_384));
  }
});

test('a damaged trace is refused, or all that it gives has a time', async t => {
  const { folder, readTrace, withArchive } = await readers(t);
  const [path, whole] = [join(folder, 'trace.zip'), await zipped(TRACE)];
  async function read(zip) {
    writeFileSync(path, zip);
    const trace = await readTrace(path);
    await withArchive(path, archive => archive.bytes('resources/a.jpeg'));
    const timed = [...trace.happenings, ...trace.pages.flatMap(page => page.frames)];
    assert.ok(timed.every(({ time }) => Number.isFinite(time)));
    return [timed.length, trace.calls.filter(call => call.element).length];
  }
  assert.deepEqual(await read(whole), [5, 1]);

  for (const below of rounds(60)) {
    const odd = (key, value) =>
      key && key !== 'type' && below(25) === 0 ? [undefined, null, 7, 'constructor', {}, []][below(6)] : value;
    const changed = LINES.map(line => JSON.stringify(line, odd)).join('\r\n');
    await read(await zipped(mutate(below, changed, ['\n', 'e999', '"', 'null']))).catch(isRefusal);
    await read(mutate(below, whole, BYTES)).catch(isRefusal);
  }

  await assert.rejects(
    read(await zipped(Buffer.alloc(129 << 20, 'a'))),
    /a line of 0-trace\.trace is over the limit of 128 MB/,
  );
  await assert.rejects(
    withArchive(path, archive => archive.bytes('0-trace.trace')),
    /over the limit of 128 MB/,
  );
});
