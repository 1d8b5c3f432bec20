// Faults to plant in the apps' flows: a toast, a flicker and a late layout shift. See docs/apps.md.

/** What begins a plant's line in the console. JSON follows it. */
export const LOG_PREFIX = 'planted ';

/** The backgrounds of what is planted, by which it is recognised in a frame. */
export const COLOURS = { toast: [179, 38, 30], shift: [255, 224, 138] };

const on = event => (step, text) => ({ step, event, text });
const [clicked, doubleClicked, typed, loaded] = ['click', 'dblclick', 'input', 'load'].map(on);

// `step` counts from 0 in the app's flow. `text` is in the clicked element, the field's value or the page's path.
const toast = (trigger, text, duration, place) => ({ kind: 'toast', trigger, delay: 300, text, duration, place });
const flicker = (trigger, selector, frames) => ({ kind: 'flicker', trigger, delay: 900, selector, frames });
const shift = (trigger, selector) => ({ kind: 'shift', trigger, delay: 900, selector });

export const PLANTS = {
  gitea: [
    toast(typed(1, 'admin1'), 'Could not reach the server', 300, 'top: 70px; right: 24px'),
    flicker(loaded(4, '/harbor/issues'), '#issue-list', 3),
    shift(clicked(7, 'Labels'), '.page-content'),
  ],
  wagtail: [
    flicker(typed(1, 'admin1'), 'form', 2),
    shift(typed(4, 'Ferry'), 'main'),
    toast(clicked(7, 'Choose an image'), 'Your session is about to expire', 1200, 'bottom: 24px; right: 24px'),
  ],
  jupyterlab: [
    toast(doubleClicked(1, 'ships.csv'), 'Autosave failed, retrying', 600, 'bottom: 48px; right: 24px'),
    flicker(typed(4, 'RATE'), '.jp-DirListing', 3),
    shift(clicked(8, 'Close'), 'body'),
  ],
  streamlit: [
    flicker(typed(2, 'Ada'), '[data-testid=stMainBlockContainer]', 2),
    toast(clicked(3, 'Compute'), 'Rates may be out of date', 2000, 'top: 70px; right: 24px'),
    shift(typed(6, 'Aurora'), '[data-testid=stMainBlockContainer]'),
  ],
  tiddlywiki: [
    flicker(typed(2, 'Tugs'), '.tc-tiddler-frame', 3),
    toast(clicked(5, 'More actions'), 'Sync error: changes not saved', 450, 'bottom: 24px; left: 480px'),
    shift(clicked(7, 'Recent'), '.tc-story-river'),
  ],
  'node-red': [
    flicker(typed(2, 'http'), '#red-ui-workspace-chart', 2),
    shift(clicked(4, 'Cancel'), '#red-ui-editor'),
    toast(clicked(7, 'current flow'), 'Lost connection to the runtime', 900, 'bottom: 40px; left: 24px'),
  ],
  optuna: [
    toast(clicked(3, 'Cancel'), 'Failed to fetch studies', 1500, 'bottom: 24px; left: 90px'),
    shift(typed(4, 'fuel'), 'main .MuiContainer-root'),
    flicker(clicked(8, 'Trial 3'), 'main ul', 3),
  ],
};

/** Runs in the page. Each plant happens once in a tab, and then logs its kind, its box, and its Unix times in ms. */
function plantInPage(plants, prefix, colours) {
  if (window !== top) return;
  const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
  const nextFrame = () => new Promise(requestAnimationFrame);

  function visibleBox(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    return [x, y, Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y].map(Math.floor);
  }

  function notice(kind, text, style) {
    const element = Object.assign(document.createElement('div'), { textContent: text });
    element.style.cssText = `box-sizing: border-box; height: 48px; padding: 0 20px; font: 16px/48px sans-serif;
      background: rgb(${colours[kind]}); ${style}`;
    return element;
  }

  // Each shows its fault and gives the element. One that ends also gives `undo`, which waits for the end.
  const faults = {
    toast({ text, duration, place }) {
      const style = `position: fixed; z-index: 2147483647; pointer-events: none; border-radius: 6px; color: #fff`;
      const element = document.body.appendChild(notice('toast', text, `${style}; ${place}`));
      return { element, undo: () => sleep(duration).then(() => element.remove()) };
    },
    flicker({ selector, frames }) {
      const element = document.querySelector(selector);
      // Opacity leaves the focus and the layout alone.
      const before = element.style.cssText;
      element.style.cssText += '; transition: none; opacity: 0';
      async function undo() {
        for (let frame = 0; frame < frames; frame++) await nextFrame();
        element.style.cssText = `${before}; transition: none`;
      }
      return { element, undo };
    },
    shift({ selector }) {
      const parent = document.querySelector(selector);
      // The banner does not push what is out of the flow.
      for (const child of parent.children) {
        if (getComputedStyle(child).position === 'absolute') child.style.marginTop = '48px';
      }
      const element = notice('shift', 'Maintenance is planned for Sunday night.', 'flex: none; color: #222');
      parent.prepend(element);
      return { element };
    },
  };

  function isTrigger({ event, text }, { target }) {
    if (event === 'load') return location.pathname.endsWith(text);
    if (event === 'input') return target.value === text;
    const control = target.closest('a, button, li, [role]') ?? target;
    return `${control.textContent} ${control.title}`.includes(text);
  }

  for (const plant of plants) {
    const key = prefix + plant.kind;
    async function listener(event) {
      if (sessionStorage.getItem(key) || !isTrigger(plant.trigger, event)) return;
      sessionStorage.setItem(key, 'done');
      await sleep(plant.delay);
      await nextFrame();
      const start = Date.now();
      const { element, undo } = faults[plant.kind](plant);
      const box = visibleBox(element);
      const end = await undo?.().then(Date.now);
      console.log(prefix + JSON.stringify({ kind: plant.kind, box, start, end }));
    }
    addEventListener(plant.trigger.event, listener, { capture: plant.trigger.event !== 'load' });
  }
}

/** The script for the proxy to add. */
export const plantScript = plants => `(${plantInPage})(...${JSON.stringify([plants, LOG_PREFIX, COLOURS])})`;

/** A flow's steps, with a wait after each that sets off a plant, so that the next step does not hide it. */
export function withWaits(steps, plants) {
  return steps.flatMap((step, position) => {
    const plant = plants.find(({ trigger }) => trigger.step === position);
    return plant ? [step, { wait: (plant.delay + (plant.duration ?? 0) + 400) / 1000 }] : [step];
  });
}
