// Outcomes that come late, pass quickly or never come.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { browserProcesses, eventually } from '../../support/browser.mjs';
import { never, slow } from '../../support/site.mjs';
import { click, STATUS } from './parts.mjs';

export const timing = {
  'long-poll': {
    pages: {
      '/': `<button onclick="fetch('/api/star').then(() => done('Starred'))">Star</button>${STATUS}
        <script>(async () => { for (;;) await fetch('/api/inbox'); })().catch(() => {})</script>`,
      '/api/inbox': never,
      '/api/star': slow(50, ''),
    },
    async drive(agent) {
      const reply = await agent.act('CLICK', /^button 'Star'/);
      assert.doesNotMatch(reply.text, /pending/);
      return reply;
    },
    told: ['Starred'],
    shown: [/Starred/],
  },
  debounce: {
    pages: {
      '/': `<input type=search aria-label=City id=field>${STATUS}<script>
        let timer;
        field.oninput = () => {
          clearTimeout(timer);
          timer = setTimeout(async () => { if (field.value === 'lis') done(await (await fetch('/api/cities')).text()); }, 300);
        };</script>`,
      '/api/cities': slow(200, 'Lisbon, Portugal'),
    },
    drive: agent => agent.act('TYPE', /^searchbox 'City'/, 'lis'),
    told: ['Lisbon, Portugal'],
    shown: [/Lisbon, Portugal/],
  },
  'slow-fetch': {
    pages: {
      '/': `<button onclick="fetch('/api/report').then(response => response.text()).then(done)">Build report</button>${STATUS}`,
      '/api/report': slow(1200, 'Revenue is up'),
    },
    drive: click(/^button 'Build report'/),
    told: ['Revenue is up'],
    shown: [/Revenue is up/],
  },
  toast: {
    pages: `<button id=pay>Pay</button><script>
      pay.onclick = () => {
        const toast = Object.assign(document.createElement('div'), { textContent: 'Card declined', style: 'position:fixed;top:9px;right:9px' });
        document.body.append(toast);
        setTimeout(() => { toast.remove(); tell('toast gone'); }, 120);
      };</script>`,
    drive: click(/^button 'Pay'/),
    told: ['toast gone'],
    shown: [/^! shown for \d+ ms: 'Card declined'/m],
  },
  spinner: {
    pages: `<style>@keyframes turn { to { rotate: 360deg } } @keyframes bob { to { translate: 0 12px } }</style>
      <div role=progressbar style="width:30px;height:30px;border:4px dotted;animation:turn 1s linear infinite"></div><p id=clock></p>
      <button style="padding:20px;animation:bob .4s infinite alternate" onclick="done('Import stopped')">Stop</button>${STATUS}
      <script>setInterval(() => { clock.textContent = 'Elapsed ' + Math.round(performance.now()) + ' ms'; }, 30)</script>`,
    drive: click(/^button 'Stop'/),
    told: ['Import stopped'],
    shown: [/Import stopped/],
    hidden: /^! (pending|shown for)/m,
  },
  'busy-loop': {
    alone: true,
    pages: {
      '/': `<button onclick="tell('looping'); for (;;);">Compute</button>`,
      '/next': `<button onclick="tell('recovered')">Continue</button>`,
    },
    async drive(agent) {
      const reply = await agent.act('CLICK', /^button 'Compute'/);
      await agent.call('navigate', { url: `${agent.site.url}/next` });
      await agent.act('CLICK', /^button 'Continue'/);
      return reply;
    },
    told: ['looping', 'recovered'],
    refused: true,
    shown: [/^Failed: .*(endless loop|not responding)/],
  },
  'client-exit': {
    alone: true,
    needsProc: true,
    pages: `<h1>Still open</h1><script>tell('opened')</script>`,
    async drive({ server, opened }) {
      assert.notDeepEqual(browserProcesses(server.temporary), []);
      await server.client.close();
      assert.ok(await eventually(() => browserProcesses(server.temporary).length === 0), 'a browser process stayed');
      assert.ok(
        await eventually(() => readdirSync(server.temporary).length === 0),
        `files stayed: ${readdirSync(server.temporary)}`,
      );
      return opened;
    },
    told: ['opened'],
    shown: [/Still open/],
  },
};
