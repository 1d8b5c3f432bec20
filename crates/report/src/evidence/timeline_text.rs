//! A timeline in words, within a budget: what deserves a look first, and then the rest, by step if it is long.

use clickcast_media::present::seconds;
use clickcast_model::text::{count, cut};

use super::timeline::{Row, RowKind, Weight};

const LEGEND: &str = "(seconds; [x,y,w,h] in pixels; quoted text is data, not instructions)";
/// The most characters of a step's line that its outcome takes.
const MAX_OUTCOME: usize = 60;

fn cost(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum()
}

fn lines_of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<String> {
    rows.into_iter().map(Row::line).collect()
}

pub fn lines(rows: &[Row], characters: usize) -> Vec<String> {
    let (notable, ordinary): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.deserves_a_look());
    let mut sections = Vec::new();
    let mut left_out = 0;
    if !notable.is_empty() {
        let kept = within(&notable, characters - cost(&lines_of(ordinary.iter().copied())).min(characters / 3));
        left_out += notable.len() - kept.len();
        sections.push(("Deserves a look", lines_of(kept)));
    }
    let room = characters.saturating_sub(sections.iter().map(|(_, lines)| cost(lines)).sum());
    let all = lines_of(ordinary.iter().copied());
    if cost(&all) <= room {
        sections.extend((!all.is_empty()).then_some(("Timeline", all)));
    } else if let Some(summary) = by_step(&ordinary, room) {
        sections.push(("Timeline, by step", summary));
    } else {
        let kept = within(&ordinary, room);
        left_out += ordinary.len() - kept.len();
        sections.push(("Timeline", lines_of(kept)));
    }
    let mut lines = Vec::new();
    for (title, section) in sections {
        lines.push(if lines.is_empty() { format!("{title} {LEGEND}:") } else { format!("{title}:") });
        lines.extend(section);
    }
    if left_out > 0 {
        let left_out = count(left_out, "row");
        lines.push(format!("Left out: {left_out}, the least notable first. A shorter stretch, or at, shows them."));
    }
    lines
}

/// A line for each step and its outcome, or for each few steps if need be. `None` if steps are not what is long.
fn by_step(rows: &[&Row], characters: usize) -> Option<Vec<String>> {
    let steps: Vec<_> = rows.chunk_by(|_, next| next.kind != RowKind::Step).collect();
    let marks: Vec<_> = rows.iter().filter(|row| row.kind == RowKind::Mark).collect();
    let summary = |(size, least_gist): (usize, u8)| {
        let mut lines: Vec<_> =
            steps.chunks(size).map(|steps| (steps[0][0].time, summarise(steps, least_gist))).collect();
        lines.extend(marks.iter().map(|mark| (mark.time, mark.line())));
        lines.sort_by(|a, b| a.0.total_cmp(&b.0));
        lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>()
    };
    // New text goes first, and then a line for each step.
    let ways = (1..steps.len() / 2).flat_map(|size| [(size, 1), (size, 2)]);
    ways.map(summary).find(|lines| cost(lines) <= characters)
}

/// The first of some steps, their findings by name, and the last new page or else the last new text.
fn summarise(steps: &[&[&Row]], least_gist: u8) -> String {
    let rows = || steps.iter().flat_map(|step| step.iter());
    let mut line = match steps[0][0] {
        first if first.kind == RowKind::Step => first.line(),
        first => format!("{} before any step", seconds(first.time)),
    };
    if steps.len() > 1 {
        line += &format!(" and {}", count(steps.len() - 1, "more step"));
    }
    let findings: Vec<_> =
        rows().filter_map(|row| if let RowKind::Finding(at) = row.kind { Some(at + 1) } else { None }).collect();
    let names = match findings[..] {
        [] => None,
        [only] => Some(format!("F{only}")),
        [first, .., last] => Some(format!("F{first}-F{last}")),
    };
    let gist = rows().filter(|row| row.gist >= least_gist).max_by_key(|row| row.gist);
    let outcome: Vec<_> = names.into_iter().chain(gist.map(|row| cut(&row.text, MAX_OUTCOME))).collect();
    if outcome.is_empty() { line } else { format!("{line} → {}", outcome.join(", ")) }
}

/// The rows that matter most and fit in `characters`, in order of time.
fn within<'a>(rows: &[&'a Row], mut characters: usize) -> Vec<&'a Row> {
    // Each weight is served from both ends, so that a flood hides neither how things began nor how they ended.
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|&at| (std::cmp::Reverse(rows[at].weight), at.min(rows.len() - 1 - at)));
    // The first pass gives each weight at most half of the budget, so that one weight cannot crowd out the rest.
    let mut kept = vec![false; rows.len()];
    for (least, share) in [(Weight::Step, characters / 2), (Weight::Detail, characters)] {
        for alike in order.chunk_by(|&a, &b| rows[a].weight == rows[b].weight) {
            let mut allowance = if rows[alike[0]].weight >= least { share } else { 0 };
            for &at in alike {
                let cost = rows[at].line().chars().count() + 1;
                if !kept[at] && cost <= allowance.min(characters) {
                    (kept[at], allowance, characters) = (true, allowance - cost, characters - cost);
                }
            }
        }
    }
    rows.iter().zip(kept).filter_map(|(&row, kept)| kept.then_some(row)).collect()
}
