// The script that runs in an isolated world of every frame. Rust calls `__clickcast.call(name, arguments)`.
// The table in crates/browser/src/page/api.rs declares each method.

import { activity, skipTimers } from './activity.js';
import { aim, aimOnScreen, aimThrough, hitAt, revealThrough } from './aim.js';
import { describe } from './aria.js';
import { dismissBrowserDialogs, recreateOwnFrame } from './browser-dialogs.js';
import { expectProbe, probeArrived } from './delivery.js';
import { appearance } from './appearance.js';
import { details, selectorByRole } from './discover.js';
import { beforeOpening, dropdownFor, findOption } from './dropdowns.js';
import { choose, contentOf, fileInputFor, focus, optionsFor, selectFor } from './fields.js';
import { loadingFonts } from './fonts.js';
import { hiddenMethod } from './forms.js';
import { frameMatrix, mapBox } from './frames.js';
import { hasMainPane, leaveFullPage, prepareFullPage } from './full-page.js';
import type { AimOptions, Caret, FrameAim, PageApi } from './generated/api.js';
import { type Box, boxOf, centreOf, isVisible, overlap, pictured, type Point, viewport, zoom } from './geometry.js';
import { guard, listenForInput, release } from './guard.js';
import { held, hold } from './handles.js';
import { ask, connectHooks, greetHooks } from './hooks-client.js';
import { inspect } from './inspect.js';
import { list, resolve } from './list/index.js';
import { beginOutcome, fingerprint, outcome } from './outcome.js';
import { mayAddElement, noteBeginning, outstanding, watchLoad } from './outstanding.js';
import { readPdf } from './pdf.js';
import { coverLines, describeAt, fontWidths, outline, uncoverLines } from './outline.js';
import { Refusal } from './refusal.js';
import { controlBoxes, controlHints, optionList } from './reel-hints.js';
import { beginRepaint, takeRepaint } from './repaint.js';
import { isInView, screenful, scrollBy, scrollIntoView, takesOnlyWheel } from './scroll.js';
import { cover, coverSecrets, uncover } from './secrets/cover.js';
import { isSecret } from './secrets/fields.js';
import { endTyping } from './secrets/finder.js';
import {
  flushSecretValues,
  forgetScriptedValues,
  ordinaryScriptedValues,
  watchSecretValues,
} from './secrets/values.js';
import { hasGeneratedName } from './selectors/generated-names.js';
import { lastingSelector, shortSelector } from './selectors/lasting.js';
import { query } from './selectors/query.js';
import { nearest } from './selectors/suggest.js';
import { reportRepaints } from './repaint-reports.js';
import { keepSelectsShut } from './selects.js';
import { begin, settle } from './settle.js';
import { isShown, isShownOrFading, shownText } from './shown.js';
import { sliderState } from './sliders.js';
import { beginStill, boxesMatching, boxesThrough, endStill, flatten, holdAnimations } from './still.js';
import { restoreStorage, saveStorage } from './storage/origin.js';
import { addStyles } from './styles.js';
import { synthesizeDrags } from './synthetic-drag.js';
import { tick } from './tick.js';
import { callbacksRun, nextFrame } from './time.js';
import { flushAccess, watchAccess } from './timeline/access.js';
import { textInView } from './timeline/seen.js';
import { flushShifts, watchShifts } from './timeline/shifts.js';
import { flushText, watchText } from './timeline/text.js';
import { addShadowRoot, closest, focusedElement, noteNewDocument } from './tree.js';
import {
  copySelection,
  fieldFor,
  focusedField,
  followFocus,
  paste,
  selectContent,
  startTyping,
  typed,
} from './typing.js';
import { watchResources } from './waits.js';
import { type Beginning, INPUT_BEGAN } from './wire.js';

const MAX_HANDLES = 5;
const VISIBILITY = { laid_out: isVisible, shown: isShown, shown_or_fading: isShownOrFading };

