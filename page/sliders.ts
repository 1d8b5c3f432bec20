// Sliders that a page draws itself, and that tell their value through ARIA.

import type { SliderState } from './generated/api.js';
import { boxOf, centreOf } from './geometry.js';
import { lineage } from './tree.js';
import { visualProxyOf } from './visual-proxy.js';

const TRACK_LEVELS = 5;
/** A track is at least this many times as long as it is thick, and as its thumb. */
const MIN_TRACK_LENGTH = 3;

/** A hidden range input counts too: its page may take the value only when a key or a drag ends. */
export const isCustomSlider = (element: Element): boolean =>
  element.matches('[role=slider]:not(input)') ||
  (element.matches('input[type=range]') && visualProxyOf(element) !== undefined);

/** The value one step from `wanted`, from which a single key reaches it. Undefined if keys are as quick. */
export function stepBefore(input: HTMLInputElement, wanted: number): number | undefined {
  const [step, [min, max]] = [Number(input.step) || 1, rangeOf(input)];
  const distance = wanted - input.valueAsNumber;
  return wanted >= min && wanted <= max && Math.abs(distance) > 2 * step
    ? wanted - Math.sign(distance) * step
    : undefined;
}

/** The least and greatest values of a slider of either kind. */
export function rangeOf(slider: Element): [min: number, max: number] {
  const bound = (name: string, otherwise: number): number => {
    const value = parseFloat(slider.getAttribute(slider.matches('input') ? name : `aria-value${name}`) ?? '');
    return Number.isNaN(value) ? otherwise : value;
  };
  return [bound('min', 0), bound('max', 100)];
}

export function sliderState(slider: Element): SliderState {
  const [min, max] = rangeOf(slider);
  const thumb = visualProxyOf(slider) ?? slider;
  const own = boxOf(thumb);
  const isTrack = ({ width, height }: typeof own, level: number): boolean =>
    Math.max(width, height) >=
    MIN_TRACK_LENGTH * (level === 0 ? Math.min(width, height) : Math.max(own.width, own.height));
  const track = [...lineage(thumb)].slice(0, TRACK_LEVELS).map(boxOf).find(isTrack) ?? own;
  const vertical = slider.matches('[aria-orientation=vertical]') || track.height > track.width;
  const centre = centreOf(own);
  const value =
    slider instanceof HTMLInputElement ? slider.valueAsNumber : parseFloat(slider.getAttribute('aria-valuenow') ?? '');
  return {
    value: Number.isNaN(value) ? null : value,
    text: slider.getAttribute('aria-valuetext'),
    min,
    max,
    ends: vertical
      ? [track.y + track.height, track.y].map(y => ({ x: 0, y: y - centre.y }))
      : [track.x, track.x + track.width].map(x => ({ x: x - centre.x, y: 0 })),
  } as SliderState;
}
