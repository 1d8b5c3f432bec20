// Which licences may be shipped inside clickcast.
import parse from 'spdx-expression-parse';

// MPL asks only that we say where the source is, which the notices do.
const ALLOWED = new Set([
  'MIT',
  'Apache-2.0',
  'BSD-2-Clause',
  'BSD-3-Clause',
  'ISC',
  'Zlib',
  '0BSD',
  'Unlicense',
  'Unicode-3.0',
  'IJG',
  'MPL-2.0',
  'OFL-1.1',
]);

function choose({ license, conjunction, left, right }) {
  if (license) return ALLOWED.has(license) ? [license] : undefined;
  const sides = [choose(left), choose(right)];
  // We have MIT's text for a part that comes with none.
  if (conjunction === 'or') return sides.find(side => side?.join() === 'MIT') ?? sides.find(Boolean);
  return sides.every(Boolean) ? sides.flat() : undefined;
}

function parsed(expression) {
  try {
    // Older crates write `MIT/Apache-2.0`.
    return parse(expression.replaceAll('/', ' OR '));
  } catch {
    return undefined;
  }
}

/** The licences that we take a part under. It throws if the part offers none that we may ship. */
export function licencesOf({ name, licence }) {
  const tree = parsed(licence);
  const chosen = tree && choose(tree);
  if (chosen) return chosen;
  throw new Error(
    `${name} cannot be shipped in clickcast: its licence is ${licence ?? 'not stated'}. ` +
      'Remove it or, if the licence is permissive, add that to scripts/lib/licences.mjs.',
  );
}
