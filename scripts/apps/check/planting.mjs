// Plants regressions through the proxy, and hears which of them took effect.

/** The page reports here and not to the console, where the report itself could turn a check red. */
const FIRED_PATH = '/__fired/';

/** Runs in the page. */
function plantInPage(regressions, firedPath) {
  if (window !== top) return;
  const TOAST_DELAY_MS = 150;
  // A shift within 500 ms of an input counts as its answer.
  const SHIFT_DELAY_MS = 800;
  const MIN_SHIFT_PX = 16;
  const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
  const parsed = new Promise(resolve => addEventListener('DOMContentLoaded', resolve));
  const fire = ({ name }) => navigator.sendBeacon(firedPath + name);

  /** A change has taken effect only on the side of the fold where it was meant to be. */
  async function fireIfPlaced(regression, element) {
    await parsed;
    await new Promise(requestAnimationFrame);
    // A hidden element has no box, so its neighbour or its parent stands for it.
    const candidates = [element, element.previousElementSibling, element.parentElement];
    const box = candidates.find(each => each?.checkVisibility())?.getBoundingClientRect();
    if (box?.bottom > 0 && box.top >= innerHeight === Boolean(regression.isBelowFold)) fire(regression);
  }

  /** A shift has taken effect only if `change` pushed down something in view. */
  function shift(regression, change) {
    const topOf = element => element.getBoundingClientRect().top;
    const shown = [...document.querySelectorAll('body *')].filter(element => element.checkVisibility());
    const before = shown.map(element => [element, topOf(element)]).filter(([, y]) => y > 0 && y < innerHeight);
    change();
    if (before.some(([element, y]) => topOf(element) - y >= MIN_SHIFT_PX)) fire(regression);
  }

  function notice(text, style) {
    const element = Object.assign(document.createElement('div'), { textContent: text });
    element.style.cssText = `flex: none; height: 48px; padding: 0 20px; font: 16px/48px sans-serif; ${style}`;
    return element;
  }

  const effects = {
    reword(regression, element) {
      const { target, to } = regression;
      const node = [...element.childNodes].find(child => child instanceof Text && child.data.includes(target.text));
      if (!node) return;
      node.data = node.data.replace(target.text, to);
      fireIfPlaced(regression, element);
    },
    restyle(regression, element) {
      const styles = Object.entries(regression.style);
      if (styles.every(([name]) => element.style.getPropertyPriority(name))) return;
      const computed = () => styles.map(([name]) => getComputedStyle(element).getPropertyValue(name)).join();
      const before = computed();
      for (const [name, value] of [['transition', 'none'], ...styles])
        element.style.setProperty(name, value, 'important');
      if (computed() !== before) fireIfPlaced(regression, element);
    },
    async arriveLate(regression, element) {
      if (regression.hasBegun) return;
      regression.hasBegun = true;
      element.style.setProperty('display', 'none', 'important');
      await sleep(SHIFT_DELAY_MS);
      shift(regression, () => element.style.removeProperty('display'));
    },
    async toast(regression) {
      await sleep(TOAST_DELAY_MS);
      const place = 'position: fixed; z-index: 2147483647; bottom: 24px; right: 24px; pointer-events: none';
      const element = document.body.appendChild(notice(regression.text, `${place}; background: #b3261e; color: #fff`));
      fireIfPlaced(regression, element);
      await sleep(regression.duration);
      element.remove();
    },
    async banner(regression) {
      await sleep(SHIFT_DELAY_MS);
      const element = notice('Maintenance is planned for Sunday night.', 'background: #ffe08a; color: #222');
      shift(regression, () => document.querySelector(regression.selector)?.prepend(element));
    },
    throwError(regression) {
      fire(regression);
      window.analytics.track('input');
    },
    async rejectPromise(regression) {
      fire(regression);
      await Promise.resolve('<!doctype html>').then(JSON.parse);
    },
  };

  function isTrigger({ event, text }, { target, key }) {
    if (event === 'input') return target.value === text;
    if (event === 'keydown') return key === text;
    const control = target.closest('a, button, [role]') ?? target;
    return `${control.textContent} ${control.title}`.includes(text);
  }

  for (const regression of regressions) {
    const { effect, target, trigger } = regression;
    if (trigger) {
      const listener = event => {
        if (!isTrigger(trigger, event)) return;
        removeEventListener(trigger.event, listener, true);
        effects[effect](regression);
      };
      addEventListener(trigger.event, listener, true);
    } else {
      // An observer runs before the paint, so the healthy element is never seen.
      new MutationObserver(() => {
        for (const element of document.querySelectorAll(target.selector)) {
          if (element.textContent.includes(target.text) && element.checkVisibility())
            effects[effect](regression, element);
        }
      }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    }
  }
}

/** Replaces what the proxy plants, and gives a set that gains each regression's name as it takes effect. */
export function plant(proxy, regressions) {
  const fired = new Set();
  const inPage = regressions.filter(({ rule }) => !rule);
  const failing = regressions.filter(({ rule }) => rule);
  proxy.set({
    script: `(${plantInPage})(...${JSON.stringify([inPage, FIRED_PATH])})`,
    rules: [
      { path: new RegExp(`^${FIRED_PATH}`), status: 204, onUse: url => fired.add(url.slice(FIRED_PATH.length)) },
      ...failing.map(({ name, rule }) => ({ ...rule, onUse: () => fired.add(name) })),
    ],
  });
  return fired;
}
