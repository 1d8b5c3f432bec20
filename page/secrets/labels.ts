// Finds a field's labels. `labels` searches the whole document, which is quadratic when many fields are added at once.

/** Up to this many searches are cheaper than an index. */
const MAX_SEARCHES = 4;

let batch: { searches: number; indexes: Map<Node, Map<string, Element[]>> } | undefined;

/** Runs `work`, which must not change the document. */
export function withLabelIndex(work: () => void): void {
  const outer = batch;
  batch ??= { searches: 0, indexes: new Map() };
  try {
    work();
  } finally {
    batch = outer;
  }
}

function indexOf(root: ParentNode): Map<string, Element[]> {
  const index = new Map<string, Element[]>();
  for (const label of root.querySelectorAll('label[for]')) {
    const id = label.getAttribute('for') ?? '';
    if (!index.get(id)?.push(label)) index.set(id, [label]);
  }
  return index;
}

export function labelsOf(element: Element): Iterable<Element | null> {
  const id = element.getAttribute('id');
  if (id === null) return [element.closest('label')];
  if (!batch || batch.searches++ < MAX_SEARCHES) return (element as HTMLInputElement).labels ?? [];
  const root = element.getRootNode();
  if (!batch.indexes.has(root)) batch.indexes.set(root, indexOf(root as ParentNode));
  return [...(batch.indexes.get(root)?.get(id) ?? []), element.closest('label:not([for])')];
}
