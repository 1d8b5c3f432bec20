// The pages that the reporter's Playwright projects visit, and ways to read a report.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../support/site.mjs';

export const serveShop = t =>
  serve(t, {
    '/': `<style>body { font: 28px sans-serif; margin: 60px } input, button { font: inherit }</style>
      <h1>Sign in</h1><p><input id="who"> <input id="f2" type="password"> <button id="go">Go</button></p><p id="said">Waiting</p>
      <a href="/second" target="_blank">Help</a>
      <script>go.onclick = async () => {
        console.error('refused %s', f2.value, '<img src=x onerror=alert(1)> \`\`\`');
        await fetch('/api/login?p=' + encodeURIComponent(f2.value));
        said.textContent = 'Wrong: ' + f2.value.length;
        throw new TypeError('no session');
      };</script>`,
    '/profile': `<style>.later { display: none }</style><h1>Account</h1><p class="later" role="alert">You are offline</p>
      <form><label>Email <input required></label><p id="why" role="alert"></p>
      <label>Password <input type="password" oninput="why.textContent = value + ' is <too> short'"></label>
      <button type="button">Cancel</button><button>Save changes</button></form>`,
    '/second': '<body style="background: #cfe; font: 28px sans-serif"><h1>Help</h1><button>Close</button>',
    '/colour': `<body style="background: #00f; color: #fff"><h1>Colour</h1><button id="go">Go</button><script>go.onclick = () => {
        document.body.style.background = '#f00';
        requestAnimationFrame(() => (window.paintedAt = Date.now()));
        // A busy Playwright drops frames from its trace, and gets another only when the page paints again.
        if (location.search) for (const ms of [300, 600, 900]) setTimeout(() => (go.style.width = ms / 9 + 'px'), ms);
      };</script>`,
  });

/** The specs of `project/`, by their paths in a Playwright project. */
export const specs = (...names) =>
  Object.fromEntries(
    names.map(name => [`${name}.spec.js`, readFileSync(new URL(`project/${name}.js`, import.meta.url), 'utf8')]),
  );

export function readReport(folder) {
  const names = readdirSync(folder).filter(name => !name.includes('.'));
  return {
    names,
    index: readFileSync(join(folder, 'index.html'), 'utf8'),
    /** The attempt whose title's words are `words`. */
    attempt(words, retry = 0) {
      const pattern = new RegExp(`^${words}-[0-9a-f]{8}${retry ? `-retry${retry}` : ''}$`);
      const path = (...file) => join(folder, names.find(name => pattern.test(name)) ?? `no ${words}`, ...file);
      const text = file => readFileSync(path(file), 'utf8');
      return {
        path,
        text,
        files: readdirSync(path()).sort(),
        sidecar: (reel = 'reel.gif') => JSON.parse(text(`${reel}.json`)),
      };
    },
  };
}
