// What a click may change about the whole page: its language, its theme, and whether a dialog is open.

import type { Appearance } from './generated/api.js';
import { isVisible } from './geometry.js';
import { everywhere } from './tree.js';

export const DIALOGS = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]';

export const withoutRegion = (language: string): string => language.toLowerCase().split(/[-_]/)[0] ?? '';

/** From 0 to 1. Undefined for a colour that lets what is behind it show, or that is in another notation. */
function lightnessOf(colour: string): number | undefined {
  const [first = 0, second = 0, third = 0, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  if (alpha < 1) return undefined;
  if (colour.startsWith('okl')) return first;
  return colour.startsWith('rgb') ? (first + second + third) / 765 : undefined;
}

function isDark(): boolean {
  const fillsPage = (layer: Element): boolean =>
    layer.clientWidth >= innerWidth * 0.9 && layer.clientHeight >= innerHeight * 0.9;
  const shells = [...document.querySelectorAll('body > *, body > * > *')].slice(0, 20).filter(fillsPage);
  const layers = [...shells.toReversed(), ...[...document.querySelectorAll(':root, body')].toReversed()];
  const styles = layers.map(layer => getComputedStyle(layer));
  const lightness = styles.map(style => lightnessOf(style.backgroundColor)).find(value => value !== undefined);
  return lightness === undefined ? styles.at(-1)?.colorScheme === 'dark' : lightness < 0.5;
}

export function appearance(): Appearance {
  return {
    language: withoutRegion(document.documentElement?.lang ?? ''),
    isDark: isDark(),
    dialogs: everywhere(DIALOGS).filter(isVisible).length,
  };
}
