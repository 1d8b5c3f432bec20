// The contrast of an element's text, as WCAG 2 defines it, against the backgrounds of the element and its ancestors.

import type { Contrast } from './generated/api.js';
import { lineage } from './tree.js';

/** Red, green and blue from 0 to 255, each multiplied by the alpha that follows them. */
type Color = number[];

const LUMINANCE_WEIGHTS = [0.2126, 0.7152, 0.0722];
/** Text of this size, or bold text of the second, needs less contrast. */
const LARGE_PX = [24, 18.66] as const;

/** A canvas reads every colour syntax, such as `oklch()`. */
function parse(text: string): Color {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
  canvas.fillStyle = text;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, opaque = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, 1].map(part => (part * opaque) / 255);
}

const over = (top: Color, below: Color): Color => top.map((part, at) => part + (below[at] ?? 0) * (1 - (top[3] ?? 0)));

function luminance(color: Color): number {
  const linear = (part: number): number => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  return LUMINANCE_WEIGHTS.reduce((sum, weight, at) => sum + weight * linear((color[at] ?? 0) / 255), 0);
}

const hex = (color: Color): string =>
  `#${color
    .slice(0, 3)
    .map(part => Math.round(part).toString(16).padStart(2, '0'))
    .join('')}`;

/** `element` is the one that holds the text. */
export function contrastOf(element: Element): Contrast {
  const own = getComputedStyle(element);
  let [text, background, isOnPicture] = [parse(own.color), [0, 0, 0, 0], false];
  for (const at of lineage(element)) {
    const style = getComputedStyle(at);
    isOnPicture ||= style.backgroundImage !== 'none' && (background[3] ?? 0) < 1;
    const layer = (top: Color): Color =>
      over(top, parse(style.backgroundColor)).map(part => part * Number(style.opacity));
    [text, background] = [layer(text), layer(background)];
  }
  const { colorScheme } = getComputedStyle(document.documentElement);
  const isDark =
    colorScheme.includes('dark') &&
    (!colorScheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  const canvas = parse(isDark ? '#121212' : '#fff');
  [text, background] = [over(text, canvas), over(background, canvas)];
  const [one, other] = [luminance(text) + 0.05, luminance(background) + 0.05];
  const isLarge = Number.parseFloat(own.fontSize) >= LARGE_PX[Number(own.fontWeight) >= 700 ? 1 : 0];
  return {
    ratio: isOnPicture ? null : Math.max(one / other, other / one),
    needed: isLarge ? 3 : 4.5,
    text: hex(text),
    background: hex(background),
  };
}
