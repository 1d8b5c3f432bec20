// Every secret is drawn in cyan, which nothing else in a page or a reel is. The heading is blue.
import { never, slow } from '../../support/site.mjs';

const STYLE = `<!doctype html><style>
  body, input, button { font: bold 22px sans-serif }
  h1 { color: #00f; margin: 0; position: fixed; right: 10px; top: 10px }
  .secret { color: #0dd; caret-color: #000 }
  input { display: block; width: 260px; margin: 6px 0 }
  #boxes input { display: inline; width: 24px }
</style>`;

export const PAGES = {
  '/login': `${STYLE}<h1>Sign in</h1><label>Name <input id="who"></label>
    <input name="clave" type="password"><input id="f2" type="password"><input id="locked" type="password" disabled>
    <div id="boxes">${'<input maxlength="1" oninput="this.nextElementSibling?.focus()">'.repeat(6)}</div>
    <button>Go</button><p id="said">Waiting</p>
    <script>document.querySelector('button').onclick = () => {
      const code = [...boxes.children].map(box => box.value).join('');
      said.textContent = 'Wrong: ' + document.querySelector('[name=clave]').value + ' ' + code + f2.value;
      console.error('refused ' + said.textContent);
      throw new TypeError('no session');
    };</script>`,
  '/pay': `${STYLE}<h1>Shop</h1><p id="banner" hidden style="height: 70px">Sale</p>
    <label for="f1">Card number</label><input id="f1" class="secret">
    <input id="f2" class="secret" autocomplete="cc-csc">
    <iframe src="OTHER/bank" style="width: 300px; height: 60px"></iframe>
    <p><button onclick="said.textContent = 'Declined'">Pay</button></p><p id="said" style="color: #0c0"></p>
    <div style="height: 900px"></div>`,
  '/bank': `${STYLE}<input autocomplete="one-time-code" class="secret">`,
  '/receipt': `${STYLE}<h1>Shop</h1><p>Paid with <span class="secret">5555 5555 5555 4444</span></p>
    <p>Key: <span class="secret">sk_test_${'a1B2'.repeat(5)}</span></p>`,
  '/account': `${STYLE}<h1>Shop</h1><p class="secret" id="balance">Balance 1200</p>
    <p>Your code is <span class="secret">905172</span></p><input autocomplete="one-time-code" class="secret">
    <input id="card" autocomplete="cc-number" class="secret"><a href="/receipt">Next</a>`,
  '/busy': `${STYLE}<h1>Busy</h1><p id="said"></p>
    <button onclick="fetch('/slow', { method: 'POST' })">Slow</button>
    <button onclick="fetch('/never', { method: 'POST' })">Stuck</button>
    <button onclick="setTimeout(() => (said.textContent = 'Card declined'), 1500)">Late</button>
    <script>
      fetch('/never?background');
      async function flood(abort) {
        const signal = abort && AbortSignal.timeout(300);
        const ask = (_, n) => fetch((abort ? '/never?' : '/blocked?') + n, signal ? { signal } : {});
        await Promise.allSettled(Array.from({ length: 320 }, ask));
        await fetch('/broken');
      }
    </script>`,
  '/never': never,
  '/broken': slow(0, '', 500),
  '/slow': slow(1500, '', 500),
};
