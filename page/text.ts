export function squeeze(text: string): string {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Normalises white space and accents. An accent and its letter can be two characters, as often in text from macOS. */
export function comparable(text: string): string {
  return squeeze(text).normalize();
}

/** Cuts between words where it can, so that half of a secret is not left for redaction to miss. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const space = text.lastIndexOf(' ', limit - 1);
  const kept = text.slice(0, space > limit / 2 ? space : limit - 1);
  return `${kept.replace(/[\ud800-\udbff]$/, '')}…`;
}
