// The numbered list: what a person could use, and what they could read.

import { frameOrigin } from '../aim.js';
import type { Listing, ListOptions } from '../generated/api.js';
import { overlap, viewport } from '../geometry.js';
import { expectAtPress } from '../guard.js';
import { hold } from '../handles.js';
import { Refusal } from '../refusal.js';
import { page } from '../scroll.js';
import { takeOffScreenText } from '../timeline/text.js';
import { descendants, isFrame } from '../tree.js';
import { describeControl } from './control.js';
import { follow, identify, named } from './identity.js';
import { forgetRows } from './rows.js';
import { search } from './search.js';
import { textOf } from './text.js';
import { walk } from './walk.js';

const MATCH_LIMIT = 25;
const HEIR_LIMIT = 300;
const DOCUMENT = String(Math.random());

export function list(options: ListOptions): Listing {
  forgetRows();
  const root = document.documentElement;
  const matches = options.find === null ? undefined : search(options.find, MATCH_LIMIT);
  const window = options.full || matches ? null : overlap(options.window ?? viewport(), viewport());
  const seen = walk(matches?.scopes ?? (root ? [root] : []), window, options);
  const controls = seen.controls.map(named);
  const ids = identify(controls);
  // Frames may hold what is being searched for, whatever surrounds them.
  const frames = matches ? walk(descendants(document).filter(isFrame), null, options).frames : seen.frames;
  return {
    document: DOCUMENT,
    url: location.href,
    title: document.title,
    controls: controls.map((control, position) => describeControl(control, ids[position] ?? 0, controls)),
    text: textOf(seen.lines, controls),
    frames: frames.map(({ owner, clip }) => {
      const { x, y, scale } = frameOrigin(owner);
      const part = overlap(owner.getBoundingClientRect(), clip);
      return {
        owner: hold(owner),
        window: {
          x: (part.x - x) / scale,
          y: (part.y - y) / scale,
          width: part.width / scale,
          height: part.height / scale,
        },
      };
    }),
    cut: seen.cut,
    below: root ? Math.max(0, Math.round(page().scrollHeight - page().scrollTop - innerHeight)) : 0,
    moreMatches: Math.max(0, (matches?.total ?? 0) - MATCH_LIMIT),
    offScreen: takeOffScreenText(),
  };
}

/** The handle of a listed control's current element. */
export function resolve(document_: string, id: number): number {
  const limits = { controls: HEIR_LIMIT, characters: 0 };
  const lookalikes = (name: string): ReturnType<typeof walk>['controls'] => {
    const inView = walk([document.documentElement], viewport(), limits).controls;
    const elsewhere = name ? walk(search(name, HEIR_LIMIT).scopes, null, limits).controls : [];
    return [...inView, ...elsewhere.filter(({ element }) => !inView.some(other => other.element === element))];
  };
  const followed = document_ === DOCUMENT ? follow(id, lookalikes) : 'on a page that has since been left';
  if (typeof followed === 'string') throw new Refusal('stale', followed);
  expectAtPress(followed.check);
  return hold(followed.element);
}
