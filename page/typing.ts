// The page's side of typing: focusing a field, pasting, following the focus, and reading back what arrived.

import { describe } from './aria.js';
import { editorInputAround, receiverKindOf, textInField } from './editors.js';
import { contentOf, controlFor, focus, isEditable, isPicker, setPicker } from './fields.js';
import type { Caret, Field, Focused, Pasted, Typed } from './generated/api.js';
import { isVisible } from './geometry.js';
import { hold } from './handles.js';
import { ask } from './hooks-client.js';
import { Refusal } from './refusal.js';
import { isSecret } from './secrets/fields.js';
import { beginTyping } from './secrets/finder.js';
import { isCustomSlider, stepBefore } from './sliders.js';
import { nextFrame, now, paintedFrame, sleep } from './time.js';
import { closest, focusedElement, isFrame, isInside, lineage } from './tree.js';

/** How long a page may take to hand the focus on, from a box that is full or from a field that was just focused. */
const FOCUS_TIMEOUT_MS = 400;
const FOCUS_TIMER_MS = 150;
/** A box this narrow, among others, is for one character of a code. */
const MAX_BOX_WIDTH = 70;
const PRESSED = 'a[href], button, input, select, summary, [role=button], [role=link]';

interface Typing {
  /** The fields that the text went to. There are several if it was split among boxes. */
  fields: Element[];
  before: string;
  secret: boolean;
  /** The page did something with a key that went to no field. */
  heard: boolean;
}

let typing: Typing | undefined;

const takesText = (element: Element): boolean =>
  (isEditable(element) && !element.matches('[aria-hidden=true]')) || isCustomSlider(element);

/** Where keys meant for `element` go. A canvas or widget that takes the focus counts. */
export function fieldFor(element: Element): Field {
  const field = controlFor(element, takesText) ?? editorInputAround(element);
  if (field || element === document.body) return { handle: hold(field ?? element), needsClick: false };
  const isFocusable = element.matches('[tabindex]');
  // Such a thing moves the focus to its own input when it is pressed.
  const needsClick = getComputedStyle(element).cursor === 'text' || (element.matches('canvas') && !isFocusable);
  if (element.matches(PRESSED) || !(isFocusable || needsClick))
    throw new Refusal('wrong_element', `${describe(element)} is not a text field`);
  return { handle: hold(element), needsClick };
}

/** The element of this document that has the focus, unless keys would press it. */
export function focusedField(): Element | undefined {
  const focused = window === top || document.hasFocus() ? focusedElement() : null;
  if (!focused || isFrame(focused)) return undefined;
  return takesText(focused) || (focused !== document.body && !focused.matches(PRESSED)) ? focused : undefined;
}

function putCaretAtEnd(field: HTMLInputElement | HTMLTextAreaElement): void {
  const { value } = field;
  if (field.selectionStart !== null) return field.setSelectionRange(value.length, value.length);
  // Email and number inputs have no `setSelectionRange`, but setting the value puts the caret after it.
  field.value = '';
  field.value = value;
}

/** Moves the caret to the end of an editor, whose content must be selected. */
function putCaretAfterContent(editor: Element): void {
  const selection = getSelection();
  selection?.modify('move', 'forward', 'documentboundary');
  if (!selection || selection.isCollapsed) return;
  // Not every engine supports `documentboundary`.
  const lastPart = (parent: Element): Node | undefined =>
    [...parent.childNodes].findLast(node => node instanceof Element || node.textContent?.trim());
  const holdsText = (node?: Node): node is HTMLElement =>
    node instanceof HTMLElement && node.isContentEditable && node.hasChildNodes();
  let last = editor;
  for (let inner; holdsText((inner = lastPart(last)));) last = inner;
  selection.collapse(last, last.childNodes.length - (lastPart(last) instanceof HTMLBRElement ? 1 : 0));
}

/** Selects what a rich editor holds, or puts the caret after it. The editor takes that up at `selectionchange`. */
export async function selectContent(editor: Element, toEnd = false): Promise<void> {
  await nextFrame();
  getSelection()?.selectAllChildren(editor);
  if (toEnd) putCaretAfterContent(editor);
  await paintedFrame();
}

