// What a tour needs to know about listed controls, beyond what the list says.

import { surfaceOf } from './aim.js';
import { nameOf, roleOf } from './aria.js';
import type { Details } from './generated/api.js';
import { boxOf } from './geometry.js';
import { held } from './handles.js';
import { resolve } from './list/index.js';
import { markOf } from './list/rows.js';
import { forgetRegions, placementOf } from './placement.js';
import { Refusal } from './refusal.js';
import { shortSelector } from './selectors/lasting.js';
import { query } from './selectors/query.js';
import { quote } from './selectors/scanner.js';
import { closest, lineage } from './tree.js';

const NAME_LIMIT = 60;
const FAMILY_LEVELS = 4;

// Libraries prefix these names in their own ways: `data-method`, `data-turbo-method`, `up-method`, `data-hx-post`.
const METHOD = /^(data-|up-)([a-z]+-)?(method|verb)$/;
const SENDS = /^(data-)?(hx|ic)-(post|put|patch|delete)(-to|-from)?$/;
const PROTECTS = /[-:](confirm|confirmation|csrf|nonce)([-.]|$)/;

function isProtected(link: Element): boolean {
  const isOn = ({ name, value }: Attr) => PROTECTS.test(name) && value !== 'false';
  return [...link.attributes].some(isOn) || /\bconfirm\w*\(/i.test(link.getAttribute('onclick') ?? '');
}

function submits(element: Element, link: Element | undefined): boolean {
  const attributes = [...element.attributes, ...(link?.attributes ?? [])];
  if (attributes.some(({ name }) => SENDS.test(name))) return true;
  // `data-payment-method="card"` is no HTTP method.
  const namesMethod = ({ name, value }: Attr) =>
    name === 'data-method' ? value !== '' : METHOD.test(name) && /^(get|post|put|patch|delete)$/i.test(value);
  const method = attributes.find(namesMethod);
  if (method) return method.value.toLowerCase() !== 'get';
  const { form, type } = element as HTMLButtonElement;
  if (!form || !['submit', 'image'].includes(type)) return false;
  const declared = (element.getAttribute('formmethod') ?? form.getAttribute('method'))?.toLowerCase();
  // A form with no method is most often sent by a script, unless all that it does is search.
  const searches =
    closest(form, 'search, [role=search]') !== undefined || form.querySelector('[type=search], [name=q]') !== null;
  return (
    declared === 'post' ||
    form.querySelector('[type=password]') !== null ||
    (declared === undefined && !searches && !form.hasAttribute('action'))
  );
}

function detailsOf(element: Element): Details {
  const link = closest(element, 'a[href], area[href]');
  return {
    area: boxOf(surfaceOf(element)),
    minor: closest(element, 'footer') !== undefined || element.matches('[aria-hidden=true], [class*=skip i]'),
    href: link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement ? link.href : null,
    download: link?.hasAttribute('download') ?? false,
    submits: submits(element, link),
    protected: link !== undefined && isProtected(link),
    hints: ['id', 'class', 'title', 'data-testid', 'data-action', 'formaction']
      .map(name => element.getAttribute(name) ?? '')
      .join(' '),
    family: [...lineage(element)].slice(0, FAMILY_LEVELS).map(markOf).join('<'),
    placement: placementOf(element, link),
  };
}

/** The details of each listed control, or null for one that has gone since it was listed. */
export function details(document_: string, ids: number[]): (Details | null)[] {
  forgetRegions();
  return ids.map(id => {
    try {
      return detailsOf(held(resolve(document_, id)));
    } catch (error) {
      if (error instanceof Refusal) return null;
      throw error;
    }
  });
}

/** A selector for this element alone: by role and name where it has both, since those read best. */
export function selectorByRole(element: Element): string {
  const [role, name] = [roleOf(element), nameOf(element)];
  const selector = `role=${role}[name=${quote(name)}]`;
  const matches = role && role !== 'generic' && name && name.length <= NAME_LIMIT ? query(selector).elements : [];
  if (!matches.includes(element)) return shortSelector(element);
  return matches.length === 1 ? selector : `${selector} >> nth=${matches.indexOf(element)}`;
}
