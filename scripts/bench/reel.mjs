// The example shop, beside Python clickcast.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { serveShop } from '../lib/shop.mjs';
import { bounded, clickcast, peakMemory, race, ratio, timed } from './measure.mjs';
import { pythonPeers } from './peers.mjs';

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
  const rows = [];
  for (const format of ['gif', 'mp4']) {
    const ours = () => clickcast(args(SCENARIO, 'ours', format), { cwd });
    const theirs = () => timed(join(bin, 'clickcast'), args(SCENARIO, 'theirs', format), { cwd, env });
    rows.push(ratio(`Wall time, ${format.toUpperCase()}`, ...(await race(3, ours, theirs)), 's', 0.2));
  }
  const gifs = ['ours.gif', 'theirs.gif'].map(name => join(cwd, name));
  rows.push(ratio('GIF size', ...gifs.map(path => statSync(path).size / 1e6), 'MB', 0.75));
  const [ours, theirs] = gifs.map(path => psnr(path, join(cwd, 'ours.gif.frames/step-0000.png')));
  rows.push(bounded('GIF PSNR', ours, 'dB', { least: 32, theirs }));

  const [head, steps] = readFileSync(SCENARIO, 'utf8').split('steps:\n');
  writeFileSync(join(cwd, 'long.yml'), `${head}steps:\n${steps.repeat(10)}`);
  for (const [what, scenario] of [
    ['Peak memory', SCENARIO],
    ['Peak memory, ten times as long', 'long.yml'],
  ]) {
    rows.push(bounded(what, await peakMemory(args(scenario, 'memory', 'gif'), { cwd }), 'MB', { most: 250 }));
  }
  shop.close();

  const starts = await race(
    21,
    () => clickcast(['--version']),
    () => timed(process.execPath, ['-e', '0']),
  );
  return [...rows, ratio('`--version`, beside `node -e 0`', ...starts.map(seconds => seconds * 1000), 'ms', 2)];
}
