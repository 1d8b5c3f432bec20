// The core's rules for what is a secret. `crates/model/src/secret` explains each.

import rules from '../../crates/model/src/secret/rules.json';

const anyOf = (patterns: string[], flags = ''): RegExp => new RegExp(patterns.join('|'), flags);

const NAMES = anyOf(rules.names);
const ABOUT_SECRETS = anyOf(rules.aboutSecrets, 'g');

/** Words that announce a credential which the page has just issued. Only the page can use these. */
export const ISSUED_NAMES = anyOf(rules.issuedNames);
export const AUTOCOMPLETE = anyOf(rules.autocomplete, 'i');
export const ORDINARY_AUTOCOMPLETE = anyOf(rules.ordinaryAutocomplete, 'i');
export const ORDINARY_KINDS = rules.ordinaryKinds;
export const TOKENS = anyOf(rules.tokens, 'g');

/** A name's words in lower case, each between spaces. */
export function words(name: string): string {
  const spaced = name.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])|(\d+)/g, (part, _lower, _upper, digits) =>
    digits ? ` ${part} ` : `${part} `,
  );
  return ` ${spaced} `.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
}

/** A table's rows repeat a few names with other numbers, and each is asked about as it is added. */
const verdicts = new Map<string, boolean>();
const MAX_VERDICTS = 1000;

export function isSecretName(name: string): boolean {
  // The one number that matters is that of `2fa`.
  const key = name.replace(/\d{2,}|[013-9]/g, '0');
  if (verdicts.size >= MAX_VERDICTS) verdicts.clear();
  if (!verdicts.has(key)) verdicts.set(key, NAMES.test(words(key).replace(ABOUT_SECRETS, ' ')));
  return verdicts.get(key) === true;
}
