// What the page has shown since the step began: an answer, or a sign that the answer is still to come.
// The signs hold in any language. The English words are hints, which only make a sign surer or rule it out.

import { hasArea, isVisible, overlap, viewport } from './geometry.js';
import { ELLIPSIS, isFloating } from './timeline/notice.js';
import { closest, liveRoots } from './tree.js';

export interface Signs {
  /** The page says that it is at work: by ARIA, a spinner, or text such as "Saving…". */
  busy: boolean;
  /** A timer has put up a word or two, as a page does that shows its indicator only if the wait is long. */
  delayed: boolean;
  /** A figure such as "40%" or "2 of 5" is counting up. */
  counting: boolean;
  /** It did say so during this step, and no longer does. */
  finished: boolean;
  /** It shows a word or two that could be a status as well as a result, or has only disabled the control. */
  unsure: boolean;
  /** Text has come or gone, or a field was edited. */
  answered: boolean;
  /** All that it has shown is a line or two, which may announce the result as well as be it. */
  terse: boolean;
  /** It has shown new content, such as a menu, a dialog or a view, with no placeholder in it. */
  full: boolean;
  /** It has shown more than a few lines. */
  much: boolean;
  /** A field was edited, so a search or a check may follow after a pause. */
  edited: boolean;
  /** It shows nothing yet. */
  blank: boolean;
}

/** `placeholder` is text that trails off among other content, and `message` is any other line by itself. */
type Status = 'busy' | 'counting' | 'unsure' | 'placeholder' | 'message';

