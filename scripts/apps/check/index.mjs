// Measures `clickcast check` on the apps' flows, unchanged and with regressions planted. See docs/apps.md.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { flowPath } from '../flows.mjs';
import { startLoad } from '../load.mjs';
import { startProxy } from '../proxy.mjs';
import { OURS } from '../run.mjs';
import { APPS, startApp } from '../start.mjs';
import { findBuilds, otherFonts } from './conditions.mjs';
import { GATES, PEER, timeRun } from './gates.mjs';
import { plant } from './planting.mjs';
import { regressionsOf } from './regressions.mjs';
import { report, resultLines } from './report.mjs';

const DEFAULT_APPS = ['gitea', 'wagtail', 'tiddlywiki', 'optuna'];

/** An app behind its proxy, and the folder with its flow, baselines and reports. */
class Subject {
  constructor(name, folder, builds) {
    Object.assign(this, { name, folder, builds, flow: join(folder, `${name}.yml`) });
    rmSync(folder, { recursive: true, force: true });
    cpSync(flowPath(name), this.flow);
  }

  /** The new server starts before the old one stops, so that its ports are others. */
  async start() {
    const app = await startApp(this.name);
    const proxy = await startProxy(app.url);
    await this.stop();
    Object.assign(this, { app, proxy });
  }

  async stop() {
    this.proxy?.close();
    await this.app?.stop();
  }

  /** What a gate needs for a run. */
  describe(server, { name, build = 'shell', ...rest }) {
    const site = { url: this.proxy.url, account: this.app.account };
    return { ...rest, flow: this.flow, site, browser: this.builds[build], out: join(this.folder, server, name) };
  }

  async judge(server, run, regression) {
    const fired = plant(this.proxy, regression ? [regression] : []);
    const verdict = await GATES[server](this.describe(server, run));
    const planted = regression && { kind: regression.kind, step: regression.step, hasFired: fired.size > 0 };
    return { server, app: this.name, ...run, plant: planted, ...verdict };
  }
}

function roundsOf(count) {
  return Array.from({ length: count }, (_, position) => ({
    type: 'round',
    number: position + 1,
    name: `round-${position + 1}`,
    build: position % 2 === 0 ? 'shell' : 'full',
    isLoaded: position % 3 === 2,
    isRestarted: position >= count / 2,
    isLate: position >= Math.floor(count * 0.75),
  }));
}

/** Does `work` for each subject, for at most `workers` at once. */
async function inParallel(subjects, workers, work) {
  const queue = subjects.values();
  const worker = async () => {
    for (const subject of queue) await work(subject);
  };
  await Promise.all(Array.from({ length: workers }, worker));
}

async function runAll(subjects, servers, { rounds = 20, plants, later, workers }, keep) {
  const forEachApp = work => inParallel(subjects, workers, work);
  const judgeAll = async (subject, run, regression) => {
    for (const server of servers) keep(await subject.judge(server, run, regression));
  };

  await forEachApp(async subject => {
    await subject.start();
    for (const server of servers) {
      const { isGreen, lines, seconds } = await subject.judge(server, { name: 'update', isUpdate: true });
      if (!isGreen) throw new Error(`${server} made no baseline of ${subject.name}:\n${lines.join('\n')}`);
      console.log([`baseline    ${server} ${subject.name} (${seconds.toFixed(1)} s)`, ...lines].join('\n    '));
    }
  });
  const lateFrom = Date.now() + later * 60_000;

  /** The first round is timed, so nothing else runs beside it. */
  async function timedRound(round) {
    for (const subject of servers.includes(OURS) ? subjects : []) {
      const result = await subject.judge(OURS, round);
      keep({ ...result, runSeconds: result.isGreen && (await timeRun(subject.describe(OURS, { name: 'run' }))) });
    }
    if (servers.includes(PEER)) await forEachApp(async subject => keep(await subject.judge(PEER, round)));
  }

  const all = roundsOf(rounds);
  const firstRestarted = all.find(({ isRestarted }) => isRestarted);
  async function doRound(round) {
    if (round.number === 1) return timedRound(round);
    if (round.number === firstRestarted?.number) await forEachApp(subject => subject.start());
    const stopLoad = round.isLoaded ? startLoad() : undefined;
    return forEachApp(subject => judgeAll(subject, round)).finally(stopLoad);
  }

  for (const round of all.filter(({ isLate }) => !isLate)) await doRound(round);
  await forEachApp(async subject => {
    if (servers.includes(OURS))
      keep(await subject.judge(OURS, { type: 'fonts', name: 'fonts', env: otherFonts(subject.folder) }));
    for (const regression of regressionsOf(subject.name).slice(0, plants))
      await judgeAll(subject, { type: 'plant', name: `plant-${regression.name}` }, regression);
  });
  if (lateFrom > Date.now()) {
    console.log(`Waiting until ${new Date(lateFrom).toLocaleTimeString()}, when the baselines are ${later} min old`);
    await sleep(lateFrom - Date.now());
  }
  for (const round of all.filter(({ isLate }) => isLate)) await doRound({ ...round, isLate: later > 0 });
}

export async function measureCheck(chosen, options) {
  const names = chosen.length > 0 ? [...new Set(chosen)] : DEFAULT_APPS;
  const servers = options.server ?? (options.peers ? [OURS, PEER] : [OURS]);
  for (const [what, given, known] of [
    ['app', names, APPS],
    ['server', servers, GATES],
  ]) {
    const unknown = given.find(name => !Object.hasOwn(known, name));
    if (unknown) throw new Error(`--check has no ${what} ${unknown}. It has: ${Object.keys(known).join(', ')}`);
  }
  const saved = options.peersFrom ? JSON.parse(readFileSync(options.peersFrom, 'utf8')) : [];
  const out = resolve(options.out, 'check');
  mkdirSync(out, { recursive: true });
  const builds = findBuilds();
  const subjects = names.map(name => new Subject(name, join(out, name), builds));

  const results = [];
  function keep(result) {
    console.log(resultLines(result));
    const isSameRun = ({ server, app, name }) => server === PEER && app === result.app && name === result.name;
    results.push(result, ...(servers.includes(PEER) ? [] : saved.filter(isSameRun)));
    // Written each time, so that a measure that is cut short leaves its results.
    writeFileSync(join(out, 'results.json'), JSON.stringify(results, undefined, 2));
  }
  await runAll(subjects, servers, options, keep);
  await Promise.all(subjects.map(subject => subject.stop()));

  const { text, isMet } = report(results);
  console.log(`\n${text}\n\nThe baselines and reports are in ${out}`);
  if (!isMet) process.exitCode = 1;
}
