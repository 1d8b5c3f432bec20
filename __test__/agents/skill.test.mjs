import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'yaml';
import { CLI, clickcast, isolatedEnv } from '../support/cli.mjs';
import { loadParser } from '../support/parser.mjs';

const ROOT = join(CLI, '../..');
const read = path => readFileSync(join(ROOT, path), 'utf8');

test('skill covers every command, and every example parses', async t => {
  const { commands, parses } = await loadParser(t);
  const skill = JSON.parse((await clickcast(['skill', '--json'])).stdout);
  const { stdout: markdown } = await clickcast(['skill']);
  assert.deepEqual(Object.keys(skill), [
    'schema_version',
    'clickcast_version',
    'summary',
    'commands',
    'contracts',
    'feedback',
  ]);
  assert.deepEqual(
    skill.commands.map(({ name }) => name),
    commands.map(({ name }) => name),
  );
  for (const command of skill.commands) {
    assert.deepEqual(Object.keys(command), ['name', 'summary', 'when_to_use', 'key_flags', 'example']);
    assert.ok(markdown.includes(command.example));
  }
  const examplesOf = ({ examples = [], subcommands = [] }) => [...examples, ...subcommands.flatMap(examplesOf)];
  const written = [...markdown.matchAll(/^clickcast (?!records)(.*)|`clickcast ([^`]*)`/gm)].map(
    found => found[1] ?? found[2],
  );
  assert.ok(written.length > commands.length);
  for (const line of [...commands.flatMap(examplesOf), ...written]) await assert.doesNotReject(parses(line), line);
  await assert.rejects(parses('run a.yml --fps many'));
});

test('the plugin starts the server, which has the tools that the skill teaches', async t => {
  const plugin = JSON.parse(read('.claude-plugin/plugin.json'));
  const [, frontMatter, guide] = read('skills/clickcast/SKILL.md').split(/^---\n/m);
  const { name, description } = parse(frontMatter);
  assert.equal(name, 'clickcast');
  assert.ok(description.length <= 1024);

  const { command, args } = plugin.mcpServers.clickcast;
  const client = new Client({ name: 'test', version: '1' });
  t.after(() => client.close());
  const filled = args.map(arg => arg.replace('${CLAUDE_PLUGIN_ROOT}', ROOT));
  await client.connect(new StdioClientTransport({ command, args: filled, env: isolatedEnv() }));
  const tools = (await client.listTools()).tools.map(tool => tool.name);
  for (const tool of ['navigate', 'observe', 'act', 'screenshot', 'replay', 'more']) {
    assert.ok(guide.includes(`\`${tool}\``) && tools.includes(tool), tool);
  }
});
