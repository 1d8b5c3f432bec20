// The blocks that are not run, each with the reason, and a cheaper check if there is one.
import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { connect } from '../support/mcp.mjs';
import { loadParser } from '../support/parser.mjs';
import { block, read, toolCalls } from './blocks.mjs';

function scriptsExist(_, text) {
  const { scripts } = JSON.parse(read('package.json'));
  for (const [, name] of text.matchAll(/^npm (?:run )?(\S+)/gm)) assert.ok(name in scripts, name);
}

async function flagsExist({ t }, text) {
  const { parses } = await loadParser(t);
  for (const line of text.split('\n')) await parses(line.replace(/^clickcast | +#.*/g, ''));
}

function inputsExist(_, text) {
  const step = parse(text).steps.at(-1);
  const { inputs } = parse(read(`${/^OWNER\/REPOSITORY\/(.*)@/.exec(step.uses)[1]}/action.yml`));
  for (const name of Object.keys(step.with)) assert.ok(name in inputs, name);
}

async function toolsExist({ t }, text) {
  const { client } = await connect(t, { args: ['--tools', 'qa'] });
  const { tools } = await client.listTools();
  for (const [name, fields] of toolCalls(text)) {
    const { properties } = tools.find(tool => tool.name === name)?.inputSchema ?? assert.fail(`no tool ${name}`);
    for (const field of Object.keys(parse(`{ ${fields} }`))) assert.ok(field in properties, `${name}(${field})`);
  }
}

const SAMPLE = 'output, of a made-up page';

export default [
  ['README.md', 'npm start', 'it builds and installs', scriptsExist],
  ['docs/apps.md', 'npm run build', 'it installs seven apps', scriptsExist],
  ['docs/apps.md', '--check --peers', 'it installs four apps', scriptsExist],
  ['docs/browsers.md', 'clickcast install', 'it installs a browser', flagsExist],
  ['docs/check.md', 'uses:', 'it needs GitHub', inputsExist],
  ['docs/review.md', 'orbit_plan(', 'it takes 50 s, and orbit/three.test.mjs runs a shorter one', toolsExist],
  ['docs/analysis.md', '120 ms', 'output, whose times vary'],
  ['docs/gates.md', 'error: --fail-on', 'output, of the whole of examples/shop.yml'],
  ['docs/gates.md', 'drift entries', SAMPLE],
  ['docs/check.md', '1 step changed', SAMPLE],
  ['docs/check.md', '# clickcast baseline', SAMPLE],
  ['docs/check.md', 'clickcast check flows', 'gates/check.test.mjs runs the same', flagsExist],
  ['README.md', 'claude mcp add', 'it needs Claude Code'],
  ['docs/scenarios.md', 'pending after step', SAMPLE],
  ['docs/mcp.md', 'title: Orders', SAMPLE],
  ['docs/mcp.md', 'answered 402', SAMPLE],
  ['docs/mcp.md', 'asks for HTTP sign-in', SAMPLE],
  ['docs/mcp.md', '--allow-origin', 'it waits for a client, and debugging/control.test.mjs starts one', flagsExist],
  ['docs/debugging.md', 'answered 422', SAMPLE],
].map(([page, words, why, run]) => ({ title: `checked but not run, as ${why}`, blocks: [block(page, words)], run }));
