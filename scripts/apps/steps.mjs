// The words that tasks are written in: targets by role and name, and steps on them. They name no server.

/** Servers differ on the role of an element that only has a listener, and apps on what is a link or a button. */
const PLAIN = ['clickable', 'draggable', 'dropzone', 'generic', 'listitem', 'text'];

/**
 * `name` is the whole name, in any case, or a pattern. `near` is a pattern for the value or the row, among controls
 * of one name, and `nth` picks among those that are left, from the end if negative. `find` is the text to search
 * for when the target is out of view, if that is not its name. `among` is a pattern for the names of the other rows of
 * a virtual list, which must be scrolled. The earlier of `roles` are preferred.
 */
const target =
  (...roles) =>
  (name, options) => ({ roles, name, ...options });

export const button = target('button', 'link', 'menuitem', 'tab', ...PLAIN);
export const link = target('link', 'button', 'tab', ...PLAIN);
export const tab = target('tab', 'link', 'button', ...PLAIN);
export const item = target('option', 'menuitem', 'menuitemcheckbox', 'treeitem', 'link', 'button', ...PLAIN);
export const checkbox = target('checkbox', 'switch', 'radio', ...PLAIN);
export const field = target('textbox', 'searchbox', 'spinbutton', 'combobox');
/** An editor often has no name of its own. `label` is a word of what stands beside it, which a server may use. */
export const editor = (label, options) =>
  target('textbox')(new RegExp(`^(textbox)?$|editor|${label}`, 'i'), { find: label, ...options });
export const dropdown = target('combobox', 'listbox', 'button', ...PLAIN);
export const slider = target('slider');
/** Anything that a person would point at by its text, such as a shape in a diagram. */
export const shape = target(...PLAIN, 'button', 'link', 'option', 'treeitem', 'group', 'img');

export const click = target => ({ kind: 'click', target });
export const doubleClick = target => ({ kind: 'doubleClick', target });
export const rightClick = target => ({ kind: 'rightClick', target });
export const hover = target => ({ kind: 'hover', target });
/** Replaces the target's text, or sets a slider. */
export const type = (target, text) => ({ kind: 'type', target, text });
/** For a field that is empty, or whose text is selected. */
export const typeAtFocus = text => ({ kind: 'type', text });
export const select = (target, text) => ({ kind: 'select', target, text });
export const press = text => ({ kind: 'press', text });
export const drag = (target, destination) => ({ kind: 'drag', target, destination });
/** `file` is one of `UPLOADS`. */
export const upload = (target, file) => ({ kind: 'upload', target, file });
export const acceptDialog = () => ({ kind: 'acceptDialog' });

export const describe = ({ roles, name, near }) =>
  `${roles[0]} ${typeof name === 'string' ? `'${name}'` : name}${near ? ` near ${near}` : ''}`;

export const escapeRegExp = text => text.replaceAll(/[$()*+./?[\\\]^{|}]/g, '\\$&');

export const patternOf = text => (typeof text === 'string' ? new RegExp(escapeRegExp(text)) : text);

/** The text to search for: a pattern's longest run of plain words. */
export function searchText(text) {
  if (typeof text === 'string') return text;
  const runs = text.source.replaceAll(/\\.|\[.*?\]|\{.*?\}/g, '|').match(/[\w ,'-]+/g) ?? [''];
  return runs.toSorted((a, b) => b.length - a.length)[0].trim();
}

/** Leaves out an icon font's glyphs, and the mark of a required field. */
const bare = name =>
  name
    .replaceAll(/\p{Co}/gu, '')
    .replace(/[\s*:]+$/, '')
    .trim();

const isNamed = (name, text) =>
  typeof name === 'string' ? bare(text).toLowerCase() === name.toLowerCase() : name.test(bare(text));

/**
 * The control that an agent would take for the target. Each control has `role`, `name`, and `line`, which is all that
 * the server said of it. It may have `hints`, other texts that can stand for a missing name, and `isCovered`.
 */
export function choose(controls, { roles, name, near, nth = 0 }) {
  const possible = controls.filter(({ role, line }) => roles.includes(role) && (!near || near.test(line)));
  const named = possible.filter(control => isNamed(name, control.name));
  const matches =
    named.length > 0 ? named : possible.filter(({ hints = [] }) => hints.some(hint => hint && isNamed(name, hint)));
  const rank = ({ role, isCovered }) => roles.indexOf(role) + (isCovered ? roles.length : 0);
  const best = Math.min(...matches.map(rank));
  return matches.filter(control => rank(control) === best).at(nth);
}
