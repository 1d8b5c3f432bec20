// The clock of a WebM file, which ffmpeg's frames do not carry. See RFC 8794 and RFC 9559.
import type { Size } from './trace-format';

export interface WebmIndex {
  /** When Playwright began to film, in epoch seconds. */
  created?: number;
  size: Size;
  /** Each frame's seconds from the first. */
  times: number[];
}

const SEGMENT = 0x18538067;
const INFO = 0x1549a966;
const TRACKS = 0x1654ae6b;
const TRACK = 0xae;
const VIDEO = 0xe0;
const CLUSTER = 0x1f43b675;
const BLOCK_GROUP = 0xa0;
const CONTAINERS = [SEGMENT, INFO, TRACKS, TRACK, VIDEO, CLUSTER, BLOCK_GROUP];
const TIMESTAMP_SCALE = 0x2ad7b1;
const DATE = 0x4461;
const WIDTH = 0xb0;
const HEIGHT = 0xba;
const CLUSTER_TIMESTAMP = 0xe7;
const BLOCKS = [0xa3, 0xa1];
/** Matroska counts dates from 2001. */
const MILLENNIUM = Date.UTC(2001, 0, 1) / 1000;

/** That of VP8. */
const LONGEST_SIDE = 16383;
const MAX_HOURS = 24;

const unsigned = (bytes: Buffer) => bytes.reduce((value, byte) => value * 256 + byte, 0);

/** A number's first byte tells its length by its leading zeros. */
const lengthOf = (first = 0) => Math.clz32(first) - 23;

/** Every element that holds a value, in the file's order. It stops where the file was cut short. */
function* elements(file: Buffer): Generator<[id: number, value: Buffer]> {
  for (let at = 0; at < file.length;) {
    const sizeAt = at + lengthOf(file[at]);
    const valueAt = sizeAt + lengthOf(file[sizeAt]);
    const id = unsigned(file.subarray(at, sizeAt));
    at = valueAt;
    if (CONTAINERS.includes(id)) continue;
    const size = Buffer.from(file.subarray(sizeAt, valueAt));
    size[0] = (size[0] ?? 0) & (0xff >> size.length);
    at += unsigned(size);
    if (at <= file.length) yield [id, file.subarray(valueAt, at)];
  }
}

export function indexWebm(file: Buffer): WebmIndex {
  const size = { width: 0, height: 0 };
  const stamps: number[] = [];
  let created: number | undefined;
  let nanoseconds = 1e6;
  let cluster = 0;
  for (const [id, value] of elements(file)) {
    if (id === TIMESTAMP_SCALE) nanoseconds = unsigned(value);
    else if (id === DATE) created = MILLENNIUM + unsigned(value) / 1e9;
    else if (id === WIDTH) size.width = unsigned(value);
    else if (id === HEIGHT) size.height = unsigned(value);
    else if (id === CLUSTER_TIMESTAMP) cluster = unsigned(value);
    else if (BLOCKS.includes(id) && value.length > lengthOf(value[0]) + 2)
      stamps.push(cluster + value.readInt16BE(lengthOf(value[0])));
  }
  const [first] = stamps;
  if (first === undefined || !size.width || !size.height) throw new Error('it is not a WebM video with frames in it');
  const times = stamps.map(stamp => ((stamp - first) * nanoseconds) / 1e9);
  if (Math.max(size.width, size.height) > LONGEST_SIDE) throw new Error(`it is over ${LONGEST_SIDE} pixels a side`);
  if (!times.every(time => Math.abs(time) <= MAX_HOURS * 3600) || !Number.isFinite(created ?? 0)) {
    throw new Error(`its clock is damaged, or it is over ${MAX_HOURS} hours long`);
  }
  return { created, size, times };
}
