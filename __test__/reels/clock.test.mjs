// The stepped clock: what moves keeps in step however slow the page is, and what waits still works.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../support/play.mjs';
import { slow } from '../support/site.mjs';
import { ffmpeg, film } from './support.mjs';

const BLACK = [0, 0, 0];
const meta = { viewport: '320x240', clock: 'stepped', overlays: false };

test('every kind of motion advances by one frame in each frame, on a page that is too slow for that', async t => {
  // Each of these is a row in which a box moves 200 px in a second.
  const rows = ['transition', 'animation', 'frames', 'interval', 'started', 'frame', 'video'];
  const slide = "color=white:s=320x20:r=20:d=1.05[a];color=black:s=20x20[b];[a][b]overlay=x='t*200':shortest=1";
  const video = ffmpeg(['-filter_complex', slide, '-pix_fmt', 'yuv420p', '-c:v', 'libvpx', '-f', 'webm', '-']);
  const style = '<style>body { margin: 0 } p { margin: 0; width: 20px; height: 20px; background: #000 }</style>';
  const pages = {
    '/video': (_, response) => response.writeHead(200, { 'content-type': 'video/webm' }).end(video),
    '/frame': `${style}<p id=box style="transition: translate 1s linear"></p>
      <script>onmessage = () => box.style.translate = '200px'</script>`,
    '/': `${style}<style>iframe, video { display: block; border: 0; width: 320px; height: 20px }</style>
      <p id=a style="transition: translate 1s linear"></p><p id=b></p><p id=c></p><p id=d></p><p id=e></p>
      <iframe src=OTHER/frame></iframe><video src=/video muted></video>
      <div id=pane style="overflow: hidden; direction: rtl; height: 20px"><div style="width: 520px"><p style="margin-right: 300px"></p></div></div>
      <script>onkeydown = () => {
        const [began, date, slide] = [performance.now(), Date.now(), [{ translate: 0 }, { translate: '200px' }]];
        const place = (box, ms) => box.style.translate = Math.min(200, ms / 5) + 'px';
        a.style.translate = '200px';
        b.animate(slide, { duration: 1000, fill: 'forwards' });
        e.animate(slide, { duration: 1000, fill: 'forwards' }).startTime = performance.now();
        requestAnimationFrame(function draw(time) {
          for (const end = performance.now() + 70; performance.now() < end; );
          place(c, time - began);
          if (time - began < 1000) requestAnimationFrame(draw);
        });
        const timer = setInterval(() => (place(d, Date.now() - date), Date.now() - date >= 1000 && clearInterval(timer)), 10);
        frames[0].postMessage(0, '*');
        document.querySelector('video').play();
        pane.scrollTo({ left: -200, behavior: 'smooth' });
      }</script>`,
  };
  const run = await film(t, pages, [{ press: 'Enter', dwell: 1.3 }], { meta: { ...meta, fps: 20 } });
  assert.equal(run.sidecar.timeline.capture.clock, 'stepped');
  const path = row => run.of(0).map(tick => tick.find(BLACK, [row * 20 + 8, row * 20 + 9]).left);
  for (const [row, name] of rows.entries()) {
    const [own, first] = [path(row), path(0)];
    const moves = own.slice(1).flatMap((left, at) => (left === own[at] ? [] : [left - own[at]]));
    assert.ok(moves.length >= (name === 'video' ? 17 : 20) && own.at(-1) >= 199, `${name}: ${own}`);
    const slack = ['frame', 'video'].includes(name) ? 21 : 2;
    assert.ok(
      own.every((left, at) => Math.abs(left - first[at]) <= slack),
      `${name}: ${own} beside ${first}`,
    );
  }
  const scrolled = [...new Set(path(rows.length))];
  assert.ok(scrolled.length >= 7 && scrolled.at(-1) === 200, `${scrolled}`);
});

test('time in which nothing changes is skipped, and a slow answer takes its time on the page', async t => {
  const pages = {
    '/answer': slow(500, 'Saved.'),
    '/': `<style>@keyframes turn { to { rotate: 1turn } } .busy { animation: turn 1s linear infinite }</style>
      <p id=out style="width: 40px">Idle</p><script>
      const began = Date.now();
      setTimeout(() => tell('woke after ' + Math.round((Date.now() - began) / 1000)), 600_000);
      onkeydown = async () => {
        const sent = performance.now();
        out.className = 'busy';
        requestAnimationFrame(function draw() {
          for (const end = Date.now() + 60; Date.now() < end; );
          if (out.className) requestAnimationFrame(draw);
        });
        out.textContent = await (await fetch('/answer', { signal: AbortSignal.timeout(1500) })).text();
        out.className = '';
        tell(performance.now() - sent);
      }</script>`,
  };
  const steps = [{ wait: 601, hidden: true }, { press: 'Enter' }, { expect: { selector: '#out', text: 'Saved.' } }];
  const run = await play(t, pages, steps, { meta: { ...meta, fps: 40 } });
  assert.equal(run.stderr, '');
  assert.equal(run.told[0], 'woke after 600');
  assert.ok(run.told[1] >= 480, run.told[1]);
  assert.ok(run.sidecar.duration_s > 601);
});

test("a view transition, a popup's timer and a count by script each reach their end", async t => {
  const pages = {
    '/popup': "<script>setTimeout(() => tell('popup'), 700)</script>",
    '/': `<p id=out>0</p><a id=popup onclick="window.open('/popup')">Popup</a> <a id=count>Count</a><script>
      count.onclick = () => document.startViewTransition(() => {
        const began = performance.now();
        requestAnimationFrame(function draw(time) {
          document.title = out.textContent = Math.min(1500, Math.round(time - began));
          if (time - began < 1500) requestAnimationFrame(draw);
        });
      })</script>`,
  };
  const run = await play(t, pages, [{ click: '#count' }, { click: '#popup' }, { wait: 1 }], { meta });
  assert.deepEqual([run.stderr, run.steps[0].page_state.title, run.told], ['', '1500', ['popup']]);
});

test("the time that the machine takes over each key is not the reel's", async t => {
  const page = `<input id=field><script>
    let began;
    onkeydown = ({ key }) => {
      began ??= performance.now();
      if (key === 'g') tell(performance.now() - began);
      for (const end = Date.now() + 300; Date.now() < end; );
    }</script>`;
  const run = await play(t, page, [{ type: { into: '#field', text: 'ada king' } }], { meta: { ...meta, fps: 50 } });
  // Seven keys come first, each with a tick or two of 20 ms.
  assert.ok(run.told[0] > 0 && run.told[0] < 300, `${run.told[0]} ms`);
});

test('a stepped clock is refused where timing is judged', async t => {
  const run = await play(t, '', [], { meta, args: ['--fail-on', 'flicker'] });
  assert.match(run.stderr, /--fail-on flicker judges timing[^]*--clock real/);
  assert.deepEqual(run.site.requests, []);
});
