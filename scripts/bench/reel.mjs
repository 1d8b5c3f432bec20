// The example shop, beside Playwright's screencast and Python clickcast.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { linkFfmpeg } from '../../__test__/support/playwright.mjs';
import { root } from '../lib/project.mjs';
import { serveShop } from '../lib/shop.mjs';
import { bounded, clickcast, peakMemory, race, ratio, timed } from './measure.mjs';
import { ourBrowser, pythonPeers } from './peers.mjs';

const SCENARIO = join(root, 'examples/shop.yml');

/** Rows 90 to 650 of the picture shown at `seconds`, as RGB. */
function rowsOf(path, seconds) {
  const filter = `fps=12,select=gte(t\\,${seconds}),format=rgb24,crop=1280:560:0:90`;
  return execFileSync(
    'ffmpeg',
    [
      '-v',
      'error',
      '-i',
      path,
      '-vf',
      seconds ? filter : filter.replace(/.*format/, 'format'),
      '-frames:v',
      '1',
      '-f',
      'rawvideo',
      '-',
    ],
    { maxBuffer: 2 ** 24 },
  );
}

function psnr(reel, clean) {
  const [shown, wanted] = [rowsOf(reel, 0.7), rowsOf(clean, 0)];
  const meanSquare = shown.reduce((sum, value, at) => sum + (value - wanted[at]) ** 2, 0) / shown.length;
  return 10 * Math.log10(255 ** 2 / meanSquare);
}

/** A box slides for a second, on a page that takes 70 ms to draw each frame. */
const SLOW_SLIDE = `<p id=box style="width: 80px; height: 80px; background: #000"></p><script>onkeydown = () => {
  const began = performance.now();
  requestAnimationFrame(function draw(time) {
    for (const end = performance.now() + 70; performance.now() < end; );
    box.style.translate = Math.min(1000, time - began) + 'px';
    if (time - began < 1000) requestAnimationFrame(draw);
  });
}</script>`;

async function slideFrames(cwd, clock) {
  writeFileSync(join(cwd, 'slide.html'), SLOW_SLIDE);
  const steps = [{ goto: pathToFileURL(join(cwd, 'slide.html')).href }, { press: 'Enter', dwell: 1.2 }];
  writeFileSync(join(cwd, 'slide.yml'), JSON.stringify({ meta: { fps: 60, overlays: false, clock }, steps }));
  await clickcast(['run', 'slide.yml', '--out', 'slide.mp4'], { cwd });
  const row = ['-vf', 'fps=60,format=gray,crop=1280:1:0:50', '-f', 'rawvideo', '-'];
  const pixels = execFileSync('ffmpeg', ['-v', 'error', '-i', join(cwd, 'slide.mp4'), ...row]);
  const lefts = new Set();
  for (let at = 0; at < pixels.length; at += 1280) lefts.add(pixels.subarray(at).findIndex(value => value < 100));
  return lefts.size - 1;
}

function playwrightReel(cwd, url) {
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: join(cwd, 'browsers') };
  linkFfmpeg(env.PLAYWRIGHT_BROWSERS_PATH, join(root, 'node_modules/playwright'));
  const script = join(root, 'scripts/bench/playwright-reel.mjs');
  const args = [script, ourBrowser(), SCENARIO, join(cwd, 'playwright.webm'), JSON.stringify({ base_url: url })];
  return () => timed(process.execPath, args, { env });
}

export default async function reel(cwd) {
  const { bin, env } = pythonPeers();
  const shop = await serveShop();
  const args = (scenario, out, format) => [
    'run',
    scenario,
    '--var',
    `base_url=${shop.url}`,
    '--out',
    `${out}.${format}`,
    '--format',
    format,
  ];
  const onClock = clock => () => clickcast([...args(SCENARIO, 'ours', 'mp4'), '--clock', clock], { cwd });
  const [real, stepped, playwright] = await race(3, onClock('real'), onClock('stepped'), playwrightReel(cwd, shop.url));
  const slide = [await slideFrames(cwd, 'stepped'), await slideFrames(cwd, 'real')];
  const rows = [
    ratio('MP4 on the real clock, beside Playwright', real, playwright, 's', 0.6),
    ratio('MP4 on the stepped clock, beside Playwright', stepped, playwright, 's', 0.45),
    bounded('Frames of a slow slide, beside the real clock', slide[0], '', { least: 58, theirs: slide[1] }),
  ];
  for (const format of ['gif', 'mp4']) {
    const ours = () => clickcast(args(SCENARIO, 'ours', format), { cwd });
    const theirs = () => timed(join(bin, 'clickcast'), args(SCENARIO, 'theirs', format), { cwd, env });
    rows.push(ratio(`${format.toUpperCase()}, beside Python clickcast`, ...(await race(3, ours, theirs)), 's', 0.2));
  }
  const gifs = ['ours.gif', 'theirs.gif'].map(name => join(cwd, name));
  rows.push(ratio('GIF size', ...gifs.map(path => statSync(path).size / 1e6), 'MB', 0.75));
  const [ours, theirs] = gifs.map(path => psnr(path, join(cwd, 'ours.gif.frames/step-0000.png')));
  rows.push(bounded('GIF PSNR', ours, 'dB', { least: 32, theirs }));

  const [head, steps] = readFileSync(SCENARIO, 'utf8').split('steps:\n');
  writeFileSync(join(cwd, 'long.yml'), `${head}steps:\n${steps.repeat(10)}`);
  for (const [what, scenario] of [
    ['Peak memory at twice the scale', SCENARIO],
    ['The same, ten times as long', 'long.yml'],
  ]) {
    const megabytes = await peakMemory([...args(scenario, 'memory', 'mp4'), '--for-humans'], { cwd });
    rows.push(bounded(what, megabytes, 'MB', { most: 400 }));
  }
  shop.close();

  const starts = await race(
    21,
    () => clickcast(['--version']),
    () => timed(process.execPath, ['-e', '0']),
  );
  return [...rows, ratio('`--version`, beside `node -e 0`', ...starts.map(seconds => seconds * 1000), 'ms', 2)];
}
