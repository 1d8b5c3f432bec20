// The report's index: one page with no script, which loads nothing from outside its folder.
import type { Entry, PageFiles, Verdict } from './entry';
import { DIGEST, SIGNATURE } from './folder';
import { mostTelling } from './meanwhile';
import { STYLE } from './style';
import { oneLine, seconds } from './text';

/** More reels than this, all playing, make a browser slow. */
const OPEN_AT_FIRST = 5;
const NOTES = 50;
const TONES: Record<Verdict, string> = {
  failed: 'bad',
  'timed out': 'bad',
  'passed unexpectedly': 'bad',
  flaky: 'doubt',
  passed: 'good',
  'failed as expected': 'good',
};

class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return part === false || part === undefined
    ? ''
    : String(part).replace(/[&<>"']/g, letter => `&#${letter.charCodeAt(0)};`);
}

/** Escapes whatever is not markup itself. */
const html = (fixed: TemplateStringsArray, ...parts: Part[]) =>
  new Markup(String.raw({ raw: fixed }, ...parts.map(render)));

const link = (entry: Entry, file: string) => [entry.name, file].map(encodeURIComponent).join('/');

export function indexPage(entries: Entry[], summary: string): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
${new Markup(SIGNATURE)}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="script-src 'none'; object-src 'none'; base-uri 'none'">
<title>clickcast: ${summary}</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
<header><h1>clickcast report</h1><p class="muted">${summary}</p></header>
<main>
${entries.map((entry, position) => card(entry, position < OPEN_AT_FIRST))}
${entries.length === 0 && html`<p>There is no failed test to show.</p>`}
</main>
`.text;
}

function card(entry: Entry, open: boolean): Markup {
  const facts = [entry.place, entry.project, entry.retry && `retry ${entry.retry}`, seconds(entry.duration)];
  return html`<details class="test" id="${entry.name}"${open && html` open`}>
<summary><span class="verdict ${TONES[entry.verdict]}">${entry.verdict}</span><h2>${entry.title}</h2>
<span class="muted">${facts.filter(Boolean).join(' · ')}</span></summary>
<div class="body">
${entry.pages.length > 0 && html`<div>${entry.pages.map(page => figure(entry, page))}</div>`}
<div>${errors(entry)}${steps(entry)}${meanwhile(entry)}
${entry.warnings.map(warning => html`<p class="warning">${warning}</p>`)}
${entry.failed && html`<p><a href="${link(entry, DIGEST)}">Digest for an agent</a></p>`}</div>
</div>
</details>
`;
}

function figure(entry: Entry, { reel, sheet, sidecar, url }: PageFiles): Markup {
  const source = link(entry, reel);
  const player = reel.endsWith('.mp4')
    ? html`<video src="${source}" controls loop muted preload="metadata"></video>`
    : html`<a href="${source}"><img src="${source}" loading="lazy" alt="The reel"></a>`;
  return html`<figure>${player}<figcaption>
${sheet && html`<a href="${link(entry, sheet)}">Contact sheet</a>`}
${sidecar && html`<a href="${link(entry, sidecar)}">Sidecar</a>`}
${url && html`<span class="muted">${oneLine(url, 100)}</span>`}
</figcaption></figure>`;
}

function errors({ errors: messages, source }: Entry): Part {
  return [
    messages.length > 0 && html`<h3>Error</h3>${messages.map(message => html`<pre>${message.trim()}</pre>`)}`,
    source && html`<h3>Source</h3><pre><span class="muted">${source.place}</span>\n${source.line}</pre>`,
  ];
}

const table = (title: string, rows: Markup[]) =>
  rows.length > 0 && html`<h3>${title}</h3><div class="rows"><table>${rows}</table></div>`;

function steps(entry: Entry): Part {
  const rows = entry.steps.map(({ caption, start, status }, position) => {
    const [tone, outcome] = { ok: ['', ''], failed: ['bad', ' (failed)'], skipped: ['muted', ' (threw)'] }[status];
    return html`<tr><td class="number">${position}<td class="number">${seconds(start)}<td class="${tone}">${oneLine(caption)}${outcome}`;
  });
  return table('Steps', rows);
}

function meanwhile(entry: Entry): Part {
  const rows = mostTelling(entry.meanwhile, NOTES).map(
    ({ time, what, text, times }) =>
      html`<tr><td class="number">${seconds(time)}<td><b>${what}${times > 1 && ` ×${times}`}</b> ${oneLine(text, 400)}`,
  );
  return table('Meanwhile', rows);
}
