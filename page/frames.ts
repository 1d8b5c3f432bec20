// Converts between a frame's own viewport and the document that holds it, through any scaling and rotation.

import { type Box, type Point, union } from './geometry.js';
import { lineage } from './tree.js';

/** An element's own rotation, scaling and skew, as seen from the front. */
function linearPartOf(element: Element): DOMMatrix {
  const { rotate, scale, transform, zoom, display } = getComputedStyle(element);
  const matrix = new DOMMatrix().scale(Number(zoom) || 1);
  if (display === 'inline' && !element.matches('iframe, frame')) return matrix;
  if (/^-?[\d.]+deg$/.test(rotate)) matrix.rotateSelf(parseFloat(rotate));
  const [across = 1, down = across] = /^-?\d/.test(scale) ? scale.split(' ').map(Number) : [];
  const { a, b, c, d } = new DOMMatrix(transform);
  return matrix.scale(across, down).multiply(new DOMMatrix([a, b, c, d, 0, 0]));
}

/** The matrix that takes a point of the frame that `owner` shows to the viewport of `owner`'s document. */
export function frameMatrix(owner: Element): DOMMatrix {
  const outer = owner.getBoundingClientRect();
  const { offsetWidth = outer.width, offsetHeight = outer.height } = owner as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const styled = [...lineage(owner)].reduce((inner, at) => linearPartOf(at).multiply(inner), new DOMMatrix());
  // The measured width also has any scaling that no style tells of, such as an SVG's view box.
  const linear = styled.scale(
    outer.width / (Math.abs(styled.a) * offsetWidth + Math.abs(styled.c) * offsetHeight) || 1,
  );
  // Whatever the transform, the centre of the frame is the centre of its bounding box.
  return new DOMMatrix()
    .translate(outer.x + outer.width / 2, outer.y + outer.height / 2)
    .multiply(linear)
    .translate(
      owner.clientLeft + parseFloat(paddingLeft) - offsetWidth / 2,
      owner.clientTop + parseFloat(paddingTop) - offsetHeight / 2,
    );
}

export function mapPoint(matrix: DOMMatrix, point: Point): Point {
  const { x, y } = matrix.transformPoint({ x: point.x, y: point.y });
  return { x, y };
}

/** The upright box around a box's image. */
export function mapBox(matrix: DOMMatrix, { x, y, width, height }: Box): Box {
  const corners = [x, x + width].flatMap(across => [y, y + height].map(down => ({ x: across, y: down })));
  return union(corners.map(corner => ({ ...mapPoint(matrix, corner), width: 0, height: 0 })));
}
