// The Node API. Its examples' types are checked in api/hosts.test.mjs.
import assert from 'node:assert/strict';
import { transform } from 'esbuild';
import { block, example } from './blocks.mjs';

const PAGE = 'docs/node-api.md';

/** Runs TypeScript as a module, and gives what it printed. */
async function run({ write, sh }, source, env) {
  write({ 'example.mjs': (await transform(source, { loader: 'ts', target: 'node20' })).code });
  return (await sh('node example.mjs', { env })).stdout;
}

export default [
  example('a chain of steps', [block(PAGE, 'new Reel')], async (stage, source) => {
    await run(stage, source);
    assert.deepEqual(stage.steps('search.mp4'), ['goto ok', 'click ok', 'type ok']);
    stage.wrote('search.mp4', 'results.png');
  }),

  example('record, against a baseline', [block(PAGE, 'assertionsDiff')], async (stage, source) => {
    stage.write({ 'golden.json': JSON.stringify({ schema_version: 1, step_count: 0, steps: [] }) });
    const printed = await run(stage, `${source}\nconsole.log(isClean, drift.join());`);
    assert.deepEqual(stage.steps('pay.gif'), ['goto ok', 'type ok', 'click ok', 'expect ok']);
    assert.match(printed, /^false .*step/m);
  }),

  example(
    'a failure, and its bug report',
    [block(PAGE, 'RunError'), block('docs/cli.md', 'report-bug')],
    async (stage, source, script) => {
      assert.equal((await run(stage, source)).trim(), /console\.log.*\/\/ (.*)/.exec(source)[1]);
      const { stdout } = await stage.sh(script);
      for (const part of ['locator_missing', /--note "(.*)"/.exec(script)[1]]) assert.ok(stdout.includes(part), stdout);
    },
  ),

  example('a live session', [block(PAGE, 'openSession')], async (stage, source) => {
    // The list has only what is in the viewport.
    const printed = await run(stage, source, { CLICKCAST_VIEWPORT: '480x480' });
    assert.match(printed, /button 'Pay now'[^]*payment attempt 1 failed/);
  }),
];
