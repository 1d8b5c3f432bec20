// The site that the Playwright projects here test.
const TOAST = `<style>body { font: 20px sans-serif; margin: 40px } button, input { font: inherit }</style><script>
function toast(text) {
  const box = document.body.appendChild(document.createElement('div'));
  box.style = 'position: fixed; right: 20px; bottom: 80px; padding: 20px; background: #c22; color: white';
  box.textContent = text;
  // However busy the machine is, it is drawn before it goes.
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => { box.remove(); document.title = 'gone'; }, 100)));
}
function toastAtOnce(text) {
  const sight = new IntersectionObserver(entries => entries.at(-1).isIntersecting && (sight.disconnect(), toast(text)));
  sight.observe(document.body);
}
</script>`;

export const PAGES = {
  '/shop': `${TOAST}<h1>Kettles</h1><p hidden>Sold out</p>
    <button onclick="toast('Card declined')">Pay</button>
    <button onclick="window.open('/receipt')">Receipt</button>
    <button onclick="this.textContent = confirm('Empty the cart?') ? 'Emptied' : 'Kept'">Empty</button>
    <button onclick="fetch('/missing'); console.error('%s is unknown', 'stock'); null.count">Stock</button>
    <script>function banner() { document.body.insertAdjacentHTML('afterbegin', '<p style="height: 120px">Sale</p>'); }</script>`,
  '/receipt': `${TOAST}<h1>Thank you</h1><script>console.log('receipt began'); toastAtOnce('Printing')</script>`,
  '/framed': `<h1>Outside</h1><iframe id="bank" style="margin-left: 500px" src="OTHER/bank"></iframe>
    <iframe sandbox srcdoc="<p>Small print</p>"></iframe>`,
  '/nested': `<h1>Outside</h1><p><iframe src="/receipt"></iframe></p><iframe loading="lazy" style="margin-top: 9000px" src="/shop"></iframe>`,
  '/bank': `${TOAST}<button onclick="toast('Approved')">Approve</button><script>toastAtOnce('Connecting')</script>`,
  '/odd': `<script>const Text = 1, Element = 2; window.MutationObserver = window.getComputedStyle = null;</script>
    <h1>Odd</h1><div id="host"></div><script>const root = host.attachShadow({ mode: 'closed' });</script>`,
  '/login': `${TOAST}<h1>Sign in</h1><label>Name <input id="name"></label> <input id="a" type="password" oninput="console.log('now ' + value)">
    <input id="b" autocomplete="one-time-code"> <input id="c" autocomplete="cc-number" oninput="value = value.replace(/(\\d{4})(?=\\d)/g, '$1 ')">
    <button onclick="toast('Wrong: ' + a.value); fetch('/missing?q=' + encodeURIComponent(a.value) + '&r=' + b.value)">Go</button>`,
};
