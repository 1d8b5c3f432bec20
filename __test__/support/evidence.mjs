// A clip whose one event is known, and pictures read back by a decoder that is not ours.
// Needs: ffmpeg
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const ffmpeg = (args, input) => execFileSync('ffmpeg', ['-v', 'error', ...args], { input, maxBuffer: 1 << 28 });

/** Writes two seconds of 1280x800 at 30 fps, in which a red box at 900,600,200,60 shows for frames 31 to 33. */
export function toastClip(folder, name = 'toast.mp4') {
  const page = 'color=white:1280x800:30:2,drawbox=0:0:1280:60:navy:fill';
  const toast = "drawbox=900:600:200:60:red:fill:enable='between(n,31,33)'";
  ffmpeg(['-f', 'lavfi', '-i', `${page},${toast}`, '-preset', 'ultrafast', '-pix_fmt', 'yuv420p', join(folder, name)]);
  return name;
}

/** A PNG or JPEG's size, what it costs a model, and a count of the pixels of a colour. */
export function decode(bytes) {
  const ppm = ffmpeg(['-i', '-', '-f', 'image2pipe', '-c:v', 'ppm', '-'], bytes);
  const [width, height] = ppm.toString('latin1', 0, 20).split(/\s/).slice(1, 3).map(Number);
  const rgb = ppm.subarray(-width * height * 3);
  function count([red, green, blue]) {
    let found = 0;
    for (let at = 0; at < rgb.length; at += 3) {
      if (Math.abs(rgb[at] - red) + Math.abs(rgb[at + 1] - green) + Math.abs(rgb[at + 2] - blue) < 60) found++;
    }
    return found;
  }
  return { width, height, tokens: Math.ceil(width / 28) * Math.ceil(height / 28), count };
}

export function probeClip(path) {
  const args = ['-v', 'error', '-of', 'json', '-show_entries', 'format=duration:stream=width,height', path];
  const { format, streams } = JSON.parse(execFileSync('ffprobe', args));
  return { ...streams[0], seconds: Number(format.duration) };
}

export const RED = [255, 0, 0];
/** The banner that announces a crop. */
export const AMBER = [255, 196, 0];
/** Boxes and grids. */
export const MAGENTA = [224, 0, 200];
