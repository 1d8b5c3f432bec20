// Judges the gates' verdicts, and puts them beside their targets.
import { sum, table } from '../report.mjs';
import { OURS } from '../run.mjs';
import { PEER } from './gates.mjs';

const MIN_CAUGHT = 0.95;
const MAX_WRONG_RATIO = 0.5;
const MAX_LINES = 30;

/** A run that went red before its plant's step may have ended there, so its plant had no chance to fire. */
export function outcomeOf({ isGreen, step, plant }) {
  if (!plant) return isGreen ? 'green' : 'false red';
  if (!plant.hasFired && (isGreen || step >= plant.step)) return 'never fired';
  if (isGreen) return 'missed';
  return step === plant.step ? 'caught' : 'other step';
}

export function resultLines(result) {
  const { server, app, name, plant, lines, hasPixels, seconds } = result;
  const outcome = outcomeOf(result);
  const isRight = ['green', 'caught'].includes(outcome);
  const notes = [plant && `planted in step ${plant.step}`, !hasPixels && 'no pixels', `${seconds.toFixed(1)} s`];
  const label = (isRight ? outcome : outcome.toUpperCase()).padEnd(11);
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more lines`] : [];
  const details = isRight ? [] : [...lines.slice(0, MAX_LINES), ...more];
  return [`${label} ${server} ${app}/${name} (${notes.filter(Boolean).join(', ')})`, ...details].join('\n    ');
}

const count = (results, ...outcomes) => results.filter(result => outcomes.includes(outcomeOf(result))).length;
const share = (results, outcome) => `${count(results, outcome)} of ${results.length}`;

function runsOf(results, server) {
  const own = results.filter(result => result.server === server);
  const [rounds, fonts] = ['round', 'fonts'].map(type => own.filter(result => result.type === type));
  const planted = own.filter(({ plant }) => plant);
  const plants = planted.filter(result => outcomeOf(result) !== 'never fired');
  return { server, rounds, fonts, plants, unfired: planted.length - plants.length };
}

function verdictTable(gates) {
  const kinds = [...new Set(gates.flatMap(({ plants }) => plants.map(({ plant }) => plant.kind)))].toSorted();
  const row = (title, cell) => [title, ...gates.map(cell)];
  const green = (title, test) => row(title, ({ rounds }) => share(rounds.filter(test), 'green'));
  const ofKind = (plants, kind) => plants.filter(({ plant }) => plant.kind === kind);
  return table(
    row('', ({ server }) => server),
    [
      green('Unchanged and green', () => true),
      green('… on the headless shell', ({ build }) => build === 'shell'),
      green('… on full Chrome', ({ build }) => build === 'full'),
      green('… under load', ({ isLoaded }) => isLoaded),
      green('… on a new server', ({ isRestarted }) => isRestarted),
      green('… later', ({ isLate }) => isLate),
      row('Unchanged, with pixels compared', ({ rounds }) => rounds.filter(({ hasPixels }) => hasPixels).length),
      row('Plants red at their step', ({ plants }) => share(plants, 'caught')),
      ...kinds.map(kind => row(`… ${kind}`, ({ plants }) => share(ofKind(plants, kind), 'caught'))),
      row('Plants red at another step', ({ plants }) => count(plants, 'other step')),
      row('Plants green', ({ plants }) => count(plants, 'missed')),
      row('Plants that never fired', ({ unfired }) => unfired),
    ],
  );
}

/** Each target that was measured, as its name, its result and whether it is met. */
function targetsOf({ rounds, fonts, plants, unfired }, peer) {
  const timed = rounds.filter(({ runSeconds }) => runSeconds);
  const [checking, running] = ['seconds', 'runSeconds'].map(key => sum(timed.map(result => result[key])));
  const wrong = count([...rounds, ...plants], 'false red', 'missed', 'other step');
  // The peer does not claim to name a step, so any red on a plant counts for it.
  const theirs = count([...peer.rounds, ...peer.plants], 'false red', 'missed');
  const allGreen = (title, runs) => [title, share(runs, 'green'), count(runs, 'green') === runs.length];
  return [
    rounds.length > 0 && allGreen('Unchanged: all green', rounds),
    fonts.length > 0 && allGreen('Other fonts: all green', fonts),
    plants.length + unfired > 0 && [
      `Plants: all fire, and ${MIN_CAUGHT * 100}% are red at their step`,
      share(plants, 'caught'),
      unfired === 0 && count(plants, 'caught') >= MIN_CAUGHT * plants.length,
    ],
    rounds.length > 0 &&
      peer.rounds.length > 0 && [
        `Wrong verdicts: at most ${MAX_WRONG_RATIO}x toHaveScreenshot's`,
        `${wrong} to ${theirs}`,
        wrong <= MAX_WRONG_RATIO * theirs,
      ],
    timed.length > 0 && [
      `Time of a green check: no more than run (flows: ${timed.length})`,
      `${checking.toFixed(1)} s to ${running.toFixed(1)} s`,
      checking <= running,
    ],
  ].filter(Boolean);
}

export function report(results) {
  const [ours, peer] = [OURS, PEER].map(server => runsOf(results, server));
  const targets = targetsOf(ours, peer);
  const rows = targets.map(([title, result, isMet]) => [title, result, isMet ? 'met' : 'MISSED']);
  const verdicts = verdictTable([ours, peer].filter(({ rounds }) => rounds.length > 0));
  return {
    text: rows.length > 0 ? `${verdicts}\n\n${table(['Target', 'Result', ''], rows)}` : verdicts,
    isMet: targets.every(([, , isMet]) => isMet),
  };
}
