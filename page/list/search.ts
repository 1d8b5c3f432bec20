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
      'a[href], button, summary, label, input, select, textarea, [role=button], [role=option]',
    );
    const block = blockOf(match);
    const around = [row, block.parentElement, block].find(
      part =>
        part &&
        part !== document.body &&
        part.textContent.length < (part === block.parentElement ? 120 : SMALL_ROW) &&
        part.childElementCount < 20,
    );
    const labelled = control instanceof HTMLLabelElement ? control.control : null;
    return [around ?? control ?? match, ...(labelled ? [labelled] : [])];
  });
  const distinct = [...new Set(scopes)];
  return {
    scopes: distinct.filter(scope => !distinct.some(other => other !== scope && other.contains(scope))),
    total: matches.length,
  };
}
