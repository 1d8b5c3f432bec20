// Does real tasks in real apps through our MCP server, and through its peers. See docs/apps.md.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, constants } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { fail, root } from '../lib/project.mjs';
import { measureCheck } from './check/index.mjs';
import { startLoad } from './load.mjs';
import { report, resultLines } from './report.mjs';
import { AGENTS, OURS, runTasks } from './run.mjs';
import { APPS, startApp } from './start.mjs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function zeroOrMore(text) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

async function serve(name, port) {
  if (port !== undefined && !/^\d+$/.test(port)) fail(`The port must be a number, not ${port}.`);
  const app = await startApp(name, { port: port && Number(port) });
  const { user, password } = app.account ?? {};
  console.log(`${name} is at ${app.url}${user ? `. Sign in as ${user} with ${password}` : ''}`);
  for (const signal of SIGNALS) process.once(signal, app.stop);
}

/** Each chosen app's name and tasks. A filter is an app, a task, or APP/TASK. */
function chooseTasks(filters) {
  const matches = (filter, app, task) => [app, task.name, `${app}/${task.name}`].includes(filter);
  const all = Object.entries(APPS);
  for (const filter of filters) {
    if (!all.some(([app, { tasks }]) => tasks.some(task => matches(filter, app, task))))
      fail(`There is no app or task ${filter}. --list names them.`);
  }
  return all.flatMap(([app, { tasks }]) => {
    const chosen = tasks.filter(task => filters.length === 0 || filters.some(filter => matches(filter, app, task)));
    return chosen.length > 0 ? [[app, tasks.filter(task => task.isSignIn || chosen.includes(task))]] : [];
  });
}

function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function measure(apps, { server: servers, peers, peersFrom, rounds = 1, load, show, out }) {
  const saved = peersFrom ? JSON.parse(readFileSync(peersFrom, 'utf8')) : [];
  const isChosen = ({ task }) => apps.some(([app, tasks]) => tasks.some(({ name }) => task === `${app}/${name}`));
  const results = saved.filter(result => result.server !== OURS && isChosen(result));
  const loadedRounds = load === true ? rounds : (load ?? 0);
  for (let round = 1; round <= rounds; round++) {
    const isLoaded = round > rounds - loadedRounds;
    console.log(`Round ${round} of ${rounds}${isLoaded ? ', under load' : ''}`);
    const stopLoad = isLoaded ? startLoad() : undefined;
    // Costs are compared only without load, so the peers sit those rounds out.
    const contenders = servers ?? (peers && !isLoaded ? Object.keys(AGENTS) : [OURS]);
    for (const [app, tasks] of apps) {
      for (const server of contenders) {
        for await (const { transcript, ...result } of runTasks(server, app, tasks)) {
          results.push({ ...result, round, isLoaded });
          const lines = resultLines(result);
          console.log(show ? `\n${transcript}\n${lines}` : lines);
          save(join(out, `round-${round}`, server, `${result.task}.txt`), `${transcript}\n${lines}\n`);
        }
      }
    }
    stopLoad?.();
  }
  save(join(out, 'results.json'), JSON.stringify(results, undefined, 2));
  const { text, isMet } = report(results);
  console.log(`\n${text}\n\nEvery reply is in ${resolve(out)}`);
  if (!isMet) process.exitCode = 1;
}

program
  .name('npm run apps --')
  .argument('[names...]', 'apps or tasks, as APP, TASK or APP/TASK; all by default')
  .option('--list', 'name the tasks')
  .option('--serve <app>', 'only serve a fresh copy of the app, on the port that follows or a free one')
  .option('--check', "measure `clickcast check` on the apps' flows, in place of the tasks")
  .option('--peers', 'also run pointclick and Playwright MCP, or with --check, toHaveScreenshot')
  .option('--peers-from <file>', "take the peers' results from an earlier run's results.json")
  .addOption(new Option('--server <names...>', 'run only these').choices(Object.keys(AGENTS)))
  .option('--rounds <count>', 'how many times to do each task (1), or to check each flow (20)', wholeNumber)
  .option('--plants <count>', 'with --check: at most so many regressions for each app', zeroOrMore)
  .option('--later <minutes>', "with --check: the baseline's age in the last rounds", zeroOrMore, 15)
  .option('--workers <count>', 'with --check: how many apps run at once', wholeNumber, availableParallelism())
  .option('--load [count]', 'keep every core busy in the last rounds, or in all', wholeNumber)
  .option('--show', 'print every call and reply')
  .option('--out <folder>', 'where the replies and results.json go', join(root, 'out/apps'))
  .parse();

const options = program.opts();
try {
  if (options.serve) await serve(options.serve, program.args[0]);
  else if (options.list) {
    for (const [app, tasks] of chooseTasks(program.args))
      for (const { name, goal } of tasks) console.log(`${app}/${name}: ${goal}`);
  } else {
    // Exiting stops the app, which a signal's default handling would leave running.
    for (const signal of SIGNALS) process.once(signal, () => process.exit(128 + constants.signals[signal]));
    if (options.check) await measureCheck(program.args, options);
    else await measure(chooseTasks(program.args), options);
  }
} catch (error) {
  fail(error.message);
}