async function waitForFocusToLeave(field: Element, timeoutMs: number): Promise<void> {
  for (const end = now() + timeoutMs; focusedElement() === field && now() < end;) await sleep(5);
}

/** Focuses a field, and gives the element that has the focus once the page has had its say. */
async function takeFocus(field: Element): Promise<Element> {
  const host = field instanceof HTMLElement && field.isContentEditable ? field.closest('[contenteditable]') : null;
  const shortTimers = (): number[] =>
    (ask('work')?.timers ?? [])
      .filter(timer => timer.latest && timer.delay <= FOCUS_TIMER_MS)
      .map(({ dueMs }) => dueMs);
  const earlier = shortTimers().length;
  focus(host ?? field);
  // A field may hand the focus on to another, as a search box that opens a palette does.
  const due = shortTimers();
  if (due.length > earlier) await sleep(Math.max(...due) + 1);
  if (!isEditable(field)) return focusedElement() ?? field;
  const focused = focusedElement();
  if (!focused || !(isInside(field, focused) || isEditable(focused)) || (focused === document.body && !host))
    throw new Refusal('disabled', 'it does not keep the focus');
  return isInside(field, focused) ? field : focused;
}

/** How many more characters a box takes before the page moves the focus to the next. Null if no box follows. */
function roomIn(field: Element): number | null {
  if (!(field instanceof HTMLInputElement)) return null;
  const isNarrow = (box: Element): boolean => box.getBoundingClientRect().width <= MAX_BOX_WIDTH;
  const boxes = [...lineage(field)]
    .slice(1, 4)
    .map(around => [...around.querySelectorAll('input')].filter(box => isEditable(box) && isVisible(box)))
    .find(found => found.length > 1);
  const next = boxes?.[boxes.indexOf(field) + 1];
  const length = field.maxLength > 0 ? field.maxLength : boxes && boxes.length > 3 && boxes.every(isNarrow) ? 1 : 0;
  const kept = field.value.length - ((field.selectionEnd ?? 0) - (field.selectionStart ?? 0));
  return next && length > 0 ? Math.max(1, length - kept) : null;
}

/** Notes whether the page takes keys that go to no field, and keeps a space that it ignores from scrolling it. */
function watchKeys(watched: Typing): void {
  const changes = new MutationObserver(() => (watched.heard = true));
  changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const onKey = (event: KeyboardEvent): void => {
    if (typing !== watched) return void (changes.disconnect(), removeEventListener('keydown', onKey));
    if (event.defaultPrevented) watched.heard = true;
    const focused = focusedElement();
    if (event.key === ' ' && !(focused && isEditable(focused))) event.preventDefault();
  };
  addEventListener('keydown', onKey);
}

/** Focuses a field and places its caret. `secret` says that the text is one, whatever kind of field this is. */
export async function startTyping(target: Element, text: string, caret: Caret, secret: boolean): Promise<Focused> {
  if (target.matches('input[readonly], textarea[readonly]')) throw new Refusal('disabled', 'it is read-only');
  const field = caret === 'in_place' ? target : await takeFocus(target);
  const receiver = isCustomSlider(field) ? 'slider' : isPicker(field) ? 'picker' : receiverKindOf(field);
  const isKnown = receiver === 'slider' || (isEditable(field) && receiver !== 'terminal');
  const kind = [target, field].some(isSecret) ? 'secret' : isKnown ? 'ordinary' : 'unknown';
  typing = { fields: [field], before: textInField(field) ?? '', secret: secret || kind === 'secret', heard: false };
  if (isPicker(field)) {
    const value = receiver === 'picker' ? text : stepBefore(field, parseFloat(text));
    if (value !== undefined) setPicker(field, String(value));
  } else if (receiver === 'widget') watchKeys(typing);
  else if (caret !== 'in_place' && receiver === 'rich') {
    await selectContent(field, caret === 'end');
  } else if (caret !== 'in_place' && (receiver === 'input' || receiver === 'textarea')) {
    const input = field as HTMLInputElement;
    if (caret === 'all') input.select();
    else putCaretAtEnd(input);
  }
  beginTyping(field, typing.secret);
  return { handle: hold(field), receiver, kind, room: roomIn(field) };
}

