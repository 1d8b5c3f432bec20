// Small H.264 videos whose every frame the test paints.
// Needs: ffmpeg
import { execFileSync } from 'node:child_process';

const [WIDTH, HEIGHT, FPS] = [480, 300, 30];
const DIGITS = { 3: '111001111001111', 8: '111101111101111' };

/** `paint(frame, { box, digit })` draws one frame over `paper`. `codec` are ffmpeg's output options. */
export function film(path, frames, paint, { paper = [245, 245, 245], codec = ['-crf', '23'] } = {}) {
  const bytes = WIDTH * HEIGHT * 3;
  const raw = Buffer.alloc(frames * bytes, Buffer.from(paper));
  for (let frame = 0; frame < frames; frame++) {
    const box = (x, y, width, height, color) => {
      for (let row = y; row < y + height; row++) {
        const start = frame * bytes + (row * WIDTH + x) * 3;
        raw.fill(Buffer.from(color), start, start + width * 3);
      }
    };
    const digit = (x, y, value, color) => {
      for (const [at, on] of [...DIGITS[value]].entries())
        if (on === '1') box(x + (at % 3) * 2, y + Math.floor(at / 3) * 2, 2, 2, color);
    };
    paint(frame, { box, digit });
  }
  const input = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', `${WIDTH}x${HEIGHT}`, '-r', `${FPS}`, '-i', '-'];
  const output = ['-c:v', 'libx264', '-preset', 'veryfast', '-threads', '1', '-pix_fmt', 'yuv420p', ...codec, path];
  execFileSync(process.env.CLICKCAST_FFMPEG ?? 'ffmpeg', ['-v', 'error', '-y', ...input, ...output], { input: raw });
  return path;
}

/** Whether the box `[x, y, w, h]` holds a point. */
export const holds = ([left, top, width, height], x, y) =>
  left <= x && x <= left + width && top <= y && y <= top + height;
