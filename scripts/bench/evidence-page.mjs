// A page on which one brief thing happens, for each kind and seed. `hold` freezes it before or during the event.
import { once } from 'node:events';
import { createServer } from 'node:http';

export const EVENTS = [
  'flash',
  'toast-100ms',
  'toast-1s',
  'spinner',
  'shift',
  'digit',
  'colour',
  'flicker',
  'during-animation',
  'during-scroll',
  'hitch',
  'fade',
  'slow-fade',
  'low-contrast',
];
export const CONTROLS = ['caret'];

const THEMES = [
  { page: '#faf6ef', card: '#fffdf9', ink: '#3b2f2a', faint: '#e2ddd5', accent: '#0f766e', font: 'serif' },
  { page: '#101820', card: '#1b2733', ink: '#d5dee8', faint: '#364350', accent: '#f59e0b', font: 'sans-serif' },
  {
    page: 'linear-gradient(#dbeafe, #fce7f3)',
    card: '#ffffff',
    ink: '#111111',
    faint: '#e0e0e0',
    accent: '#7c3aed',
    font: 'monospace',
  },
];

/** Runs in the page. Each kind gives its length in milliseconds, its element, and what to do at each share of it. */
function play(kind, seed, hold) {
  const $ = selector => document.querySelector(selector);
  const card = document.querySelectorAll('section')[1 + ((seed * 2 + kind.length) % 5)];
  const [toast, slider] = [$('#toast'), $('#slider')];
  const showing = element => share => (element.style.opacity = share === null ? 0 : 1);
  const fading = share => (toast.style.opacity = share === null ? 0 : Math.min(1, 2.5 - Math.abs(share - 0.5) * 5));
  const styling = (element, name, value) => share => (element.style[name] = share === null ? '' : value);
  const part = name => card.querySelector(name);
  const [length, element, apply] = {
    flash: [40, $('#veil'), showing($('#veil'))],
    'toast-100ms': [100, toast, showing(toast)],
    spinner: [
      1000,
      part('i'),
      share => Object.assign(part('i').style, { opacity: share === null ? 0 : 1, rotate: `${share * 720}deg` }),
    ],
    shift: [500, card, styling(card, 'translate', '0 4px')],
    digit: [1000, part('b'), share => (part('b').textContent = share === null ? 3 : 8)],
    colour: [1000, part('button'), styling(part('button'), 'background', '#e54244')],
    flicker: [67, part('p'), styling(part('p'), 'visibility', 'hidden')],
    'during-animation': [400, toast, showing(toast)],
    'during-scroll': [400, toast, showing(toast)],
    hitch: [200, slider, () => {}],
    fade: [600, toast, fading],
    'slow-fade': [2000, toast, fading],
    'low-contrast': [500, part('small'), showing(part('small'))],
    caret: [0, toast, () => {}],
  }[kind] ?? [1000, toast, showing(toast)];
  const at = 700 + ((seed * 137 + kind.length * 53) % 300);
  if (kind === 'caret') part('input').focus();
  if (kind === 'during-animation') $('section').classList.add('busy');

  function draw(time) {
    const during = time >= at && time < at + length;
    apply(during ? (time - at) / length : null);
    if (kind === 'during-scroll') scrollTo(0, Math.min(time, 2500) * 0.4);
    if (kind === 'hitch')
      Object.assign(slider.style, { opacity: 1, left: `${40 + (during ? at : Math.min(time, 2500)) * 0.3}px` });
  }
  if (hold) {
    draw(at + length / 2);
    const { x, y, width, height } = element.getBoundingClientRect();
    if (hold === 'before') draw(0);
    else console.log(JSON.stringify({ kind, box: [x, y, width, height].map(Math.round) }));
    return;
  }
  // No frame's step may pass over the event, however late the frame is.
  let [time, last] = [0, 0];
  const tick = now => {
    const next = time + (last ? now - last : 0);
    [time, last] = [time < at && next > at ? at : next, now];
    draw(time);
    if (time < 3100) requestAnimationFrame(tick);
  };
  draw(0);
  requestAnimationFrame(tick);
}

function html(kind, seed, hold) {
  const { page, card, ink, faint, accent, font } = THEMES[seed % THEMES.length];
  const words = 'harbour ledger parcel quota signal timber voyage window anchor bridge copper'.split(' ');
  const text = (from, count) =>
    Array.from({ length: count }, (_, at) => words[(from * 7 + at * at * seed + at) % words.length]).join(' ');
  const section = at => `<section><h3>${text(at, 2)}</h3><p>${text(at + 1, 14 + (at % 5))}</p>
    Open: <b>3</b> <i></i> <small>Draft saved a moment ago</small><br><button>Publish</button> <input size=10></section>`;
  return `<!doctype html><meta charset=utf-8><style>
    body { margin: 0; background: ${page}; color: ${ink}; font: 14px/1.5 ${font} }
    header { position: sticky; top: 0; z-index: 1; padding: 14px 24px; background: ${accent}; color: #fff; font-size: 18px }
    main { display: grid; grid-template-columns: repeat(3, 1fr); gap: 20px; padding: 20px 60px }
    section { padding: 4px 18px 18px; border-radius: 10px; background: ${card}; box-shadow: 0 1px 4px #0004 }
    i { display: inline-block; width: 12px; height: 12px; border: 2px solid ${accent}; border-top-color: transparent; border-radius: 50%; opacity: 0 }
    small { color: ${faint}; font-size: 14px; opacity: 0 }
    button { margin-top: 8px; padding: 9px 36px; border: 0; border-radius: 6px; background: #1ea64b; color: #fff }
    #toast, #veil, #slider { position: fixed; z-index: 2; opacity: 0 }
    #toast { left: ${300 + ((seed * 211) % 600)}px; top: ${seed % 2 ? 90 : 690}px; padding: 15px 40px; border-radius: 8px; background: #475569; color: #fff }
    #veil { inset: 0; background: #fff }
    #slider { top: 330px; width: 64px; height: 64px; border-radius: 50%; background: ${accent} }
    .busy { background: repeating-linear-gradient(60deg, ${accent} 0 20px, ${card} 20px 40px) 0 0 / 46px 80px; animation: drift .5s linear infinite }
    @keyframes drift { to { background-position: 46px 0 } }
  </style><header>Harbour office</header><main>${Array.from({ length: 30 }, (_, at) => section(at)).join('')}</main>
  <div id=toast>The parcel could not be booked</div><div id=veil></div><div id=slider></div>
  <script>(${play})(...${JSON.stringify([kind, seed, hold])})</script>`;
}

/** Serves /KIND/SEED and /KIND/SEED/HOLD on loopback. */
export async function servePages() {
  const server = createServer(({ url }, response) => {
    const [, kind, seed, hold] = /^\/([a-z0-9-]+)\/(\d+)(?:\/(before|during))?$/.exec(url) ?? [];
    response.writeHead(kind ? 200 : 204, { 'content-type': 'text/html' }).end(kind && html(kind, Number(seed), hold));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
