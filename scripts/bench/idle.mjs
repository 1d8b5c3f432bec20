// What an unused session costs, beside plain Playwright on the same browser. It reads /proc, so needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../__test__/support/mcp.mjs';
import { serve } from '../../__test__/support/site.mjs';
import { root } from '../lib/project.mjs';
import { bounded } from './measure.mjs';
import { ourBrowser } from './peers.mjs';

const SECONDS = Number(process.env.IDLE_SECONDS ?? 20);
/** Measuring begins this long after the page has opened. */
const WARM_UP_MS = 10_000;
const TICKS_A_SECOND = 100;
const TOAST = 'Card declined';

const PAGES = {
  '/spinner': `<style>@keyframes turn { to { rotate: 1turn } }</style><h1>Orders</h1><p id="toast"></p>
    <div style="width: 32px; height: 32px; border: 4px solid #ccc; border-top-color: #06c; border-radius: 50%;
      animation: turn 0.8s linear infinite"></div>
    <script>setTimeout(() => {
      toast.textContent = '${TOAST}';
      setTimeout(() => (toast.textContent = ''), 150);
    }, ${WARM_UP_MS + SECONDS * 500})</script>`,
  '/canvas': `<canvas id="c" width="1280" height="800" style="position: fixed; inset: 0"></canvas><script>
    const pen = c.getContext('2d');
    (function draw() {
      for (let n = 0; n < 400; n++) {
        pen.fillStyle = 'hsl(' + Math.random() * 360 + ' 70% 50% / 0.5)';
        pen.fillRect(Math.random() * 1280, Math.random() * 800, 60, 60);
      }
      requestAnimationFrame(draw);
    })()</script>`,
};

const PLAYWRIGHT = `import { chromium } from 'playwright-core';
  const browser = await chromium.launch({ executablePath: process.argv[1] });
  await (await browser.newPage({ viewport: { width: 1280, height: 800 } })).goto(process.argv[2]);
  console.log('open');
  process.stdin.resume().on('end', () => browser.close());`;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return undefined;
  }
}

/** The processor seconds and the bytes written to storage so far, of a process and all its descendants. */
function usageOf(top) {
  const processes = readdirSync('/proc').flatMap(pid => {
    const fields = /^\d+$/.test(pid) && read(pid, 'stat')?.split(') ').at(-1).split(' ').map(Number);
    return fields ? { pid: Number(pid), parent: fields[1], ticks: fields[11] + fields[12] } : [];
  });
  const family = pid => processes.filter(each => each.parent === pid).flatMap(each => [each, ...family(each.pid)]);
  const all = [...processes.filter(each => each.pid === top), ...family(top)];
  const written = ({ pid }) => Number(/^write_bytes: (\d+)/m.exec(read(pid, 'io') ?? '')?.[1] ?? 0);
  return new Map(all.map(each => [each.pid, { seconds: each.ticks / TICKS_A_SECOND, bytes: written(each) }]));
}

async function measure(pid) {
  await sleep(WARM_UP_MS);
  const before = usageOf(pid);
  await sleep(SECONDS * 1000);
  const after = [...usageOf(pid)];
  const rate = key => after.reduce((sum, [each, now]) => sum + now[key] - (before.get(each)?.[key] ?? 0), 0) / SECONDS;
  return { cores: rate('seconds'), megabytes: rate('bytes') / 1e6 };
}

async function ours(t, url) {
  const { call, transport } = await connect(t);
  await call('navigate', { url });
  const cost = await measure(transport.pid);
  const { text } = await call('observe');
  await call('close');
  return { ...cost, toasts: Number(text.includes(TOAST)) };
}

async function playwright(url) {
  const args = ['--input-type=module', '--eval', PLAYWRIGHT, ourBrowser(), url];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  await Promise.race([once(child.stdout, 'data'), closed.then(() => Promise.reject(new Error('Playwright failed')))]);
  const cost = await measure(child.pid);
  child.stdin.end();
  await closed;
  return cost;
}

export default async function idle() {
  const endings = [];
  const t = { after: end => endings.unshift(end) };
  try {
    const { url } = await serve(t, PAGES);
    const [spinner, theirSpinner] = [await ours(t, `${url}/spinner`), await playwright(`${url}/spinner`)];
    const [canvas, theirCanvas] = [await ours(t, `${url}/canvas`), await playwright(`${url}/canvas`)];
    return [
      bounded('Idle on a spinner', spinner.cores, 'cores', { most: 0.1, theirs: theirSpinner.cores }),
      bounded('A 150 ms toast meanwhile', spinner.toasts, 'reported', { least: 1 }),
      bounded('Disk writes, idle on a canvas', canvas.megabytes, 'MB/s', { most: 1, theirs: theirCanvas.megabytes }),
    ];
  } finally {
    for (const end of endings) await end();
  }
}
