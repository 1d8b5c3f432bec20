// A parsed selector is a chain of parts, each of which works on the matches of the one before.

import { isFrame } from '../tree.js';
import type { Scope } from './css.js';

/** `root` is where the whole chain started. */
type Refine = (found: Element[], root: Scope) => Element[];

/** `source` is the part as a selector of its own, for a frame to read. It is empty if an earlier part's covers it. */
export type Part = { source: string } & ({ find: (scope: Scope) => Element[] } | { refine: Refine });

export interface Matches {
  elements: Element[];
  /** Frames that the selector leads into, with the rest of it. */
  frames: { owner: Element; selector: string }[];
}

export function follow(parts: Part[], root: Scope): Matches {
  const matches: Matches = { elements: [], frames: [] };
  for (const [position, part] of parts.entries()) {
    if ('refine' in part) {
      matches.elements = part.refine(matches.elements, root);
      continue;
    }
    for (const owner of matches.elements.filter(isFrame)) {
      const rest = parts.slice(position).map(({ source }) => source);
      matches.frames.push({ owner, selector: rest.filter(Boolean).join(' >> ') });
    }
    const scopes = position === 0 ? [root] : matches.elements.filter(element => !isFrame(element));
    matches.elements = [...new Set(scopes.flatMap(scope => part.find(scope)))];
  }
  return matches;
}

/** Counted from 0, or from the end if negative. */
export const nth = (source: string, position: number): Part => ({
  source,
  refine: found => [found.at(position) ?? []].flat(),
});
