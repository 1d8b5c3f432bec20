// Text that is replaced for the moment of a picture. The timeline reads on as if it were not.

const originals = new Map<Text, { original: string; standIn: string }>();

/** The page may have written something newer meanwhile. */
export function ownText(node: Text): string {
  const { data } = node;
  const replaced = originals.size > 0 ? originals.get(node) : undefined;
  return replaced?.standIn === data ? replaced.original : data;
}

export function putStandIn(node: Text, standIn: string): void {
  originals.set(node, { original: ownText(node), standIn });
  node.data = standIn;
}

export const hasStandIns = (): boolean => originals.size > 0;

export function removeStandIns(): void {
  for (const [node, { original, standIn }] of originals) if (node.data === standIn) node.data = original;
  originals.clear();
}
