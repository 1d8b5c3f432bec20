// What a page shows of waiting, for `whatif`, which holds it against the same page when all is well.

import { animations, busySigns, CONTROL, isSpinner, readsAsBusy } from './busy.js';
import type { Activity } from './generated/api.js';
import { hasArea, overlap, viewport } from './geometry.js';
import { ask } from './hooks-client.js';
import { reportableText } from './secrets/finder.js';
import { cut, squeeze } from './text.js';
import { isAlert } from './timeline/notice.js';
import { flushText } from './timeline/text.js';
import { closest, descendants } from './tree.js';

const MAX_ELEMENTS = 20_000;
const DRAWN = 'img, canvas, video, iframe, embed, object';
/** A smaller picture is an icon or a logo. */
const MIN_DRAWN_PX = 100;
const SEEN = { opacityProperty: true, visibilityProperty: true };

function nameOf(element: Element): string {
  const classes = [...element.classList].toSorted().map(name => `.${name}`);
  return `${element.localName}${classes.join('')}`;
}

/** All that may say "wait" about an element without any text. */
function shapeOf(element: Element): string {
  const { opacity, cursor } = getComputedStyle(element);
  const marks = [
    Number(opacity) < 0.9 && 'dim',
    /wait|progress/.test(cursor) && 'cursor',
    element.matches(':disabled, [aria-disabled=true]') && 'disabled',
    element.matches('img') && element.getAttribute('src')?.slice(0, 200),
  ];
  return [nameOf(element), ...marks.filter(Boolean)].join(' ');
}

export function activity(): Activity {
  flushText();
  const [screen, shapes, busyTexts, alerts] = [viewport(), new Set<string>(), new Set<string>(), [] as string[]];
  let isDrawn = false;
  for (const element of descendants(document).slice(0, MAX_ELEMENTS)) {
    const box = overlap(element.getBoundingClientRect(), screen);
    if (!hasArea(box) || !element.checkVisibility(SEEN)) continue;
    shapes.add(shapeOf(element));
    isDrawn ||= element.matches(DRAWN) && Math.min(box.width, box.height) >= MIN_DRAWN_PX;
    const text = squeeze(
      [...element.childNodes].map(node => (node instanceof Text ? reportableText(node) : '')).join(''),
    );
    if (text && readsAsBusy(text, closest(element, CONTROL) !== undefined)) busyTexts.add(text);
    else if (text && isAlert(element, undefined)) alerts.push(text);
  }
  const spinners = animations().filter(animation => isSpinner(animation, false));
  const indicators = [...busySigns(), ...spinners.flatMap(({ effect }) => (effect as KeyframeEffect).target ?? [])];
  return {
    indicators: [
      ...new Set(
        indicators.map(element => cut(element.id ? `${element.localName}#${element.id}` : nameOf(element), 60)),
      ),
    ],
    shapes: [...shapes],
    busyTexts: [...busyTexts],
    alerts,
    isDrawn,
    awaitsAnswer: ask('awaitsAnswer') ?? false,
  };
}

export function skipTimers(all: boolean): boolean {
  const { requests = [], operations = [] } = ask('work') ?? {};
  const isWorking = [...requests, ...operations].some(({ latest, ageMs }) => latest && ageMs < 1000);
  return Boolean(ask('skipTimers', all)) || isWorking;
}