const methods = {
  begin(beginning: Beginning & { inputs: number }) {
    if (!callbacksRun) return;
    dispatchEvent(new CustomEvent(INPUT_BEGAN, { detail: beginning.inputs }));
    listenForInput();
    endTyping();
    forgetScriptedValues();
    begin(beginning);
    noteBeginning(beginning);
    beginRepaint();
    beginOutcome(beginning);
  },
  async settle(sliceMs: number, listOnly: boolean, unseen: boolean, heldUrls: string[]) {
    const status = await settle(sliceMs, listOnly, unseen, heldUrls);
    flushSecretValues();
    await flushAccess();
    if (callbacksRun && (status.settled || sliceMs === 0)) {
      flushText();
      flushShifts();
    }
    return status;
  },
  async nextFrame() {
    await nextFrame();
  },
  tick,
  controlHints: (handle: number) => controlHints(held(handle)),
  controlBoxes,
  outstanding,
  mayAddElement,
  isLink: (handle: number) => closest(held(handle), 'a[href]:not([href^="#"])') !== undefined,
  shownText: (handle: number) => shownText(held(handle)),
  cover,
  scriptedValues: ordinaryScriptedValues,
  restoreStorage,
  saveStorage,
  list,
  resolve,
  details,
  appearance,
  blockSockets: () => ask('blockSockets'),
  placeBoxes: (owner: number, boxes: Box[]) => boxes.map(box => mapBox(frameMatrix(held(owner)), box)),
  selectorByRole: (handle: number) => selectorByRole(held(handle)),
  selectorFor: (handle: number) => lastingSelector(held(handle)),
  hasGeneratedName,
  outcome,
  fingerprint,
  location: () => ({ url: location.href, title: document.title }),
  query(selector: string, visibility: keyof typeof VISIBILITY) {
    const { elements, frames } = query(selector);
    return {
      count: elements.length,
      visible: elements.some(VISIBILITY[visibility]),
      handles: elements.slice(0, MAX_HANDLES).map(hold),
      frames: frames.map(frame => ({ owner: hold(frame.owner), selector: frame.selector })),
    };
  },
  nearest,
  suggest: (handle: number) => ({
    selector: shortSelector(held(handle)),
    description: describe(held(handle)),
    score: 1,
  }),
  hit(at: Point) {
    const { element, inside } = hitAt(at);
    return { handle: hold(element), inside };
  },
  centre: () => ({ x: (viewport().width * zoom()) / 2, y: (viewport().height * zoom()) / 2 }),
  zoom,
  isInView: (handle: number) => isInView(held(handle)),
  visibleBox(handle: number) {
    if (!isVisible(held(handle))) throw new Refusal('hidden');
    return boxOf(held(handle));
  },
  content: (handle: number) => ({ text: contentOf(held(handle)), secret: isSecret(held(handle)) }),
  aim: (handle: number, options: AimOptions) => aim(held(handle), options),
  aimThrough: (owner: number, inner: FrameAim, acceptMoving: boolean) => aimThrough(held(owner), inner, acceptMoving),
  aimOnScreen,
  textInView,
  outline,
  coverLines,
  uncoverLines,
  describeAt,
  fontWidths,
  inspect: (handle: number) => inspect(held(handle)),
  picturedBox: (handle: number) => pictured(boxOf(held(handle))),
  readIgnoredBodies: () => ask('readIgnoredBodies') ?? false,
  activity,
  skipTimers,
  origin: () => self.origin,
  beginStill,
  loadingFonts,
  holdAnimations,
  flatten,
  endStill,
  boxesMatching,
  boxesThrough: (owner: number, boxes: Box[]) => boxesThrough(held(owner) as HTMLElement, boxes),
  hasMainPane,
  prepareFullPage,
  leaveFullPage,
  takeRepaint,
  readPdf,
  guard: (handle: number, at: Point) => guard(held(handle), at),
  release,
  expectProbe,
  probeArrived,
  dismissBrowserDialogs,
  recreateOwnFrame,
  async reveal(handle: number, glide: boolean) {
    if (!isVisible(held(handle)) && !held(handle).checkVisibility()) throw new Refusal('hidden');
    if (window !== top || !isInView(held(handle))) await scrollIntoView(held(handle), 'center', glide);
    return centreOf(overlap(boxOf(held(handle)), viewport()));
  },
  revealThrough: (owner: number, inner: Point) => revealThrough(held(owner), inner),
  screenful: (handle: number | null) => screenful(handle === null ? undefined : held(handle)),
  takesOnlyWheel: (handle: number) => takesOnlyWheel(held(handle)),
  scrollBy: (handle: number | null, dx: number, dy: number, glide: boolean) =>
    scrollBy(handle === null ? undefined : held(handle), dx, dy, glide),
  focus: (handle: number) => focus(held(handle)),
  insertText: (text: string) => document.execCommand('insertText', false, text),
  focusIsSecret: () => [focusedElement() ?? []].flat().some(isSecret),
  fieldFor: (handle: number) => fieldFor(held(handle)),
  focusedField: () => [focusedField() ?? []].flat().map(hold)[0],
  startTyping: (handle: number, text: string, caret: Caret, secret: boolean) =>
    startTyping(held(handle), text, caret, secret),
  selectContent: (handle: number) => selectContent(held(handle)),
  followFocus,
  paste,
  copySelection,
  typed,
  sliderState: (handle: number) => sliderState(held(handle)),
  dropdownFor: (handle: number) => dropdownFor(held(handle)),
  beforeOpening,
  findOption: (handle: number, label: string, scroll: boolean) => findOption(held(handle), label, scroll),
  selectFor: (handle: number) => hold(selectFor(held(handle))),
  checkOptions(handle: number, wanted: string[]) {
    const select = selectFor(held(handle));
    return optionList(select, optionsFor(select, wanted)[0]);
  },
  choose: (handle: number, wanted: string[]) => choose(selectFor(held(handle)), wanted),
  fileInputFor(handle: number, files: number) {
    const input = fileInputFor(held(handle), files);
    return input ? hold(input) : null;
  },
} satisfies PageApi;

/** Catches up with a document that has come without a new run of this script. */
function checkDocument(): void {
  if (noteNewDocument() && callbacksRun) greetHooks();
}

export async function call(name: keyof typeof methods, args: unknown[]): Promise<object> {
  try {
    checkDocument();
    return { value: (await Reflect.apply(methods[name], undefined, args)) ?? null };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: { reason: error.reason, detail: error.message } };
    const name = hiddenMethod();
    throw name ? new Error(`the page has a form field named "${name}", which hides that method of its form`) : error;
  }
}

if (!Object.hasOwn(globalThis, '__clickcast')) {
  Object.defineProperty(globalThis, '__clickcast', {
    value: {
      call,
      checkDocument,
      cover,
      uncover,
      addStyles,
      hold,
      held,
      focusedElement,
      synthesizeDrags,
      keepSelectsShut,
      reportRepaints,
    },
  });
  coverSecrets();
  if (callbacksRun) {
    connectHooks(addShadowRoot);
    listenForInput();
    watchText();
    watchShifts();
    watchSecretValues();
    watchLoad();
    watchAccess();
    watchResources();
  }
}
