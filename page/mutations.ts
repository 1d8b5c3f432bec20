// The parser reports each node of a document by itself, and reading them all would cost as much as parsing does.

const MANY_RECORDS = 500;

/** The records, less those that add nodes inside an element that an earlier record has added. */
export function withoutNested(records: MutationRecord[]): MutationRecord[] {
  if (records.length < MANY_RECORDS || document.readyState === 'complete') return records;
  let added: Node | undefined;
  // `Node.prototype`, since a form's fields can hide its methods. It does not look into shadow roots.
  const { contains } = Node.prototype;
  return records.filter(record => {
    if (record.type !== 'childList') return true;
    if (added && contains.call(added, record.target)) return false;
    added = record.addedNodes[0] ?? added;
    return true;
  });
}
