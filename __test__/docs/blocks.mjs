// The fenced blocks of the docs, and the examples that claim them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { ROOT } from '../support/api.mjs';

export const SKILL = 'skills/clickcast/SKILL.md';

export const read = path => readFileSync(join(ROOT, path), 'utf8');

function blocksIn(page) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), ({ type, text }) => void (type === 'code' && found.push({ page, text })));
  return found;
}

const docs = readdirSync(join(ROOT, 'docs')).filter(name => name.endsWith('.md'));
export const BLOCKS = ['README.md', SKILL, ...docs.map(name => `docs/${name}`)].flatMap(blocksIn);

/** The one block of `page` that holds `words`. */
export function block(page, words) {
  const found = BLOCKS.filter(each => each.page === page && each.text.includes(words));
  if (found.length !== 1) throw new Error(`${found.length} blocks of ${page} hold "${words}", and a test expects one`);
  return found[0];
}

/** `run` gets a stage, and then the text of each block, with the URLs that are really served. */
export const example = (title, blocks, run) => ({ title, blocks, run });

/** The calls in a block such as `tool(name: "value")` or `tool(name="value")`, as the tool and the text of its arguments. */
export function toolCalls(text) {
  return [...text.matchAll(/^(\w+)\(((?:"[^"]*"|[^")])*)\)/gm)].map(([, tool, written]) => {
    const fields = written.replace(/("[^"]*")|=/g, (_, quoted) => quoted ?? ': ');
    return [tool, fields];
  });
}
