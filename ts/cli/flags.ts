// Flags take their help and their types from the request schemas, which come from Rust.
import { definitions } from '../../schema/api.json';
import { ClickcastError, usageError } from '../api/error';
import type { Options } from '../generated/types';
import type { Flag } from './command';

type Definitions = typeof definitions;
type Properties<Name extends keyof Definitions> = Definitions[Name] extends { properties: infer P }
  ? keyof P & string
  : never;

interface Schema {
  description?: string;
  type?: string | string[];
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  $ref?: string;
  anyOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
}

const schemas = definitions as Record<string, Schema>;

/** A schema and all that it may stand for. */
function formsOf(schema: Schema | undefined): Schema[] {
  if (!schema) return [];
  const referred = schemas[schema.$ref?.split('/').pop() ?? ''];
  return [schema, ...[referred, ...(schema.anyOf ?? []), ...(schema.allOf ?? [])].flatMap(formsOf)];
}

function numberParser(name: string, { type, minimum = -Infinity, maximum = Infinity }: Schema): Flag['parse'] {
  const whole = [type].flat().includes('integer');
  return texts => {
    const number = texts.at(-1)?.trim() ? Number(texts.at(-1)) : NaN;
    if ((whole ? Number.isInteger(number) : Number.isFinite(number)) && number >= minimum && number <= maximum)
      return number;
    const range = Number.isFinite(maximum) ? ` from ${minimum} to ${maximum}` : '';
    throw usageError(`--${name} must be a ${whole ? 'whole ' : ''}number${range}`);
  };
}

function choiceParser(name: string, choices: unknown[]): Flag['parse'] {
  return texts => {
    const choice = texts.at(-1)?.toLowerCase();
    if (choices.includes(choice)) return choice;
    const code = name === 'scope' ? 'invalid_input' : 'usage';
    throw new ClickcastError(code, `--${name} must be one of ${choices.join(', ')}`);
  };
}

/** The flag for one property of a request type. */
export function flagFor<Name extends keyof Definitions>(
  type: Name,
  key: Properties<Name>,
  more: Partial<Flag> = {},
): Flag {
  const forms = formsOf(schemas[type]?.properties?.[key]);
  const withType = (...types: string[]) =>
    forms.find(form => [form.type].flat().some(listed => types.includes(listed ?? '')));
  const name = more.name ?? String(key).replaceAll('_', '-');
  const flag = { name, field: key, help: forms[0]?.description ?? '' };
  const choices = forms.flatMap(form => form.enum ?? []);
  const number = withType('string') ? undefined : withType('integer', 'number');
  if (withType('boolean')) return { ...flag, ...more };
  if (choices.length > 0) return { ...flag, value: choices.join('|'), parse: choiceParser(name, choices), ...more };
  if (number) return { ...flag, value: 'n', parse: numberParser(name, number), ...more };
  return { ...flag, value: 'text', repeats: Boolean(withType('array', 'object')), ...more };
}

/** The flag for a setting. Every switch has a `--no-` form, since a config file may have turned it on. */
export function setting(key: keyof Options, more: Partial<Flag> = {}): Flag {
  const flag = flagFor('Options', key, { field: `settings.${key}`, ...more });
  return flag.value ? flag : { negatable: 'show-on', ...flag };
}

function grouped(group: string, flags: Flag[]): Flag[] {
  return flags.map(flag => ({ ...flag, group }));
}

/** Help shows only the `--no-` form, with "Do not" before this. */
const SANDBOX = "Use Chrome's sandbox. A hostile page could then reach your files.";

export const launchFlags = grouped('Browser', [
  setting('engine'),
  setting('browser_path', { value: 'path' }),
  setting('cdp', { value: 'auto|url|path' }),
  setting('sandbox', { negatable: 'show-off', help: SANDBOX }),
  setting('headful'),
]);

const browserFlags = grouped('Browser', [
  ...launchFlags,
  setting('viewport', { value: 'WxH' }),
  setting('device', { value: 'name' }),
  setting('scale', { value: 'factor' }),
  setting('lang', { value: 'locale' }),
  setting('dark'),
  setting('now', { value: 'date' }),
  setting('timezone', { value: 'name' }),
  setting('seed', { value: 'n' }),
  setting('css', { value: 'rules|file' }),
  setting('state', { value: 'file' }),
  setting('slowmo', { value: 'ms' }),
  setting('mask', { value: 'selector' }),
]);

const networkFlags = grouped('Network', [
  setting('proxy', { value: 'url' }),
  setting('insecure'),
  setting('header', { short: 'H', value: 'header' }),
  setting('header_host', { value: 'host', repeats: true, parse: hosts => hosts.join(',') }),
  setting('har', { value: 'file' }),
  setting('har_only', { value: 'pattern' }),
]);

/** For every command that opens a page. */
export const pageFlags = [...browserFlags, ...networkFlags];

export const reelFlags = grouped('Reel', [
  setting('format'),
  setting('pace'),
  setting('fps'),
  setting('size', { value: 'W|WxH' }),
  setting('dwell', { value: 'seconds' }),
  setting('max_idle', { value: 'seconds' }),
  setting('quality'),
  setting('loop'),
  setting('overlays', { negatable: 'show-off' }),
  setting('captions'),
  setting('vtt'),
  setting('panel'),
  setting('for_humans'),
  setting('zoom_on_click', { value: 'factor' }),
  setting('highlight_target'),
  setting('theme'),
  setting('title_card'),
  setting('title'),
  setting('subtitle'),
  setting('summary_card'),
  setting('end_title'),
  setting('end_subtitle'),
  setting('show_keys'),
]);

export const gridFlags = grouped('Grid', [
  setting('grid'),
  setting('grid_pitch', { value: 'px' }),
  setting('grid_color', { value: 'hex' }),
  setting('grid_style'),
]);

function sidecar(key: Properties<'SidecarRequest'>, more: Partial<Flag> = {}): Flag {
  return flagFor('SidecarRequest', key, { field: `sidecar.${key}`, ...more });
}

const sidecarFlags = grouped('Sidecar', [
  sidecar('write', { name: 'sidecar', negatable: 'show-off' }),
  sidecar('with_feedback'),
  sidecar('redact_patterns', { name: 'redact-pattern', value: 'regex' }),
  sidecar('strip_query_strings'),
  sidecar('dump_elements'),
  { name: 'emit-events', field: 'emitEvents', help: 'End with one line of JSON that sums up the run.' },
]);

/** For the commands that write a reel and a sidecar. */
export const recordingFlags = [
  ...pageFlags,
  setting('clock', { group: 'Browser' }),
  ...reelFlags,
  ...gridFlags,
  ...sidecarFlags,
];

/** `request` is the command's own, whose words the help has. */
export const gateFlags = (request: 'RunRequest' | 'CheckRequest'): Flag[] => [
  flagFor(request, 'fail_on', {
    value: 'list',
    parse: texts =>
      texts
        .join(',')
        .trim()
        .split(/[\s,]+/),
  }),
  flagFor(request, 'fail_on_ignore', { value: 'text' }),
];

export const logFlags = [
  flagFor('LogOptions', 'log', { field: 'logs.log', value: 'path' }),
  flagFor('LogOptions', 'log_pattern', { field: 'logs.log_pattern', value: 'regex' }),
];

export const verboseFlag: Flag = {
  name: 'verbose',
  short: 'v',
  field: 'verbose',
  repeats: true,
  help: 'Report each step. Twice adds detail.',
};

export const jsonFlag: Flag = { name: 'json', field: 'json', help: 'Print JSON.' };
