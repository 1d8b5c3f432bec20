// Ten-step runs of the real apps: false alarms in a healthy run, and faults that were planted in another.
import { APPS } from '../apps/start.mjs';
import { recordedApp } from './evidence-material.mjs';
import { analyze, countKinds, isDuring, readPicture } from './evidence-score.mjs';
import { bounded, median } from './measure.mjs';

const ALARMS = ['transient', 'flicker', 'flash', 'hitch', 'pop', 'blank'];

/** The longest flicker in docs/analysis.md, in seconds. On a busy machine, three frames last longer. */
const LONGEST_FLICKER = 0.075;
/** How many seconds a finding may begin before or after its event. */
const START_TOLERANCE = 0.25;
/** A picture is blank if this share of it has one brightness. A lone line of text is more than the rest. */
const BLANK_SHARE = 0.999;

function fittingKinds({ kind, start, end }) {
  if (kind === 'flicker') return ['flicker', 'flash', ...(end - start > LONGEST_FLICKER ? ['transient'] : [])];
  return kind === 'toast' ? ['transient'] : ['shift'];
}

const overlap = ([x, y, width, height], [left, top, across, down]) =>
  x < left + across && left < x + width && y < top + down && top < y + height;

/** What the analysis left undone for a planted event, if anything. */
function shortfall(event, { findings, keyframes }) {
  const [x, y, width, height] = event.box;
  // A banner's shift is in what it pushed down, which begins below it.
  const box = event.kind === 'shift' ? [x, y, width, Infinity] : [x, y, width, height];
  const isFound = findings.some(
    finding =>
      fittingKinds(event).includes(finding.kind) &&
      Math.abs(finding.start - event.start) <= START_TOLERANCE &&
      overlap(finding.box, box),
  );
  const isShown = keyframes.some(({ time }) => isDuring(event, time));
  return [!isFound && 'not found', !isShown && 'not shown'].filter(Boolean).join(' and ');
}

function isBlank({ path }) {
  const green = readPicture(path).pixels.filter((_, at) => at % 3 === 1);
  const usual = median(green);
  return green.filter(value => Math.abs(value - usual) <= 8).length >= BLANK_SHARE * green.length;
}

async function healthyRows(name, recording, cwd) {
  const { findings, keyframes } = await analyze(recording, cwd);
  const alarms = findings.filter(({ kind }) => ALARMS.includes(kind));
  return [
    {
      ...bounded(`${name}, healthy: findings of brief things`, alarms.length, '', { most: 2 }),
      result: `${countKinds(alarms) || 'none'}; ${findings.length} findings in all`,
    },
    bounded(`${name}, healthy: blank key frames`, keyframes.filter(isBlank).length, '', { most: 0 }),
  ];
}

async function plantedRow(name, recording, events, cwd) {
  const analysis = await analyze(recording, cwd);
  const captured = events.filter(event => event.captured);
  const missed = captured.filter(event => shortfall(event, analysis));
  const notes = [
    ...missed.map(event => `${event.kind} ${shortfall(event, analysis)}`),
    ...events.filter(event => !event.captured).map(({ kind }) => `no frame holds the ${kind}`),
  ];
  const what = `${name}: planted events found and shown`;
  return {
    ...bounded(what, captured.length - missed.length, '', { least: captured.length }),
    result: notes.join(', '),
  };
}

export async function apps(cwd) {
  const rows = [];
  for (const name of Object.keys(APPS)) {
    const { healthy, planted, events } = await recordedApp(name, cwd);
    rows.push(...(await healthyRows(name, healthy, cwd)), await plantedRow(name, planted, events, cwd));
  }
  return rows;
}