/** Waits for the page to move the focus on from a box that is full. Gives the room in the next box. */
export async function followFocus(): Promise<number | null> {
  const last = typing?.fields.at(-1);
  if (last) await waitForFocusToLeave(last, FOCUS_TIMEOUT_MS);
  const next = focusedElement();
  if (!typing || !(next instanceof HTMLInputElement) || next === last) return null;
  typing.fields.push(next);
  next.select();
  beginTyping(next, typing.secret);
  return roomIn(next);
}

function fireClipboardEvent(type: 'paste' | 'copy', formats: Record<string, string>) {
  const clipboardData = new DataTransfer();
  for (const [format, data] of Object.entries(formats)) clipboardData.setData(format, data);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  // Firefox gives the event a store of its own.
  if (event.clipboardData !== clipboardData)
    for (const [format, data] of Object.entries(formats)) event.clipboardData?.setData(format, data);
  let stopped = true;
  const arrived = (): void => void (stopped = false);
  addEventListener(type, arrived);
  const prevented = !(focusedElement() ?? document.body).dispatchEvent(event);
  removeEventListener(type, arrived);
  return { prevented, stopped, text: event.clipboardData?.getData('text/plain') ?? '' };
}

/** A paragraph for each line, which keeps the blank lines and indentation that an editor drops from plain text. */
function paragraphsOf(text: string): string {
  const paragraph = (line: string): string => {
    const element = Object.assign(document.createElement('p'), { textContent: line });
    element.style.whiteSpace = 'pre-wrap';
    if (!line) element.append(document.createElement('br'));
    return element.outerHTML;
  };
  return text.split('\n').map(paragraph).join('');
}

/**
 * Pastes at the focus without the system's clipboard. Editors take pasted text as it is, with no indenting or
 * completing.
 */
export async function paste(text: string, asHtml: boolean): Promise<Pasted> {
  const field = focusedElement();
  const formats = { 'text/plain': text, ...(asHtml && { 'text/html': paragraphsOf(text) }) };
  const { prevented, stopped } = fireClipboardEvent('paste', formats);
  if (!prevented && !(field instanceof HTMLTextAreaElement)) return 'left_to_browser';
  if (prevented || !(field instanceof HTMLTextAreaElement)) return nextFrame().then(() => 'taken');
  // As the browser would, for an editor that reads pasted text from its hidden input.
  const [value, shown] = [field.value, textInField(field)];
  field.setRangeText(text, field.selectionStart, field.selectionEnd, 'end');
  const filled = field.value;
  field.dispatchEvent(new InputEvent('input', { inputType: 'insertFromPaste', data: text, bubbles: true }));
  await paintedFrame();
  if (field.value !== filled || textInField(field) !== shown) return 'taken';
  field.value = value;
  return stopped ? 'taken' : 'ignored';
}

/** What an editor gives for its selection. This is all of its text, of which it may draw only a part. */
export function copySelection(): string | null {
  const { prevented, text } = fireClipboardEvent('copy', {});
  const field = focusedElement();
  if (prevented || text) return text;
  return field instanceof HTMLTextAreaElement
    ? field.value.slice(field.selectionStart, field.selectionEnd) || null
    : null;
}

/** What the fields of the latest typing hold now. Null if they have gone. */
export function typed(): Typed | null {
  const field = typing?.fields[0];
  if (!typing || !field?.isConnected) return null;
  const isField = isEditable(field);
  const drawsItself = closest(field, 'canvas') ?? field.querySelector('canvas');
  const text = typing.fields.length > 1 ? typing.fields.map(contentOf).join('') : textInField(field);
  return {
    text: isField ? (text ?? null) : null,
    before: typing.before,
    secret: typing.secret,
    ignoredBy: isField || drawsItself || typing.heard ? null : describe(field),
  };
}
