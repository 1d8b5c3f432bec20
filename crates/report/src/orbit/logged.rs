//! Finding views by the script's lines. A line says which view; a cut in the frames must still confirm it.

use clickcast_media::scan::median;

use super::{
    Plan,
    cuts::{CutList, weight},
    lines::Run,
    view_match::{Basis, Reason, ViewMatch},
};

/// Seconds by which even the promptest line of a file may follow its picture, or go before it.
const MAX_LINE_DELAY: f64 = 0.45;
const MAX_LINE_LEAD: f64 = 0.1;
/// In holds after a view's line: when its picture is taken, and when its pictures are surely no longer the last view's.
const TAKEN: f64 = 0.65;
const SETTLED: f64 = 0.4;
/// In holds after a view's line: from when a cut is the next view's. A file's clock is known less well.
const OVER: f64 = 0.9;
const OVER_IF_LATE: f64 = 0.75;

pub fn find(run: &Run, cut_list: &CutList) -> Vec<ViewMatch> {
    let (hold, mut times) = (run.plan.hold, run.times());
    let is_late = run.lines.iter().any(|line| line.is_late);
    let drawn: Vec<_> = times.iter().flatten().copied().collect();
    let strongest = |&time: &f64| {
        cut_list
            .cuts_between(time - MAX_LINE_DELAY - hold / 2.0, time + hold / 2.0)
            .iter()
            .map(|cut| cut.strength)
            .reduce(f64::max)
    };
    let usual = median(drawn.iter().filter_map(strongest)).unwrap_or(1.0);
    if is_late {
        let Some(delay) = delay(&times, &run.plan, cut_list, usual) else {
            return vec![ViewMatch::Missing(Reason::Ambiguous); times.len()];
        };
        times.iter_mut().flatten().for_each(|time| *time -= delay);
    }

    let over = hold * if is_late { OVER_IF_LATE } else { OVER };
    let logged = run.lines[0].view..=run.lines[run.lines.len() - 1].view;
    let locate = |view: usize| {
        let Some(time) = times[view] else {
            return ViewMatch::Missing(if logged.contains(&view) { Reason::NoLine } else { Reason::Outside });
        };
        let previous = view.checked_sub(1).and_then(|before| times[before]);
        // The script's signal ends two holds before the first view.
        let from = previous.map_or(time - if view == 0 { 1.5 * hold } else { hold - over }, |time| time + over);
        // Lines that come from a person, or that have no clock, may be closer together than a hold.
        let to =
            times.get(view + 1).copied().flatten().map_or(time + over, |next| time + over.min((next - time) * OVER));
        let taken = time + (to - time) * TAKEN / OVER;
        // After a stall of the script, a cut long before the line is the last view's, captured late.
        let cuts = cut_list.cuts_between(from.max(time - 1.5 * hold), to);
        let cut = cuts.iter().rfind(|cut| weight(cut.strength, usual) > 0.5);
        let moved = cut_list.changes_between(time + SETTLED * hold, to).last();
        match (cut, moved) {
            (Some(cut), _) if taken > cut_list.end && cut.time < time => ViewMatch::Missing(Reason::Outside),
            (Some(cut), _) => ViewMatch::Found(taken.max(cut.time).min(cut_list.end)),
            (None, Some(change)) => ViewMatch::Inferred(change.time, Basis::LineOnly),
            _ if !(cut_list.start..=cut_list.end).contains(&taken) => ViewMatch::Missing(Reason::Outside),
            _ => ViewMatch::Inferred(taken, Basis::Alike),
        }
    };
    let mut matches: Vec<_> = (0..times.len()).map(locate).collect();
    let is_restored =
        times[times.len() - 1].is_some_and(|last| !cut_list.cuts_between(last + over, last + 2.0 * hold).is_empty());
    reject_uncut_views(&mut matches, &run.plan, is_restored);
    matches
}

/// A view that brought no new picture either looks like the one before, or was never captured. Symmetry shows as a
/// whole row with no cut, between cuts that came on time.
fn reject_uncut_views(matches: &mut [ViewMatch], plan: &Plan, is_restored: bool) {
    let is_found = |matched: &ViewMatch| matches!(matched, ViewMatch::Found(_));
    let is_still = |matched: &ViewMatch| matches!(matched, ViewMatch::Inferred(_, Basis::Alike));
    let turns = |row: &[ViewMatch]| row[1..].iter().any(is_found);
    // A ball looks the same from above too, so all of a zoom level is one row.
    let level = plan.azimuth_steps * plan.elevations.len();
    let steps = if matches.chunks(level).any(turns) { plan.azimuth_steps } else { level };
    let is_round =
        !matches.chunks(steps).any(turns) && (is_restored || matches.iter().filter(|seen| is_found(seen)).count() > 1);
    for first in (0..matches.len()).step_by(steps) {
        let row = &matches[first..first + steps];
        let is_followed = matches.get(first + steps).map_or(is_restored, is_found);
        let is_alike = is_found(&row[0]) && !turns(row) && (is_round || is_followed && plan.has_long_rows());
        for matched in matches[first..first + steps].iter_mut().filter(|matched| !is_alike && is_still(matched)) {
            *matched = ViewMatch::Missing(Reason::NoCut);
        }
    }
}

/// How long after its cut a line's time is. `None` if delays a view apart fit equally well.
fn delay(times: &[Option<f64>], plan: &Plan, cut_list: &CutList, usual: f64) -> Option<f64> {
    const STEP: f64 = 0.01;
    let hold = plan.hold;
    let reach = (hold / 3.0).min(0.15);
    let fit = |delay: f64| -> f64 {
        let nearest = |time: f64| {
            let cuts = cut_list.cuts_between(time - reach, time + reach).iter();
            cuts.map(|cut| weight(cut.strength, usual) * (1.0 - ((cut.time - time) / reach).powi(2)))
                .fold(0.0, f64::max)
        };
        // A symmetric target cuts only where a row begins.
        let worth = |view: usize| if view.is_multiple_of(plan.azimuth_steps) { 2.0 } else { 1.0 };
        times.iter().enumerate().filter_map(|(view, &time)| Some(worth(view) * nearest(time? - delay))).sum()
    };
    let delays =
        (0..=((MAX_LINE_DELAY + MAX_LINE_LEAD) / STEP) as usize).map(|step| step as f64 * STEP - MAX_LINE_LEAD);
    let fits: Vec<_> = delays.map(|delay| (delay, fit(delay))).collect();
    let &(best, score) = fits.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    if score == 0.0 {
        return Some(0.0);
    }
    let is_rival = |&(delay, fit): &(f64, f64)| (delay - best).abs() > 0.75 * hold && fit > score - 0.5;
    (!fits.iter().any(is_rival)).then_some(best)
}
