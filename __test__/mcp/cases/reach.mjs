// Controls that are hard to find or to get at.
import assert from 'node:assert/strict';
import { click, STATUS } from './parts.mjs';

const shadow = mode => ({
  pages: `<x-shell><span slot=label>Save draft</span></x-shell><script>
    customElements.define('x-button', class extends HTMLElement { constructor() { super();
      const root = this.attachShadow({ mode: '${mode}' });
      root.innerHTML = '<button><slot></slot></button><p></p>';
      root.firstChild.onclick = () => { root.lastChild.textContent = 'Draft saved'; tell('saved'); };
    } });
    customElements.define('x-shell', class extends HTMLElement { constructor() { super();
      this.attachShadow({ mode: '${mode}' }).innerHTML = '<h2>Editor</h2><x-button><slot name=label></slot></x-button>';
    } });</script>`,
  drive: click(/^button 'Save draft'/),
  told: ['saved'],
  shown: [/Draft saved/],
});

const frame = origin => ({
  pages: {
    '/': `<h1>Checkout</h1><iframe src="${origin}/card" style="margin:60px;border:9px solid;padding:11px;width:400px;height:200px"></iframe>`,
    '/card': `<p>Total 42 EUR</p><label>Holder <input id=holder></label><button onclick="done('Paid by ' + holder.value)">Pay</button>${STATUS}`,
  },
  async drive(agent) {
    assert.match(agent.opened.text, /Total 42 EUR/);
    await agent.act('TYPE', /^textbox 'Holder'/, 'Ada');
    return agent.act('CLICK', /^button 'Pay'/);
  },
  told: ['Paid by Ada'],
  shown: [/Paid by Ada/],
});

async function scrollTo(agent, wanted) {
  for (let turns = 0; turns < 20 && !agent.lists(wanted); turns++) await agent.act('SCROLL_DOWN', /^pane /);
  return agent.act('CLICK', wanted);
}

const BOARD = `<style>div { width: 160px; padding: 20px; margin: 20px; border: 1px solid; user-select: none }</style>
  <div id=card>Fix login</div><div id=doing>Doing</div><div id=shipped>Shipped</div>${STATUS}`;

const NO_NATIVE_DRAG = 'a driven mouse can start a native drag but not go on with it, so a script sends its events';

