// The numbered list: what a person could use, and what they could read.

import { frameMatrix, mapBox } from '../frames.js';
import type { Listing, ListOptions } from '../generated/api.js';
import { overlap, viewport } from '../geometry.js';
import { expectAtPress } from '../guard.js';
import { hold } from '../handles.js';
import { listensFor } from '../hooks-client.js';
import { Refusal } from '../refusal.js';
import { page } from '../scroll.js';
import { takeOffScreenText } from '../timeline/text.js';
import { descendants, isFrame } from '../tree.js';
import { describeControls } from './control.js';
import { excerptsOf } from './excerpts.js';
import { follow, identify, type Named, named } from './identity.js';
import { isPartlyDrawn } from './kinds.js';
import { forgetRows } from './rows.js';
import { search } from './search.js';
import { textOf } from './text.js';
import { walk } from './walk.js';

const MATCH_LIMIT = 25;
/** A search reads this much around its matches, and keeps the lines that have one. */
const SEARCHED_CHARACTERS = 5_000_000;
const MAX_UNSIFTED = 1200;
const MAX_WHOLE_LINE = 240;
const MAX_COUNTED = 10_000;
const HEIR_LIMIT = 300;
const DOCUMENT = String(Math.random());

/** Drops each link that is the double of an earlier one: the same words, URL and data, and no script of its own. */
function withoutDoubles(controls: Named[]): Named[] {
  const seen = new Set<string>();
  return controls.filter(({ element, role, name, floats }) => {
    if (role !== 'link' || !(element instanceof HTMLAnchorElement)) return true;
    if (/^(#|javascript:|$)/.test(element.getAttribute('href') ?? '') || listensFor(element)) return true;
    const data = [...element.attributes].filter(attribute => !/^(class|id|style|title|aria-.*)$/.test(attribute.name));
    const key = JSON.stringify([name, data.map(({ value }) => value), floats]);
    return !seen.has(key) && seen.add(key);
  });
}

/** Narrows the text around a search's matches to the matches themselves, where it is long. */
function mentionsIn(text: string[], words: string): { lines: string[]; more: number } {
  const wanted = words.trim().toLowerCase();
  const mentioning = text.filter(line => line.toLowerCase().includes(wanted));
  const isLong = text.reduce((sum, line) => sum + line.length, 0) > MAX_UNSIFTED;
  const lines = (isLong && mentioning.length > 0 ? mentioning : text).flatMap(line => {
    const excerpts = line.length > MAX_WHOLE_LINE ? excerptsOf(line, wanted, MAX_COUNTED) : [];
    return excerpts.length > 0 ? excerpts : [line];
  });
  return isLong
    ? { lines: lines.slice(0, MATCH_LIMIT), more: Math.max(0, lines.length - MATCH_LIMIT) }
    : { lines, more: 0 };
}

export function list(options: ListOptions): Listing {
  forgetRows();
  const root = document.documentElement;
  const matches = options.find === null ? undefined : search(options.find, MATCH_LIMIT);
  const window = options.full || matches ? null : overlap(options.window ?? viewport(), viewport());
  const limits = matches ? { ...options, characters: SEARCHED_CHARACTERS } : options;
  const seen = walk(matches?.scopes ?? (root ? [root] : []), window, limits);
  // What is sought may be among the rows that a virtual list has not drawn.
  const unread = matches?.total === 0 ? descendants(document).filter(isPartlyDrawn) : [];
  const panes = unread.map(element => ({ element, role: 'pane', declared: false, clip: viewport() }));
  const all = [...seen.controls, ...panes].map(named);
  const { text, coveredText } = textOf(seen.lines, all);
  const controls = withoutDoubles(all);
  const mentions = options.find === null ? undefined : mentionsIn(text, options.find);
  const ids = identify(controls);
  // Frames may hold what is being searched for, whatever surrounds them.
  const frames = matches ? walk(descendants(document).filter(isFrame), null, options).frames : seen.frames;
  return {
    document: DOCUMENT,
    url: location.href,
    title: document.title,
    controls: describeControls(controls, ids, options.characters),
    text: mentions?.lines ?? text,
    coveredText,
    frames: frames.map(({ owner, clip }) => ({
      owner: hold(owner),
      window: mapBox(frameMatrix(owner).inverse(), overlap(owner.getBoundingClientRect(), clip)),
    })),
    cut: seen.cut,
    below: root ? Math.max(0, Math.round(page().scrollHeight - page().scrollTop - innerHeight)) : 0,
    moreMatches: Math.max(0, (matches?.total ?? 0) - MATCH_LIMIT) + (mentions?.more ?? 0),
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