/** More lines than this at once are content, and none of them is a status. */
const MAX_STATUS_LINES = 3;
/** More lines than this in one step are its result. */
const MAX_TERSE_LINES = 5;
const MAX_STATUS_LENGTH = 40;
const MAX_STATUS_WORDS = 4;
/** Something thinner is a caret. */
const MIN_SPINNER_PX = 4;
const MIN_SKELETON_PX = 60;
const MIN_INDICATOR_DELAY = 400;
const BUSY = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]),
  :is(svg, [role=status], [role=img]):is([aria-label$="…"], [aria-label$="..."]):not(a *, button *)`;
export const CONTROL = 'a, button, label, summary, option, [role^=menuitem], [role=option], [role=button], [role=tab]';
const CONTENT = 'h1, h2, h3, h4, li, tr, [role=log], [role=row], [role=tooltip], [role=combobox]';
const DRAWN = 'canvas, video, iframe, embed, object, input, textarea, select, button';
const PROGRESS = /(?<![\d.,])\d{1,2} ?%|^\D*(\d+)(?: ?\/ ?| \p{L}{1,4} )(\d+)\D*$/u;
const BUSY_WORDS = /^((load|sav|search|send|submitt|process|work|upload|fetch|runn)ing|signing in|please wait)\b/i;
const FINAL_WORDS =
  /\b(done|ok|ready|sent|completed?|success\w*|error|online|(sav|finish|fail|connect|add|delet|updat|copi|creat)ed)\b/i;
/** As in "Saving failed". */
const SETBACK_WORDS = /\b(failed|error|did|was|is|not|complete\w*|done)\b/i;

const statuses = new Map<Element, Status>();
const delayedTexts = new Set<Element>();
let earlierSigns = new WeakSet<Element | Animation>();
let pressed: Element | undefined;
let answered = false;
/** Text has been shown outside the control that was pressed. */
let answeredElsewhere = false;
let edited = false;
let linesShown = 0;
let wasBusy = false;
let hasContent = false;

export const animations = (): Animation[] => liveRoots().flatMap(root => root.getAnimations());
export const busySigns = (): Element[] =>
  liveRoots()
    .flatMap(root => [...root.querySelectorAll(BUSY)])
    .filter(isVisible);

export const pressedControl = (): Element | undefined => pressed;

function noteInput(event: Event): void {
  if (event.type === 'click') pressed = closest(event.composedPath()[0] as Element, 'button, [role=button], input');
  else answered = edited = true;
}

export function resetSigns(running: Animation[]): void {
  earlierSigns = new WeakSet([...busySigns(), ...running]);
  statuses.clear();
  delayedTexts.clear();
  pressed = undefined;
  answered = answeredElsewhere = edited = wasBusy = false;
  linesShown = 0;
  for (const type of ['click', 'input', 'beforeinput']) addEventListener(type, noteInput, true);
}

function isUnderWay(text: string): boolean {
  const [progress, done, total] = PROGRESS.exec(text) ?? [];
  return progress !== undefined && (done === undefined || Number(done) < Number(total));
}

/** Whether text is a few words, with no figure and no end of a sentence. */
function isPhrase(text: string): boolean {
  return text.length <= MAX_STATUS_LENGTH && text.split(' ').length <= MAX_STATUS_WORDS && !/\d|[.!?。！✓✔]/.test(text);
}

/** Whether a line reads as "Loading…" does. In a control, only its words can tell. */
export function readsAsBusy(text: string, isInControl: boolean): boolean {
  const trailsOff = ELLIPSIS.test(text) && !isInControl && text.split(' ').length <= MAX_STATUS_WORDS;
  return text.length <= MAX_STATUS_LENGTH && (trailsOff || (BUSY_WORDS.test(text) && !SETBACK_WORDS.test(text)));
}

function statusOf(owner: Element, text: string, isAlone: boolean): Status | undefined {
  const isShort = text.length <= MAX_STATUS_LENGTH;
  const trailsOff = isShort && ELLIPSIS.test(text);
  const soundsBusy = isShort && BUSY_WORDS.test(text);
  if (!(isAlone || trailsOff || soundsBusy) || (!trailsOff && FINAL_WORDS.test(text))) return undefined;
  if (soundsBusy && (isAlone || trailsOff)) return 'busy';
  // The label of a menu item ends in an ellipsis too.
  const control = closest(owner, CONTROL);
  if (control && control !== pressed) return undefined;
  if (!isAlone) return 'placeholder';
  if (closest(owner, CONTENT)) return trailsOff ? 'placeholder' : undefined;
  if (trailsOff) return 'busy';
  if (isShort && isUnderWay(text)) return 'unsure';
  if (!/\p{L}/u.test(text) || isFloating(owner)) return undefined;
  return isPhrase(text) ? 'unsure' : 'message';
}

/** Notes the lines that one change has taken off the screen and put on it. `isOwn` if the step caused it. */
export function noteText(
  gone: Element[],
  shown: { owner: Element; text: string; isTick: boolean }[],
  isOwn: boolean,
  timerMs: number,
): void {
  for (const owner of gone) {
    statuses.delete(owner);
    delayedTexts.delete(owner);
  }
  hasContent ||= shown.length > 0;
  if (!isOwn) return;
  answered = true;
  linesShown += shown.filter(line => !line.isTick).length;
  // Content has come, so an earlier word or two was part of it.
  const isAlone = shown.length <= MAX_STATUS_LINES;
  if (!isAlone)
    for (const [owner, status] of statuses) if (status !== 'busy' && status !== 'placeholder') statuses.delete(owner);
  for (const { owner, text, isTick } of shown) {
    // A figure that has changed is a result, unless it tells of progress.
    const isFigure = isTick && !ELLIPSIS.test(text);
    const status = isFigure ? isUnderWay(text) && 'counting' : statusOf(owner, text, isAlone);
    if (status) statuses.set(owner, status);
    if (isAlone && timerMs >= MIN_INDICATOR_DELAY && isPhrase(text) && !FINAL_WORDS.test(text)) delayedTexts.add(owner);
    answeredElsewhere ||= !pressed?.contains(owner);
  }
}

/** Whether an animation is endless and in view, as a spinner or a skeleton is, and is no blinking caret. */
export function isSpinner(animation: Animation, isAmidContent: boolean): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  if (!effect?.target || animation.playState !== 'running' || effect.getTiming().iterations !== Infinity) return false;
  const frames = effect.getKeyframes();
  const isStepped = [effect.getTiming(), ...frames].some(({ easing }) => easing?.startsWith('step'));
  const turns = frames.some(
    frame => 'rotate' in frame || 'strokeDashoffset' in frame || `${frame['transform']}`.includes('rotate'),
  );
  if (isStepped && !turns) return false;
  // Among content, what pulses or bounces is decoration, unless it is a skeleton: a wide box with nothing in it.
  const isSkeleton =
    effect.target.clientWidth >= MIN_SKELETON_PX &&
    effect.target.childNodes.length === 0 &&
    effect.target.matches('div, span');
  if (isAmidContent && !turns && !isSkeleton) return false;
  const box = overlap(effect.target.getBoundingClientRect(), viewport());
  const isLarge = effect.pseudoElement ? box.width + box.height > 0 : hasArea(box) && box.width >= MIN_SPINNER_PX;
  return isLarge && effect.target.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

function isBlank(): boolean {
  hasContent ||= [...document.querySelectorAll(DRAWN)].some(isVisible);
  return !hasContent;
}

export function readSigns(running: Animation[]): Signs {
  const shown = [...statuses].flatMap(([owner, status]) => (owner.isConnected ? [status] : []));
  const isMuch = linesShown > MAX_TERSE_LINES;
  const busy =
    shown.includes('busy') ||
    running.some(animation => !earlierSigns.has(animation) && isSpinner(animation, isMuch)) ||
    busySigns().some(sign => !earlierSigns.has(sign));
  wasBusy ||= busy;
  const isDisabled = pressed?.isConnected === true && pressed.matches(':disabled, [aria-disabled=true]');
  const isWithheld = isDisabled && !answeredElsewhere;
  const hasPlaceholder = shown.includes('placeholder');
  return {
    busy,
    delayed: [...delayedTexts].some(owner => owner.isConnected),
    counting: shown.includes('counting'),
    finished: wasBusy && !busy,
    unsure: shown.includes('unsure') || isWithheld,
    answered,
    edited,
    much: isMuch,
    terse: isWithheld || (!isMuch && shown.length > 0),
    full: isMuch && !busy && !hasPlaceholder,
    blank: isBlank(),
  };
}
