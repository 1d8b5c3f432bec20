// The job summary and the comment, which are the same text.
import { readJson } from './runner.mjs';

// With these limits a report stays under the 65,536 characters of a comment, even if every character is escaped.
const ROWS = 20;
const CELL = 80;
const BLOCK = 2000;

/** Character references mean nothing to Markdown or HTML, and GitHub makes no mentions or links inside code. */
function escaped(text, limit) {
  const letters = [...String(text)];
  const shown = letters.length > limit ? `${letters.slice(0, limit).join('')}…` : letters.join('');
  return shown
    .replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, ' ')
    .replace(/[\n!-/:-@[-`{-~]/g, letter => `&#${letter.charCodeAt(0)};`);
}

const code = text => `<code>${escaped(text, CELL)}</code>`;
const block = text => `<pre>${escaped(text, BLOCK)}</pre>`;
const mark = passed => (passed ? '✅' : '❌');
const percent = value => (value > 0 && value < 0.01 ? 'under 0.01%' : `${value.toFixed(2)}%`);

function table(headings, rows) {
  if (rows.length === 0) return [];
  const lines = [headings, headings.map(() => '---'), ...rows.slice(0, ROWS)].map(cells => `| ${cells.join(' | ')} |`);
  return [lines.join('\n'), ...(rows.length > ROWS ? [`And ${rows.length - ROWS} more.`] : [])];
}

function stepsSection({ steps }) {
  const errorsOf = ({ page_state: page }) =>
    page ? page.console_errors.length + page.page_errors.length + page.network_failed.length : 0;
  const count = status => steps.filter(step => step.status === status).length;
  const notable = [
    ...steps.filter(step => step.status === 'failed'),
    ...steps.filter(step => step.status === 'skipped' || (step.status === 'ok' && errorsOf(step) > 0)),
  ];
  const row = step => [step.index, code(step.label ?? step.action), step.status, errorsOf(step)];
  return [
    `**Steps:** ${count('ok')} ok, ${count('failed')} failed, ${count('skipped')} skipped`,
    ...table(['Step', 'Does', 'Status', 'Errors on the page'], notable.map(row)),
  ];
}

function checkSection({ passed, results, error }) {
  const heading = `${mark(passed)} **Check:**`;
  if (!results) return [`${heading} could not be run`, block(error)];
  const failed = results.filter(({ ok }) => !ok);
  const withoutPixels = results.filter(result => !result.error && !result.pixels_checked).length;
  const linesOf = ({ scenario, summary, error: cause }) => [
    scenario,
    ...(cause ? [cause.message, cause.hint] : summary),
  ];
  return [
    `${heading} ${results.length - failed.length} of ${results.length} scenarios passed` +
      (withoutPixels > 0 ? `; pixels were not checked in ${withoutPixels}` : ''),
    ...(failed.length > 0 ? [block(failed.flatMap(linesOf).filter(Boolean).join('\n'))] : []),
  ];
}

function assertionsSection({ passed, drift, error }) {
  const heading = `${mark(passed)} **Assertions:**`;
  if (!drift) return [`${heading} could not be checked`, block(error)];
  return passed ? [`${heading} no drift`] : [`${heading} ${drift.length} drifted`, block(drift.join('\n'))];
}

function diffSection({ passed, summary, worst, limit, error }) {
  const heading = `${mark(passed)} **Pictures:**`;
  if (!summary) return [`${heading} could not be compared`, block(error)];
  const { steps, unmatched_steps: unmatched } = readJson(summary);
  const changed = steps.filter(step => step.changed_pct > 0).sort((a, b) => b.changed_pct - a.changed_pct);
  const label = step => (step.label ? code(step.label) : '');
  const leftOut = Math.max(0, ...steps.map(step => step.left_out_pct));
  const limitNote = limit ? `the limit is ${Number(limit)}%` : 'no limit is set';
  const leftOutNote = leftOut > 0 ? `; up to ${percent(leftOut)} of a picture was left out` : '';
  return [
    `${heading} the worst step changed by ${percent(worst)} (${limitNote})${leftOutNote}`,
    ...table(
      ['Step', 'Label', 'Changed'],
      [
        ...unmatched.map(step => [`${step.index} (${step.side})`, label(step), code(step.reason)]),
        ...changed.map(step => [step.run_index, label(step), percent(step.changed_pct)]),
      ],
    ),
  ];
}

/** Why the job fails, if it does. */
export function failures({ error, check, assertions, diff }) {
  return [
    error && 'the run failed',
    check?.passed === false && 'the check failed',
    assertions?.passed === false && 'the assertions gate failed',
    diff?.passed === false && 'the diff gate failed',
  ].filter(Boolean);
}

export function render(result, { reelUrl, artifactUrl, runUrl }) {
  const failed = failures(result);
  const isPicture = /\.(gif|webp)$/i.test(result.reel ?? '');
  const files = result.reel ? 'Reel, sidecar and frames' : 'Reports';
  const links = [artifactUrl && `[${files}](${artifactUrl})`, `[Workflow run](${runUrl})`];
  return [
    `### ${mark(failed.length === 0)} clickcast ${code(result.check && !result.reel ? 'check' : result.out)}: ${failed.join(', ') || 'passed'}`,
    ...(result.error ? [block(result.error)] : []),
    ...(result.check ? checkSection(result.check) : []),
    ...(result.sidecar ? stepsSection(readJson(result.sidecar)) : []),
    ...(result.assertions ? assertionsSection(result.assertions) : []),
    ...(result.diff ? diffSection(result.diff) : []),
    ...(reelUrl ? [`${isPicture ? '!' : ''}[The reel](${reelUrl})`] : []),
    links.filter(Boolean).join(' · '),
  ].join('\n\n');
}
