// The order in which a person reads an element's children, where the layout does not follow the markup.

import { hasArea } from '../geometry.js';
import { drawnChildren } from '../tree.js';

const MAX_CHILDREN = 300;

/** Flex and grid items can be reordered, and a virtual list puts its reused rows anywhere. */
export function childrenInReadingOrder(element: Element, style: CSSStyleDeclaration): Iterable<Node> {
  const children = drawnChildren(element);
  const first = element.firstElementChild;
  if (!first || element.childElementCount < 2 || element.childElementCount > MAX_CHILDREN) return children;
  const isLaidOut = /flex|grid/.test(style.display);
  if (!isLaidOut && (element.childElementCount < 3 || getComputedStyle(first).position !== 'absolute')) return children;
  const nodes = [...children];
  if (nodes.some(node => node instanceof Text && node.data.trim())) return nodes;
  const items = nodes
    .filter(node => node instanceof Element)
    .map(item => ({ item, box: item.getBoundingClientRect() }));
  const placed = items.filter(({ box }) => hasArea(box));
  const forward = style.direction === 'rtl' ? -1 : 1;
  const compare = ({ box: one }: (typeof items)[0], { box: other }: (typeof items)[0]): number => {
    if (one.bottom <= other.top + 1 || other.bottom <= one.top + 1) return one.top - other.top;
    return one.right <= other.left + 1 || other.right <= one.left + 1 ? forward * (one.left - other.left) : 0;
  };
  const isOutOfOrder = placed.some((item, at) => at > 0 && compare(placed[at - 1] ?? item, item) > 0);
  if (!isOutOfOrder) return nodes;
  const positions = placed.map(({ item }) => getComputedStyle(item).position);
  const areRows =
    positions.every(position => position === 'absolute') && placed.every(({ box }) => box.left === placed[0]?.box.left);
  // Layers over the page have no place in its order.
  if (!areRows && !(isLaidOut && positions.every(position => !/absolute|fixed|sticky/.test(position)))) return nodes;
  return [...placed.toSorted(compare), ...items.filter(({ box }) => !hasArea(box))].map(({ item }) => item);
}
