// What varies between runs of an unchanged app: the browser's build and the fonts.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ourBrowser } from '../../bench/peers.mjs';

/** The first of these that is installed, and is not in use already, stands in for the others. */
const OTHER_FONTS = ['URW Bookman', 'DejaVu Serif', 'Liberation Serif', 'Noto Serif', 'FreeSerif'];
const GENERIC_FAMILIES = ['sans-serif', 'sans', 'serif', 'monospace', 'system-ui', 'ui-sans-serif', 'ui-monospace'];
const COMMON_FAMILIES = ['Arial', 'Helvetica', 'Helvetica Neue', 'Roboto', 'Segoe UI', 'Times New Roman', 'Noto Sans'];
const LINUX_FAMILIES = ['DejaVu Sans', 'DejaVu Sans Mono', 'Liberation Sans', 'Liberation Mono'];

/** The executables of the two Chromium builds. */
export function findBuilds() {
  const onPath = process.env.PATH.split(delimiter).map(folder => join(folder, 'chromium'));
  const full = process.env.CLICKCAST_FULL_CHROME || onPath.find(existsSync);
  if (!full || !existsSync(full)) throw new Error('Full Chrome was not found. Set CLICKCAST_FULL_CHROME to its path.');
  const shell = ourBrowser();
  if (realpathSync(shell) === realpathSync(full))
    throw new Error(`Both builds are ${full}. Unset CLICKCAST_BROWSER_PATH, or run \`clickcast install\`.`);
  return { shell, full };
}

const fontFor = (family, env) =>
  execFileSync('fc-match', ['--format=%{family[0]}', family], { encoding: 'utf8', env: { ...process.env, ...env } });

/** The environment in which pages get another font. Its file goes in `folder`. */
export function otherFonts(folder) {
  const font = OTHER_FONTS.find(family => fontFor(family) === family && fontFor('sans') !== family);
  if (!font) throw new Error(`Install one of these fonts: ${OTHER_FONTS.join(', ')}`);
  const rules = [...GENERIC_FAMILIES, ...COMMON_FAMILIES, ...LINUX_FAMILIES].map(
    family => `<match><test name="family"><string>${family}</string></test>
      <edit name="family" mode="assign_replace" binding="strong"><string>${font}</string></edit></match>`,
  );
  const env = { FONTCONFIG_FILE: join(folder, 'fonts.conf') };
  const system = '<include>/etc/fonts/fonts.conf</include>';
  writeFileSync(env.FONTCONFIG_FILE, `<fontconfig>${rules.join('\n')}${system}</fontconfig>`);
  if (fontFor('Arial', env) !== font) throw new Error(`fontconfig did not follow ${env.FONTCONFIG_FILE}.`);
  return env;
}
