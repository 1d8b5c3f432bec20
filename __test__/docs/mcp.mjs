// An agent's calls.
import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { connect } from '../support/mcp.mjs';
import { ok } from '../support/replies.mjs';
import { block, example, toolCalls } from './blocks.mjs';

const BLOCKS = [
  block('docs/review.md', 'clickcast mcp'),
  block('docs/mcp.md', '"operation"'),
  block('docs/mcp.md', 'run sign-in.yml'),
  block('docs/review.md', 'start_review('),
  block('docs/review.md', '"items"'),
];

export default [
  example(
    'an agent signs in, saves it and reviews it',
    BLOCKS,
    async (stage, command, action, replay, review, checklist) => {
      const env = { CLICKCAST_HOME: stage.at('store'), CLICKCAST_VIEWPORT: '800x480' };
      const { call } = await connect(stage.t, { args: command.split(' ').slice(2), cwd: stage.cwd, env });
      await ok(call('navigate', { url: `${stage.shop}/#/checkout` }));
      assert.match(await ok(call('act', JSON.parse(action))), /'Email' value='ada@example\.com'/);
      await ok(call('more', { tool: 'save', args: { path: 'sign-in.yml' } }));
      await stage.sh(replay);
      assert.deepEqual(stage.steps('reel.gif'), [
        'goto ok',
        'expect ok',
        'type ok',
        'type ok',
        'press ok',
        'expect ok',
      ]);

      let id;
      for (const [tool, fields] of toolCalls(review)) {
        const reply = await ok(call(tool, parse(`{ ${fields.replace('review-…', id)} }`)));
        id ??= /^Review (\S+) /.exec(reply)[1];
      }
      const { status, finding } = stage.json('qa/report.json').items.find(item => item.id === 'req.1');
      assert.equal(status, 'fail');
      stage.wrote('qa/report.html', `qa/${finding.evidence.file}`);

      stage.write({ 'own.json': checklist });
      const started = await ok(call('start_review', { checklist: 'own.json' }));
      for (const { asks } of JSON.parse(checklist).items) assert.ok(started.includes(asks), started);
    },
  ),
];
