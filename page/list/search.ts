// Finds the parts of a page that mention some words, wherever they are.

import { labelsOf } from '../aim.js';
import { editorSurfaceOf } from '../editors.js';
import { contentOf } from '../fields.js';
import { isSecret } from '../secrets/fields.js';
import { containsText, forgetTexts, innermost } from '../selectors/text.js';
import { blockOf } from '../timeline/lines.js';
import { closest, descendants } from '../tree.js';

const NAMING = ['aria-label', 'placeholder', 'title', 'alt', 'name', 'data-testid'];
const SMALL_ROW = 400;
const MAX_SMALL_HEIGHT = 200;

/** A closed dropdown may hold pages of text. */
function shownLength(part: Element): number {
  const isSmall = part instanceof HTMLElement && part.getBoundingClientRect().height < MAX_SMALL_HEIGHT;
  return (isSmall ? part.innerText : part.textContent).length;
}

/** The row, control or block around each match, and how many matches there were. */
export function search(words: string, limit: number): { scopes: Element[]; total: number } {
  const wanted = words.trim().toLowerCase();
  const hasText = innermost(containsText(wanted));
  const isNamed = (element: Element): boolean =>
    element.hasAttributes() &&
    NAMING.some(attribute => element.getAttribute(attribute)?.toLowerCase().includes(wanted));
  const holds = (field: Element): boolean =>
    field.matches('input:not([type=checkbox], [type=radio]), textarea') &&
    contentOf(field).toLowerCase().includes(wanted) &&
    !isSecret(field);
  const isShown = (element: Element): boolean =>
    element.checkVisibility({
      opacityProperty: !element.matches('input') && !closest(element, ':modal, :popover-open'),
      visibilityProperty: true,
    }) || labelsOf(element).length > 0;
  const matches = descendants(document.body ?? document)
    .filter(element => hasText(element) || isNamed(element) || holds(element))
    .map(element => element.closest('select, canvas') ?? editorSurfaceOf(element) ?? element)
    .filter(isShown);
  forgetTexts();
  const scopes = matches.slice(0, limit).flatMap(match => {
    const row = closest(match, 'tr, li, [role=row], [role=listitem]');
    const control = closest(
      match,
      'a[href], button, summary, label, input, select, textarea, [role=button], [role=option], [role=combobox]',
    );
    const block = blockOf(match);
    const around = [row, block.parentElement, block].find(
      part =>
        part &&
        part !== document.body &&
        shownLength(part) < (part === block.parentElement ? 120 : SMALL_ROW) &&
        part.childElementCount < 20,
    );
    const root = match.getRootNode() as Document;
    const named = [match, control].map(
      label => label?.id && root.querySelector(`[aria-labelledby~="${CSS.escape(label.id)}"]`),
    );
    const labelled = [control instanceof HTMLLabelElement && control.control, ...named].filter(
      field => field instanceof Element,
    );
    return [around ?? control ?? match, ...labelled];
  });
  const distinct = [...new Set(scopes)];
  return {
    scopes: distinct.filter(scope => !distinct.some(other => other !== scope && other.contains(scope))),
    total: matches.length,
  };
}
