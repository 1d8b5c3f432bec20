// Does an app's tasks through one server, and has the app judge each.
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../bench/mcp-client.mjs';
import { temporaryFolder } from '../lib/project.mjs';
import { ClickcastAgent } from './agents/clickcast.mjs';
import { PlaywrightAgent, ReadingPlaywrightAgent } from './agents/playwright.mjs';
import { PointclickAgent } from './agents/pointclick.mjs';
import { UPLOADS } from './fixtures.mjs';
import { startApp } from './start.mjs';

export const OURS = 'clickcast';
export const AGENTS = {
  [OURS]: ClickcastAgent,
  pointclick: PointclickAgent,
  playwright: PlaywrightAgent,
  'playwright-reading': ReadingPlaywrightAgent,
};

/** Some apps save in the background, a moment after they show a change. */
const SAVE_TIMEOUT_MS = 4000;

const oneLine = error => error.message.replaceAll(/\s+/g, ' ').slice(0, 300);

/** Why the app does not confirm the task, or undefined if it does. */
async function objection(task, app, answer, timeout) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return void (await task.check(app, answer));
    } catch (error) {
      if (Date.now() > deadline) return oneLine(error);
    }
    await sleep(200);
  }
}

async function attempt(task, agent, app) {
  let answer, stuck;
  try {
    await agent.reset();
    answer = await task.run(agent, app);
  } catch (error) {
    stuck = oneLine(error);
  }
  const { cost, transcript, errors, unchanged, early } = agent.record;
  const denied = await objection(task, app, answer, stuck ? 0 : SAVE_TIMEOUT_MS);
  const reported = errors[0] ?? stuck;
  const falseReplies = denied
    ? reported
      ? []
      : [`every reply told of success, but: ${denied}`]
    : [
        ...errors.map(error => `the task was done, but a reply said: ${error}`),
        ...unchanged.map(call => `"No change" after ${call}`),
      ];
  const failure = reported ?? (denied && `the app disagrees: ${denied}`);
  return { ...cost, failure, falseReplies, early, transcript: transcript.join('\n') };
}

/** The servers' working folder. */
let folder;

/** Yields each task's result. The tasks share one fresh app, one server and one sign-in. */
export async function* runTasks(server, name, tasks) {
  folder ??= realpathSync(temporaryFolder());
  for (const [file, content] of Object.entries(UPLOADS)) writeFileSync(join(folder, file), content);
  let app, client;
  try {
    app = await startApp(name);
    client = await connect(AGENTS[server].server(folder));
    const agent = new AGENTS[server](client, app, folder);
    for (const task of tasks) yield { server, task: `${name}/${task.name}`, ...(await attempt(task, agent, app)) };
  } finally {
    await client?.close();
    await app?.stop();
  }
}