export const reach = {
  'shadow-open': shadow('open'),
  'shadow-closed': shadow('closed'),
  'frame-same': frame(''),
  'frame-cross': frame('OTHER'),
  covered: {
    pages: `<button style="position:fixed;left:20px;bottom:20px" onclick="tell('bought')">Buy</button>
      <div id=consent style="position:fixed;inset:auto 0 0;height:90px;background:#eee">We use cookies
      <button style="position:absolute;left:0;bottom:0;width:200px;height:60px" onclick="tell('accepted')">Accept all</button></div>`,
    drive: click(/^button 'Buy' covered/),
    told: [],
    refused: true,
    shown: [/^Failed: .*We use cookies.*error_code: covered/],
  },
  modal: {
    pages: `<button onclick="ask.showModal()">Remove project</button><button onclick="tell('archived')">Archive</button>
      <dialog id=ask><p>This cannot be undone.</p><button onclick="ask.close(); done('Project removed')">Yes, remove</button></dialog>${STATUS}`,
    async drive(agent) {
      assert.match((await agent.act('CLICK', /^button 'Remove project'/)).text, /This cannot be undone/);
      assert.ok(!agent.lists(/^button 'Archive'$/), 'the inert button is listed as usable');
      return agent.act('CLICK', /^button 'Yes, remove'$/);
    },
    told: ['Project removed'],
    shown: [/Project removed/],
  },
  'div-listener': {
    pages: `<div>Plain words</div><div id=card>Open invoice</div>${STATUS}
      <script>card.addEventListener('click', () => done('Invoice opened'))</script>`,
    drive(agent) {
      assert.ok(!agent.lists(/Plain words/));
      return agent.act('CLICK', /^clickable 'Open invoice'/);
    },
    told: ['Invoice opened'],
    shown: [/Invoice opened/],
  },
  'div-pointer': {
    pages: `<div class=plan style="cursor:pointer"><b>Team</b> <span>plan</span></div>${STATUS}
      <script>document.addEventListener('click', event => event.target.closest('.plan') && done('Plan chosen'))</script>`,
    drive: click(/^clickable 'Team plan'/),
    told: ['Plan chosen'],
    shown: [/Plan chosen/],
  },
  'inner-scroll': {
    pages: `<style>html, body { height: 100%; margin: 0; overflow: hidden }</style><h1>Terms</h1>
      <div style="height:300px;width:400px;margin-left:800px;overflow:auto">${'<p style="height:80px">A clause of the terms.</p>'.repeat(14)}
      <button onclick="done('Terms accepted')">I agree</button></div>${STATUS}`,
    drive: agent => scrollTo(agent, /^button 'I agree'$/),
    told: ['Terms accepted'],
    shown: [/Terms accepted/],
  },
  virtual: {
    pages: `${STATUS}<div id=pane style="height:400px;overflow:auto"><div id=rows style="height:400000px;position:relative"></div></div><script>
      const pool = Array.from({ length: 12 }, () => rows.appendChild(document.createElement('button')));
      function draw() {
        const first = Math.floor(pane.scrollTop / 40);
        pool.forEach((row, at) => {
          row.textContent = 'Order ' + (first + at);
          row.style.cssText = 'position:absolute;height:40px;top:' + (first + at) * 40 + 'px';
          row.onclick = () => done('Opened order ' + (first + at));
        });
      }
      pane.onscroll = () => requestAnimationFrame(draw);
      draw();</script>`,
    drive: agent => scrollTo(agent, /^button 'Order 42'/),
    told: ['Opened order 42'],
    shown: [/Opened order 42/],
  },
  'links-20000': {
    pages: `<div style="position:fixed;top:0;right:0">${STATUS}</div>
      ${Array.from({ length: 20_000 }, (_, at) => `<a href="#${at}">Article ${at}</a><br>`).join('')}
      <script>onclick = event => done('Reading ' + event.target.hash)</script>`,
    async drive(agent) {
      await agent.call('observe', { find: 'Article 19876' });
      const reply = await agent.act('CLICK', /^link 'Article 19876'/);
      for (const { text } of agent.replies) assert.ok(text.length < 8000, `a reply has ${text.length} characters`);
      return reply;
    },
    told: ['Reading #19876'],
    shown: [/Reading #19876/],
  },
  'drag-html5': {
    pages: `${BOARD}<script>
      card.draggable = true;
      card.ondragstart = event => event.dataTransfer.setData('text/plain', 'Fix login');
      for (const lane of [doing, shipped]) {
        lane.addEventListener('dragover', event => event.preventDefault());
        lane.addEventListener('drop', event => done(event.dataTransfer.getData('text/plain') + ' moved to ' + lane.id));
      }</script>`,
    drive: agent => agent.act('DRAG', /'Fix login'/, /'Shipped'/),
    told: ['Fix login moved to shipped'],
    except: { firefox: NO_NATIVE_DRAG, webkit: NO_NATIVE_DRAG },
    shown: [/moved to shipped/],
  },
  'drag-pointer': {
    pages: `${BOARD}<script>
      let moves, over;
      card.addEventListener('pointerdown', () => { moves = 0; });
      addEventListener('pointermove', event => { if (event.buttons) moves++; });
      for (const lane of [doing, shipped]) lane.addEventListener('pointerup', () => moves > 2 && done('Card moved to ' + lane.id));
      </script>`,
    drive: agent => agent.act('DRAG', /'Fix login'/, /'Shipped'/),
    told: ['Card moved to shipped'],
    shown: [/moved to shipped/],
  },
  disabled: {
    pages: `<fieldset disabled><button onclick="tell('sent')">Send</button></fieldset>`,
    drive: click(/^button 'Send' disabled/),
    told: [],
    refused: true,
    shown: [/^Failed: .*disabled.*error_code: /],
  },
};
