// The Node API's options: the engine's request types in camelCase, without the fields that are positional there.

/** The name of each, the type that it is made from, and what is left out of that. */
const OPTIONS = {
  Settings: ['Options', 'viewport', 'header'],
  SidecarOptions: ['SidecarRequest', 'write'],
  ReelOutput: ['RecordRequest', 'steps', 'open_ended', 'settings', 'sidecar', 'logs'],
  ScenarioOptions: ['RunRequest', 'scenario', 'text', 'settings', 'sidecar', 'logs'],
  CheckOptions: ['CheckRequest', 'scenarios', 'settings'],
  WhatifOptions: ['WhatifRequest', 'scenario', 'text', 'settings'],
  LogOptions: ['LogOptions'],
  PictureOptions: ['ShotRequest', 'url', 'settings'],
  RegionOptions: ['RegionRequest', 'selector', 'out'],
  AnalyzeOptions: ['AnalyzeRequest', 'source'],
  CompareOptions: ['CompareRequest', 'before', 'after'],
  DiffOptions: ['DiffRequest', 'run', 'baseline'],
  StepOptions: ['Step', 'action'],
  GotoOptions: ['Goto', 'url'],
  ClickOptions: ['Click', 'selector'],
  TypeOptions: ['Type', 'into', 'text'],
  PressOptions: ['Press', 'key'],
  ScrollOptions: ['Scroll'],
  WheelOptions: ['Wheel', 'dy'],
  WaitForOptions: ['WaitFor', 'selector'],
  ScreenshotOptions: ['Screenshot'],
  DialogOptions: ['Dialog', 'answer'],
  HttpAuthOptions: ['HttpAuth', 'credentials'],
  GrantOptions: ['Grant', 'permission'],
  RouteOptions: ['Route', 'url'],
  ThrottleOptions: ['Throttle', 'network'],
  ExpectOptions: ['Expect', 'selector', 'never'],
};

const camelCase = name => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function typeOf(schema, named) {
  if (schema.tsType) return schema.tsType;
  const forms = schema.anyOf ?? schema.allOf;
  if (forms) return forms.flatMap(form => typeOf(form, named) || []).join(' | ');
  if (schema.$ref) return [...named.add(schema.$ref.split('/').pop())].find(name => schema.$ref.endsWith(`/${name}`));
  const one = type => {
    if (type === 'array') return `${typeOf(schema.items, named)}[]`;
    if (type === 'object') return `Record<string, ${typeOf(schema.additionalProperties, named)}>`;
    return type === 'integer' ? 'number' : type;
  };
  return [schema.type]
    .flat()
    .filter(type => type !== 'null')
    .map(one)
    .join(' | ');
}

export function apiOptions({ definitions }) {
  const [named, keys] = [new Set(), []];
  const interfaces = Object.entries(OPTIONS).map(([name, [source, ...leftOut]]) => {
    const properties = Object.entries(definitions[source].properties).filter(([key]) => !leftOut.includes(key));
    keys.push(`  ${name}: { ${properties.map(([key]) => `${camelCase(key)}: '${key}'`).join(', ')} },`);
    const lines = properties.flatMap(([key, schema]) => [
      ...(schema.description ? [`  /** ${schema.description} */`] : []),
      `  ${camelCase(key)}?: ${typeOf(schema, named)};`,
    ]);
    return [`export interface ${name} {`, ...lines, '}'].join('\n');
  });
  const imports = `import type { ${[...named].toSorted().join(', ')} } from './types';`;
  const fields = ["/** The engine's name for each option. */", 'export const FIELDS = {', ...keys, '} as const;'].join(
    '\n',
  );
  return `${[imports, ...interfaces, fields].join('\n\n')}\n`;
}
