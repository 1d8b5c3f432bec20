// When and where each plant is in a recording: what the page logged, held against the captured frames.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { clickcast, ffmpeg } from '../bench/measure.mjs';
import { COLOURS, LOG_PREFIX } from './plants.mjs';

/** On a busy machine, a frame can be this many seconds later than the script that drew it. */
const FRAME_LAG = 0.5;
/** Frames are compared as thumbnails of this many pixels a side. */
const SIDE = 64;

/** The box in each frame of a stretch, as `time` and RGB `pixels`. The first frame is the one on screen at `from`. */
async function thumbnails(recording, box, from, to, scratch) {
  const folder = mkdtempSync(join(scratch, 'stills-'));
  const stretch = ['--from', from.toFixed(3), '--to', to?.toFixed(3) ?? 'end', '--count', '1000'];
  const { stdout } = await clickcast(['frames', recording, ...stretch, '--roi', box.join(), '--json', '--out', folder]);
  const { frames } = JSON.parse(stdout);
  const inputs = frames.map(({ path }) => path).join('|');
  const raw = join(folder, 'raw');
  const scale = ['-vf', `scale=${SIDE}:${SIDE}:flags=area`, '-pix_fmt', 'rgb24'];
  await ffmpeg(['-f', 'image2pipe', '-i', `concat:${inputs}`, ...scale, '-f', 'rawvideo', raw]);
  const [pixels, size] = [readFileSync(raw), SIDE * SIDE * 3];
  rmSync(folder, { recursive: true });
  return frames.map(({ time }, at) => ({ time, pixels: pixels.subarray(at * size, (at + 1) * size) }));
}

/** The share of the samples that are near to what `expected` gives for their position. */
const shareNear = (pixels, expected) =>
  pixels.filter((value, at) => Math.abs(value - expected(at)) <= 8).length / pixels.length;

/** A toast and a banner are known by their colour, and a flicker by differing from the frame before it. */
function holds(kind, pixels, before) {
  if (kind === 'flicker') return shareNear(pixels, at => before[at]) < 0.98;
  return shareNear(pixels, at => COLOURS[kind][at % 3]) > 0.5;
}

/**
 * Gives each plant's `kind`, `box`, `start` and `end`, in the recording's pixels and seconds. If `captured`, they run
 * from the first frame that holds it to the first that does not. Otherwise no frame holds it, and they are the page's.
 */
export async function plantedEvents(recording, timeline, scratch) {
  const { started_at_ms: zero, scale } = JSON.parse(readFileSync(join(recording, 'recording.json'), 'utf8'));
  const last = Math.max(...timeline.events.map(event => event.end ?? event.time));
  const events = [];
  for (const line of timeline.events.filter(({ kind, text }) => kind === 'console' && text.startsWith(LOG_PREFIX))) {
    const logged = JSON.parse(line.text.slice(LOG_PREFIX.length));
    const [kind, box] = [logged.kind, logged.box.map(length => Math.floor(length * scale))];
    const [start, end] = [logged.start, logged.end].map(time => time && (time - zero) / 1000);
    const to = end && end + FRAME_LAG < last ? end + FRAME_LAG : undefined;
    // A frame's time is that of the refresh in which it was drawn, which is a little before the script ran.
    const [before, ...frames] = await thumbnails(recording, box, start - 0.05, to, scratch);
    const first = frames.find(({ pixels }) => holds(kind, pixels, before.pixels));
    const gone = frames.find(({ time, pixels }) => time > first?.time && !holds(kind, pixels, before.pixels));
    events.push({ kind, start: first?.time ?? start, end: gone?.time ?? end ?? last, box, captured: Boolean(first) });
  }
  return events;
}
