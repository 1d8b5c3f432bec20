// Runs the fenced blocks of the README, the docs and the skill, as they are written there, against the example shop.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BLOCKS } from './blocks.mjs';
import commands from './commands.mjs';
import debugging from './debugging.mjs';
import desktop from './desktop.mjs';
import mcp from './mcp.mjs';
import node from './node.mjs';
import playwright from './playwright.mjs';
import { setStage } from './stage.mjs';
import unrun from './unrun.mjs';

// The slowest first.
const EXAMPLES = [...playwright, ...debugging, ...mcp, ...node, ...commands, ...desktop, ...unrun];

test('every block has an example that runs it, or a row in unrun.mjs', () => {
  const claimed = new Set(EXAMPLES.flatMap(({ blocks }) => blocks));
  assert.deepEqual(
    BLOCKS.filter(block => !claimed.has(block)),
    [],
  );
});

describe("the docs' examples", { concurrency: 3 }, () => {
  for (const { title, blocks, run, skip } of EXAMPLES.filter(each => each.run)) {
    test(`${blocks[0].page}: ${title}`, { skip }, async t => {
      const stage = await setStage(t);
      await run(stage, ...blocks.map(({ text }) => stage.served(text)));
    });
  }
});
