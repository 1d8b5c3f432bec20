import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from '../support/agent.mjs';
import { needsProc } from '../support/browser.mjs';
import { scratch } from '../support/cli.mjs';
import { BROWSERS, needsBrowser, engineOf, usingSmall } from '../support/engines.mjs';
import { connect } from '../support/mcp.mjs';
import { CASES } from './cases/index.mjs';

/** Any but the one about layout shifts, which opens a session. */
const CAVEAT = /^! (this engine|Firefox|WebKit) (?!does not report layout shifts)/m;

async function start(t, engine) {
  const temporary = scratch(t);
  return {
    ...(await connect(t, { env: { ...usingSmall(engine), TMPDIR: temporary, CLICKCAST_HOME: scratch(t) } })),
    temporary,
  };
}

async function runCases(suite, engine) {
  const shared = await start(suite, engine);
  for (const [name, hard] of Object.entries(CASES)) {
    await suite.test(name, hard.needsProc ? needsProc : {}, async t => {
      const agent = await visit(t, hard.alone ? await start(t, engine) : shared, hard.pages);
      const reply = await hard.drive(agent);
      const transcript = agent.replies.map(({ text }) => text).join('\n---\n');
      if (process.env.SHOW_REPLIES) console.log(`=== ${name}\n${transcript}`);
      assert.deepEqual(agent.site.told, hard.told, `the page told ${JSON.stringify(agent.site.told)}\n${transcript}`);
      for (const shown of hard.shown) assert.match(reply.text, shown);
      assert.deepEqual(
        agent.replies.filter(({ isError }) => isError),
        hard.refused ? [reply] : [],
      );
      assert.equal(hard.except?.[engineOf(engine)] !== undefined, CAVEAT.test(transcript), transcript);
      if (hard.hidden) assert.doesNotMatch(transcript, hard.hidden);
    });
  }
}

for (const engine of BROWSERS)
  test(`${engine}: each hard case is listed, done right, and shown in its own reply`, needsBrowser(engine), suite =>
    runCases(suite, engine),
  );
