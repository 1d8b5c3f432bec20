// Whether the page's scripts have changed its picture in a way that is no mutation.

import { wrapAfter, wrapSetter } from '../hooks/wrap.js';

const DRAWING_METHODS = {
  CanvasRenderingContext2D: 'clearRect fillRect strokeRect fill stroke fillText drawImage putImageData',
  WebGLRenderingContext: 'clear',
  WebGL2RenderingContext: 'clear',
  ImageBitmapRenderingContext: 'transferFromImageBitmap',
  GPUCanvasContext: 'getCurrentTexture',
  CSSStyleSheet: 'insertRule deleteRule replaceSync',
};

let hasDrawn = false;
let usesWebGl = false;

export function noteDrawing(): void {
  hasDrawn = true;
}

/** Whether anything was drawn since the last call. WebGL has too many ways to draw, so any callback counts there. */
export function takeDrawing(called: boolean): boolean {
  const drew = hasDrawn || (called && usesWebGl);
  hasDrawn = false;
  return drew;
}

export function hookDrawing(): void {
  for (const [name, methods] of Object.entries(DRAWING_METHODS)) {
    const prototype: object | undefined = Reflect.get(globalThis, name)?.prototype;
    if (prototype) for (const method of methods.split(' ')) wrapAfter(prototype, method, noteDrawing);
  }
  wrapAfter(HTMLCanvasElement.prototype, 'getContext', (_, kind) => (usesWebGl ||= /webgl/.test(String(kind))));
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) wrapSetter(prototype, 'value', noteDrawing);
}
