// Puts the results of `npm run apps` beside their targets.
import { median } from '../bench/measure.mjs';
import { OURS } from './run.mjs';

const MAX_RATIO = 0.5;

export const sum = values => values.reduce((total, value) => total + value, 0);
const unique = values => [...new Set(values)];
const thousands = value => Math.round(value).toLocaleString('en');

export const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map(cells => `| ${cells.join(' | ')} |`).join('\n');

export function resultLines({ server, task, failure, falseReplies, early, characters, seconds, calls }) {
  const cost = `${thousands(characters)} characters, ${seconds.toFixed(1)} s, ${calls} calls`;
  return [
    `${failure ? 'FAILED' : 'done  '} ${server} ${task} (${cost})`,
    ...(failure ? [`         ${failure}`] : []),
    ...falseReplies.map(line => `         false: ${line}`),
    ...early.map(line => `         early: ${line}`),
  ].join('\n');
}

/** The median cost of each task that the server did in a round without load. */
function costsOf(results, server) {
  const done = results.filter(result => result.server === server && !result.failure && !result.isLoaded);
  return new Map(
    unique(done.map(({ task }) => task)).map(task => {
      const middle = key => median(done.filter(result => result.task === task).map(result => result[key]));
      return [task, { characters: middle('characters'), seconds: middle('seconds') }];
    }),
  );
}

/** Our cost and the peer's, over the tasks that both did. */
function beside(results, peer) {
  const [ours, theirs] = [costsOf(results, OURS), costsOf(results, peer)];
  const tasks = [...theirs.keys()].filter(task => ours.has(task));
  const compare = key => {
    const [our, their] = [ours, theirs].map(costs => sum(tasks.map(task => costs.get(task)[key])));
    return { our, their, ratio: our / their };
  };
  return { peer, tasks: tasks.length, characters: compare('characters'), seconds: compare('seconds') };
}

function totalsOf(results, server) {
  const own = results.filter(result => result.server === server);
  const tasks = unique(own.map(({ task }) => task));
  const failed = unique(own.filter(({ failure }) => failure).map(({ task }) => task));
  const count = key => sum(own.map(result => result[key].length));
  return {
    server,
    tasks: tasks.length,
    done: tasks.length - failed.length,
    false: count('falseReplies'),
    early: count('early'),
  };
}

/** Gives the report, and whether all its targets are met. */
export function report(results) {
  const totals = unique(results.map(({ server }) => server)).map(server => totalsOf(results, server));
  const tables = [
    table(
      ['Server', 'Tasks done in every round', 'False replies', 'Early replies'],
      totals.map(total => [total.server, `${total.done} of ${total.tasks}`, total.false, total.early]),
    ),
  ];
  const ours = totals.find(({ server }) => server === OURS);
  if (!ours) return { text: tables[0], isMet: true };

  const targets = [
    ['Tasks done from the list alone', `${ours.done} of ${ours.tasks}`, 'all', ours.done === ours.tasks],
    ['False replies', ours.false, 0, ours.false === 0],
    ['Early replies with nothing pending', ours.early, 0, ours.early === 0],
  ];
  const peers = totals
    .filter(total => total !== ours)
    .map(({ server }) => beside(results, server))
    .filter(({ tasks }) => tasks > 0);
  if (peers.length > 0) {
    const cell = ({ our, their, ratio }, show) => `${show(our)} / ${show(their)} = ${ratio.toFixed(2)}x`;
    tables.push(
      table(
        ['Beside', 'Tasks that both did', 'Characters', 'Tool time'],
        peers.map(({ peer, tasks, characters, seconds }) => [
          peer,
          tasks,
          cell(characters, thousands),
          cell(seconds, value => `${value.toFixed(1)} s`),
        ]),
      ),
    );
    for (const [what, key] of Object.entries({ Characters: 'characters', 'Tool time': 'seconds' })) {
      const [better] = peers.toSorted((a, b) => b[key].ratio - a[key].ratio);
      const { ratio } = better[key];
      targets.push([
        `${what}, beside ${better.peer}`,
        `${ratio.toFixed(2)}x`,
        `at most ${MAX_RATIO}x`,
        ratio <= MAX_RATIO,
      ]);
    }
  }
  const rows = targets.map(([what, result, target, isMet]) => [what, result, target, isMet ? 'met' : 'MISSED']);
  tables.push(table(['', 'Result', 'Target', ''], rows));
  return { text: tables.join('\n\n'), isMet: targets.every(target => target.at(-1)) };
}
