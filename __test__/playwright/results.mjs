// Reads what Playwright's JSON reporter wrote.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

export const JSON_REPORTER = ['json', { outputFile: 'results.json' }];

/** Each test's attempts, by its title. */
export function resultsIn(folder) {
  const specsOf = suite => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsOf)];
  const specs = specsOf(JSON.parse(readFileSync(join(folder, 'results.json'), 'utf8')));
  return Object.fromEntries(
    specs.map(({ title, file, tests }) => [title, tests[0].results.map(result => attempt(result, file))]),
  );
}

function attempt({ status, errors, annotations, attachments, parallelIndex: worker }, file) {
  const files = Object.fromEntries(attachments.map(({ name, path }) => [name, path]));
  return {
    status,
    worker,
    file,
    files,
    ours: Object.keys(files).filter(name => name.startsWith('clickcast-')),
    error: stripVTControlCharacters(errors.map(({ message }) => message).join('\n')),
    notes: annotations.map(({ description }) => description).join('\n'),
    sidecar: (suffix = '') => JSON.parse(readFileSync(files[`clickcast-sidecar${suffix}`], 'utf8')),
  };
}

export const THREE_FILES = ['clickcast-reel', 'clickcast-sheet', 'clickcast-sidecar'];
